"""Filters and sums tables of counts. It works on integer codes, since a table can have millions of rows."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from baserate.data.source_counts import SUMS
from baserate.measure.arrays import Flags, Floats, Ints, sums

Column: TypeAlias = "pd.Series[Any]"

_LARGEST_CODE = 2**62


@dataclass(frozen=True)
class Groups:
    """The rows of a table, grouped. The groups are numbered in the order of their keys."""

    number: Ints  # for each row, its group
    member: Ints  # for each group, one of its rows

    @classmethod
    def of(cls, table: pd.DataFrame, by: Sequence[str], nulls_last: bool = False) -> "Groups":
        """Groups by the values of some columns. A null is a value like any other."""
        return cls.of_codes(codes(table[name], nulls_last) for name in by)

    @classmethod
    def of_codes(cls, keys: Iterable[Ints]) -> "Groups":
        """Groups by arrays of codes from 0 up."""
        remaining = iter(keys)  # one at a time, to keep few large arrays in memory
        combined = next(remaining).astype(np.int64)
        size = int(combined.max(initial=0)) + 1
        for key in remaining:
            values = int(key.max(initial=0)) + 1
            if size * values > _LARGEST_CODE:
                combined, size = _ranks(combined, size)
            combined *= values
            combined += key
            size *= values
        number, size = _ranks(combined, size)
        member = np.empty(size, np.int64)
        member[number] = np.arange(len(number))
        return cls(number, member)

    def sum(self, values: "Column | Floats | Flags", rows: Flags | None = None) -> Floats:
        """Each group's sum, over all of its rows or the chosen ones."""
        amounts = np.asarray(values, float)
        return sums(self.number, amounts if rows is None else np.where(rows, amounts, 0), len(self.member))


def _ranks(numbers: Ints, limit: int) -> tuple[Ints, int]:
    """Each number's rank among the distinct ones, and how many those are. All are from 0 to under `limit`."""
    if limit > 2 * len(numbers):
        ranks, found = pd.factorize(numbers, sort=True)
        return ranks, len(found)
    # In a dense range, a lookup table is several times as fast as hashing.
    present = np.zeros(limit, bool)
    present[numbers] = True
    return (np.cumsum(present) - 1)[numbers], int(present.sum())


def codes(column: Column, nulls_last: bool = False) -> Ints:
    """A code from 0 up for each row, in the order of the values."""
    found: Ints
    if isinstance(column.array, pd.Categorical):
        found = column.array.codes.astype(np.int32)
    else:
        found = pd.factorize(column, sort=True)[0]
    if nulls_last:
        found[found < 0] = found.max(initial=0) + 1
        return found
    return found + 1


def distinct(table: pd.DataFrame, by: Sequence[str]) -> tuple[pd.DataFrame, Ints]:
    """The distinct keys as plain values, sorted with nulls first, and each row's position among them."""
    groups = Groups.of(table, by)
    keys = {name: plain(table[name], groups.member) for name in by}
    return pd.DataFrame(keys, dtype=object), groups.number


def positions(table: pd.DataFrame, keys: pd.DataFrame) -> Ints:
    """For each row of a table, the position of its key among some that are `distinct`; -1 if it has none."""
    own, number = distinct(table, list(keys.columns))
    known = {tuple(key): i for i, key in enumerate(keys.to_numpy().tolist())}
    return np.array([known.get(tuple(key), -1) for key in own.to_numpy().tolist()], np.int64)[number]


def sum_by(table: pd.DataFrame, by: Sequence[str], columns: Sequence[str] = SUMS) -> pd.DataFrame:
    """One row for each distinct key, sorted, with its sums of these columns."""
    groups = Groups.of(table, by)
    return table[list(by)].take(groups.member).assign(**{name: groups.sum(table[name]) for name in columns})


def plain(column: Column, rows: Ints) -> np.ndarray:
    """Some rows of a column as Python objects: days as dates, and a null as None."""
    chosen = column.array.take(rows)
    values = np.asarray(chosen, "datetime64[D]" if column.dtype.kind == "M" else object).astype(object)
    values[np.asarray(chosen.isna())] = None
    return values


def floats(column: Column) -> Floats:
    """A column as an array of floats."""
    return np.asarray(column, float)


def equals(column: Column, value: str | None) -> Flags:
    """The rows that hold this value. None picks the nulls."""
    values: Any = column.array
    return np.asarray(values.isna() if value is None else values == value, bool)


def is_labelled(table: pd.DataFrame) -> Flags:
    """The rows that have a true class."""
    return ~equals(table["actual"], None)


def is_whole(table: pd.DataFrame) -> Flags:
    """The rows that count a whole model, not one value of a segment."""
    return equals(table["segment"], None)


def is_correct(table: pd.DataFrame) -> Flags:
    """The rows whose prediction is the true class."""
    return np.asarray(table["actual"].array == table["predicted"].array, bool)


def days(table: pd.DataFrame, start: date) -> Ints:
    """Each row's day, as the number of days since `start`."""
    return np.asarray(np.asarray(table["day"], "datetime64[D]") - np.datetime64(start)).astype(np.int32)


def is_between(table: pd.DataFrame, first: date, last: date) -> Flags:
    """The rows of the days from `first` to `last`."""
    day = np.asarray(table["day"])
    return np.asarray((day >= np.datetime64(first)) & (day <= np.datetime64(last)))


def where(table: pd.DataFrame, rows: Flags) -> pd.DataFrame:
    """The chosen rows. When they are next to each other, nothing is copied."""
    first, count = int(rows.argmax()) if len(rows) else 0, np.count_nonzero(rows)
    if rows[first : first + count].all():
        return table.iloc[first : first + count]
    return table.take(np.flatnonzero(rows))


def between(table: pd.DataFrame, first: date, last: date) -> pd.DataFrame:
    """The part of a table from day `first` to day `last`."""
    return where(table, is_between(table, first, last))


def rows_of_spans(table: pd.DataFrame, spans: Sequence[tuple[date, date]]) -> tuple[Ints, Ints]:
    """The positions of the rows of each span of days in turn, each with its span's number.

    Spans may overlap.
    """
    day = np.asarray(table["day"], "datetime64[D]")
    firsts, lasts = np.array(spans, "datetime64[D]").reshape(-1, 2).T
    near = np.flatnonzero((day >= firsts.min()) & (day <= lasts.max()))
    near = near[np.argsort(day[near], kind="stable")]
    starts = np.searchsorted(day[near], firsts)
    sizes = np.maximum(np.searchsorted(day[near], lasts, "right") - starts, 0)
    span = np.repeat(np.arange(len(spans), dtype=np.int32), sizes)
    return near[np.arange(len(span)) + (starts - (np.cumsum(sizes) - sizes))[span]], span


def labelled(table: pd.DataFrame) -> pd.DataFrame:
    """The part of a table that has a true class."""
    return where(table, is_labelled(table))


def whole_models(table: pd.DataFrame) -> pd.DataFrame:
    """The part of a table that counts whole models, not the values of a segment."""
    return where(table, is_whole(table))


def with_labels(table: pd.DataFrame, by: Sequence[str]) -> pd.DataFrame:
    """The part of a table whose groups have a label of their own. It keeps their other rows too."""
    groups = Groups.of(table, by)
    return where(table, (groups.sum(table["n"], is_labelled(table)) > 0)[groups.number])


def rows_by(table: pd.DataFrame, column: str) -> dict[Any, Ints]:
    """The positions of the rows that have each value of a column, in the order of the values."""
    groups = Groups.of(table, [column])
    order, ends = np.argsort(groups.number, kind="stable"), np.cumsum(np.bincount(groups.number))
    return dict(zip(plain(table[column], groups.member), np.split(order, ends)[:-1], strict=True))


def by_model(table: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    """Each model's part of a table, in the order of their names."""
    found = rows_by(table, "model")
    return ((model, table if len(found) == 1 else table.take(rows)) for model, rows in found.items())
