"""A method's errors on days that have since matured. They widen its intervals, or withhold it."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from baserate.data.forecasts import RECORD_DAYS, Record
from baserate.judge.early.methods import Estimator
from baserate.measure.arrays import Floats, Ints, ratio
from baserate.measure.distributions import Z, student_95
from baserate.measure.forecast.cells import Expected, value_of

FEWEST_DAYS = 8
_FEWEST_LEARNING_DAYS = 7
_DAYS_AS_ONE = 4  # errors of neighbouring days are alike, so this many count as one independent day
_MEAN_ABSOLUTE = np.sqrt(2 / np.pi)  # of a standard normal variable


@dataclass(frozen=True)
class Errors:
    """One metric's, with a row for each matured day and a column for each age. NaN where there is none."""

    error: Floats
    variance: Floats  # that the method's formula gave
    unchanged: Floats  # the error of assuming no change
    is_held_out: bool

    @cached_property
    def days(self) -> int:
        """How many days have an error."""
        return int(np.isfinite(self.error).any(1).sum())

    @property
    def record(self) -> Record:
        """The errors in brief."""
        error, unchanged = (
            float(np.nanmean(self._by_day(np.abs(each)))) for each in (self.error, self.unchanged)
        )
        return Record(error, unchanged, self.days, self.is_held_out)

    @property
    def is_poor(self) -> bool:
        """Whether it is worse than assuming no change, by more than its own counting noise explains."""
        record, counting = self.record, _MEAN_ABSOLUTE * np.nanmean(self._by_day(np.sqrt(self.variance)))
        return bool(record.error > np.hypot(record.unchanged_error, counting))

    @cached_property
    def extra_variance(self) -> Floats:
        """By age, the mean squared error that the formula did not explain; NaN at an age with too few days.

        It is scaled so that the normal quantile gives Student's t. No age gets less than an older one.
        """
        days = np.isfinite(self.error).sum(0)
        extra = np.maximum(ratio(np.nansum(self.error**2 - self.variance, 0), days, 0), 0)
        extra = extra * (student_95(np.maximum(days / _DAYS_AS_ONE, 3)) / Z) ** 2
        extra = np.maximum.accumulate((extra * (days >= FEWEST_DAYS))[::-1])[::-1]
        return np.where(days >= FEWEST_DAYS, extra, np.nan)

    def _by_day(self, values: Floats) -> Floats:
        is_known = np.isfinite(self.error)
        return ratio(np.where(is_known, values, 0).sum(1), is_known.sum(1))


@dataclass(frozen=True)
class Replay:
    """What a method would have said of the newest matured days."""

    parts: list[tuple[Expected, Floats, Floats]]  # estimates, the matured cells, and those of the days before
    is_held_out: bool

    @classmethod
    def of(cls, method: Estimator) -> "Replay":
        """With the real delay. If the history is too short for that, each half of it predicts the other."""
        calendar, matured = method.calendar, method.matured
        recent = calendar.mature[-RECORD_DAYS:]
        days = recent[[len(calendar.known_on(day)) >= _FEWEST_LEARNING_DAYS for day in recent.tolist()]]
        if len(days) >= FEWEST_DAYS:
            before = np.array([matured[calendar.known_on(day)].sum(0) for day in days.tolist()])
            return cls([(method.replayed(days), matured[days], before)], is_held_out=False)
        parts = [
            (method.held_out(own, other), matured[own], matured[other].sum(0))
            for own, other in _halves(recent)
        ]
        return cls(parts, is_held_out=True)

    def errors(self, metric: str) -> Errors:
        """In one metric."""
        found = []
        for expected, matured, before in self.parts:
            (value, variance), truth = expected.of(metric), value_of(metric, matured)[:, None]
            unchanged = np.reshape(value_of(metric, before), (-1, 1)) - truth
            is_known = np.isfinite(value + unchanged)
            found.append([np.where(is_known, each, np.nan) for each in (value - truth, variance, unchanged)])
        error, variance, unchanged = np.concatenate(found, axis=1)
        return Errors(error, variance, unchanged, self.is_held_out)


def _halves(days: Ints) -> Iterator[tuple[Ints, Ints]]:
    first, second = np.array_split(days, 2)
    yield first, second
    yield second, first
