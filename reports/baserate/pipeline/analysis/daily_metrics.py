"""Keeps the store's daily metrics in step with its counts."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from typing import Any

import numpy as np
import pandas as pd

from baserate.data.figures import Flags
from baserate.data.keys import SLICE_COLUMNS, TAGGED
from baserate.data.source_counts import SourceInfo
from baserate.judge.accuracy.verdict import verdicts
from baserate.judge.sampling.days import BiasedDays
from baserate.judge.unknown_answers import having_many
from baserate.measure import targets
from baserate.measure.metrics.class_scores import class_histograms, class_score_metrics
from baserate.measure.metrics.scores import ece, histograms, score_metrics
from baserate.measure.score_days import summaries
from baserate.measure.slices import METRICS, Measured, MetricSettings, measure
from baserate.pipeline.analysis.stored_source import StoredSource
from baserate.store import daily_metrics
from baserate.store.reading import answered
from baserate.store.settings import fingerprint
from baserate.store.state import save_state

_WHOLE = ["day", "model"]  # the keys of a figure from scores
_METHODS_VERSION = 4  # raise it when a stored figure or verdict would now come out differently


def refresh(stored: StoredSource, was_mature_through: date | None) -> None:
    """Measures the days that were recounted or have matured, or all of them if a setting has changed."""
    store, name, source, state = stored.store, stored.plan.name, stored.source, stored.state
    measured_under = fingerprint(
        state.positive, source.beta, source.costs, list(METRICS), source.sampled_by, source.model_map,
        source.abstain, stored.tags, _METHODS_VERSION,
    )  # fmt: skip
    before, now = was_mature_through or date.max, state.mature_through or date.max
    measured = daily_metrics.measured_days(store, name)
    unchanged = measured_under == state.measured_under
    current = {day for day in measured & stored.days.keys() if unchanged and (day <= before) == (day <= now)}
    daily_metrics.forget(store, name, (measured | stored.days.keys()) - current)
    for days in daily_metrics.batches(store, name, stored.days.keys() - current):
        _measure_days(stored, days)
    state.measured_under = measured_under
    save_state(store, name, state)


def _measure_days(stored: StoredSource, days: Sequence[date]) -> None:
    reader, source = stored.reader, stored.reader.source
    slices = reader.slices(days)
    scores = reader.scores(days) if stored.state.scored and source.positive is not None else None
    if not source.is_of_all_tags:
        more = [_of_classes(reader.class_scores(days), source), _of_confidences(reader.confidences(days))]
        _keep(stored, source, slices, scores, more)
        return
    _keep(stored, source, slices)
    if source.tags:  # all at once, each as a model of its own
        of_tags = replace(source, target=TAGGED)
        _keep(
            stored, of_tags, targets.as_models(slices), None if scores is None else targets.as_models(scores)
        )


def _keep(
    stored: StoredSource,
    source: SourceInfo,
    slices: pd.DataFrame,
    scores: pd.DataFrame | None = None,
    more: Sequence[pd.DataFrame | None] = (),
) -> None:
    """Stores the figures of some slices and scores. `more` are further figures of whole models."""
    table, lacks_labels = _of_slices(slices, source, MetricSettings.of(source, stored.source))
    with_names = targets.from_models if source.target else pd.DataFrame
    if scores is not None:
        keys, histogram = histograms(scores, _WHOLE, str(source.positive))
        more = [keys.assign(**{name: each.value for name, each in score_metrics(histogram).items()}), *more]
        complete = table.loc[table["segment"].isna() & ~lacks_labels, _WHOLE]
        score_days = keys.assign(**summaries(histogram)).merge(complete)
        daily_metrics.add_scores(stored.store, source.name, with_names(score_days))
    for figures in (each for each in more if each is not None):
        names = figures.columns.difference(_WHOLE)
        table = table.drop(columns=names, errors="ignore")
        table = table.merge(figures.assign(segment=None), how="left", on=[*_WHOLE, "segment"])
        table.loc[lacks_labels, names] = np.nan
    daily_metrics.add(stored.store, source.name, with_names(table))


def _of_slices(
    slices: pd.DataFrame, source: SourceInfo, settings: MetricSettings
) -> tuple[pd.DataFrame, Flags]:
    """Each day's slices with their figures, and which of them have rows that no label stands for."""
    measured = measure(slices, ["day", *SLICE_COLUMNS], settings)
    columns: dict[str, Any] = {"n": measured.matrices.all.rows}
    if not source.is_of_all_tags:
        columns["verdict"] = _verdicts(answered(slices), source, settings, measured)
        columns |= {} if settings.positive is None else measured.cells()
    columns |= {each.name: measured[each.name].value for each in measured.metrics}
    return pd.concat([measured.keys, pd.DataFrame(columns)], axis=1), measured.lacks_labels()


def _verdicts(
    slices: pd.DataFrame, source: SourceInfo, settings: MetricSettings, measured: Measured
) -> list[str | None]:
    biased = BiasedDays.of(slices, source, settings).covers(measured.keys)
    unknown = having_many(slices, _WHOLE, source.unknown_answers)
    has_unknown = bool(unknown) and pd.MultiIndex.from_frame(measured.keys[_WHOLE]).isin(unknown)
    is_unanswered = measured.matrices.all.rows == 0
    return verdicts(
        measured.matrices, withheld=biased | has_unknown | measured.lacks_labels() | is_unanswered
    ).names


def _of_classes(table: pd.DataFrame | None, source: SourceInfo) -> pd.DataFrame | None:
    if table is None:
        return None
    keys, found = class_histograms(table, _WHOLE)
    figures = class_score_metrics(found, bool(source.tasks.top_k))
    return keys.assign(**{name: each.value for name, each in figures.items()})


def _of_confidences(table: pd.DataFrame | None) -> pd.DataFrame | None:
    if table is None:
        return None
    keys, found = histograms(table, _WHOLE, TAGGED)
    return keys.assign(ece=ece(found).value)
