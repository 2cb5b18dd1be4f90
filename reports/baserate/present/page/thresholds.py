"""A model's scores on the page: their figures, the advice, and the data behind the threshold slider."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from baserate import formatting as fmt
from baserate.data.curves import Curve, OperatingPoint
from baserate.present.cards import Tile
from baserate.present.contents.model import ModelFigures, ScoreFigures
from baserate.present.contents.source import SourceFigures
from baserate.present.page import curves
from baserate.present.page.charts import Chart

_BINNING_ERROR_WORTH_SAYING = 0.005


@dataclass(frozen=True)
class ThresholdRow:
    """One row of a table of thresholds."""

    title: str
    cells: list[str]
    remark: str = ""
    stands_out: bool = False


@dataclass(frozen=True)
class ScorePanel:
    """All that the page says of one model's scores."""

    conclusion: str
    tiles: list[Tile]
    columns: list[str]
    advice: list[ThresholdRow]
    basis: str
    costs: str
    fixed_thresholds: list[ThresholdRow]  # shown in place of the slider when scripts are off
    charts: list[Chart]
    more_charts: list[Chart]
    slider: dict[str, Any]


def score_panel(source: SourceFigures, model: ModelFigures, scores: ScoreFigures) -> ScorePanel:
    """The panel for one model."""
    curve, holdout = scores.curve, scores.holdout
    stops, axis = curves.stops_along(scores, model.advice), curves.score_axis(scores)
    main = [
        curves.precision_recall(curve, stops),
        curves.by_threshold(scores, stops, axis),
        curves.distributions(scores, source.positive, axis),
    ]
    per = " a day" if source.dated else ""
    columns = ["Threshold", "Recall", "Precision", "Found", "False alarms", f"Flagged{per}"]
    best = next((each for each in model.advice if each.recommended), None)
    advice = [
        ThresholdRow(
            each.title, _cells(each.result, holdout) if each.result else [], each.remark, each is best
        )
        for each in model.advice
    ]
    fixed = dict.fromkeys(curve.position(tick) for tick in np.linspace(axis.low, axis.high, 11).round(10)[1:])
    return ScorePanel(
        conclusion=scores.conclusion,
        tiles=_tiles(source, model, scores),
        columns=[*columns, *([f"Cost{per}"] if curve.cost is not None else [])],
        advice=[ThresholdRow("Today", _cells(holdout.today, holdout, scores.threshold)), *advice],
        basis=_basis(scores) + (" Found and false alarms are estimated." if source.is_estimated else ""),
        costs=_costs(curve),
        fixed_thresholds=[ThresholdRow("", _cells(curve.point(i), curve)) for i in fixed],
        charts=main,
        more_charts=[
            curves.roc(curve, stops),
            *([curves.reliability(scores, source.positive)] if scores.reliability else []),
        ],
        slider=_slider(scores, stops, main),
    )


def _basis(scores: ScoreFigures) -> str:
    if scores.tuning_days is None:
        return "Each threshold was chosen and measured on the same rows, so expect a slightly smaller gain."
    tuning, holdout = fmt.plural(scores.tuning_days, "day"), fmt.plural(scores.holdout.days, "day")
    return f"Each threshold was chosen on the first {tuning}. Its figures are from the last {holdout}."


def _costs(curve: Curve) -> str:
    if curve.cost is None:
        return ""
    today, nothing, everything = map(fmt.decimal, (curve.today.cost, curve.cost[0], curve.cost[-1]))
    return (
        f"Over the whole period the model's errors cost {today}. "
        f"Flagging nothing would cost {nothing}, and flagging everything {everything}."
    )


def _tiles(source: SourceFigures, model: ModelFigures, scores: ScoreFigures) -> list[Tile]:
    error = scores.auc_binning_error
    binning = f" Close scores share bins, so it may be off by {error:.3f}."
    base_rate_brier = fmt.decimal(scores.base_rate_brier)
    about = {
        "roc_auc": f"Guessing scores 0.5.{binning if error > _BINNING_ERROR_WORTH_SAYING else ''}",
        "average_precision": f"Guessing scores {fmt.decimal(scores.curve.prevalence)}.",
        "brier": f"Lower is better. Always giving the base rate scores {base_rate_brier}.",
        "ece": "How far the scores are from the true rates, on average.",
    }
    tiles = []
    for name, text in about.items():
        metric, figure = source.metrics[name], model.metrics[name]
        if not math.isnan(figure.value):
            tiles.append(
                Tile(
                    metric.title, metric.show(figure.value), interval=metric.show_interval(figure), about=text
                )
            )
    return tiles


def _cells(point: OperatingPoint, curve: Curve, threshold: float | None = None) -> list[str]:
    flagged = point.flagged / curve.days
    cells = [
        fmt.threshold(threshold if point.threshold is None else point.threshold),
        fmt.percent(point.recall),
        fmt.percent(point.precision),
        fmt.count(point.tp),
        fmt.count(point.fp),
        fmt.count(flagged) if flagged >= 10 else f"{flagged:.2g}",
    ]
    return cells if point.cost is None else [*cells, fmt.decimal(point.cost / curve.days)]


def _slider(scores: ScoreFigures, stops: list[OperatingPoint], main: list[Chart]) -> dict[str, Any]:
    """Each stop is [threshold, tp, fp, cost, x and y on the precision-recall curve, x on the score axis]."""
    curve, today, (precision_recall, by_threshold, _) = scores.curve, scores.curve.today, main
    distances = [
        abs((stop.threshold or 0) - scores.threshold)
        if scores.threshold is not None
        else abs(stop.tp + stop.fp - today.tp - today.fp)
        for stop in stops
    ]
    rows = [
        [
            fmt.threshold(stop.threshold),
            round(stop.tp),
            round(stop.fp),
            "" if stop.cost is None else fmt.decimal(stop.cost),
            precision_recall.across(stop.recall or 0),
            None if stop.precision is None else precision_recall.up(stop.precision),
            by_threshold.across(stop.threshold or 0),
        ]
        for stop in stops
    ]
    totals = {"positives": round(curve.positives), "negatives": round(curve.negatives)}
    return {"stops": rows, "start": int(np.argmin(distances)), **totals}
