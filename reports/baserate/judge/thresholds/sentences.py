"""The sentences that say what another threshold would do."""

import numpy as np

from baserate import formatting as fmt
from baserate.data.curves import Curve, OperatingPoint
from baserate.judge.thresholds.advice import ALREADY_MET, has_enough
from baserate.judge.thresholds.scores import ModelScores

_RANKS_WELL = 0.75  # the ROC AUC from which another threshold is worth trying
TOO_FEW = "There are too few cases to say whether another threshold would fix it."


def conclusion(scores: ModelScores, dated: bool) -> str:
    """Which threshold to use, in one line."""
    if scores.is_inverted:
        return f"{fmt.label(scores.positive)} cases get the lower scores, so no threshold can be advised."
    if (best := scores.recommended) and best.result:
        return f"{best.title}: {_what_if(scores, best.result, dated)}."
    return f"No other threshold is recommended. {scores.advice[0].remark}"


def fix_for_hidden_class(scores: ModelScores, dated: bool) -> str:
    """Whether another threshold would make a whole model find the positive class."""
    if obstacle := _obstacle(scores):
        return obstacle
    if scores.threshold_is_new and (scores.curve.today.recall or 0) >= 0.5:
        return _already_fixed(scores)
    if scores.auc < _RANKS_WELL:
        return f"Another threshold would not fix it: the scores rank poorly ({_auc(scores)})."
    remedy = _what_if(scores, _finding_most(scores), dated)
    return f"Another threshold would fix it, as the scores rank well ({_auc(scores)}): {remedy}."


def fix_for_goal(scores: ModelScores, dated: bool) -> str:
    """Whether another threshold would make a model meet its goals."""
    if obstacle := _obstacle(scores):
        return obstacle
    goal = next((each for each in scores.advice if each.aim == "goal"), None)
    if goal is None or goal.overall is None:
        return (
            f"No threshold would meet the goal: the scores do not rank well enough for it ({_auc(scores)})."
        )
    if goal.recommended and goal.result:
        return f"Another threshold would fix it: {_what_if(scores, goal.result, dated)}."
    if goal.remark == ALREADY_MET and scores.threshold_is_new:
        return _already_fixed(scores)
    if goal.remark == ALREADY_MET:
        return "On the latest days it already meets the goal."
    return (
        f"A threshold of {fmt.threshold(goal.overall.threshold)} meets the goal over the whole period, "
        "but is not recommended, as it may not do so on new days."
    )


def _obstacle(scores: ModelScores) -> str | None:
    if not has_enough(scores.curve):
        return TOO_FEW
    if scores.is_inverted:
        return f"No threshold would fix it: its scores are inverted ({_auc(scores)})."
    return None


def _auc(scores: ModelScores) -> str:
    return f"ROC AUC {fmt.decimal(scores.auc)}"


def _what_if(scores: ModelScores, point: OperatingPoint, dated: bool) -> str:
    """As in: at 0.2 instead of 0.5 it would find 75%, for 30 more false alarms a day, and cost 40% less."""
    today = scores.holdout.today
    instead = "" if scores.threshold is None else f" instead of {fmt.threshold(scores.threshold)}"
    text = f"at {fmt.threshold(point.threshold)}{instead} it would find {fmt.percent(point.recall, 0)}"
    text += false_alarms(point, scores.holdout, dated)
    if today.cost and point.cost is not None and point.cost != today.cost:
        share = point.cost / today.cost - 1
        text += f", and cost {share:.0%} more" if share > 0 else f", and cost {fmt.percent(-share, 0)} less"
    return text


def false_alarms(point: OperatingPoint, curve: Curve, dated: bool) -> str:
    """As in: ", for 30 more false alarms a day". It is empty when they stay as they are."""
    alarms = (point.fp - curve.today.fp) / curve.days
    if not alarms:
        return ""
    size = fmt.count(abs(alarms)) if abs(alarms) >= 9.5 or curve.days == 1 else f"{abs(alarms):.2g}"
    change = f"for {size} more" if alarms > 0 else f"with {size} fewer"
    return f", {change} false alarm{'' if size == '1' else 's'}{' a day' if dated else ''}"


def _already_fixed(scores: ModelScores) -> str:
    found, threshold = fmt.percent(scores.curve.today.recall, 0), fmt.threshold(scores.threshold)
    return f"Its new threshold, {threshold}, should fix it: that would have found {found}."


def _finding_most(scores: ModelScores) -> OperatingPoint:
    """The first recommended threshold that finds half the cases; failing that, the highest that finds 60%."""
    for advice in scores.advice:
        if advice.recommended and advice.result and (advice.result.recall or 0) >= 0.5:
            return advice.result
    curve = scores.tuning
    return scores.holdout.at(float(curve.thresholds[np.argmax(curve.tp >= 0.6 * curve.positives)]))
