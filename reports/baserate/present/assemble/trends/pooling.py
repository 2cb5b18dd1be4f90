"""Chooses whether a trend has a point for each day, week or month."""

import math
from collections.abc import Sequence
from datetime import date, timedelta
from itertools import pairwise

import numpy as np
import pandas as pd

from baserate.measure import tables
from baserate.measure.arrays import Ints, ratio
from baserate.present.contents.trend import Calendar, Unit

FEWEST_CASES = 10  # in a typical span; with fewer, its figure is mostly noise
_FEWEST_SPANS = 3
_LONGEST_GAP = 366  # days
_DAYS: dict[Unit, int] = {"day": 1, "week": 7, "month": 30}


def calendar(
    first: date, last: date, most: int, cases_a_day: float = math.inf, cut: date | None = None
) -> Calendar:
    """The shortest spans that hold enough cases, and number at most `most` unless they are months.

    A span starts on `cut`, so that the days before a change are never pooled with those after it.
    """
    days, unit = (last - first).days + 1, _unit((last - first).days + 1, most, cases_a_day)
    if unit == "day":
        return Calendar.daily(first, last)
    fixed = sorted({0, days, *([(cut - first).days] if cut and first < cut <= last else [])})
    if unit == "week":
        starts = list(range(fixed[1] % 7, days, 7))
    else:
        starts = [n for n in range(days) if (first + timedelta(n)).day == 1]
    # A stub of a week or a month joins its neighbour.
    ends = sorted({*fixed, *(n for n in starts if all(abs(n - each) > _DAYS[unit] / 2 for each in fixed))})
    return Calendar(first, tuple(end - start for start, end in pairwise(ends)), unit)


def first_drawn(days: Sequence[date]) -> date:
    """The first of these days after any gap of over a year, so that one dated 1970 squashes no chart."""
    return max([days[0], *(day for before, day in pairwise(days) if (day - before).days > _LONGEST_GAP)])


def cases_a_day(table: pd.DataFrame, label: str | None, by: Sequence[str] = ("model",)) -> float:
    """The rows of a class on a day with labels, for the median slice. None stands for an average class.

    Weighted rows count by Kish's effective sample size.
    """
    if not len(table := tables.labelled(table)):
        return math.inf
    slices, rows = (
        tables.Groups.of(table, by),
        None if label is None else tables.equals(table["actual"], label),
    )
    weight, squares = (slices.sum(table[name], rows) for name in ("weight", "weight_squares"))
    divisors = ["day", "actual"] if label is None else ["day"]
    shared_by = math.prod(len(np.unique(tables.codes(table[name]))) for name in divisors)
    return float(np.median(weight * ratio(weight, squares, 0))) / shared_by


def within(table: pd.DataFrame, spans: Calendar) -> tuple[pd.DataFrame, Ints]:
    """The part of a table that a calendar covers, and the number of each row's span."""
    table = tables.between(table, spans.first, spans.last)
    return table, np.searchsorted(spans.starts, tables.days(table, spans.first), "right") - 1


def _unit(days: int, most: int, cases: float) -> Unit:
    for unit, longer in pairwise(_DAYS):
        is_thin = cases * _DAYS[unit] < FEWEST_CASES and days >= _FEWEST_SPANS * _DAYS[longer]
        if days <= most * _DAYS[unit] and not is_thin:
            return unit
    return "month"
