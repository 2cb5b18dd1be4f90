"""Each version of a model against the one before it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, timedelta
from itertools import pairwise

import numpy as np
import pandas as pd

from baserate.data.source_counts import SourceCounts
from baserate.data.window import Window
from baserate.judge.compare.comparison import (
    Comparator,
    Comparison,
    Names,
    count_days,
    on_shared_days,
    two_sides,
)
from baserate.measure import tables

MOST_A_MODEL = 5
ENOUGH_MATURE_DAYS = 7  # with fewer, a version is judged by the labels that have come so far


@dataclass(frozen=True)
class _Span:
    """Some or all of the days of one version."""

    version: str
    first: date
    last: date

    def latest(self, days: int, through: date) -> "_Span":
        last = min(self.last, through)
        return _Span(self.version, max(self.first, last - timedelta(days - 1)), last)


@dataclass(frozen=True)
class _Succession:
    """Two successive versions, with the days on which they are compared."""

    model: str
    old: _Span
    new: _Span
    label_age: int | None  # None when both are judged on mature days


def compare(comparator: Comparator, counts: SourceCounts, version_days: pd.DataFrame) -> Iterator[Comparison]:
    """Compares the pairs whose newer version ran in the window or after it, newest first for each model.

    `version_days` has each `model`, `value` of the version, and `day` that has rows.
    """
    for pair in _successions(version_days, counts.window, knows_label_age=counts.ages is not None):
        by_age = pair.label_age is not None
        table = counts.ages if by_age else counts.versions
        if table is not None:
            table = tables.where(table, tables.equals(table["model"], pair.model))
            table = _as_known_at(table, pair.label_age or 0) if by_age else table
            # In a sample, the rows without a label show whether a version lacks some that it needs.
            table = table if counts.source.is_sampled else tables.labelled(table)
            if found := _compare_pair(comparator, pair, table, counts.source.dated):
                yield found


def _successions(version_days: pd.DataFrame, window: Window, knows_label_age: bool) -> Iterator[_Succession]:
    night, delay = window.date, (window.date - window.mature_through).days
    for model, own in tables.by_model(tables.between(version_days, date.min, night)):
        recent = [(old, new) for old, new in pairwise(_lifetimes(own)) if new.last >= window.first]
        for old, new in reversed(recent[-MOST_A_MODEL:]):
            age = _label_age(new, night, delay) if knows_label_age else None
            through = night - timedelta(delay if age is None else age)
            if new.first <= through:
                days = window.version_days
                yield _Succession(model, old.latest(days, through), new.latest(days, through), age)


def _lifetimes(days: pd.DataFrame) -> list[_Span]:
    """One model's versions, oldest first. Of two that began together, the one that ended first is older."""
    ends = days.groupby("value", observed=True)["day"].agg(["min", "max"])
    spans = [_Span(version, first.date(), last.date()) for version, first, last in ends.itertuples(name=None)]
    return sorted(spans, key=lambda each: (each.first, each.last, len(each.version), each.version))


def _label_age(new: _Span, night: date, delay: int) -> int | None:
    """Half the version's age: a longer wait gives more labels a day, but leaves fewer days that old."""
    since_first, since_last = (night - new.first).days, (night - new.last).days
    if since_last >= delay or since_first - delay + 1 >= ENOUGH_MATURE_DAYS:
        return None
    return min(delay, max(since_first // 2, since_last))


def _as_known_at(ages: pd.DataFrame, age: int) -> pd.DataFrame:
    """Each day as it looked `age` days later. A row with no label by then has the assumed one, if any."""
    ages = tables.labelled(ages)
    actual = ages["actual"].where(ages["label_age"] <= age, ages["actual_until_then"])
    return ages.assign(actual=actual, segment=None, value=None)


def _compare_pair(
    comparator: Comparator, pair: _Succession, table: pd.DataFrame, dated: bool
) -> Comparison | None:
    old, new = (
        np.flatnonzero(
            tables.equals(table["version"], span.version) & tables.is_between(table, span.first, span.last)
        )
        for span in (pair.old, pair.new)
    )
    shared = on_shared_days(table, old, new)
    shared_days = count_days(table, shared[0])
    # The day of a handover holds both versions, but is too little to compare them on.
    side_by_side = 2 * shared_days > count_days(table, new) and (shared_days > 1 or not dated)
    sides = two_sides(table, *(shared if side_by_side else (old, new)))
    names = Names(pair.model, pair.old.version, pair.new.version)
    found = comparator.unpaired(names, sides, with_days=side_by_side and dated)
    return found and replace(
        found, of_versions=True, one_after_other=not side_by_side, label_age=pair.label_age
    )
