"""The charts of a model's scores."""

import math
from dataclasses import replace

import numpy as np

from baserate import formatting as fmt
from baserate.judge.advice import Scoring
from baserate.judge.assessment import Assessment
from baserate.judge.scoring import threshold_text
from baserate.measure.arrays import Floats, ratio
from baserate.measure.thresholds import Point
from baserate.present import charts
from baserate.present.charts import Chart

_STOPS = 160  # along the curves, besides the round thresholds
_BARS = 25


def stops_along(scoring: Scoring) -> list[Point]:
    """Thresholds from low to high, spread evenly along the curves, with the ones that the page names."""
    curve = scoring.curve
    moves = [
        ratio(curve.tp, curve.positives, 0),
        ratio(curve.fp, curve.negatives, 0),
        ratio(curve.tp, curve.tp + curve.fp, 1),
    ]
    travelled = np.concatenate([[0], np.cumsum(np.abs(np.diff(moves)).sum(axis=0))])
    spread = np.searchsorted(travelled, np.linspace(0, travelled[-1], _STOPS)).clip(0, len(travelled) - 1)
    named = [each.result.threshold for each in scoring.advice if each.result]
    rounds = [i / 100 for i in range(101)] if scoring.reliability else []
    points = {
        threshold: curve.at(threshold)
        for threshold in [*curve.thresholds[[0, -1, *spread]].tolist(), *named, *rounds]
        if threshold is not None
    }
    today = curve.today
    if scoring.threshold is not None:
        # A threshold between two edges splits a bin, and only the real decisions can tell how.
        binned = curve.at(scoring.threshold)
        split = curve.position(scoring.threshold) + 1
        within = (
            split < len(curve.tp)
            and binned.tp <= today.tp <= curve.tp[split]
            and binned.fp <= today.fp <= curve.fp[split]
        )
        points[scoring.threshold] = replace(today, threshold=scoring.threshold) if within else binned
    return [points[threshold] for threshold in sorted(points)]


def score_axis(scoring: Scoring) -> charts.Axis:
    edges = scoring.curve.thresholds[1:].clip(-1e9, 1e9)
    low, high = (0, min(1, edges[0] * 1.05) or 1) if scoring.reliability else (edges[-1], edges[0])
    now = scoring.threshold if scoring.threshold is not None else low
    return charts.numbers(min(low, now), max(high, now), "Score")


def _nan(value: float | None) -> float:
    return math.nan if value is None else value


def precision_recall(scoring: Scoring, stops: list[Point]) -> Chart:
    chart, curve = Chart("Precision against recall", charts.shares("Recall"), charts.shares()), scoring.curve
    prevalence = curve.positives / (curve.positives + curve.negatives)
    chart.line("guide", [(0, prevalence), (1, prevalence)], "Guessing")
    chart.line("main", [(_nan(stop.recall), _nan(stop.precision)) for stop in stops])
    _mark_today(chart, curve.today.recall, curve.today.precision)
    return chart


def by_threshold(scoring: Scoring, stops: list[Point], axis: charts.Axis) -> Chart:
    chart = Chart("By threshold", axis, charts.shares())
    within = [stop for stop in stops if axis.low <= (stop.threshold or 0) <= axis.high]
    chart.line("main", [(_nan(stop.threshold), _nan(stop.recall)) for stop in within], "Recall")
    chart.line("second", [(_nan(stop.threshold), _nan(stop.precision)) for stop in within], "Precision")
    _mark_threshold(chart, scoring)
    return chart


def distributions(a: Assessment, scoring: Scoring, axis: charts.Axis) -> Chart:
    curve = scoring.curve
    edges = np.linspace(axis.low, axis.high, _BARS + 1).round(12)

    def shares(running: Floats) -> Floats:
        heights = np.histogram(
            curve.thresholds[1:].clip(edges[0], edges[-1]), edges, weights=np.diff(running)
        )[0]
        return ratio(heights, heights.sum(), 0)

    classes = {
        ("second", "The rest"): shares(curve.fp),
        ("main", fmt.label(fmt.name(a.positive, 20))): shares(curve.tp),
    }
    tallest = max(float(heights.max()) for heights in classes.values())
    chart = Chart(
        "Scores by true class", axis, charts.numbers(0, tallest, show=lambda share: f"{100 * share:.3g}%")
    )
    for (style, name), heights in classes.items():
        outline = list(zip(edges.repeat(2)[1:-1].tolist(), heights.repeat(2).tolist(), strict=True))
        chart.band(style, [(x, 0) for x, _ in outline], outline)
        chart.line(style, outline, name)
    _mark_threshold(chart, scoring)
    return chart


def roc(scoring: Scoring, stops: list[Point]) -> Chart:
    chart, curve = (
        Chart("ROC: recall against false alarms", charts.shares("False-positive rate"), charts.shares()),
        scoring.curve,
    )
    negatives = curve.negatives or math.nan
    chart.line("guide", [(0, 0), (1, 1)], "Guessing")
    chart.line("main", [(stop.fp / negatives, _nan(stop.recall)) for stop in stops])
    _mark_today(chart, curve.today.fp / negatives if curve.negatives else None, curve.today.recall)
    return chart


def reliability(a: Assessment, scoring: Scoring) -> Chart:
    chart = Chart(
        f"Share truly {fmt.label(fmt.name(a.positive, 20))}, by score",
        charts.numbers(0, 1, "Score"),
        charts.shares(),
    )
    chart.line("guide", [(0, 0), (1, 1)], "Perfect calibration")
    chart.line("main", [(score, share) for score, share, _ in scoring.reliability])
    for score, share, _ in scoring.reliability:
        chart.dot("main", score, share)
    return chart


def _mark_today(chart: Chart, x: float | None, y: float | None) -> None:
    if x is not None and y is not None:
        chart.dot("today", x, y)
        chart.legend.append(("today", "Today"))


def _mark_threshold(chart: Chart, scoring: Scoring) -> None:
    if scoring.threshold is not None:
        chart.rules.append(
            (chart.across(scoring.threshold), f"Today's threshold, {threshold_text(scoring.threshold)}")
        )
