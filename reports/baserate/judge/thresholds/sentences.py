"""The recommendation in words. Every figure is for the whole window, and a day's average if it has days."""

from baserate import formatting as fmt
from baserate.data.curves import ConfidenceCurve, Curve, Cut, OperatingPoint
from baserate.judge.thresholds.advice import same_on
from baserate.judge.thresholds.choice import CLEAR
from baserate.judge.thresholds.scores import ModelScores
from baserate.measure.slices import METRICS

TOO_FEW = "There are too few cases to say whether another threshold would fix it."
WAIT = "Wait for the days before it to leave the window."

_OBSTACLES = {
    "lacks_labels": "some rows never get a label",
    "too_few": "there are too few cases",
    "wrong_scores": "the scores do not seem to be those of the positive class",
    "no_skill": "the best is little better than flagging at random",
}


def conclusion(scores: ModelScores, dated: bool) -> str:
    """Which threshold to use."""
    reason, point = scores.recommendation
    if point:
        return move(scores, point, dated)
    if reason == "by_value":
        return by_value(scores)
    if reason in _OBSTACLES:
        return f"No threshold is recommended: {_OBSTACLES[reason]}."
    return f"Keep {todays(scores)}: {why_keep(scores)}."


def move(scores: ModelScores, point: OperatingPoint, dated: bool, outcome: str = "") -> str:
    """As in: Lower the threshold to 0.2. It would find 75.1%, for 30 more false alarms a day."""
    curve, new = scores.curve, fmt.threshold(point.threshold)
    if scores.is_one_of_many:
        step = f"Predict {fmt.label(scores.positive)} just when its score is {new} or more"
    elif scores.threshold is None or point.threshold is None:
        step = f"Flag the rows that score {new} or more"
    else:
        step = f"{'Lower' if point.threshold < scores.threshold else 'Raise'} the threshold to {new}"
    if scores.recommendation.reason == "over_capacity":
        step += ", to stay within `review_capacity`"
    effect = f"It would find {fmt.percent(point.recall)}{price(point, curve, dated)}."
    return " ".join(filter(None, [f"{step}.", effect, outcome, _caution(scores, point)]))


def abstain_under(cut: Cut, curve: ConfidenceCurve, is_estimate: bool) -> str:
    """What answering only from some confidence up would give."""
    share, right = cut.answered / curve.answered[-1], fmt.part_of(cut.correct, cut.answered, is_estimate)
    return (
        f"Answer only at a confidence of {fmt.threshold(cut.threshold)} or more. "
        f"That keeps {fmt.percent(share)} "
        f"of its answers, and {right} of those ({fmt.percent(cut.correct / cut.answered)}) are right."
    )


def by_value(scores: ModelScores) -> str:
    """The advice for a model whose values have, or should get, thresholds of their own."""
    own = [f"{fmt.threshold(point.threshold)}{key.where}" for key, point in scores.own_thresholds.items()]
    if own:
        return f"Use a threshold of {fmt.listing(own)}, and keep {todays(scores)} elsewhere."
    return f"No one threshold is recommended: the values of {fmt.name(scores.split_by)} have their own."


def why_keep(scores: ModelScores) -> str:
    """The clause that says why today's threshold stays."""
    choice, reason = scores.choice, scores.recommendation.reason
    if reason == "goal_met":
        return f"it meets {the_goal(scores)}"
    if reason == "latest_days" and scores.latest:
        return f"another was better before, but is not needed on the last {scores.latest.curve.days} days"
    within = _within_capacity(scores)
    if choice.room(choice.curve.today) < 0 and choice.least_for_goals:
        return f"no other{within} comes clearly nearer to {the_goal(scores)}"
    better = "costs clearly less" if scores.objectives.costs else f"has a clearly better {f_score(scores)}"
    return f"no other{within} {better}{' without giving up a goal' if choice.goals else ''}"


def grounds(scores: ModelScores) -> str:
    """The remark on the recommended threshold, new or today's; empty if there can be no advice."""
    choice, point, goal = scores.choice, scores.recommendation.point, the_goal(scores)
    if point is None:
        return "" if scores.recommendation.reason in (*_OBSTACLES, "by_value") else "Recommended."
    best = "The lowest cost" if scores.objectives.costs else f"The best {f_score(scores)}"
    within = _within_capacity(scores)
    if not choice.goals:
        return f"{best}{within}."
    if not choice.least_for_goals:
        sparing = " that gives up no goal which is met today" if len(choice.goals) > 1 else ""
        return f"{best}{within}{sparing}. No threshold reliably meets {goal}."
    if (room := choice.room(point)) < 0:
        return f"The nearest to {goal}{within}, but it misses."
    if room < CLEAR:
        return f"The surest to meet {goal}{within}, with little to spare."
    return f"{best}{within} that meets {goal} with room to spare."


def todays(scores: ModelScores) -> str:
    """As in: today's threshold of 0.5."""
    if scores.threshold is None:
        return "today's decisions"
    return f"today's threshold of {fmt.threshold(scores.threshold)}"


def the_goal(scores: ModelScores) -> str:
    """The goals that a threshold can move, in a sentence."""
    goals, objectives = scores.choice.goals, scores.objectives
    if len(goals) < len(objectives.goal) + sum(map(len, objectives.class_goals.values())):
        names = dict.fromkeys(METRICS[each.name].in_sentence for each in goals)
        return f"the goal{'s' * (len(goals) > 1)} for {fmt.listing(names)}"
    return "every goal" if len(goals) > 1 else "the goal"


def f_score(scores: ModelScores) -> str:
    """F1, or the config's own F-score."""
    return f"F{scores.objectives.beta or 1:g}"


def price(point: OperatingPoint, curve: Curve, dated: bool) -> str:
    """As in: ", for 30 more false alarms a day, and cost 40% less"."""
    text, today = false_alarms(point, curve, dated), curve.today
    if text and curve.has_unlabelled:
        text += " among the labelled rows"
    if not today.cost or point.cost is None or point.cost == today.cost:
        return text
    share = point.cost / today.cost - 1
    if share >= 1:
        return f"{text}, and cost {share + 1:,.1f} times as much"
    return f"{text}, and cost {fmt.percent(abs(share), 0)} {'more' if share > 0 else 'less'}"


def false_alarms(point: OperatingPoint, curve: Curve, dated: bool) -> str:
    """As in: ", for 30 more false alarms a day". It is empty when they stay as they are."""
    alarms = point.fp - curve.today.fp
    if abs(alarms) <= 1e-9 * curve.negatives:
        return ""
    size = fmt.per_day(abs(alarms), curve.days)
    change = f"for {size} more" if alarms > 0 else f"with {size} fewer"
    return f", {change} false alarm{'' if size == '1' else 's'}{' a day' if dated else ''}"


def _within_capacity(scores: ModelScores) -> str:
    return " within `review_capacity`" if scores.objectives.review_capacity else ""


def _caution(scores: ModelScores, point: OperatingPoint) -> str:
    """Says so if the capacity costs a goal, or if a goal holds over the window but not its last days."""
    choice, latest = scores.choice, scores.latest
    if choice.room(point) < 0:
        return "It would then miss a goal." if choice.room(choice.curve.today) >= 0 else ""
    if latest and latest.room(same_on(latest, point)) < -CLEAR:
        return f"On the last {latest.curve.days} days alone it would miss a goal, so look at what changed."
    return ""
