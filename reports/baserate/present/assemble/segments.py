"""Picks the segment values to show, ranks them across segments, and measures the worst over time."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from baserate.data.keys import SLICE_COLUMNS
from baserate.judge.assessment import Assessment
from baserate.judge.finding import Finding, is_of_one_value
from baserate.measure import tables
from baserate.measure.arrays import Flags, Floats, Ints
from baserate.present.assemble.trends import pooling, series
from baserate.present.contents.model import ValueFigures
from baserate.present.contents.trend import Trend

# These keep the page small. The first of each pair is shared by all the models of a source.
_ROWS_IN_ALL, _MOST_ROWS = 1_200, 500
_SQUARES_IN_ALL, _MOST_SQUARES = 9_000, 60
_COST_SHORTFALL = 3  # a cost that is higher by this many times the model's is as bad as a share lower by 1


class Values(NamedTuple):
    """One model's segment values, worst first."""

    shown: list[ValueFigures]
    left_out: int


def shown_metrics(a: Assessment) -> list[str]:
    """Recall, precision and the lead metric. Without a positive class, their means over the classes."""
    both = (
        ("recall", "precision") if a.source.positive is not None else ("balanced_accuracy", "precision_macro")
    )
    both = ("f1_micro", "f1_macro") if a.source.is_of_all_tags else both
    return list(dict.fromkeys([*both, a.lead_metric.name, *(["coverage"] if a.slices.answers else [])]))


def badness(a: Assessment, optimistic: bool = False) -> Floats:
    """The lead metric, or the better end of its interval, as a rank: higher is worse, undefined lowest."""
    metric, estimate = a.lead_metric, a.slices[a.lead_metric.name]
    end = estimate.low if metric.lower_is_better else estimate.high
    figure = np.where(np.isnan(end), estimate.value, end) if optimistic else estimate.value
    return np.nan_to_num(figure if metric.lower_is_better else -figure, nan=-np.inf)


def worst_values(a: Assessment, models: Sequence[str], findings: Sequence[Finding]) -> dict[str, Values]:
    """The values of each of these models: those with a finding first, and those with too few cases last.

    Where not all fit, each segment has its turn, and a value with a few unlucky rows does not displace one
    that is certainly bad: they are chosen by their findings and the better end of their interval.
    """
    keys = a.slices.keys[a.slices.in_period("window") & ~a.slices.is_whole]
    groups = keys[keys["model"].isin(models)].groupby(["model", "segment"]).groups
    segments = a.source.columns.all_segments
    bad, certainly_bad, named = badness(a), badness(a, optimistic=True), _named(a, findings)
    is_thin = _is_thin(a) & ~named
    shown: dict[str, Ints] = {}
    totals = dict.fromkeys(models, 0)
    for model in models:
        fair = [each for each in segments if (model, each) in groups and a.is_fair(model, each)]
        members = [np.asarray(groups[model, each], int) for each in fair]
        ranked = [each[np.lexsort((-certainly_bad[each], ~named[each]))] for each in members]
        if ranked:
            turn = np.concatenate([np.arange(len(each)) for each in ranked])
            most, totals[model] = min(_ROWS_IN_ALL // len(models), _MOST_ROWS), len(turn)
            chosen = np.concatenate(ranked)[np.argsort(turn, kind="stable")[:most]]
            is_noise = is_thin[chosen] & (certainly_bad[chosen] <= bad[a.models[model]])
            shown[model] = chosen[np.lexsort((-bad[chosen], is_noise, ~named[chosen]))]
    trends = _trends(a, list(shown.values()))
    return {
        model: Values(
            [_value(a, i, bool(is_thin[i]), trends.get(i)) for i in map(int, shown.get(model, ()))],
            totals[model] - len(shown.get(model, ())),
        )
        for model in models
    }


def _named(a: Assessment, findings: Sequence[Finding]) -> Flags:
    """The slices that have an open finding."""
    named = np.zeros(len(a.slices.keys), bool)
    about_values = (each for each in findings if each.is_actionable and is_of_one_value(each))
    named[[i for each in about_values if (i := a.slices.find(each.slice)) is not None]] = True
    return named


def _is_thin(a: Assessment) -> Flags:
    m = a.slices.matrices
    return np.asarray((m.all if m.positive is None else m.binary.support).rows < pooling.FEWEST_CASES)


def _trends(a: Assessment, by_model: Sequence[Ints]) -> dict[int, Trend]:
    """The lead metric over time for the first of each model's slices, all on one calendar."""
    if not by_model or len(a.window.days) < 2:
        return {}
    squares = min(a.window.length, _MOST_SQUARES)
    most = max(_SQUARES_IN_ALL // (squares * len(by_model)), 3)
    keys = {i: a.slices.key(i) for slices in by_model for i in slices[:most].tolist()}
    table = a.window_measured
    # This can let a few more slices through, as when two models show different values.
    wanted = ~tables.is_whole(table) & table["model"].isin({key.model for key in keys.values()}).to_numpy()
    values = {key.value for key in keys.values()}
    wanted &= table["value"].isin(values).to_numpy() | (
        tables.equals(table["value"], None) & (None in values)
    )
    table = tables.where(table, wanted)
    whole_rows = tables.where(table, tables.equals(table["target"], None)) if "target" in table else table
    cases = pooling.cases_a_day(whole_rows, a.source.positive, SLICE_COLUMNS)
    calendar = pooling.calendar(pooling.first_drawn(a.window.days), a.window.last, _MOST_SQUARES, cases)
    pooled = series.Pooled(table, calendar, a.metric_settings, a.is_estimated, SLICE_COLUMNS)
    return {i: pooled.trend(a.lead_metric.name, key.model, key.segment, key.value) for i, key in keys.items()}


def _value(a: Assessment, i: int, is_thin: bool, trend: Trend | None) -> ValueFigures:
    key, metric, m = a.slices.key(i), a.lead_metric, a.slices.matrices
    metrics = {name: a.slices[name].at(i) for name in shown_metrics(a)}
    lead, overall = metrics[metric.name], float(a.slices[metric.name].value[a.models[key.model]])

    def shortfalls(values: Floats) -> list[float]:
        sizes = np.nan_to_num(values - overall if metric.lower_is_better else overall - values)
        return list((sizes / (overall or 1) / _COST_SHORTFALL if metric.needs == "costs" else sizes).tolist())

    return ValueFigures(
        segment=str(key.segment),
        value=key.value,
        rows=float(m.all.rows[i]),
        cases=None if m.positive is None or a.source.is_of_all_tags else float(m.binary.support.rows[i]),
        metrics=metrics,
        shortfall=shortfalls(np.array([lead.low if metric.lower_is_better else lead.high]))[0],
        is_thin=is_thin,
        trend=trend,
        shortfalls=shortfalls(trend.figures.value) if trend else [],
    )
