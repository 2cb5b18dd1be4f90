"""Reads one source's counts for one night's report."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import Any, NamedTuple

import pandas as pd

from baserate.count.reading import MOST_LISTED, REASONS, Rejected
from baserate.store.connection import Store

Day = date  # within Window, `date` names a field


@dataclass(frozen=True)
class Window:
    """The days that a report is about. With no settled day yet, `first` is after `last`."""

    first: date
    last: date
    settled: date  # the days after it, up to `date`, are provisional
    days: list[date]  # the stored days from `first` to `last`
    provisional: list[date]
    date: date
    days_before: int = 0  # stored in the period before this one

    @classmethod
    def of(cls, stored: Sequence[Day], tonight: Day, settled: Day, length: int) -> "Window":
        ripe = [day for day in stored if day <= settled]
        last = ripe[-1] if ripe else settled
        first = last - timedelta(length - 1 if ripe else -1)
        days = [day for day in ripe if day >= first]
        earlier = sum(first - timedelta(length) <= day < first for day in ripe)
        young = [day for day in stored if settled < day <= tonight]
        return cls(first, last, settled, days, young, tonight, earlier)

    @property
    def before(self) -> Day:
        """The first day of the period of the same length before this one."""
        return self.first - (self.last - self.first + timedelta(1))


@dataclass
class Fates:
    """What became of the rows read."""

    rows: Counter[str] = field(
        default_factory=Counter
    )  # counted, unlabelled, duplicate and rejected, in the window
    reasons: Counter[str] = field(default_factory=Counter)  # why, for the rejected ones, provisional days too
    refused: Counter[str] = field(default_factory=Counter)  # the labels outside `classes`
    uncosted: int = 0  # counted rows that have no amount
    by_day: dict[date, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    models: dict[date, set[str]] = field(default_factory=lambda: defaultdict(set))

    def to_dict(self) -> dict[str, int]:
        parts = {fate: self.rows[fate] for fate in ("counted", "unlabelled", "rejected", "duplicate")}
        return {"read": sum(parts.values()), **parts}


@dataclass(frozen=True)
class Unlabelled:
    """One model's rows in the window, by whether it flagged them."""

    flagged: float
    unflagged: float
    flagged_assumed: int  # took `labels.missing`
    flagged_labelled: int


class Held(NamedTuple):
    day: date
    run_date: date
    reason: str  # gone or shrunk
    before: int
    after: int


class Restated(NamedTuple):
    day: date
    model: str
    before: int
    after: int


def held(store: Store, source: str) -> list[Held]:
    return [Held(*row) for row in store.rows("read.held", source=source)]


def restated(store: Store, source: str, tonight: date) -> list[Restated]:
    return [Restated(*row) for row in store.rows("read.restated", source=source, date=tonight)]


def fates(store: Store, source: str, window: Window) -> Fates:
    found = Fates()
    rows = store.rows("read.row_totals", source=source, first=window.first, last=window.date)
    undated = store.rows("rejected.undated", source=source, first=window.first)
    for day, model, fate, refused, n, uncosted in [
        *rows,
        *((None, None, why, None, n, 0) for why, n in undated),
    ]:
        if fate in REASONS:
            found.reasons[fate] += n
        if refused is not None:
            found.refused[refused] += n
        kind = "rejected" if fate in REASONS else fate
        if day is None or day <= window.last:
            found.rows[kind] += n
            found.uncosted += uncosted if fate == "counted" else 0
        if day is not None:
            found.by_day[day][kind] += n
            if kind != "rejected":
                found.models[day].add(model)
    return found


def periods(store: Store, source: str, window: Window, dated: bool) -> pd.DataFrame:
    bounds = {name: getattr(window, name) for name in ("before", "first", "last", "settled", "date")}
    return store.frame("read.periods", source=source, dated=dated and bool(window.days), **bounds)


def daily(store: Store, source: str, days: Sequence[date], with_segments: bool) -> pd.DataFrame:
    return store.frame("read.daily", source=source, days=list(days), with_segments=with_segments)


def score_bins(store: Store, source: str, days: Sequence[date], split: date | None = None) -> pd.DataFrame:
    """By day; or, given `split`, by whether the day is `later` (from that day on), with more sums."""
    return store.frame("read.score_bins", source=source, days=list(days), singly=split is None, split=split)


def scored_days(store: Store, source: str, window: Window) -> list[tuple[str, date]]:
    return store.rows("read.scored_days", source=source, first=window.first, last=window.last)


def unlabelled(store: Store, source: str, window: Window, positive: str) -> dict[str, Unlabelled]:
    rows = store.rows(
        "read.unlabelled", source=source, first=window.first, last=window.last, positive=positive
    )
    return {model: Unlabelled(*figures) for model, *figures in rows}


def rejected(store: Store, source: str, window: Window) -> list[Rejected]:
    rows = store.rows(
        "rejected.listed", source=source, first=window.first, last=window.date, most=MOST_LISTED
    )
    return [Rejected(*row) for row in rows]


def heat(
    store: Store, source: str, window: Window, metric: str, slices: Sequence[tuple[str | None, ...]]
) -> dict[tuple[Any, ...], tuple[float | None, int]]:
    """The metric and the rows, by model, segment, value and day, for these slices."""
    if not slices:
        return {}
    models, segments, values = (list(column) for column in zip(*slices, strict=True))
    days = {"first": window.first, "last": window.last}
    rows = store.rows(
        "read.heat", source=source, metric=metric, models=models, segments=segments, values=values, **days
    )
    return {row[:4]: row[4:] for row in rows}


def daily_scores(
    store: Store, source: str, window: Window
) -> dict[tuple[str, date], dict[str, float | None]]:
    rows = store.rows("read.daily_scores", source=source, first=window.first, last=window.date)
    names = ("roc_auc", "average_precision", "brier", "ece")
    return {(model, day): dict(zip(names, figures, strict=True)) for model, day, *figures in rows}
