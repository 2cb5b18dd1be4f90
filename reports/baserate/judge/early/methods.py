"""The two ways to estimate a provisional day, each able to say what it would have said of a matured one."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from baserate.data.forecasts import LEARNING_DAYS
from baserate.measure.arrays import Floats, Ints
from baserate.measure.forecast.calibration import ScoreBins
from baserate.measure.forecast.cells import Expected
from baserate.measure.forecast.chain_ladder import PACE_DAYS, Triangle


@dataclass(frozen=True)
class Calendar:
    """One model's days, by their numbers."""

    mature: Ints  # those that have labels
    provisional: Ints
    night: int
    delay: int

    def known_on(self, night: int, most: int = LEARNING_DAYS) -> Ints:
        """The newest of the days that were mature on a night."""
        known = self.mature[self.mature <= night - self.delay]
        return np.asarray(known[known > known.max(initial=0) - most])


class Estimator(Protocol):
    """A method. The cells of a matured day have one more axis, for the ages at which it was estimated."""

    @property
    def calendar(self) -> Calendar:
        """The days that it works with."""

    @property
    def matured(self) -> Floats:
        """Each day's cells once its labels were in."""

    def tonight(self) -> Expected:
        """The provisional days."""

    def replayed(self, days: Ints) -> Expected:
        """Matured days, from what was known while they were provisional."""

    def held_out(self, days: Ints, learn: Ints) -> Expected:
        """Matured days, from other matured days."""


@dataclass(frozen=True)
class ByArrival:
    """From the labels so far."""

    calendar: Calendar
    triangle: Triangle
    feed: Ints  # the days on which labels came

    @property
    def matured(self) -> Floats:
        """Each day's cells once its labels were in."""
        return self.triangle.matured

    def tonight(self) -> Expected:
        """The provisional days."""
        days, night = self.calendar.provisional, self.calendar.night
        ages = self._ages(days, night - days)
        return self._expected(days, ages, self.triangle.completion(np.array([night]))[0, ages])

    def replayed(self, days: Ints) -> Expected:
        """Matured days, on each night before they matured."""
        waits, first = np.arange(self.calendar.delay), int(days.min())
        by_night = self.triangle.completion(np.arange(first, days.max() + len(waits)))
        ages = self._ages(days[:, None], waits)
        return self._expected(days[:, None], ages, by_night[days[:, None] - first + waits, ages])

    def held_out(self, days: Ints, learn: Ints) -> Expected:
        """Matured days at each age, by the pace of other matured days."""
        ages = self._ages(days[:, None], np.arange(self.calendar.delay))
        return self._expected(days[:, None], ages, self.triangle.completion_of(learn)[ages])

    def _ages(self, days: Ints, waits: Ints) -> Ints:
        """How old days were when labels last came, after they had waited so long; -1 if none had since."""
        heard = np.append(self.feed, -1)[np.searchsorted(self.feed, days + waits, "right") - 1]
        return np.asarray(np.maximum(heard - days, -1))

    def _expected(self, days: Ints, ages: Ints, complete: Floats) -> Expected:
        mature = self.calendar.known_on(self.calendar.night, PACE_DAYS)
        return self.triangle.expected(
            days, np.maximum(ages, 0), complete * (ages >= 0)[..., None, None], mature
        )


@dataclass(frozen=True)
class ByScores:
    """From the scores alone. It is replayed only at the age of 0, when its calibration is the oldest."""

    calendar: Calendar
    bins: ScoreBins

    @property
    def matured(self) -> Floats:
        """Each day's cells once its labels were in."""
        return self.bins.matured

    def tonight(self) -> Expected:
        """The provisional days."""
        return self.bins.expected(self.calendar.provisional, self.calendar.known_on(self.calendar.night))

    def replayed(self, days: Ints) -> Expected:
        """Matured days, each on its own night."""
        each = [self.bins.expected(day, self.calendar.known_on(int(day[0]))) for day in days[:, None]]
        return Expected(
            np.array([e.mean for e in each]), np.array([e.variance for e in each]), each[0].has_total
        )

    def held_out(self, days: Ints, learn: Ints) -> Expected:
        """Matured days, by the calibration of other matured days."""
        found = self.bins.expected(days, learn)
        return Expected(found.mean[:, None], found.variance[:, None], found.has_total)
