"""A model's scores on the page: their figures, the recommendation and the table of thresholds."""

import math
from dataclasses import dataclass, replace

from baserate import formatting as fmt
from baserate.data.curves import Curve, OperatingPoint
from baserate.present.cards import Tile
from baserate.present.contents.model import ScoreFigures
from baserate.present.contents.source import SourceFigures
from baserate.present.page import curves, slider
from baserate.present.page.charts import Chart

_RECALLS = (0.99, 0.95, 0.9, 0.8, 0.7, 0.6, 0.5, 0.4, 0.3, 0.2, 0.1)  # the rows that stand in for the slider
_COLUMNS = {
    "threshold": "Threshold",
    "recall": "Recall",
    "precision": "Precision",
    "tp": "Found",
    "fp": "False alarms",
    "flagged": "Flagged",
    "cost": "Cost",
}
_BINNING_ERROR_WORTH_SAYING = 0.005


@dataclass(frozen=True)
class ThresholdRow:
    """One row of a table of thresholds."""

    title: str
    figures: dict[str, str]
    remark: str = ""
    stands_out: bool = False


@dataclass(frozen=True)
class ScorePanel:
    """All that the page says of one model's scores."""

    conclusion: str
    tiles: list[Tile]
    columns: dict[str, str]  # titles, by the key of a row's figure
    unit: str  # the period and the unit of every figure in the tables and the slider
    rows: list[ThresholdRow]
    notes: list[str]
    stand_in: list[ThresholdRow]  # shown in place of the slider when scripts are off
    charts: list[Chart]  # `slider.js` moves a cursor on these, and relies on their order
    more_charts: list[Chart]
    slider: str  # JSON, fit for a script element
    shows_accuracy: bool


def score_panel(source: SourceFigures, scores: ScoreFigures) -> ScorePanel:
    """The panel for one model or class."""
    curve, axis = scores.curve, curves.score_axis(scores)
    drawn, today = curves.points_to_draw(curve, axis), replace(curve.today, threshold=scores.threshold)
    main = [
        curves.precision_recall(curve, drawn),
        curves.by_threshold(scores, drawn, axis),
        curves.distributions(scores, axis),
    ]
    more = [curves.roc(curve, drawn)]
    if scores.reliability:
        title = f"Actual share of {fmt.label(fmt.name(scores.positive, 20))}"
        more.append(curves.reliability(scores.reliability, title, "Score"))
    points = [today, scores.recommended, *(each.point for each in scores.best_for_aims)]
    named = {point: _figures(point, curve) for point in points if point}
    by_recall = dict.fromkeys(map(curve.with_recall, _RECALLS))
    return ScorePanel(
        conclusion=scores.conclusion,
        tiles=_tiles(source, scores),
        columns={key: title for key, title in _COLUMNS.items() if key in named[today]},
        unit=_unit(source, scores),
        rows=_rows(scores, today),
        notes=_notes(source, scores),
        stand_in=[ThresholdRow("", _figures(point, curve)) for point in by_recall],
        charts=main,
        more_charts=more,
        slider=slider.data(scores, named, axis),
        shows_accuracy=scores.is_binary,
    )


def _rows(scores: ScoreFigures, today: OperatingPoint) -> list[ThresholdRow]:
    """Today's threshold, the recommended one, and then each other that is the best for some aim."""
    curve, best = scores.curve, scores.recommended
    now = ThresholdRow("Today", _figures(today, curve))
    if best:
        rows = [now, ThresholdRow("Recommended", _figures(best, curve), scores.grounds, stands_out=True)]
    else:
        rows = [replace(now, remark=scores.grounds, stands_out=bool(scores.grounds))]
    # The best for the goal differs from a recommended one only in the room that it leaves.
    others = (
        each for each in scores.best_for_aims if each.point != best and not (best and each.aim == "goal")
    )
    return rows + [
        ThresholdRow(each.title, _figures(each.point, curve), "For reference")
        for each in others
        if each.point
    ]


def _figures(point: OperatingPoint, curve: Curve) -> dict[str, str]:
    """A threshold's figures as the tables show them. `slider.js` works out the same for any other."""
    return {
        "threshold": fmt.threshold(point.threshold),
        "recall": fmt.percent(point.recall),
        "precision": fmt.percent(point.precision),
        **{key: fmt.per_day(getattr(point, key), curve.days) for key in ("tp", "fp", "flagged")},
        **({} if point.cost is None else {"cost": fmt.per_day(point.cost, curve.days)}),
    }


def _unit(source: SourceFigures, scores: ScoreFigures) -> str:
    what = "Counts" if scores.curve.cost is None else "Counts and costs"
    if not source.dated:
        return f"{what} are totals over all the rows."
    period = fmt.days(scores.days[0], scores.days[-1])
    if len(scores.days) == 1:
        return f"{what} are totals for {period}."
    return f"{what} are per day, averaged over {len(scores.days):,} days: {period}."


def _notes(source: SourceFigures, scores: ScoreFigures) -> list[str]:
    curve, notes = scores.curve, []
    if scores.threshold_is_new:
        notes.append(
            "Some rows were not decided by today's threshold. Its figures are what it would have given."
        )
    if source.is_estimated:
        notes.append("All but the flagged rows are estimated from a sample.")
    elif curve.has_unlabelled:
        notes.append("Only the flagged rows include those that have no label.")
    if "class_scores" in source.inputs.columns:
        notes.append("This is one class against all the others. Its false alarms are rows taken from them.")
    if scores.recommended:
        notes.append("The recommendation rests on these same rows, so expect a slightly smaller gain.")
    if curve.cost is not None:
        nothing, everything = (fmt.per_day(curve.cost[i], curve.days) for i in (0, -1))
        notes.append(f"Flagging nothing would cost {nothing}, and flagging everything {everything}.")
    return notes


def _tiles(source: SourceFigures, scores: ScoreFigures) -> list[Tile]:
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
        metric, figure = source.metrics[name], scores.metrics[name]
        if not math.isnan(figure.value):
            tiles.append(
                Tile(
                    metric.title, metric.show(figure.value), interval=metric.show_interval(figure), about=text
                )
            )
    return tiles
