"""The best threshold for each aim alone: the table's reference rows, and `thresholds` in `summary.json`."""

import numpy as np

from baserate import formatting as fmt
from baserate.data.curves import BestFor, OperatingPoint
from baserate.judge.accuracy.goals import meets
from baserate.judge.thresholds.choice import Choice
from baserate.measure.slices import METRICS


def best_for_each(choice: Choice) -> list[BestFor]:
    """One for each aim that the config has, and then the best F1."""
    curve, objectives, found = choice.curve, choice.objectives, []
    best_f = f"Best F{objectives.beta or 1:g}"
    if any(METRICS[name].needs not in ("score", "class_scores", "abstain") for name in objectives.goal):
        found.append(BestFor("goal", f"{best_f} that meets the goal", _meeting_goal(choice)))
    if curve.cost is not None:
        found.append(BestFor("lowest_cost", "Lowest cost", curve.point(int(curve.cost.argmin()))))
    if objectives.review_capacity:
        title = f"Most found in {fmt.decimal(objectives.review_capacity)} reviews a day"
        most = int(curve.tp[curve.flagged <= choice.capacity].argmax())
        found.append(BestFor("capacity", title, curve.point(most)))
    if objectives.beta not in (None, 1):
        found.append(BestFor("best_f_beta", best_f, _highest(choice, "f_beta")))
    return [*found, BestFor("best_f1", "Best F1", _highest(choice, "f1"))]


def _highest(choice: Choice, name: str) -> OperatingPoint:
    return choice.curve.point(int(np.nan_to_num(choice.measured[name].value, nan=-1).argmax()))


def _meeting_goal(choice: Choice) -> OperatingPoint | None:
    """Of the thresholds that meet all of `goal`, the one with the best F-score.

    One that only just meets a goal will miss it on half of all later days, so those whose whole interval
    meets it are preferred.
    """
    if not (goals := [each for each in choice.goals if each.label is None]):
        return None
    quality = np.nan_to_num(choice.measured["f_beta"].value)
    for ends in (("value", "low", "high"), ("value",)):
        figures = [(goal, getattr(goal.figure(choice.measured), end)) for goal in goals for end in ends]
        allowed = np.all([meets(goal.name, figure, goal.bound) for goal, figure in figures], axis=0)
        if allowed.any():
            return choice.curve.point(int(np.where(allowed, quality, -1).argmax()))
    return None
