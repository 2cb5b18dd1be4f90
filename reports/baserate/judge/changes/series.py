"""A series is one true class in one slice: its hits and its support, day by day."""

from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from baserate import formatting as fmt
from baserate.data.keys import SliceKey
from baserate.measure import tables
from baserate.measure.arrays import Flags, Floats, Ints, sums
from baserate.measure.recall import effective_by_day


class SeriesKey(NamedTuple):
    """Names a series."""

    slice: SliceKey
    label: str

    @property
    def whole(self) -> "SeriesKey":
        """The series of the same class in the whole model."""
        return SeriesKey(self.slice.whole, self.label)

    def __str__(self) -> str:
        return fmt.label(self.label) + self.slice.where


@dataclass(frozen=True)
class Series:
    """Every series of a source. Only days with rows are held, by series and then day; day 0 is `start`."""

    keys: list[SeriesKey]
    start: date
    length: int
    row: Ints  # the position in `keys`
    day: Ints
    hits: Floats
    support: Floats
    effective: Floats  # the effective sample size of one unit of that day's weight; 1 without weights
    restarts: dict[int, list[int]] = field(default_factory=dict)  # by series: when its history starts again

    @classmethod
    def of(cls, slices: pd.DataFrame, start: date, last: date) -> "Series":
        """From a table like `SourceCounts.slices`."""
        usable = tables.is_labelled(slices) & (tables.floats(slices["weight"]) > 0)
        table = tables.where(slices, usable & tables.is_between(slices, start, last))
        names = ("model", "actual", "segment", "value")
        groups = tables.Groups.of(table, names)
        columns = zip(*(tables.plain(table[name], groups.member) for name in names), strict=True)
        keys = [SeriesKey(SliceKey(model, None, *place), label) for model, label, *place in columns]
        day = tables.days(table, start)
        daily = tables.Groups.of_codes([groups.number, day])
        hits, support = daily.sum(table["weight"], tables.is_correct(table)), daily.sum(table["weight"])
        row = groups.number[daily.member].astype(np.int32)
        effective = effective_by_day(table, groups, daily)
        return cls(keys, start, (last - start).days + 1, row, day[daily.member], hits, support, effective)

    @classmethod
    def from_grid(cls, keys: list[SeriesKey], start: date, hits: Floats, support: Floats) -> "Series":
        """From unweighted counts with a row for each key and a column for each day."""
        row, day = np.nonzero(support)
        kept = hits[row, day].astype(float), support[row, day].astype(float)
        return cls(keys, start, support.shape[1], row, day, *kept, np.ones(len(row)))

    @cached_property
    def tested(self) -> "Series":
        """The same with each day's counts as effective sample sizes, which is how the tests take them."""
        if (self.effective == 1).all():
            return self
        hits, support = self.hits * self.effective, self.support * self.effective
        return replace(self, hits=hits, support=support, effective=np.ones(len(hits)))

    @cached_property
    def is_whole(self) -> Flags:
        """Which series are of whole models."""
        return np.array([key.slice.is_whole for key in self.keys], bool)

    @cached_property
    def is_active(self) -> Flags:
        """The days on which any series has rows."""
        return np.bincount(self.day, minlength=self.length) > 0

    @cached_property
    def rows(self) -> dict[SeriesKey, int]:
        """Each series' position in `keys`."""
        return {key: row for row, key in enumerate(self.keys)}

    def date_of(self, day: int) -> date:
        """The date of a day's number."""
        return self.start + timedelta(int(day))

    def day_of(self, when: date) -> int:
        """The number of a date."""
        return (when - self.start).days

    def last_day_by(self, when: date) -> int:
        """The number of a date, or of the series' last day if that is earlier."""
        return min(self.day_of(when), self.length - 1)

    def grid(self, rows: Ints, first: int = 0) -> tuple[Floats, Floats]:
        """Hits and support of these series, with a column for every day from `first` on."""
        place, cells = self._cells(rows)
        wanted = self.day[cells] >= first
        place, cells = place[wanted], cells[wanted]
        hits, support = np.zeros((2, len(rows), self.length - first))
        hits[place, self.day[cells] - first] = self.hits[cells]
        support[place, self.day[cells] - first] = self.support[cells]
        return hits, support

    def daily(self, row: int) -> tuple[Floats, Floats]:
        """Hits and support of one series, for every day."""
        cells = slice(*self._offsets[row : row + 2])
        hits, support = np.zeros((2, self.length))
        hits[self.day[cells]], support[self.day[cells]] = self.hits[cells], self.support[cells]
        return hits, support

    def pooled(self, rows: Ints, days: Ints) -> tuple[Floats, Floats]:
        """Hits and support of each of these series, summed over the days."""
        place, cells = self._cells(rows)
        wanted = np.zeros(self.length)
        wanted[days] = 1
        inside = wanted[self.day[cells]]
        return (
            sums(place, self.hits[cells] * inside, len(rows)),
            sums(place, self.support[cells] * inside, len(rows)),
        )

    @cached_property
    def _offsets(self) -> Ints:
        return np.searchsorted(self.row, np.arange(len(self.keys) + 1))

    def _cells(self, rows: Ints) -> tuple[Ints, Ints]:
        """For each day of these series: its series' position in `rows`, and its index in the arrays."""
        first = self._offsets[rows]
        sizes = self._offsets[rows + 1] - first
        place = np.repeat(np.arange(len(rows)), sizes)
        return place, np.arange(len(place)) + (first - (np.cumsum(sizes) - sizes))[place]


def trailing(values: Floats, width: int, skip: int = 0) -> Floats:
    """For each day, the sum over the `width` days that end `skip` days before it."""
    length = values.shape[1]
    running = np.zeros((len(values), width + skip + length))
    np.cumsum(values, axis=1, out=running[:, width + skip :])
    return running[:, width : width + length] - running[:, :length]


def days_ending(values: Floats, rows: Ints, last: Ints, width: int) -> Floats:
    """For each row, the `width` days that end on its `last`. Days before the first are 0."""
    days = last[:, None] + np.arange(1 - width, 1)
    return np.where(days >= 0, values[rows[:, None], np.maximum(days, 0)], 0)
