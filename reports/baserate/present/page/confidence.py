"""A model's confidence on the page: its calibration, and what answering only when sure would give."""

from dataclasses import dataclass

import numpy as np

from baserate import formatting as fmt
from baserate.data.curves import ConfidenceCurve, Cut
from baserate.present import cards
from baserate.present.contents.model import ConfidenceFigures, ModelFigures
from baserate.present.contents.source import SourceFigures
from baserate.present.page import charts, curves
from baserate.present.page.charts import Chart

_POINTS = 100
_SHARES = (1, 0.95, 0.9, 0.8, 0.7, 0.5, 0.25)  # of the answers, for the table


@dataclass(frozen=True)
class ConfidencePanel:
    """All that the page says of one model's confidence."""

    conclusion: str
    calibration: cards.Tile
    rows: list[tuple[bool, list[str]]]  # whether it is the cut that meets the goal, and its figures
    charts: list[Chart]


def confidence_panel(
    source: SourceFigures, model: ModelFigures, figures: ConfidenceFigures
) -> ConfidencePanel:
    """The panel for one model."""
    curve, best = figures.curve, model.confidence_cut
    cuts = {*(_keeping(curve, share) for share in _SHARES), *([best] if best else [])}
    about = "How far its confidence is from the share of its answers that are right, on average."
    return ConfidencePanel(
        conclusion=figures.conclusion,
        calibration=cards.tile(source, model, "ece", about=about),
        rows=[(cut == best, _row(source, cut, curve)) for cut in sorted(cuts)],
        charts=[
            _accuracy_by_coverage(curve, best, source.goals.get("accuracy")),
            curves.reliability(figures.reliability, "Answers that are right", "Confidence"),
        ],
    )


def _keeping(curve: ConfidenceCurve, share: float) -> Cut:
    """The highest cut that keeps this share of the answers."""
    return curve.at(int(np.argmax(curve.answered >= share * curve.answered[-1])))


def _row(source: SourceFigures, cut: Cut, curve: ConfidenceCurve) -> list[str]:
    wrong = fmt.count(fmt.rough(cut.answered - cut.correct, source.is_estimated))
    shares = cut.answered / curve.answered[-1], cut.correct / cut.answered
    return [fmt.threshold(cut.threshold), *map(fmt.percent, shares), wrong]


def _accuracy_by_coverage(curve: ConfidenceCurve, best: Cut | None, goal: float | None) -> Chart:
    cuts = dict.fromkeys(_keeping(curve, share) for share in np.linspace(1 / _POINTS, 1, _POINTS).tolist())
    points = [(cut.answered / curve.answered[-1], cut.correct / cut.answered) for cut in cuts]
    lowest = min(*(accuracy for _, accuracy in points), goal or 1, 0.99)
    axis = charts.numbers(lowest, 1, show=lambda share: f"{100 * share:.4g}%")
    chart = Chart("Accuracy against coverage", charts.shares("Answers kept"), axis)
    if goal is not None:
        chart.line("guide", [(0, goal), (1, goal)], "Goal")
    chart.line("main", points)
    if best:
        chart.dot("today", best.answered / curve.answered[-1], best.correct / best.answered)
        chart.legend.append(("today", f"From {fmt.threshold(best.threshold)}"))
    return chart
