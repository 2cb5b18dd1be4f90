"""One model's rows and predictions by segment value and day, labelled or not."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from baserate.data.keys import SLICE_COLUMNS, VERSION, SliceKey
from baserate.judge.changes.series import Series, SeriesKey
from baserate.measure import tables
from baserate.measure.arrays import Floats, Ints, ratio, sums

BASELINE_DAYS = 56  # before a change; whole weeks, since `vanishing` goes by the weekday
FEWEST_DAYS = 14  # of history, before a value is tested
FEWEST_ROWS = 100  # a value is tested once it has logged so many
MOST_CLASSES = 10  # that are watched when none is the positive one


class Grid(NamedTuple):
    """Values beside the other values of their segment. The last axis is days."""

    flagged: Floats  # the rows that were predicted to be of one class
    rows: Floats
    rest_flagged: Floats
    rest_rows: Floats
    unit: Floats  # the effective sample size of one unit of weight; 0 on a day without rows

    def at(self, *index: Any) -> "Grid":
        """The same part of each array."""
        return Grid(*(each[index] for each in self))

    def ending(self, row: Ints, last: Ints, width: int) -> "Grid":
        """For each row, the `width` days that end on its `last`. Days out of range are 0."""
        days = last[:, None] + np.arange(1 - width, 1)
        inside = np.clip(days, 0, self.rows.shape[1] - 1)
        return Grid(*(each * (days == inside) for each in self.at(row[:, None], inside)))

    def summed(self) -> "Grid":
        """The sums over the days."""
        return Grid(*(each.sum(-1) for each in self))


@dataclass(frozen=True)
class ValueDays:
    """A series for each value, whose hits are its predictions of `label`. Without one it has only rows."""

    series: Series
    label: str | None
    segment: Ints  # for each series, its row in the next two
    segment_flagged: Floats
    segment_rows: Floats
    tested_from: Ints  # for each series, the day after it reached `FEWEST_ROWS`

    def grid(self, rows: Ints) -> Grid:
        """Every day of these series."""
        flagged, own = self.series.grid(rows)
        unit = (
            np.sign(own)
            if self.series.tested is self.series
            else ratio(self.series.tested.grid(rows)[1], own, 0)
        )
        segment = self.segment[rows]
        # Subtracting weights leaves a residue where no row is left.
        rest = self.segment_rows[segment] - own
        rest[rest < 1e-9 * own] = 0
        return Grid(flagged, own, np.clip(self.segment_flagged[segment] - flagged, 0, rest), rest, unit)

    def key(self, row: int) -> SliceKey:
        """The slice of a series."""
        return self.series.keys[row].slice


class ModelValues:
    """Builds one model's `ValueDays` from its part of `SourceCounts.traffic`."""

    def __init__(self, table: pd.DataFrame, start: date, last: date) -> None:
        """`table` has no rows of the whole model."""
        self._table, self._day = table, tables.days(table, start)
        self._length = (last - start).days + 1
        self._segments = tables.Groups.of(table, ["segment"])
        values = tables.Groups.of(table, ["segment", "value"])
        is_large = values.sum(table["n"]) >= FEWEST_ROWS
        self._kept = np.flatnonzero(is_large[values.number])
        member, row = values.member[is_large], (np.cumsum(is_large) - 1)[values.number[self._kept]]
        self._cells = tables.Groups.of_codes([row, self._day[self._kept]])
        row, day = row[self._cells.member], self._day[self._kept][self._cells.member]
        names = zip(*(tables.plain(table[name], member) for name in SLICE_COLUMNS), strict=True)
        keys = [SeriesKey(SliceKey(model, None, *place), "") for model, *place in names]
        volume, squares, logged = (
            self._by_cell(tables.floats(table[name])) for name in ("volume", "volume_squares", "n")
        )
        series = Series(keys, start, self._length, row, day, volume, volume, ratio(volume, squares, 1))
        totals = self._by_segment(tables.floats(table["volume"]))
        self.volume = ValueDays(
            series, None, self._segments.number[member], totals, totals, _tested_from(series, logged)
        )

    def watched_classes(self, positive: str | None) -> list[str]:
        """The positive class, or else the most predicted in the model's first days, before any is tested."""
        if positive is not None:
            return [positive]
        first = tables.where(self._table, self._day < self._day.min() + FEWEST_DAYS)
        ranked = tables.sum_by(first, ["predicted"], ["volume"]).sort_values("volume", kind="stable")
        labels = [str(each) for each in ranked["predicted"]]
        return labels[:1] if len(labels) == 2 else labels[-MOST_CLASSES:]

    def predictions_of(self, label: str) -> ValueDays:
        """The values' predictions of one class."""
        series, chosen = self.volume.series, tables.equals(self._table["predicted"], label)
        volume, squares = (tables.floats(self._table[name]) for name in ("volume", "volume_squares"))
        flagged, effective = self._by_segment(volume * chosen), series.effective
        if not np.array_equal(volume, squares):
            # By the delta method, from what the day's flagged and passed rows weigh. Kish's effective
            # sample size is far too small for a log that keeps every flagged row and samples the others.
            rows, all_squares = self.volume.segment_rows, self._by_segment(squares)
            flagged_squares = self._by_segment(squares * chosen)
            mean, share = ratio(all_squares, rows, 1), ratio(flagged, rows, 0)
            of_flagged = np.where(share > 0, ratio(flagged_squares, flagged), mean)
            of_passed = np.where(share < 1 - 1e-9, ratio(all_squares - flagged_squares, rows - flagged), mean)
            cell = self.volume.segment[series.row], series.day
            heavier = np.maximum(1 / (effective * mean[cell]), 1)
            effective = 1 / (((1 - share) * of_flagged + share * of_passed)[cell] * heavier)
        series = replace(series, hits=self._by_cell(volume * chosen), effective=effective)
        return replace(self.volume, series=series, label=label, segment_flagged=flagged)

    def _by_cell(self, amounts: Floats) -> Floats:
        return self._cells.sum(amounts[self._kept])

    def _by_segment(self, amounts: Floats) -> Floats:
        cell, size = self._segments.number * self._length + self._day, len(self._segments.member)
        return sums(cell, amounts, size * self._length).reshape(size, -1)


def each_model(slices: pd.DataFrame, start: date, last: date) -> Iterator[ModelValues]:
    """The values of each model that has any to test. A version is not a place, so it is left out."""
    is_value = ~tables.is_whole(slices) & ~tables.equals(slices["segment"], VERSION)
    wanted = is_value & tables.is_between(slices, start, last) & (tables.floats(slices["volume"]) > 0)
    table = slices[["day", *SLICE_COLUMNS, "predicted", "n", "volume", "volume_squares"]]
    for rows in tables.rows_by(table, "model").values() if wanted.any() else ():
        own = rows[wanted[rows]]
        if len(own) and (model := ModelValues(table.take(own), start, last)).volume.series.keys:
            yield model


def _tested_from(series: Series, logged: Floats) -> Ints:
    running, first = np.cumsum(logged), np.searchsorted(series.row, np.arange(len(series.keys)))
    reached = np.searchsorted(running, running[first] - logged[first] + FEWEST_ROWS - 1e-6)
    days: Ints = series.day[reached] + 1
    return days
