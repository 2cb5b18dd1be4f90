"""Drops in recall among the labels so far.

Each day is taken as it stood at one age, so early labels are only ever compared with early labels. That
gives a daily series that is never revised, and the tests for a regression apply to it unchanged.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from typing import NamedTuple

import pandas as pd

from baserate.config.alerts import AlertSettings
from baserate.data.figures import RecallCounts
from baserate.data.selection import Days
from baserate.data.source_counts import SourceCounts
from baserate.judge.changes import episodes
from baserate.judge.changes.accepted import with_restarts
from baserate.judge.changes.episodes import Episode
from baserate.judge.changes.series import Series, SeriesKey
from baserate.judge.label_feed import silent_days
from baserate.measure import tables

AGES = (2, 7, 21, 60)  # in days; those under the label delay are used
_LEVEL = 1 / 3  # of a regression's significance level: a Bonferroni correction for the overlapping ages
_WEEK = 7
_SAME_DROP_DAYS = 14  # episodes at two ages that began this close together are one drop


class EarlyDrop(NamedTuple):
    """A drop at one age, as it stands on one night."""

    age: int
    series: Series
    episode: Episode
    day: int  # the newest that has reached the age

    @property
    def key(self) -> SeriesKey:
        """The model and class."""
        return self.series.keys[self.episode.row]

    @property
    def began(self) -> date:
        """The day on which it most likely began."""
        return self.series.date_of(self.episode.began)

    @property
    def last(self) -> date:
        """The date of `day`."""
        return self.series.date_of(self.day)

    @property
    def days(self) -> Days:
        """From `began` to `last`, but for days with no label at this age, or that reached it in a stall."""
        idle = (day for day in range(self.episode.began, self.day + 1) if not self.series.is_active[day])
        return Days(self.began, self.last, frozenset(map(self.series.date_of, idle)))

    @property
    def baseline_from(self) -> date:
        """The first of the days that it is measured against."""
        return self.series.date_of(self.episode.baseline_days[0])

    @property
    def since(self) -> RecallCounts:
        """The labels of its days."""
        return self._counts_from(self.episode.began)

    def ended_with(self, younger: "EarlyDrop") -> bool:
        """Whether it is a drop that is over at a younger age, and has not since been seen to go on."""
        if younger.key != self.key or abs(younger.episode.began - self.episode.began) > _SAME_DROP_DAYS:
            return False
        if self.day < younger.episode.closed + _WEEK:
            return True
        later = self._counts_from(younger.episode.closed)
        return later.hits >= later.support * (self.episode.before.recall - self.episode.drop / 2)

    def _counts_from(self, first: int) -> RecallCounts:
        return RecallCounts(
            *(float(each[first : self.day + 1].sum()) for each in self.series.daily(self.episode.row))
        )


@dataclass(frozen=True)
class EarlyDrops:
    """A source's whole models at each age, youngest first, with their episodes."""

    by_age: Sequence[tuple[int, Series, list[Episode]]]

    @classmethod
    def of(cls, ages: pd.DataFrame, counts: SourceCounts, alerts: AlertSettings) -> "EarlyDrops":
        """From the part of `counts.ages` that is to be used.

        Rows that only take `labels.missing` are left out, as are days that reached an age during a stall.
        """
        start, night, delay = ages["day"].min().date(), counts.window.date, counts.source.label_delay_days
        day, found = tables.days(ages, start), []
        is_silent = silent_days(counts.label_feed, start, (night - start).days + delay + 1)
        for age in [each for each in AGES if each < delay] or [delay - 1]:
            if (last := night - timedelta(age)) >= start:
                known = tables.where(ages, (tables.floats(ages["label_age"]) <= age) & ~is_silent[day + age])
                series = Series.of(known.assign(segment=None, value=None), start, last)
                series = with_restarts(series, alerts.accept_changes)
                found.append(
                    (
                        age,
                        series,
                        episodes.of_at_least(series, alerts.min_drop or 0, _LEVEL / counts.source.tests),
                    )
                )
        return cls(found)

    def open_on(self, night: date) -> list[EarlyDrop]:
        """One for each model and class, at the youngest age that shows it. That age sees a recovery first."""
        found: dict[SeriesKey, EarlyDrop] = {}
        over: list[EarlyDrop] = []
        for age, series, own in self.by_age:
            day = series.last_day_by(night - timedelta(age))
            for drop in (EarlyDrop(age, series, each, day) for each in own if each.opened <= day):
                if day >= drop.episode.closed:
                    over.append(drop)
                elif not any(drop.ended_with(each) for each in over if each.age < age):
                    found.setdefault(drop.key, drop)
        return list(found.values())
