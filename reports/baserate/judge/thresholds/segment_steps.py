"""The next step of a finding about one value of a segment, as far as that value's scores can tell."""

from collections.abc import Callable
from typing import NamedTuple

from baserate import formatting as fmt
from baserate.data.curves import OperatingPoint
from baserate.data.keys import SliceKey
from baserate.judge.thresholds import advice, sentences
from baserate.judge.thresholds.policy import Policy, with_point
from baserate.judge.thresholds.scores import ModelScores
from baserate.judge.thresholds.segments import ValueScores
from baserate.judge.thresholds.steps import RANKS_WELL
from baserate.measure.slices import METRICS


class _Aim(NamedTuple):
    """What would end a finding."""

    room: Callable[[OperatingPoint], float]  # negative where it is not met
    least: OperatingPoint | None  # the highest threshold that meets it, if any does
    words: str  # they follow "would"


def for_misses(policy: Policy, key: SliceKey, usual: str) -> str:
    """For a value in which most of the positive cases are missed. `usual` is the step without scores."""

    def aim(own: ValueScores) -> _Aim:
        return _Aim(lambda point: point.tp - point.fn, own.curve.with_recall(0.5), "find half")

    return _step(policy, key, usual, aim)


def for_goal(policy: Policy, key: SliceKey, name: str, usual: str) -> str:
    """For a value that misses its entry `name` of `segment_goals`."""

    def aim(own: ValueScores) -> _Aim | None:
        choice = own.choice()
        if name not in (each.name for each in choice.goals):
            return None
        words = "meet every goal" if len(choice.goals) > 1 else "meet the goal"
        return _Aim(choice.room, choice.least_for_goals, words)

    return usual if METRICS[name].needs in ("score", "abstain") else _step(policy, key, usual, aim)


def _step(policy: Policy, key: SliceKey, usual: str, aim_of: Callable[[ValueScores], _Aim | None]) -> str:
    if obstacle := policy.scores.obstacle:
        return f"{usual} {sentences.TOO_FEW}" if obstacle == "too_few" else usual
    if (own := policy.values.get(key)) is None:
        # The setting may be there already, if it is newer than the days.
        recount = f", and run with `--since {policy.recount_from}`" if policy.recount_from else ""
        return f"{usual} For threshold advice, have {fmt.name(key.segment)} in `segment_scores`{recount}."
    if own.unscored_share:
        return f"Find out why {fmt.percent(own.unscored_share, 0)} of the cases there have no score."
    if not advice.has_enough(own.curve):
        return f"{usual} {sentences.TOO_FEW}"
    aim = aim_of(own)
    return _for_aim(policy.scores, own, aim, usual) if aim else usual


def _for_aim(model: ModelScores, own: ValueScores, aim: _Aim, usual: str) -> str:
    curve, dated, (in_use, is_new) = own.curve, own.counts.source.dated, own.in_use
    if aim.room(curve.today) >= 0 and not is_new:  # it is only held open, or rests on days without bins
        return usual
    if (move := model.recommendation.point) and move.threshold is not None:
        # A bin that the threshold splits is not flagged.
        there = curve.at(move.threshold)
        if aim.room(there) >= 0:
            return sentences.move(
                model, move, dated, f"There it would find at least {fmt.percent(there.recall)}."
            )
    elif aim.room(curve.today) >= 0:
        return (
            f"Today's threshold of {fmt.threshold(in_use)} should fix it: it would {aim.words} there. "
            + sentences.WAIT
        )
    if (point := model.own_thresholds.get(own.key)) and aim.room(point) > aim.room(curve.today):
        step = f"Use a threshold of {fmt.threshold(point.threshold)}{own.key.where}."
        effect = f"It would find {fmt.percent(point.recall)} there{sentences.price(point, curve, dated)}."
        rest = "" if aim.room(point) >= 0 else f" That does not {aim.words}, so improve the model there too."
        return f"{step} {effect}{rest}"
    return f"{usual} {_why_no_threshold(model, own, aim)}"


def _why_no_threshold(model: ModelScores, own: ValueScores, aim: _Aim) -> str:
    lowest_auc, highest_auc = own.curve.auc_bounds
    auc = f"ROC AUC {fmt.decimal((lowest_auc + highest_auc) / 2)}"
    if aim.least is None:
        return f"No threshold would reliably {aim.words} there ({auc})."
    price = sentences.price(aim.least, own.curve, own.counts.source.dated)
    effect = f"threshold of {fmt.threshold(aim.least.threshold)} would {aim.words} there{price}"
    if highest_auc < RANKS_WELL:
        return f"Its scores there rank poorly ({auc}): only a {effect}."
    return f"A {effect}, but {_objection(model, own, aim.least)}."


def _objection(model: ModelScores, own: ValueScores, point: OperatingPoint) -> str:
    """Why a threshold that would end the finding is not recommended."""
    if move := model.recommendation.point:
        return f"first set the whole model's to {fmt.threshold(move.threshold)}"
    whole = with_point(own, model.curve.today, point)
    if whole.flagged > model.choice.capacity:
        return "that is over `review_capacity`"
    if model.choice.gives_up_a_goal(model.curve.today, whole):
        return "the whole model would give up a goal for it"
    if model.own_thresholds:
        return f"first follow the advice{next(iter(model.own_thresholds)).where}"
    return "it is not clearly the better choice by your objectives"
