"""The charts of a model's scores."""

import math
from collections.abc import Sequence

import numpy as np

from baserate import formatting as fmt
from baserate.data.curves import CalibrationBin, Curve, OperatingPoint
from baserate.data.figures import Floats
from baserate.present.contents.model import ScoreFigures
from baserate.present.page import charts
from baserate.present.page.charts import Chart

_POINTS = 100  # along the curves
_BARS = 25


def spread_along(curve: Curve, count: int) -> list[int]:
    """Up to `count` entries of a curve, with both ends, at even steps along its charts."""
    flagged = curve.tp + curve.fp
    moves = [
        curve.tp / (curve.positives or 1),
        curve.fp / (curve.negatives or 1),
        np.divide(curve.tp, flagged, out=np.ones(len(flagged)), where=flagged != 0),
    ]
    travelled = np.concatenate([[0], np.cumsum(np.abs(np.diff(moves)).sum(axis=0))])
    last = len(travelled) - 1
    spread = np.searchsorted(travelled, np.linspace(0, travelled[-1], count)).clip(0, last)
    return sorted({0, last, *spread.tolist()})


def points_to_draw(curve: Curve, axis: charts.Axis) -> list[OperatingPoint]:
    """Enough thresholds, from low to high, for smooth lines against recall and against the score."""
    by_score = np.linspace(axis.low, axis.high, _BARS + 1).round(12).tolist()
    return [curve.at(each) for each in sorted({*curve.thresholds[spread_along(curve, _POINTS)], *by_score})]


def score_axis(scores: ScoreFigures) -> charts.Axis:
    """An axis that covers the scores and today's threshold."""
    edges = scores.curve.thresholds[1:].clip(-1e9, 1e9)
    low, high = (0, min(1, edges[0] * 1.05) or 1) if scores.reliability else (edges[-1], edges[0])
    now = scores.threshold if scores.threshold is not None else low
    return charts.numbers(min(low, now), max(high, now), "Score")


def _nan(value: float | None) -> float:
    return math.nan if value is None else value


def precision_recall(curve: Curve, stops: list[OperatingPoint]) -> Chart:
    """The precision-recall curve."""
    chart = Chart("Precision against recall", charts.shares("Recall"), charts.shares())
    chart.line("guide", [(0, curve.prevalence), (1, curve.prevalence)], "Guessing")
    chart.line("main", [(_nan(stop.recall), _nan(stop.precision)) for stop in stops])
    _mark_today(chart, curve.today.recall, curve.today.precision)
    return chart


def by_threshold(scores: ScoreFigures, stops: list[OperatingPoint], axis: charts.Axis) -> Chart:
    """Recall and precision against the threshold."""
    chart = Chart("By threshold", axis, charts.shares())
    within = [stop for stop in stops if axis.low <= (stop.threshold or 0) <= axis.high]
    chart.line("main", [(_nan(stop.threshold), _nan(stop.recall)) for stop in within], "Recall")
    chart.line("second", [(_nan(stop.threshold), _nan(stop.precision)) for stop in within], "Precision")
    _mark_threshold(chart, scores)
    return chart


def distributions(scores: ScoreFigures, axis: charts.Axis) -> Chart:
    """A histogram of the scores for each true class."""
    curve = scores.curve
    edges = np.linspace(axis.low, axis.high, _BARS + 1).round(12)

    def shares(running: Floats) -> Floats:
        heights = np.histogram(
            curve.thresholds[1:].clip(edges[0], edges[-1]), edges, weights=np.diff(running)
        )[0]
        return np.asarray(heights / (heights.sum() or 1), float)

    classes = {
        ("second", "The rest"): shares(curve.fp),
        ("main", fmt.label(fmt.name(scores.positive, 20))): shares(curve.tp),
    }
    tallest = max(float(heights.max()) for heights in classes.values())
    chart = Chart("Scores by true class", axis, charts.numbers(0, tallest, show=charts.percent_tick))
    for (style, name), heights in classes.items():
        outline = list(zip(edges.repeat(2)[1:-1].tolist(), heights.repeat(2).tolist(), strict=True))
        chart.band(style, [(x, 0) for x, _ in outline], outline)
        chart.line(style, outline, name)
    _mark_threshold(chart, scores)
    return chart


def roc(curve: Curve, stops: list[OperatingPoint]) -> Chart:
    """The ROC curve."""
    chart = Chart("ROC: recall against false alarms", charts.shares("False-positive rate"), charts.shares())
    negatives = curve.negatives or math.nan
    chart.line("guide", [(0, 0), (1, 1)], "Guessing")
    chart.line("main", [(stop.fp / negatives, _nan(stop.recall)) for stop in stops])
    _mark_today(chart, curve.today.fp / negatives if curve.negatives else None, curve.today.recall)
    return chart


def reliability(points: Sequence[CalibrationBin], title: str, axis: str) -> Chart:
    """The reliability diagram: the share of positives against the mean score."""
    chart = Chart(f"{title}, by {axis.lower()}", charts.numbers(0, 1, axis), charts.shares())
    chart.line("guide", [(0, 0), (1, 1)], "Perfect calibration")
    chart.line("main", points)
    for score, share in points:
        chart.dot("main", score, share)
    return chart


def _mark_today(chart: Chart, x: float | None, y: float | None) -> None:
    if x is not None and y is not None:
        chart.dot("today", x, y)
        chart.legend.append(("today", "Today"))


def _mark_threshold(chart: Chart, scores: ScoreFigures) -> None:
    if scores.threshold is not None:
        chart.markers.append(
            (chart.across(scores.threshold), f"Today's threshold, {fmt.threshold(scores.threshold)}")
        )
