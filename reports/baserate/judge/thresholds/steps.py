"""The next step of a whole model's finding, as far as its scores can tell.

The only new threshold that a step names is the recommended one, so no two findings can disagree.
"""

from baserate import formatting as fmt
from baserate.data.curves import OperatingPoint
from baserate.judge.accuracy.verdict import VERDICTS, verdicts
from baserate.judge.thresholds import sentences
from baserate.judge.thresholds.goals import Goal
from baserate.judge.thresholds.scores import ModelScores
from baserate.measure.slices import METRICS

RANKS_WELL = 0.75  # the ROC AUC from which another threshold is worth trying
_OF_LOW_RECALL = ("hidden_class", "weak_class", "no_skill", "flattering")
_OBSTACLES = {
    "lacks_labels": "{usual}",
    "too_few": "{usual} " + sentences.TOO_FEW,
    "wrong_scores": "Check the score column first: it does not seem to be that of the positive class.",
}


def for_verdict(scores: ModelScores, kind: str, label: str, usual: str, dated: bool) -> str:
    """The step for a verdict about the class `label`. `usual` is the step of a model without scores."""
    is_positive, point = label == scores.positive, scores.recommendation.point
    is_in_reach = len(scores.classes) <= 2 or (is_positive and kind in ("hidden_class", "weak_class"))
    if kind not in (*_OF_LOW_RECALL, "below_baseline") or not is_in_reach:
        return usual
    if scores.recommendation.reason == "by_value":
        return _by_value(scores, usual)
    today, is_hidden = scores.curve.today, kind == "hidden_class" and is_positive
    if point and _eases(kind, is_positive, today, point):
        step = sentences.move(scores, point, dated, "" if is_positive else f"It would {_get(point, label)}.")
        if not _holds(scores, kind, point):
            return step
        return f"{step} {_to_find_most(scores, dated) if is_hidden else usual}"
    if scores.threshold_is_new and not _holds(scores, kind, today):
        return _already_fixed(
            scores, f"find {fmt.percent(today.recall)}" if is_positive else _get(today, label)
        )
    return _instead_of_a_threshold(scores, usual, dated) if is_hidden else usual


def for_class(scores: ModelScores, usual: str, dated: bool) -> str:
    """The step for a class that is often missed, when each class has a score."""
    point = scores.recommendation.point
    if point and point.tp > scores.curve.today.tp:
        return sentences.move(scores, point, dated)
    if not scores.obstacle and scores.auc < RANKS_WELL:
        return f"No threshold helps: its score for that class ranks poorly ({_auc(scores)}). {usual}"
    return usual


def for_goal(scores: ModelScores, name: str, label: str | None, usual: str, dated: bool) -> str:
    """The step for a missed goal, which has a `label` if it is from `class_goals`."""
    choice, (reason, point) = scores.choice, scores.recommendation
    goal = next((each for each in choice.goals if (each.name, each.label) == (name, label)), None)
    if goal is None:
        return usual
    if reason in _OBSTACLES:
        return _OBSTACLES[reason].format(usual=usual)
    if reason == "by_value":
        return _by_value(scores, usual)
    today = choice.curve.today
    if goal.is_met(choice.at(today))[0]:
        # Without a new threshold, the miss comes from rows that the curve lacks, such as those with no score.
        return (
            _already_fixed(scores, f"put {_figure(scores, goal, today)}")
            if scores.threshold_is_new
            else usual
        )
    if point and goal.is_met(choice.at(point))[0]:
        figure = (
            "" if name == "recall" and not goal.is_of_negative else f", with {_figure(scores, goal, point)}"
        )
        return sentences.move(scores, point, dated, f"That meets the goal{figure}.")
    if point and (reason == "goal" or goal.room(choice.at(point))[0] > goal.room(choice.at(today))[0]):
        return f"{sentences.move(scores, point, dated)} {_out_of_reach(scores, dated)}"
    if choice.least_for_goals is None or choice.goals_exceed_capacity:
        return _out_of_reach(scores, dated)
    return f"{sentences.conclusion(scores, dated)} {usual}"


def _by_value(scores: ModelScores, usual: str) -> str:
    return sentences.by_value(scores) if scores.own_thresholds else usual


def _eases(kind: str, is_positive: bool, today: OperatingPoint, point: OperatingPoint) -> bool:
    """Whether a point does better than today's decisions on what the verdict is about."""
    if kind not in _OF_LOW_RECALL:
        return point.tp + point.tn > today.tp + today.tn
    return point.tp > today.tp if is_positive else point.tn > today.tn


def _holds(scores: ModelScores, kind: str, point: OperatingPoint) -> bool:
    """Whether a verdict's condition would hold at a point."""
    return bool(verdicts(scores.choice.at(point).matrices).holds[list(VERDICTS).index(kind), 0])


def _get(point: OperatingPoint, negative: str) -> str:
    return f"get {fmt.percent(point.tn / (point.tn + point.fp or 1))} of {fmt.label(negative)} cases right"


def _already_fixed(scores: ModelScores, effect: str) -> str:
    fix = f"{sentences.todays(scores).capitalize()} should fix it: it would {effect}."
    if scores.has_logged_predictions:
        return f"{fix} Check that the predictions now follow it."
    return f"{fix} {sentences.WAIT}"


def _instead_of_a_threshold(scores: ModelScores, usual: str, dated: bool) -> str:
    """For a hidden positive class that the recommendation does not help."""
    reason, latest, half = scores.recommendation.reason, scores.latest, scores.curve.with_recall(0.5)
    if reason in _OBSTACLES:
        return _OBSTACLES[reason].format(usual=usual)
    if latest and (recall := latest.curve.today.recall or 0) >= 0.5:
        days = latest.curve.days
        return f"See whether it has recovered: on the last {days} days it found {fmt.percent(recall)}."
    if scores.auc < RANKS_WELL:
        return (
            f"Retrain it, or check its inputs. No threshold helps: its scores rank poorly ({_auc(scores)})."
        )
    if half.tp <= scores.curve.today.tp:  # the verdict is only held open, or rests on rows without a score
        return usual
    price = sentences.price(half, scores.curve, dated)
    return f"{_to_find_most(scores, dated)} A lower threshold would find half{price}."


def _to_find_most(scores: ModelScores, dated: bool) -> str:
    """What keeps the recommendation from finding most cases, as the thing to change."""
    half, choice = scores.curve.with_recall(0.5), scores.choice
    if half.flagged > choice.capacity:
        reviews = _reviews(scores, half, dated)
        return f"To find most, improve the model or raise `review_capacity` past {reviews}."
    if choice.goals:
        return "To find most, improve the model or change the goals in favour of recall."
    return "To find most, improve the model or set a `goal` on recall."


def _out_of_reach(scores: ModelScores, dated: bool) -> str:
    """Why no threshold meets the goals, and what to do."""
    least, goal = scores.choice.least_for_goals, sentences.the_goal(scores)
    if least is None:
        return f"No threshold reliably meets {goal} ({_auc(scores)}), so improve the model or ask for less."
    return (
        f"Meeting {goal} takes {_reviews(scores, least, dated)}, so raise `review_capacity` or ask for less."
    )


def _reviews(scores: ModelScores, point: OperatingPoint, dated: bool) -> str:
    return f"{fmt.per_day(point.flagged, scores.curve.days)} reviews{' a day' if dated else ''}"


def _figure(scores: ModelScores, goal: Goal, point: OperatingPoint) -> str:
    """As in: precision at 61.2%."""
    metric, value = METRICS[goal.name], goal.figure(scores.choice.at(point)).value[0]
    return (
        f"{metric.in_sentence}{f' of {fmt.label(goal.label)}' if goal.label else ''} at {metric.show(value)}"
    )


def _auc(scores: ModelScores) -> str:
    return f"ROC AUC {fmt.decimal(scores.auc)}"
