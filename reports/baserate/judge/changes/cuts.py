"""Finds a threshold that has moved, in a log that has both decisions and scores. It needs no label.

A cut contradicts the flagged rows below it and the passed rows above it. The rows of the score bin that holds
the cut contradict nothing. While one cut explains the earlier days, the latest days' contradictions get an
exact binomial test against theirs.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from functools import cached_property

import numpy as np
import pandas as pd

from baserate.measure import tables
from baserate.measure.arrays import Floats, sums
from baserate.measure.distributions import binomial_is_low

WIDTHS = (1, 3, 7)  # the numbers of latest days that are tested; few rows a day may lie between two cuts
BASELINE_DAYS, FEWEST_DAYS = 28, 3
RETURN_DAYS = 35  # after this, a return to the old cut is a move of its own
EXPLAINED = 0.02  # a cut explains some days if it contradicts at most this part of their rarer decision
_TIMES_AS_MANY = 10  # the latest days need over this many times the usual rate of contradictions
_SURE_DAYS = 7  # without a contradiction, for a threshold to count as fixed
_LARGE_MOVE = 0.1  # of the rarer decision; a smaller one counts only if the threshold was surely fixed
# The test's level when a new cut explains the latest days, and when none does, as on the day of a switch.
_ALPHA_WITH_CUT, _ALPHA_WITHOUT = 0.002, 1e-9


@dataclass(frozen=True)
class Move:
    """Days whose decisions contradict the cut of the days before."""

    began: date
    opened: date  # the day on which that became significant
    before: float


@dataclass(frozen=True)
class Fit:
    """How well each cut explains some days."""

    edges: Floats
    contradicted: Floats  # by a cut in each bin
    flagged: float
    passed: float
    days: int

    @property
    def allowance(self) -> float:
        """The contradictions that a cut may have, and still explain these days."""
        return EXPLAINED * min(self.flagged, self.passed)

    @property
    def cut(self) -> float | None:
        """The roundest of the best cuts; None if they do not explain the days, or all rows went one way."""
        if self.contradicted.min() > self.allowance or not (self.flagged and self.passed):
            return None
        best = np.flatnonzero(self.contradicted == self.contradicted.min())
        # A clean cut between two bins fits both. The threshold is then above the lower one's edge.
        low, high = self.edges[best[0]], self.edges[best[-1]]
        rounded = (round(float(low + high) / 2, digits) + 0 for digits in range(12))
        return next((each for each in rounded if low < each <= high), float(high))

    def at(self, cut: float) -> float:
        """The rows that one cut contradicts."""
        return float(self.contradicted[max(0, int(self.edges.searchsorted(cut, "right")) - 1)])


@dataclass(frozen=True)
class Cuts:
    """One model's days with scores. The sums run over the days, after a first row of zeros."""

    days: list[date]
    edges: Floats
    contradicted: Floats  # by day and bin
    decisions: Floats  # by day: flagged and passed

    @classmethod
    def of(cls, table: pd.DataFrame) -> "Cuts":
        """From one model's part of `SourceCounts.decisions`."""
        keys, day = tables.distinct(table, ["day"])
        edges, bins = np.unique(tables.floats(table["edge"]), return_inverse=True)
        flagged, passed = (
            sums((day + 1) * len(edges) + bins, table[name], (len(keys) + 1) * len(edges)).reshape(
                -1, len(edges)
            )
            for name in ("flagged", "passed")
        )
        contradicted = flagged.cumsum(1) - flagged + passed.sum(1, keepdims=True) - passed.cumsum(1)
        decisions = np.stack([flagged.sum(1), passed.sum(1)], axis=1)
        return cls(list(keys["day"]), edges, contradicted.cumsum(0), decisions.cumsum(0))

    def between(self, first: date, last: date) -> Fit:
        """The fit over the days from `first` to `last`."""
        return self._fit(bisect_left(self.days, first), bisect_right(self.days, last))

    def is_back(self, before: float, began: date, night: date) -> bool:
        """Whether the latest days agree with the cut from `before` a move, and not with the next one."""
        start, end = bisect_left(self.days, began), bisect_right(self.days, night)
        for first in (end - width for width in WIDTHS if end - width > start):
            latest, moved = self._fit(first, end), self._fit(start, min(first, start + max(WIDTHS)))
            is_telling = moved.cut is None or latest.at(moved.cut) > latest.at(before) + 1
            if latest.flagged and latest.at(before) <= latest.allowance and is_telling:
                return True
        return False

    @cached_property
    def moves(self) -> list[Move]:
        """Every move, oldest first. A return to the cut before the last move is none."""
        found: list[Move] = []
        left: Move | None = None  # the last move, until the cut returns
        for move in self._contradictions():
            is_recent = left is not None and (move.began - left.began).days <= RETURN_DAYS
            if left and is_recent and self.is_back(left.before, left.began, move.opened):
                left = None
            else:
                found.append(left := move)
        return found

    def _contradictions(self) -> Iterator[Move]:
        start = 0
        for end in range(1, len(self.days) + 1):
            for first in (end - width for width in WIDTHS if end - width - start >= FEWEST_DAYS):
                usual = self._fit(max(start, first - BASELINE_DAYS), first)
                if _contradicts(self._fit(first, end), usual) and (cut := usual.cut) is not None:
                    began = next(
                        day for day in range(first, end) if self._fit(day, day + 1).at(cut) or day == end - 1
                    )
                    yield Move(self.days[began], self.days[end - 1], cut)
                    start = end
                    break

    def _fit(self, start: int, end: int) -> Fit:
        flagged, passed = (self.decisions[end] - self.decisions[start]).tolist()
        return Fit(
            self.edges, self.contradicted[end] - self.contradicted[start], flagged, passed, end - start
        )


def _contradicts(latest: Fit, usual: Fit) -> bool:
    """Whether the latest days have far more contradictions than usual, under the best cut for both."""
    both = int((latest.contradicted + usual.contradicted).argmin())
    now, before = float(latest.contradicted[both]), float(usual.contradicted.min())
    now += float(usual.contradicted[both]) - before
    rows, usual_rows = latest.flagged + latest.passed, usual.flagged + usual.passed
    if before > usual.allowance or now * usual_rows <= _TIMES_AS_MANY * before * rows:
        return False
    has_cut = latest.contradicted.min() <= min(latest.allowance, now / _TIMES_AS_MANY)
    # A daily quota moves the cut a little each day. A fixed threshold shows as a week with no contradiction.
    is_fixed = not before and usual.days >= _SURE_DAYS
    least = 0 if has_cut else latest.allowance
    if now <= (least if is_fixed else _LARGE_MOVE * min(latest.flagged, latest.passed)):
        return False
    test = (
        before,
        before + now,
        usual_rows / (usual_rows + rows),
        _ALPHA_WITH_CUT if has_cut else _ALPHA_WITHOUT,
    )
    return bool(binomial_is_low(*np.array(test)[:, None])[0])
