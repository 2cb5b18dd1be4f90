"""A series is one true class in one slice: its hits and its support, day by day."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date, timedelta
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from baserate import formatting as fmt
from baserate.measure.arrays import Floats, Ints, ratio, sums

OUTCOMES = ("hits", "misses", "hit_squares", "miss_squares")  # sums of weights, and of their squares


class Key(NamedTuple):
    model: str
    label: str
    segment: str | None = None  # None for the whole model
    value: str | None = None


class Pooled(NamedTuple):
    hits: float
    support: float

    @property
    def recall(self) -> float:
        return self.hits / self.support

    def __str__(self) -> str:
        return f"{fmt.count(self.hits)} of {fmt.count(self.support)} ({fmt.percent(self.recall)})"


@dataclass(frozen=True)
class Series:
    """Every series of a source. Only days with rows are held, by series and then day; day 0 is `start`."""

    keys: list[Key]
    start: date
    length: int
    row: Ints  # the position in `keys`
    day: Ints
    hits: Floats
    support: Floats
    worth: Floats  # by series: how many independent rows one unit of weight is worth; 1 without weights
    restarts: dict[int, list[int]] = field(
        default_factory=dict
    )  # by series: the days its history starts anew

    @classmethod
    def from_grid(cls, keys: list[Key], start: date, hits: Floats, support: Floats) -> "Series":
        """From unweighted counts with a row for each key and a column for each day."""
        row, day = np.nonzero(support)
        found, held = hits[row, day].astype(float), support[row, day].astype(float)
        return cls(keys, start, support.shape[1], row, day, found, held, np.ones(len(keys)))

    @classmethod
    def from_tables(cls, keys: pd.DataFrame, days: Mapping[str, Any], start: date, last: date) -> "Series":
        """From the store: the series with their `OUTCOMES`, and their counts by day."""
        names = (
            np.where(keys[name].isna(), np.array(None), keys[name].to_numpy(object)) for name in Key._fields
        )
        outcomes = [keys[name].to_numpy(float) for name in OUTCOMES]
        worth = ratio(effective_rows(*outcomes), outcomes[0] + outcomes[1])
        worth[np.isclose(worth, 1)] = 1  # or rounding would put five rows under a minimum of five
        row, day, hits, support = (np.asarray(days[name]) for name in ("row", "day", "hits", "support"))
        length = (last - start).days + 1
        return cls(list(map(Key, *names)), start, length, row, day, hits, support, worth)

    def date_of(self, day: int) -> date:
        return self.start + timedelta(int(day))

    def day_of(self, when: date) -> int:
        return (when - self.start).days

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
        cells = slice(*self._offsets[row : row + 2])
        hits, support = np.zeros((2, self.length))
        hits[self.day[cells]], support[self.day[cells]] = self.hits[cells], self.support[cells]
        return hits, support

    def pooled(self, rows: Ints, days: Ints) -> tuple[Floats, Floats]:
        """Hits and support of each of these series, pooled over the days."""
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
        """Where these series' days are held, each with its series' position in `rows`."""
        first = self._offsets[rows]
        sizes = self._offsets[rows + 1] - first
        place = np.repeat(np.arange(len(rows)), sizes)
        return place, np.arange(len(place)) + (first - (np.cumsum(sizes) - sizes))[place]


def effective_rows(hits: Floats, misses: Floats, hit_squares: Floats, miss_squares: Floats) -> Floats:
    """How many rows of equal weight would pin the recall as well. Kish's size alone is too large when a log
    keeps all flagged rows and samples the others."""
    total = hits + misses
    kish = ratio(total**2, hit_squares + miss_squares, 0)
    return np.fmin(kish, ratio(hits * misses * total**2, hit_squares * misses**2 + miss_squares * hits**2))


def trailing(values: Floats, width: int, skip: int = 0) -> Floats:
    """For each day, the sum over the `width` days that end `skip` days before it."""
    length = values.shape[1]
    running = np.zeros((len(values), width + skip + length))
    np.cumsum(values, axis=1, out=running[:, width + skip :])
    return running[:, width : width + length] - running[:, :length]


def stretch(values: Floats, rows: Ints, last: Ints, width: int) -> Floats:
    """For each row, the `width` days that end on its `last`. Days before the first are 0."""
    days = last[:, None] + np.arange(1 - width, 1)
    return np.where(days >= 0, values[rows[:, None], np.maximum(days, 0)], 0)


def log_odds(hits: Floats, support: Floats) -> Floats:
    return np.log((hits + 0.5) / (support - hits + 0.5))


def deviance(hits_a: Floats, support_a: Floats, hits_b: Floats, support_b: Floats) -> Floats:
    """The likelihood-ratio statistic G for two shares being different."""
    pooled = _likelihood(hits_a + hits_b, support_a + support_b)
    return np.maximum(0, 2 * (_likelihood(hits_a, support_a) + _likelihood(hits_b, support_b) - pooled))


def _likelihood(hits: Floats, support: Floats) -> Floats:
    share = ratio(hits, support, 0)
    tiny = 1e-300  # so that 0 × ln 0 is 0
    total: Floats = hits * np.log(np.maximum(share, tiny))
    return total + (support - hits) * np.log(np.maximum(1 - share, tiny))
