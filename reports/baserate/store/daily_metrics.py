"""Each day's figures, which are computed in Python: its metrics, those of its scores, and its estimates."""

from collections.abc import Collection, Iterator, Mapping
from datetime import date

import pandas as pd

from baserate.data.forecasts import Outlook
from baserate.data.keys import SliceKey
from baserate.store.connection import Store

# Days are measured this many stored rows at a time, which bounds the memory of a backfill.
_BATCH_ROWS = 60_000


def measured_days(store: Store, source: str) -> set[date]:
    """The days that have their metrics."""
    return {day for (day,) in store.rows("daily_metrics.days", source=source)}


def forget(store: Store, source: str, days: Collection[date]) -> None:
    """Erases the metrics of these days."""
    if days:
        store.run("daily_metrics.forget", source=source, days=list(days))


def batches(store: Store, source: str, days: Collection[date]) -> Iterator[list[date]]:
    """The days in groups that are small enough to measure at once."""
    batch: list[date] = []
    room = _BATCH_ROWS
    for day, rows in store.rows("daily_metrics.sizes", source=source, days=list(days)) if days else ():
        if batch and rows > room:
            yield batch
            batch, room = [], _BATCH_ROWS
        batch.append(day)
        room -= rows
    if batch:
        yield batch


def add(store: Store, source: str, metrics: pd.DataFrame) -> None:
    """Keeps a table of metrics, by the names of its columns."""
    store.insert_frame("daily_metrics", metrics.assign(source=source))


def add_scores(store: Store, source: str, score_days: pd.DataFrame) -> None:
    """Keeps a table like `SourceCounts.score_days`."""
    store.insert_frame("daily_scores", score_days.assign(source=source))


def replace_estimates(store: Store, source: str, outlooks: Mapping[SliceKey, Outlook]) -> None:
    """Keeps each whole model's estimates by day, in place of the last run's."""
    store.run("daily_metrics.forget_estimates", source=source)
    rows = [
        (source, day, key.model, key.target, metric, method, *figure)
        for key, outlook in outlooks.items()
        for metric in outlook.forecasts
        for day, (method, figure) in outlook.by_day(metric).items()
    ]
    if rows:
        columns = ["source", "day", "model", "target", "metric", "method", "value", "low", "high"]
        store.insert_frame("daily_estimates", pd.DataFrame(rows, columns=columns))
