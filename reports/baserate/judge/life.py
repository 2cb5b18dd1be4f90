"""The life of a finding, which is the same for every kind.

A rule opens it. It closes on strong evidence that it is over, or after `CLEAR_NIGHTS` nights on which no rule
raised it. In between it is held open, so that a figure near a line does not open and close it by turns. One
that a wider finding absorbs is superseded: it becomes a note, and is not resolved.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from enum import Enum

from baserate import formatting as fmt
from baserate.config.alerts import Acknowledged
from baserate.judge import absorption
from baserate.judge.finding import (
    CLEAR_NIGHTS,
    REGRESSION_KINDS,
    SEVERITY,
    VERDICT_KINDS,
    Finding,
    worst_first,
)

GRACE_NIGHTS = 14  # that a finding stays superseded after the regression that absorbed it is over

# These need only the counting, so they can be resolved on a night that has no model to judge.
_ABOUT_THE_DATA = frozenset(
    {
        "source_failed",
        "no_data",
        "labels_stale",
        "labels_late",
        "early_regression",
        "rejected_rows",
        "recount_held",
        "volume_shift",
        "prediction_shift",
    }
)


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


@dataclass(frozen=True)
class Night:
    """One source's night, as far as the life of its findings depends on it."""

    day: date
    checked: Checked
    # Gives an open finding as it stands tonight, which may be resolved; or None if it is clearly over.
    recheck: Callable[[Finding], Finding | None] = lambda _: None
    acknowledge: Sequence[Acknowledged] = ()

    def follow(self, raised: Sequence[Finding], previous: Sequence[Finding]) -> list[Finding]:
        """The night's findings with their status, worst first, from the rules' and the last report's."""
        before = {
            each.id: replace(each, is_carried_over=True)
            for each in previous
            if each.status != "resolved" and not each.details.get("once")
        }
        current, ended = {each.id: each for each in raised}, []
        for key, earlier in before.items():
            tonight = current.get(key)
            if tonight and SEVERITY[tonight.level] >= SEVERITY[earlier.level]:
                continue
            if not tonight and not self.checked.covers(earlier):
                if earlier.level != "note" or earlier.kind in VERDICT_KINDS:
                    current[key] = self._unchecked(earlier)
            elif earlier.level != "note":
                successor = self._successor(earlier, tonight, raised)
                if successor.status == "resolved":
                    current.pop(key, None)
                    ended.append(successor)
                else:
                    current[key] = successor
        absorbed = (self._in_grace(each, before) for each in absorption.supersede(list(current.values())))
        standing = map(self._acknowledged, absorbed)
        return worst_first([*(self._dated(each, before.get(each.id)) for each in standing), *ended])

    def _successor(self, earlier: Finding, lower: Finding | None, raised: Sequence[Finding]) -> Finding:
        """What becomes of an open finding that was not raised tonight, or only at a `lower` level."""
        if not lower and (cause := absorption.withholder(earlier, raised)):
            return absorption.superseded(earlier, cause)
        held = self.recheck(earlier) or earlier.resolved()
        # A weak class is no longer weaker than the rest once the whole model fails, but it has not recovered.
        if held.status == "resolved" and (wider := absorption.wider_than(earlier, raised)):
            return absorption.superseded(earlier, wider)
        if lower and (held.status == "resolved" or SEVERITY[lower.level] >= SEVERITY[held.level]):
            # A note of the same kind still says that it holds, as when a goal has made it harmless.
            still_holds = lower.kind == earlier.kind and not lower.details.get("could_be_chance")
            return lower if lower.level != "note" or still_holds else earlier.resolved()
        if held.status == "resolved":
            return held
        since = earlier.details.get("clear_since") if held.level == earlier.level else None
        clear_since = date.fromisoformat(since) if since else self.day
        closes = clear_since + timedelta(CLEAR_NIGHTS)
        if self.day < closes:
            stays = (
                f"It stays open until it is clearly over, or until {fmt.day(closes)} with no new evidence."
            )
            held = replace(held, status="ongoing", evidence=f"{held.evidence} {stays}".strip())
            return held.with_details(clear_since=str(clear_since), unchecked_since=None)
        return lower if lower and lower.level != "note" else earlier.resolved("clear_spell")

    def _unchecked(self, earlier: Finding) -> Finding:
        """A finding that could not be checked. Its figures are old, and a clear spell must start again."""
        if "unchecked_since" in earlier.details:
            return earlier
        old = "" if "clear_since" in earlier.details else earlier.evidence
        evidence = f"{old} It has not been checked since before {fmt.day(self.day)}.".strip()
        return replace(earlier, evidence=evidence).with_details(
            clear_since=None, unchecked_since=str(self.day)
        )

    def _in_grace(self, finding: Finding, before: Mapping[str, Finding]) -> Finding:
        """Keeps superseded what is slower to recover than the regression that absorbed it."""
        earlier = before.get(finding.id)
        if not earlier or finding.level == "note" or finding.kind in REGRESSION_KINDS:
            return finding
        wider, ended = (
            before.get(earlier.details.get("superseded_by", "")),
            earlier.details.get("wider_ended"),
        )
        ended = str(self.day) if wider and wider.kind in REGRESSION_KINDS else ended
        if not ended or (self.day - date.fromisoformat(ended)).days >= GRACE_NIGHTS:
            return finding
        noted = replace(
            finding, level="note", next_step="The regression behind this is over, so it should end soon."
        )
        return noted.with_details(superseded_by=earlier.details["superseded_by"], wider_ended=ended)

    def _dated(self, finding: Finding, earlier: Finding | None) -> Finding:
        """A finding is new again when its level rises. On the night that it falls to a note, it is marked."""
        has_eased = earlier and earlier.level != "note" and finding.level == "note"
        finding = finding.with_details(became_note=True if has_eased else None)
        if earlier and SEVERITY[finding.level] <= SEVERITY[earlier.level]:
            return replace(
                finding,
                status="ongoing",
                since=min(filter(None, [finding.since, earlier.since]), default=None),
            )
        return replace(finding, status="new", since=finding.since or self.day)

    def _acknowledged(self, finding: Finding) -> Finding:
        """A note in place of a finding that the config acknowledges."""
        place = finding.model, finding.segment, finding.value, finding.class_
        for entry in self.acknowledge:
            if entry.is_for(finding.kind, self.day) and entry.covers(*place):
                until = f" until {fmt.day(entry.until, year=True)}" if entry.until else ""
                level = finding.details.get("acknowledged_level", finding.level)
                noted = replace(finding, level="note", next_step=f"Acknowledged in the config{until}.")
                return noted.with_details(acknowledged=True, acknowledged_level=level)
        return finding
