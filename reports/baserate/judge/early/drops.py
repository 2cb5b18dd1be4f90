"""Drops in recall among the labels so far.

Each day is taken as it stood at one age, so early labels are only ever compared with early labels. That
gives a daily series that is never revised, and the tests for a regression apply to it unchanged.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from typing import NamedTuple

import pandas as pd

from baserate.config.alerts import AlertSettings
from baserate.data.figures import RecallCounts
from baserate.judge.changes import episodes
from baserate.judge.changes.episodes import Episode
from baserate.judge.changes.regressions import with_restarts
from baserate.judge.changes.series import Series, SeriesKey
from baserate.measure import tables

AGES = (2, 7, 21, 60)  # in days; those under the label delay are used
_LEVEL = 1 / 3  # of a regression's: a Bonferroni correction for the ages, whose tests overlap
_SAME_DROP_DAYS = 14  # episodes at two ages that began this close together are one drop


class EarlyDrop(NamedTuple):
    """A drop as it stands on one night."""

    key: SeriesKey
    age: int
    began: date
    last: date  # the newest day that has reached the age
    episode: Episode
    since: RecallCounts


@dataclass(frozen=True)
class EarlyDrops:
    """A source's whole models at each age, youngest first, with their episodes."""

    by_age: Sequence[tuple[int, Series, list[Episode]]]

    @classmethod
    def of(
        cls, ages: pd.DataFrame, start: date, night: date, delay: int, alerts: AlertSettings
    ) -> "EarlyDrops":
        """From a table like `SourceCounts.ages`. Rows that only take `labels.missing` are left out."""
        found = []
        for age in [each for each in AGES if each < delay] or [delay - 1]:
            if (last := night - timedelta(age)) >= start:
                known = tables.where(ages, tables.floats(ages["label_age"]) <= age).assign(
                    segment=None, value=None
                )
                series = with_restarts(Series.of(known, start, last), alerts.accept_changes)
                found.append((age, series, episodes.of_at_least(series, alerts.min_drop or 0, _LEVEL)))
        return cls(found)

    def open_on(self, night: date) -> list[EarlyDrop]:
        """One for each model and class, at the youngest age that shows it.

        That age sees a recovery first, so a drop that is over there is over.
        """
        found: dict[SeriesKey, EarlyDrop] = {}
        over: list[EarlyDrop] = []
        for drop, is_open in self._opened_by(night):
            is_over = any(
                each.key == drop.key
                and each.age < drop.age
                and abs((each.began - drop.began).days) <= _SAME_DROP_DAYS
                for each in over
            )
            if not is_open:
                over.append(drop)
            elif not is_over:
                found.setdefault(drop.key, drop)
        return list(found.values())

    def _opened_by(self, night: date) -> Iterator[tuple[EarlyDrop, bool]]:
        for age, series, own in self.by_age:
            day = min(series.day_of(night) - age, series.length - 1)
            for each in (episode for episode in own if episode.opened <= day):
                hits, support = (float(part[each.began : day + 1].sum()) for part in series.daily(each.row))
                days = series.date_of(each.began), series.date_of(day)
                yield (
                    EarlyDrop(series.keys[each.row], age, *days, each, RecallCounts(hits, support)),
                    day < each.closed,
                )
