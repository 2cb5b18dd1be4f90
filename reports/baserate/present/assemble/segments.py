"""Picks the segment values to show, the worst few of each segment, and measures them by day."""

import math
from collections import defaultdict
from collections.abc import Collection, Sequence
from datetime import date

import numpy as np

from baserate.data.keys import SLICE_COLUMNS, SliceKey
from baserate.judge.assessment import Assessment
from baserate.judge.finding import Finding
from baserate.measure import tables
from baserate.measure.arrays import Floats
from baserate.measure.slices import measure
from baserate.present.contents.model import DayFigure, SegmentFigures, ValueFigures

_FEWEST_VALUES, _MOST_VALUES = 3, 12
_MOST_CELLS = 9_000  # in all the segment tables; keeps the page well under 2 MB
_CELLS_BESIDE_THE_DAYS = 8  # what the rest of a table's row takes, in cells
_COST_SHORTFALL = 3  # a cost that is higher by this many times the model's is as bad as a share lower by 1


def badness(a: Assessment, optimistic: bool = False) -> Floats:
    """The lead metric, or the better end of its interval, as a rank: higher is worse, undefined lowest."""
    metric, estimate = a.lead_metric, a.slices[a.lead_metric.name]
    end = estimate.low if metric.lower_is_better else estimate.high
    figure = np.where(np.isnan(end), estimate.value, end) if optimistic else estimate.value
    return np.nan_to_num(figure if metric.lower_is_better else -figure, nan=-np.inf)


def worst_values(
    a: Assessment, models: Sequence[str], findings: Sequence[Finding], days: Sequence[date]
) -> dict[str, list[SegmentFigures]]:
    """For each of these models, its segments in the config's order.

    A value with a few unlucky rows must not displace one that is certainly bad. So values are chosen by their
    findings and the better end of their interval, and then shown in the order of their figure.
    """
    keys = a.slices.keys[a.slices.in_period("window") & ~a.slices.is_whole]
    groups = keys[keys["model"].isin(models)].groupby(["model", "segment"]).groups
    cells_a_value = min(len(a.window.days), len(days) or 1) + _CELLS_BESIDE_THE_DAYS
    most = int(np.clip(_MOST_CELLS // max(len(groups) * cells_a_value, 1), _FEWEST_VALUES, _MOST_VALUES))
    bad, certainly_bad, named = badness(a), badness(a, optimistic=True), np.zeros(len(a.slices.keys), bool)
    places = [SliceKey(f.model, None, f.segment, f.value) for f in findings if f.is_actionable and f.model]
    named[[i for key in places if (i := a.slices.find(key)) is not None]] = True
    shown: dict[tuple[str, str], list[int]] = {}
    for model in models:
        for segment in (*a.source.columns.crossed, *a.source.columns.separate_segments):
            if len(members := np.asarray(groups.get((model, segment), []), int)):
                chosen = members[np.lexsort((-certainly_bad[members], ~named[members]))][:most]
                shown[model, segment] = chosen[np.argsort(-bad[chosen], kind="stable")].tolist()
    daily = _daily(a, {a.slices.key(i) for each in shown.values() for i in each}, days)
    found: dict[str, list[SegmentFigures]] = {model: [] for model in models}
    for (model, segment), slices in shown.items():
        values = [_value(a, i, daily[a.slices.key(i)]) for i in slices]
        found[model].append(SegmentFigures(segment, values, len(groups[model, segment]) - len(slices)))
    return found


def _daily(
    a: Assessment, keys: Collection[SliceKey], days: Sequence[date]
) -> dict[SliceKey, dict[date, float]]:
    """The lead metric of these slices by day."""
    found: dict[SliceKey, dict[date, float]] = defaultdict(dict)
    if keys and days:
        table = a.window_counts
        # This can let a few more slices through, as when two models show different values.
        wanted = tables.is_between(table, days[0], days[-1]) & ~tables.is_whole(table)
        wanted &= table["model"].isin({key.model for key in keys}).to_numpy()
        wanted &= table["value"].isin({key.value for key in keys}).to_numpy() | tables.equals(
            table["value"], None
        )
        measured = measure(tables.where(table, wanted), [*SLICE_COLUMNS, "day"], a.metric_settings)
        values = measured[a.lead_metric.name].value.tolist()
        for (model, segment, value, day), figure in zip(
            measured.keys.to_numpy().tolist(), values, strict=True
        ):
            found[SliceKey(model, None, segment, value)][day] = figure
    return found


def _value(a: Assessment, i: int, daily: dict[date, float]) -> ValueFigures:
    key, metric = a.slices.key(i), a.lead_metric
    lead, overall = a.slices[metric.name].at(i), a.figure(key.model, metric.name).value

    def shortfall(value: float) -> float:
        size = value - overall if metric.lower_is_better else overall - value
        if math.isnan(size):
            return 0
        return size / (overall or 1) / _COST_SHORTFALL if metric.needs == "costs" else size

    return ValueFigures(
        value=key.value,
        rows=float(a.slices.matrices.all.rows[i]),
        lead=lead,
        accuracy=a.slices["accuracy"].at(i).value,
        shortfall=shortfall(lead.low if metric.lower_is_better else lead.high),
        days={day: DayFigure(value, shortfall(value)) for day, value in daily.items()},
    )
