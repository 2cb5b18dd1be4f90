"""Follows findings from night to night: new, ongoing, resolved or acknowledged."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from enum import Enum

from baserate import formatting as fmt
from baserate.config.alerts import Acknowledged
from baserate.judge.finding import NEED_FAIR_LABELS, SEVERITY, VERDICT_KINDS, Finding

# These need only the counting, so they can be resolved on a night that has no model to judge.
_ABOUT_THE_DATA = frozenset({"source_failed", "no_data", "labels_stale", "rejected_rows", "recount_held"})


class Checked(Enum):
    """How much of a source could be checked on a night."""

    NOTHING = "the source failed"
    DATA = "it was counted, but the window has no labelled row"
    EVERYTHING = "its models were judged"

    @classmethod
    def of(cls, models: int) -> "Checked":
        """For a source that was counted, and has this many models to judge."""
        return cls.EVERYTHING if models else cls.DATA

    def covers(self, finding: Finding) -> bool:
        """Whether this finding would have been raised again if it still held."""
        return self is Checked.EVERYTHING or (self is Checked.DATA and finding.kind in _ABOUT_THE_DATA)


def acknowledged(findings: list[Finding], known: Sequence[Acknowledged], tonight: date) -> list[Finding]:
    """Makes notes of the findings that the config acknowledges."""

    def matches(entry: Acknowledged, finding: Finding) -> bool:
        wanted = (entry.kind, entry.model, entry.segment, entry.value, entry.label)
        found = (finding.kind, finding.model, finding.segment, finding.value, finding.class_)
        expired = entry.until is not None and entry.until < tonight
        return not expired and all(want in (None, has) for want, has in zip(wanted, found, strict=True))

    def noted(finding: Finding) -> Finding:
        entry = next((each for each in known if matches(each, finding)), None)
        if entry is None:
            return finding
        until = f" until {fmt.day(entry.until, year=True)}" if entry.until else ""
        details = finding.details | {"acknowledged": True}
        return replace(
            finding, level="note", next_step=f"Acknowledged in the config{until}.", details=details
        )

    return [noted(finding) for finding in findings]


def with_status(
    findings: list[Finding], previous: Sequence[Finding], tonight: date, checked: Checked
) -> list[Finding]:
    """Tonight's findings with their status, then the last report's that are resolved or could not be checked.

    A finding is new again when its level rises. One that biased labels now leave in doubt is dropped, since
    it is neither known to hold nor resolved.
    """
    before = {finding.id: finding for finding in previous if finding.status != "resolved"}
    dated = []
    for finding in findings:
        earlier = before.pop(finding.id, None)
        if earlier and SEVERITY[finding.level] <= SEVERITY[earlier.level]:
            dated.append(replace(finding, status="ongoing", since=finding.since or earlier.since))
        else:
            dated.append(replace(finding, status="new", since=finding.since or tonight))
    biased = {finding.model for finding in findings if finding.kind == "biased_labels"}
    for finding in before.values():
        if finding.details.get("once") or (finding.model in biased and finding.kind in NEED_FAIR_LABELS):
            continue
        if not checked.covers(finding) and (finding.level != "note" or finding.kind in VERDICT_KINDS):
            dated.append(replace(finding, status="ongoing"))
        elif finding.level != "note":
            dated.append(replace(finding, status="resolved", next_step=""))
    return dated
