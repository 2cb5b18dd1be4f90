"""Keeps the store's daily metrics in step with its counts."""

from collections.abc import Sequence
from datetime import date
from typing import Any

import numpy as np
import pandas as pd

from baserate.data.keys import SLICE_COLUMNS
from baserate.judge.accuracy.verdict import verdicts
from baserate.judge.sampling.days import BiasedDays
from baserate.judge.unknown_answers import having_many
from baserate.measure.score_days import summaries
from baserate.measure.scores import histograms, score_metrics
from baserate.measure.slices import METRICS, MetricSettings, measure
from baserate.pipeline.stored_source import StoredSource
from baserate.store import daily_metrics
from baserate.store.state import fingerprint, save_state

_METHODS_VERSION = 3  # raise it when a stored figure or verdict would now come out differently


def refresh(stored: StoredSource, was_mature_through: date | None) -> None:
    """Measures the days that were recounted or have matured, or all of them if a setting has changed."""
    store, name, source, state = stored.store, stored.plan.name, stored.source, stored.state
    settings = MetricSettings.of(stored.reader.source, source)
    measured_under = fingerprint(
        state.positive, source.beta, source.costs, list(METRICS), source.sampled_by, source.model_map,
        _METHODS_VERSION,
    )  # fmt: skip
    before, now = was_mature_through or date.max, state.mature_through or date.max
    measured = daily_metrics.measured_days(store, name)
    unchanged = measured_under == state.measured_under
    current = {day for day in measured & stored.days.keys() if unchanged and (day <= before) == (day <= now)}
    daily_metrics.forget(store, name, (measured | stored.days.keys()) - current)
    for days in daily_metrics.batches(store, name, stored.days.keys() - current):
        _measure_days(stored, days, settings)
    state.measured_under = measured_under
    save_state(store, name, state)


def _measure_days(stored: StoredSource, days: Sequence[date], settings: MetricSettings) -> None:
    slices = stored.reader.slices(days)
    measured = measure(slices, ["day", *SLICE_COLUMNS], settings)
    biased = BiasedDays.of(slices, stored.reader.source, settings).covers(measured.keys)
    unknown = having_many(slices, ["day", "model"], stored.reader.source.unknown_answers)
    has_unknown = bool(unknown) and pd.MultiIndex.from_frame(measured.keys[["day", "model"]]).isin(unknown)
    found = verdicts(measured.matrices, withheld=biased | has_unknown | measured.lacks_labels())
    columns: dict[str, Any] = {"n": measured.matrices.all.rows, "verdict": found.names}
    if settings.positive is not None:
        columns |= measured.cells()
    table = measured.keys.assign(
        **columns, **{each.name: measured[each.name].value for each in measured.metrics}
    )
    if stored.state.scored and settings.positive is not None:
        keys, histogram = histograms(stored.reader.scores(days), ["day", "model"], settings.positive)
        of_scores = {name: estimate.value for name, estimate in score_metrics(histogram).items()}
        table = table.merge(
            keys.assign(segment=None, **of_scores), how="left", on=["day", "model", "segment"]
        )
        table.loc[measured.lacks_labels(), list(of_scores)] = np.nan
        complete = table.loc[table["segment"].isna() & ~measured.lacks_labels(), ["day", "model"]]
        daily_metrics.add_scores(
            stored.store, stored.plan.name, keys.assign(**summaries(histogram)).merge(complete)
        )
    daily_metrics.add(stored.store, stored.plan.name, table)
