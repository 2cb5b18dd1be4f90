"""Whole models' figures by day, and what to mark on their charts."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from itertools import pairwise

import numpy as np
import pandas as pd

from baserate import formatting as fmt
from baserate.count.plan import for_model
from baserate.data.figures import Estimate
from baserate.judge.assessment import Assessment
from baserate.measure import tables
from baserate.measure.scores import histograms, score_metrics
from baserate.measure.slices import measure
from baserate.present.contents.model import Daily, Mark

# Those that the page draws. The email draws the lead metric.
_DRAWN = ("accuracy", "baseline_accuracy", "balanced_accuracy", "recall", "precision", "f1_macro")


def daily_metrics(a: Assessment, models: Sequence[str]) -> dict[str, Daily]:
    """The metrics that are drawn, on the window's days. The labels of later days would mislead."""
    table = a.counts.slices
    wanted = tables.is_whole(table) & tables.is_between(table, a.window.first, a.window.last)
    measured = measure(tables.where(table, wanted), ["model", "day"], a.metric_settings)
    metrics = {name: measured[name] for name in (*_DRAWN, a.lead_metric.name) if measured.has(name)}
    rows = tables.rows_by_model(measured.keys)
    return {
        model: _daily(measured.keys.take(own), {name: each.take(own) for name, each in metrics.items()})
        for model, own in rows.items()
        if model in models
    }


def daily_score_metrics(a: Assessment, model: str, days: Sequence[date]) -> Daily:
    """The metrics of one model's scores on the mature ones of these days."""
    table, positive = a.counts.scores, a.source.positive
    if table is None or positive is None or len(days) < 2:
        return Daily({}, {})
    wanted = tables.equals(table["model"], model) & tables.is_between(table, days[0], a.window.last)
    keys, histogram = histograms(tables.where(table, wanted), ["day"], positive)
    return _daily(keys, score_metrics(histogram))


def marks(a: Assessment, model: str) -> list[Mark]:
    """The days on which the model's threshold changed, and those on which a drop began."""
    return [*_threshold_changes(a, model), *(_drops(a, model) if a.source.dated else ())]


def _daily(keys: pd.DataFrame, metrics: Mapping[str, Estimate]) -> Daily:
    return Daily({day: i for i, day in enumerate(np.asarray(keys["day"]))}, metrics)


def _threshold_changes(a: Assessment, model: str) -> Iterator[Mark]:
    used = [
        (day, for_model(a.counts.thresholds[day], model)) for day in (*a.window.days, *a.window.provisional)
    ]
    for (_, old), (day, new) in pairwise(used):
        if None not in (old, new) and old != new:
            yield Mark(day, f"threshold {fmt.threshold(old)} → {fmt.threshold(new)}")
    for move in a.history.cuts[model].moves if model in a.history.cuts else ():
        if move.began >= a.window.first:
            yield Mark(move.began, f"threshold moved from {fmt.threshold(move.before)}")


def _drops(a: Assessment, model: str) -> Iterator[Mark]:
    """At most one a day."""
    history, seen = a.history.regressions, set()
    for cause in history.causes:
        key, began = history.key(cause), history.began(cause)
        if key.slice.model == model and began >= a.window.first and began not in seen:
            seen.add(began)
            yield Mark(began, f"{'Harder traffic' if cause.is_mix else 'Recall dropped'} for {key}")
