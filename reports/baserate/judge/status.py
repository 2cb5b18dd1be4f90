"""Sets tonight's findings against the last report's: new, ongoing or resolved."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date

from baserate import formatting as fmt
from baserate.config.alerts import Acknowledged
from baserate.judge.finding import SEVERITY, VERDICT_KINDS, Finding


def acknowledged(
    findings: list[Finding],
    known: Sequence[Acknowledged],
    tonight: date,
    name_of: Callable[[str], str | None],
) -> list[Finding]:
    """What the owner already knows of becomes a note. `name_of` gives the class that a label spells."""

    def covers(entry: Acknowledged, finding: Finding) -> bool:
        label = entry.label and (name_of(entry.label) or entry.label)
        wanted = (entry.kind, entry.model, entry.segment, entry.value, label)
        has = (finding.kind, finding.model, finding.segment, finding.value, finding.class_)
        return tonight <= (entry.until or tonight) and all(
            w in (None, h) for w, h in zip(wanted, has, strict=True)
        )

    def noted(finding: Finding) -> Finding:
        entry = next((each for each in known if covers(each, finding)), None)
        if entry is None:
            return finding
        until = f" until {fmt.day(entry.until, year=True)}" if entry.until else ""
        details = finding.details | {"acknowledged": True}
        return replace(
            finding, level="note", next_step=f"Acknowledged in the config{until}.", details=details
        )

    return [noted(finding) for finding in findings]


def with_status(
    findings: list[Finding], previous: Sequence[Finding], tonight: date, unjudged: Callable[[Finding], bool]
) -> list[Finding]:
    """`unjudged` tells the earlier findings that could not be looked at tonight, and so stay open."""
    before = {finding.id: finding for finding in previous if finding.status != "resolved"}
    dated = []
    for finding in findings:
        earlier = before.pop(finding.id, None)
        if earlier and SEVERITY[finding.level] <= SEVERITY[earlier.level]:
            dated.append(replace(finding, status="ongoing", since=finding.since or earlier.since))
        else:
            dated.append(replace(finding, status="new", since=finding.since or tonight))
    for finding in before.values():
        if finding.details.get("once"):
            continue
        if unjudged(finding) and (finding.level != "note" or finding.kind in VERDICT_KINDS):
            dated.append(replace(finding, status="ongoing"))
        elif finding.level != "note":
            dated.append(replace(finding, status="resolved", next_step=""))
    return dated
