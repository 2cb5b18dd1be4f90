"""Whole models' figures over time, and what to mark on their charts."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import timedelta
from itertools import pairwise

import numpy as np

from baserate import formatting as fmt
from baserate.count.plan import for_model
from baserate.data.figures import Estimate, Figure
from baserate.data.keys import TAGGED
from baserate.judge.assessment import Assessment
from baserate.measure import tables
from baserate.measure.arrays import ratio
from baserate.measure.slices import METRICS
from baserate.present.assemble.trends import pooling, series
from baserate.present.contents.trend import Calendar, Counts, Mark, Trend

# The points of a chart, which keep the page small: a year of days for the worst few models.
_MOST_POINTS, _WORST_FEW, _FEWER_POINTS = 366, 4, 42
# Two lines that cross are hard to read with more points than this. The second is for all the lines together.
_MOST_COMPARED, _COMPARED_IN_ALL = 92, 6_000

# Those that the page draws. The email draws the lead metric.
_DRAWN = (
    *("accuracy", "exact_match", "baseline_accuracy", "balanced_accuracy"),
    *("recall", "precision", "f1_micro", "f1_macro", "coverage"),
)


def of_metrics(a: Assessment, models: Sequence[str]) -> dict[str, dict[str, Trend]]:
    """By model and metric, over the window. `models` are worst first; one with biased labels gets none."""
    found: dict[str, dict[str, Trend]] = {model: {} for model in models}
    if len(a.window.days) < 2:
        return found
    table = tables.whole_models(a.window_counts)
    first, positive = pooling.first_drawn(a.window.days), a.source.positive
    own, alike = tables.rows_by(table, "model"), defaultdict[Calendar, list[str]](list)
    for rank, model in enumerate(filter(a.is_fair, models)):
        most = _MOST_POINTS if rank < _WORST_FEW else _FEWER_POINTS
        cases = pooling.cases_a_day(table.take(own[model]), positive)
        alike[pooling.calendar(first, a.window.last, most, cases)].append(model)
    for calendar, group in alike.items():
        pooled = _pooled(a, group, calendar)
        names = [name for name in (*_DRAWN, a.lead_metric.name) if pooled.measured.has(name)]
        for model in group:
            found[model] = {name: pooled.trend(name, model) for name in names}
            if (scores := a.fair_scores(model)) and positive is not None:
                found[model] |= series.of_scores(scores.table, calendar, positive, a.is_estimated)
            if model in a.scoring.confidences:
                found[model]["ece"] = series.of_scores(
                    a.scoring.confidences[model].table, calendar, TAGGED, a.is_estimated
                )["ece"]
    return found


def to_compare(a: Assessment, models: Sequence[str]) -> dict[str, dict[str, Trend]]:
    """By metric and model, all on one calendar. It is empty unless two of the models have fair labels."""
    models = list(filter(a.is_fair, models))
    if len(models) < 2 or len(a.window.days) < 2:
        return {}
    table, positive = tables.whole_models(a.window_counts), a.source.positive
    others = ("recall", "precision") if positive is not None else ("balanced_accuracy", "f1_macro")
    others = ("f1_micro", "f1_macro") if a.source.is_of_all_tags else others
    names = dict.fromkeys([a.lead_metric.name, *others])
    most = min(_COMPARED_IN_ALL // (len(models) * len(names)), _MOST_COMPARED)
    first, cases = pooling.first_drawn(a.window.days), pooling.cases_a_day(table, positive)
    pooled = _pooled(a, models, pooling.calendar(first, a.window.last, most, cases))
    return {name: {model: pooled.trend(name, model) for model in models} for name in names}


def of_estimates(a: Assessment, model: str) -> dict[str, Trend]:
    """By metric, the better method's daily estimates. Going on by the other would look like a change."""
    found = {}
    for name in a.outlooks[model].forecasts if model in a.outlooks else ():
        daily = a.outlooks[model].forecasts[name][0].daily
        calendar = Calendar.daily(min(daily), max(daily))
        days = (calendar.first + timedelta(n) for n in calendar.starts)
        figures = np.array([daily.get(day, Figure()) for day in days])
        found[name] = Trend(f"Estimated {METRICS[name].in_sentence}", calendar, Estimate(*figures.T), "share")
    return found


def of_labelled_rows(a: Assessment) -> Trend | None:
    """The share of the source's rows that have a label, when some mature ones do not."""
    days = [*a.window.days, *a.window.provisional]
    if len(days) < 2 or not a.row_totals.rows["unlabelled"]:
        return None
    calendar = pooling.calendar(pooling.first_drawn(days), days[-1], _MOST_POINTS)
    daily = [a.row_totals.labelled_on([calendar.first + timedelta(n)]) for n in range(sum(calendar.lengths))]
    have, lack = np.add.reduceat(np.array(daily, float), calendar.starts).T
    shares = Estimate.without_interval(ratio(have, have + lack))
    return Trend("Rows with a label", calendar, shares, "share", Counts(have, have + lack, "rows"))


def marks(a: Assessment, model: str) -> list[Mark]:
    """The days on which the model's threshold changed, and those on which a drop began."""
    if a.source.is_of_all_tags:
        return []
    return [*_threshold_changes(a, model), *(_drops(a, model) if a.source.dated else ())]


def _pooled(a: Assessment, models: Sequence[str], calendar: Calendar) -> series.Pooled:
    table = a.window_measured
    table = tables.where(table, tables.is_whole(table) & table["model"].isin(models).to_numpy())
    return series.Pooled(table, calendar, a.metric_settings, a.is_estimated, ["model"])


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
            if a.is_negative(key.label) and not cause.is_mix:
                yield Mark(began, f"False alarms rose{key.slice.where}")
            else:
                yield Mark(began, f"{'Harder traffic' if cause.is_mix else 'Recall dropped'} for {key}")
