"""Holds a count to `max_rejected`, and finds the days and files that are over it."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from baserate import formatting as fmt
from baserate.count.faults import FEWEST_REJECTED, CountFailed, Fault
from baserate.count.reading import REASONS, Rejected
from baserate.count.values import looks_like_score

_IF_IT_ABSTAINS = """ If an empty answer means that the model abstained, set `abstain: ""` (--abstain '')."""
_IF_IT_SCORES = " In `targets`, a column of scores goes under `score`, and not `predicted` or `actual`."


class Tally(NamedTuple):
    """Some rows that were read, and those of them that were rejected, by reason."""

    read: int
    rejected: Counter[str]


@dataclass(frozen=True)
class RejectionLimit:
    """Checks a count's new rejections. `listed` are the first of the rejected rows."""

    most: float
    listed: Sequence[Rejected]
    refused: Sequence[str]  # the spellings that are outside `classes`
    may_abstain: bool = False

    def check(self, whole: Tally, days: Mapping[date, Tally], files: Mapping[str, Tally]) -> None:
        """Raises if the whole count is over the limit, or one of these days or files is.

        A file answers for its rows that have no day. Good rows elsewhere do not excuse a bad day or file.
        """
        faults = self._faults(days, files, FEWEST_REJECTED)
        if not faults and not self._is_over(whole):
            return
        faults = faults or self._faults(days, files, 1)
        if files and not faults:  # the new rows are over the limit, but their long files are not
            if whole.rejected.total() < FEWEST_REJECTED:
                return
            faults = [self._fault(*each) for each in files.items()]
        message = self._sentences(whole, "read", self.listed, "none were counted")
        raise CountFailed(message, "max_rejected", faults, self.listed)

    def spares_some(self, days: Mapping[date, Tally], files: Mapping[str, Tally]) -> bool:
        """Whether any rows are left without the days and files that are over the limit."""
        good = sum(each.read for each in days.values() if not self._is_over(each))
        return good > sum(each.read - each.rejected.total() for each in files.values() if self._is_over(each))

    def _is_over(self, tally: Tally) -> bool:
        return tally.rejected.total() > self.most * tally.read

    def _faults(self, days: Mapping[date, Tally], files: Mapping[str, Tally], fewest: int) -> list[Fault]:
        parts: list[tuple[date | str, Tally]] = [*days.items(), *files.items()]
        return [
            self._fault(part, tally)
            for part, tally in parts
            if self._is_over(tally) and tally.rejected.total() >= fewest
        ]

    def _fault(self, part: date | str, tally: Tally) -> Fault:
        own = [row for row in self.listed if part in (row.day, row.file)]
        place = f"of {fmt.day(part) if isinstance(part, date) else fmt.one_line(part)}"
        cause = self._sentences(tally, place, own, "none of its new rows were counted")
        return Fault.of_day(part, cause, own) if isinstance(part, date) else Fault(part, cause, rejected=own)

    def _sentences(self, tally: Tally, place: str, listed: Sequence[Rejected], outcome: str) -> str:
        total = tally.rejected.total()
        reasons = (f"{fmt.count(n)} with {REASONS[why]}" for why, n in tally.rejected.most_common())
        which = "That is" if self._is_over(tally) else "Of the new rows, that is"
        return (
            f"{fmt.count(total)} of the {fmt.plural(tally.read, 'row')} {place} "
            f"({fmt.percent(total / tally.read)}) cannot be used: {fmt.listing(reasons, most=9)}."
            f"{self._example(listed)} {which} over the {fmt.percent(self.most, 0)} allowed, so {outcome}."
            f"{_IF_IT_SCORES if _may_be_scores(tally, listed) else ''} "
            "Fix the rows, or raise `max_rejected` (--max-rejected)."
            + (_IF_IT_ABSTAINS if self.may_abstain and tally.rejected["prediction"] else "")
        )

    def _example(self, listed: Sequence[Rejected]) -> str:
        if listed:
            first = listed[0]
            line = f", line {first.line}" if first.line else ""
            value = f" ({fmt.quoted(first.value)})" if first.value else ""
            return f" The first is in {fmt.one_line(first.file)}{line}: {first.reason}{value}."
        refused = fmt.listing(map(fmt.quoted, sorted(self.refused)))
        return f" Outside `classes`: {refused}." if refused else ""


def _may_be_scores(tally: Tally, listed: Sequence[Rejected]) -> bool:
    """Whether a tag's column may hold scores. A database lists no rows, so there it cannot be ruled out."""
    return bool(tally.rejected["tag"]) and (not listed or any(looks_like_score(row.value) for row in listed))
