"""Replays a test over every value's days, into episodes whose baseline is frozen while they are open.

Nothing that is decided on a day depends on a later one, so a night's run and a backtest agree.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple, Protocol

import numpy as np

from baserate.data.keys import SliceKey
from baserate.judge.changes.series import Series, trailing
from baserate.judge.changes.values.days import BASELINE_DAYS, Grid, ValueDays
from baserate.judge.finding import CLEAR_NIGHTS
from baserate.measure.arrays import Flags, Floats, Ints

_CELLS_AT_ONCE = 100_000  # series × days; it bounds the memory


class Openings(NamedTuple):
    """Where a test fires."""

    row: Ints
    day: Ints
    first: Ints  # of the days that it tested


class Departure(NamedTuple):
    """How far a value is from its baseline."""

    move: float  # on a log scale
    deviance: float
    excess: float  # the rows a day that it has too many or too few


class Test(Protocol):
    """A module that tests values. The days that it is given beside a baseline are those that follow it."""

    SHORTEST_LEFT_OUT: int  # in days; a shorter episode stays in later baselines, as usual for the value

    def worth_testing(self, series: Series) -> Flags:
        """The series that are large enough to open on any day."""

    def openings(self, grid: Grid, critical_z: Floats) -> Openings:
        """Where it fires, for many values."""

    def first_day(self, own: Grid, first: int, opened: int) -> int:
        """The day on which one value's change began."""

    def departure(self, baseline: Grid, days: Grid) -> Departure:
        """How far one value is from its baseline."""

    def is_over(self, baseline: Grid, later: Grid, move: float) -> Flags:
        """The days on which one value is back."""

    def has_rows(self, grid: Grid) -> Flags:
        """The days that say anything about a value."""


@dataclass(frozen=True, eq=False)
class ValueEpisode:
    """The days from a change in one value until it is over. Days are numbered as in its series."""

    days: ValueDays
    row: int
    baseline_days: Ints
    began: int
    opened: int
    closed: int  # the series' length while it is open
    ending: str | None  # one of the `ENDINGS`, unless it was seen to be over
    size: Departure  # when it opened

    @property
    def key(self) -> SliceKey:
        """The value that changed."""
        return self.days.key(self.row)

    @property
    def is_up(self) -> bool:
        """Whether the figure rose."""
        return self.size.move > 0

    @property
    def share(self) -> float:
        """The value's share of the model's rows in its baseline."""
        before = self.counts(self.opened)[0].summed()
        return float(before.rows / (before.rows + before.rest_rows))

    def is_open(self, day: int) -> bool:
        """Whether it is open on that day's night."""
        return self.opened <= day < self.closed

    def counts(self, last: int, without: Sequence[int] = ()) -> tuple[Grid, Grid]:
        """Its baseline, and its days up to `last`. Some series of its segment may be left out of the rest."""
        own = self.days.grid(np.array([self.row])).at(0)
        if without:
            others = np.sum(self.days.series.grid(np.array(without)), axis=1)
            flagged, rows = np.maximum([own.rest_flagged, own.rest_rows] - others, 0)
            own = own._replace(rest_flagged=flagged, rest_rows=rows)
        return own.at(self.baseline_days), own.at(slice(self.began, last + 1))


def episodes(days: ValueDays, test: Test, critical_z: Floats) -> Iterator[ValueEpisode]:
    """Every value's episodes. All are tested at once, and only those that fire are followed one by one."""
    large = np.flatnonzero(test.worth_testing(days.series))
    step = max(1, _CELLS_AT_ONCE // days.series.length)
    for start in range(0, len(large), step):
        rows = large[start : start + step]
        grid = days.grid(rows)
        found = test.openings(grid, critical_z)
        for at in np.unique(found.row).tolist():
            own = Openings(*(each[found.row == at] for each in found))
            yield from _follow(days, int(rows[at]), grid.at(at), own, test, critical_z)


def latest_days(values: Floats, width: int) -> Floats:
    """For each day, the sum over the `width` days that end on it; NaN until there are so many."""
    total = np.maximum(trailing(values, width), 0)
    total[:, : width - 1] = np.nan
    return total


def _follow(
    days: ValueDays, row: int, own: Grid, found: Openings, test: Test, critical_z: Floats
) -> Iterator[ValueEpisode]:
    """One value's episodes. Each is left out of later baselines, in whole weeks to keep the weekdays."""
    length = days.series.length
    restarts = sorted({0, *days.series.restarts.get(row, ()), length})
    for start, end in pairwise(restarts):
        kept, after = np.arange(start, end), start
        while len(kept) and after < end:
            if len(kept) < length:
                found = test.openings(own.at(None, kept), critical_z[kept])
            usable = (kept[found.first] >= after) & (kept[found.day] >= days.tested_from[row])
            if not usable.any():
                break
            at, first = min(zip(found.day[usable].tolist(), found.first[usable].tolist(), strict=True))
            first = test.first_day(own.at(kept), first, at)
            baseline_days, began, opened = kept[max(0, first - BASELINE_DAYS) : first], kept[first], kept[at]
            baseline = own.at(baseline_days)
            size = test.departure(baseline, own.at(slice(began, opened + 1)))
            lasted, ending = _end(test, baseline, own.at(slice(began, end)), opened - began, size.move)
            closed = int(began + lasted)
            ending = "accepted" if closed == end < length else ending
            yield ValueEpisode(days, row, baseline_days, int(began), int(opened), closed, ending, size)
            after, weeks = closed + 1, 0 if lasted < test.SHORTEST_LEFT_OUT else lasted // 7 + 1
            kept = np.delete(kept, np.s_[max(0, first + lasted + 1 - 7 * weeks) : first + lasted + 1])


def _end(test: Test, baseline: Grid, days: Grid, opened: int, move: float) -> tuple[int, str | None]:
    """On which of its days an episode closes, and why."""
    is_over = test.is_over(baseline, days, move)
    is_silent = latest_days(test.has_rows(days)[None] * 1.0, CLEAR_NIGHTS)[0] == 0
    closes = np.flatnonzero((is_over | is_silent)[opened + 1 :]) + opened + 1
    if not len(closes):
        return len(days.rows), None
    return int(closes[0]), "no_rows" if is_silent[closes[0]] else None
