"""A model's scores on the page: figures, advice, and the data behind the threshold slider."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from baserate import formatting as fmt
from baserate.judge.advice import Scoring
from baserate.judge.assessment import Assessment, at
from baserate.judge.scoring import threshold_text, what_if
from baserate.measure.slices import METRICS
from baserate.measure.thresholds import Curve, Point
from baserate.present import curves
from baserate.present.cards import Figure, interval
from baserate.present.charts import Chart

_DOUBT_WORTH_SAYING = 0.005


@dataclass(frozen=True)
class Line:
    """One row of a table of thresholds."""

    title: str
    cells: list[str]
    remark: str = ""
    stands_out: bool = False


@dataclass(frozen=True)
class Tradeoff:
    conclusion: str
    figures: list[Figure]
    columns: list[str]
    advice: list[Line]
    basis: str
    costs: str
    ladder: list[Line]  # stands in for the slider when scripts are off
    charts: list[Chart]
    more_charts: list[Chart]
    slider: dict[str, Any]


def tradeoff(a: Assessment, scoring: Scoring) -> Tradeoff:
    curve, shown = scoring.curve, scoring.shown_on
    stops = curves.stops_along(scoring)
    axis = curves.score_axis(scoring)
    main = [
        curves.precision_recall(scoring, stops),
        curves.by_threshold(scoring, stops, axis),
        curves.distributions(a, scoring, axis),
    ]
    per = " a day" if a.dated else ""
    columns = ["Threshold", "Recall", "Precision", "Found", "False alarms", f"Flagged{per}"]
    today = Line("Today", _cells(shown.today, shown, scoring.threshold))
    advice = [
        Line(each.title, _cells(each.result, shown) if each.result else [], each.remark, each is scoring.best)
        for each in scoring.advice
    ]
    rungs = dict.fromkeys(curve.position(tick) for tick in np.linspace(axis.low, axis.high, 11).round(10)[1:])
    return Tradeoff(
        conclusion=_conclusion(a, scoring),
        figures=_figures(scoring),
        columns=[*columns, *([f"Cost{per}"] if curve.cost is not None else [])],
        advice=[today, *advice],
        basis=_basis(scoring),
        costs=_costs(curve),
        ladder=[Line("", _cells(curve.point(i), curve)) for i in rungs],
        charts=main,
        more_charts=[
            curves.roc(scoring, stops),
            *([curves.reliability(a, scoring)] if scoring.reliability else []),
        ],
        slider=_slider(scoring, stops, main),
    )


def _conclusion(a: Assessment, scoring: Scoring) -> str:
    if scoring.is_inverted:
        return f"Low scores go with {fmt.label(a.positive)} here, so no threshold can be advised."
    if (best := scoring.best) and best.result:
        return f"{best.title}: {what_if(scoring, best.result, a.dated)}."
    return f"No other threshold is recommended. {scoring.advice[0].remark}"


def _basis(scoring: Scoring) -> str:
    if scoring.held_out:
        chosen, shown = (fmt.plural(each.days, "day") for each in (scoring.chosen_on, scoring.shown_on))
        return (
            f"Chosen on the first {chosen}, and counted on the last {shown}, which had no say in the choice."
        )
    return "Chosen and counted on the same rows, so a gain will be a little smaller in use."


def _costs(curve: Curve) -> str:
    if curve.cost is None:
        return ""
    today, nothing, everything = map(fmt.decimal, (curve.today.cost, curve.cost[0], curve.cost[-1]))
    return (
        f"Over the whole period its errors cost {today}. "
        f"Flagging nothing would cost {nothing}, and flagging everything {everything}."
    )


def _figures(scoring: Scoring) -> list[Figure]:
    curve = scoring.curve
    prevalence = curve.positives / (curve.positives + curve.negatives)
    doubt = (
        f" Close scores share bins, so it may be off by {scoring.auc_doubt:.3f}."
        if scoring.auc_doubt > _DOUBT_WORTH_SAYING
        else ""
    )
    base_rate_brier = fmt.decimal(prevalence * (1 - prevalence))
    about = {
        "roc_auc": f"Guessing scores 0.5.{doubt}",
        "average_precision": f"Guessing scores {fmt.decimal(prevalence)}.",
        "brier": f"Lower is better. Always giving the base rate scores {base_rate_brier}.",
        "ece": "How far the scores are from the true rates, on average.",
    }
    found = []
    for name, text in about.items():
        metric, (value, low, high) = METRICS[name], at(scoring.metrics[name], 0)
        if not math.isnan(value):
            found.append(Figure(metric.title, metric.show(value), 0, interval(metric, low, high), about=text))
    return found


def _cells(point: Point, curve: Curve, threshold: float | None = None) -> list[str]:
    cells = [
        threshold_text(threshold if point.threshold is None else point.threshold),
        fmt.percent(point.recall),
        fmt.percent(point.precision),
        fmt.count(point.tp),
        fmt.count(point.fp),
        fmt.count(point.flagged / curve.days)
        if point.flagged >= 10 * curve.days
        else f"{point.flagged / curve.days:.2g}",
    ]
    return cells if point.cost is None else [*cells, fmt.decimal(point.cost / curve.days)]


def _slider(scoring: Scoring, stops: list[Point], main: list[Chart]) -> dict[str, Any]:
    """Each stop is [threshold, tp, fp, cost, x and y on the precision-recall curve, x on the score axis]."""
    curve, (trade, by_threshold, _) = scoring.curve, main
    today = curve.today
    distances = [
        abs((stop.threshold or 0) - scoring.threshold)
        if scoring.threshold is not None
        else abs(stop.tp + stop.fp - today.tp - today.fp)
        for stop in stops
    ]
    rows = [
        [
            threshold_text(stop.threshold),
            round(stop.tp),
            round(stop.fp),
            "" if stop.cost is None else fmt.decimal(stop.cost),
            trade.across(stop.recall or 0),
            None if stop.precision is None else trade.up(stop.precision),
            by_threshold.across(stop.threshold or 0),
        ]
        for stop in stops
    ]
    totals = {"positives": round(curve.positives), "negatives": round(curve.negatives)}
    return {"stops": rows, "start": int(np.argmin(distances)), **totals}
