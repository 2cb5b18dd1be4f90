"""Completes the labels so far by the pace at which earlier days' came: a chain ladder for each cell.

Each cell needs its own, since a fraud that was flagged is confirmed sooner than one that was missed.
"""

from dataclasses import dataclass
from datetime import date
from functools import cached_property

import numpy as np
import pandas as pd

from baserate.measure import tables
from baserate.measure.arrays import Flags, Floats, Ints, ratio, sums
from baserate.measure.forecast import cells
from baserate.measure.forecast.cells import UNBOUNDED, Expected

PACE_DAYS = 56  # each step of the ladder is learnt from the newest days that have taken it
LEAST_COMPLETE = 0.2  # of a cell's labels, for it to be scaled up
_NEARLY_ALL = 0.95  # of a side's rows get a label, for their number to be of use
_TINY = 1e-6


@dataclass(frozen=True)
class Triangle:
    """Labels by day and age, up to the age at which a day counts as complete. Days are numbered from 0."""

    arrived: Floats  # by day, age and cell: the weight of the labels that had come
    rows: Floats  # by day and side. With `labels.missing`, only those that are sure to have a class.
    unit: Floats  # by side: the weight of a typical row
    assumed: Flags | None  # the cells that take `labels.missing`
    is_silent: (
        Flags  # by day: the feed was down. No pace is learnt from it, or from the backlog that follows.
    )

    @classmethod
    def of(
        cls, ages: pd.DataFrame, start: date, is_silent: Flags, oldest: int, positive: str | None
    ) -> "Triangle":
        """From a table like `SourceCounts.ages`, for the days of `is_silent`, counted from `start`."""
        missing, days = next(iter(ages["actual_until_then"].iloc[:1].dropna()), None), len(is_silent)
        day, weight = tables.days(ages, start), tables.floats(ages["weight"])
        side = cells.sides(ages, positive, [] if missing is None else [missing])
        age, has_class = np.maximum(tables.floats(ages["label_age"]), 0), tables.is_labelled(ages)
        came = has_class & (age <= oldest)
        place = day * (oldest + 1) + np.where(came, age, 0).astype(int)
        new = cells.summed(place, side, cells.outcomes(ages, positive), weight * came, days * (oldest + 1))
        return cls(
            new.reshape(days, oldest + 1, 3, 3).cumsum(1),
            sums(day * 3 + side, weight * (has_class | (missing is None)), days * 3).reshape(days, 3),
            ratio(sums(side, ages["weight_squares"], 3), sums(side, weight, 3), 1),
            None if missing is None else cells.assumed_cells(positive, missing),
            is_silent,
        )

    @property
    def oldest(self) -> int:
        """The age at which a day is complete."""
        return int(self.arrived.shape[1]) - 1

    @cached_property
    def matured(self) -> Floats:
        """Each day's cells at that age."""
        return self.with_assumed(self.arrived[:, -1], self.rows)

    def with_assumed(self, labelled: Floats, rows: Floats) -> Floats:
        """Some cells once their other rows have taken `labels.missing`, if it is set."""
        if self.assumed is None:
            return labelled
        return np.asarray(labelled + self.assumed * np.maximum(rows - labelled.sum(-1), 0)[..., None])

    def completion(self, nights: Ints) -> Floats:
        """By night, age and cell: the share of the labels that have come by that age, as known then."""
        steps = np.arange(1, self.oldest + 1)
        end = np.clip(nights[:, None] - steps + 1, 0, len(self.rows))
        first = np.maximum(end - PACE_DAYS, 0)
        before, after = (each[end, steps - 1] - each[first, steps - 1] for each in self._running)
        return _ladder(before, after)

    def completion_of(self, days: Ints) -> Floats:
        """The same by age and cell, learnt from some complete days."""
        before, after = ((each[days + 1] - each[days]).sum(0) for each in self._running)
        return _ladder(before, after)

    def expected(self, days: Ints, ages: Ints, complete: Floats, mature: Ints) -> Expected:
        """Some days as they will be, from their labels at these ages and the share that those should be.

        `mature` days show whether nearly every row gets a label.
        """
        seen, rows, unit = self.arrived[days, ages], self.rows[days], self.unit[:, None]
        complete = np.where(self._occurs, complete, 1)
        if self.assumed is not None:
            has_total, rest = np.ones(3, bool), np.broadcast_to(self.assumed, seen.shape)
        else:
            share = ratio(self.arrived[mature, -1].sum((0, -1)), self.rows[mature].sum(0), 0)
            has_total, rows = share >= _NEARLY_ALL, rows * share
            rest = has_total[:, None] & (np.arange(3) == complete.argmin(-1)[..., None])
            complete = np.where(has_total[:, None], _given_total(seen, complete, rows), complete)
        is_known, complete = complete >= LEAST_COMPLETE, np.maximum(complete, _TINY)
        mean = np.where(is_known, seen / complete, seen)
        mean = mean + rest * np.maximum(rows - mean.sum(-1), 0)[..., None]
        # The labels to come are negative binomial, under Jeffreys' prior for the cell's rate.
        variance = (seen + unit / 2) * unit * (1 - complete) / complete**2
        if self.assumed is not None:
            variance = np.where(rest, UNBOUNDED, variance)
        is_usable = (is_known | rest).all((-2, -1), keepdims=True)
        return Expected(np.where(is_usable, mean, np.nan), variance, has_total)

    @cached_property
    def _running(self) -> list[Floats]:
        """The labels before each step and after it, summed over the days up to each."""
        came_on = np.arange(len(self.rows))[:, None] + np.arange(1, self.oldest + 1)
        silent = np.append(self.is_silent, np.zeros(self.oldest, bool))
        is_usual = ~(silent[came_on] | silent[came_on - 1])[..., None, None]
        sides = self.arrived[:, :-1], self.arrived[:, 1:]
        return [np.insert((each * is_usual).cumsum(0), 0, 0, axis=0) for each in sides]

    @cached_property
    def _occurs(self) -> Flags:
        return np.asarray(self.arrived[:, -1].any(0))


def _ladder(before: Floats, after: Floats) -> Floats:
    """The shares by age, from the same days' labels before and after each step.

    One more label, at the pace of all cells together, steadies a cell that has few.
    """

    def shares(steps: Floats) -> Floats:
        last = np.ones((*steps.shape[:-3], 1, *steps.shape[-2:]))
        return np.flip(np.flip(np.concatenate([steps, last], -3), -3).cumprod(-3), -3)

    together = shares(ratio(before.sum((-2, -1), keepdims=True), after.sum((-2, -1), keepdims=True), 1))
    return shares(ratio(before + together[..., :-1, :, :], after + together[..., 1:, :, :], 1))


def _given_total(seen: Floats, complete: Floats, rows: Floats) -> Floats:
    """Each cell's share of its labels, when a side's rows show that its day is ahead or behind.

    It is the maximum-likelihood estimate for a censored multinomial: what each cell still lacks is scaled by
    one factor, found by bisection, so that the cells add up to the rows.
    """
    lacking = 1 - complete
    low, high = np.zeros(seen.shape[:-1]), 1 / np.maximum(lacking.max(-1), _TINY)
    for _ in range(24):
        middle = (low + high) / 2
        is_short = ratio(seen, 1 - middle[..., None] * lacking).sum(-1) < rows
        low, high = np.where(is_short, middle, low), np.where(is_short, high, middle)
    return np.asarray(1 - low[..., None] * lacking)
