"""Which threshold to use, and whether the data can show that it is better than today's."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from baserate import formatting as fmt
from baserate.config.objectives import Objectives
from baserate.data.curves import Advice, Curve, OperatingPoint
from baserate.judge.accuracy.goals import meets
from baserate.measure.arrays import ratio
from baserate.measure.slices import METRICS
from baserate.measure.thresholds import at_every_threshold, at_point

ALREADY_MET = "The goal is already met."
_FEWEST_CASES = 20  # of each class
# A gain must be this many standard errors: more when it is measured on the days that chose the threshold.
_Z_HELD_OUT, _Z_SAME_DAYS = 1.96, 3.0
_LEAST_F_GAIN, _LEAST_SAVING = 0.01, 0.02
_LEAST_SKILL = 0.25  # Youden's J: recall less the false-positive rate


class _Aim(NamedTuple):
    name: str
    title: str
    choose: Callable[[Curve], int | None]  # the best entry of a curve; None when none serves


def has_enough(curve: Curve) -> bool:
    """Whether a curve has enough cases of both classes to advise from, by Kish's effective sample size."""
    sizes = ratio(
        np.square([curve.positives, curve.negatives]), [curve.tp_squares[-1], curve.fp_squares[-1]], 0
    )
    return bool(sizes.min() >= _FEWEST_CASES)


def advise(objectives: Objectives, curve: Curve, tuning: Curve, holdout: Curve) -> list[Advice]:
    """One piece of advice for each aim. Without a split, `tuning` and `holdout` are `curve` itself."""
    found: list[Advice] = []
    for aim in _aims(objectives):
        overall = aim.choose(curve)
        chosen = overall if tuning is curve else aim.choose(tuning)
        result = None if chosen is None else holdout.at(float(tuning.thresholds[chosen]))
        objection = _objection(aim.name, objectives, result, holdout, held_out=holdout is not curve)
        point = None if overall is None else curve.point(overall)
        remark = (
            "This is also better than today." if any(each.recommended for each in found) else "Recommended."
        )
        if aim.name == "capacity" and _is_over_capacity(objectives, holdout):
            remark = "More rows are flagged today than can be reviewed. Flagging fewer will find fewer cases."
        found.append(Advice(aim.name, aim.title, point, result, not objection, objection or remark))
    return found


def _aims(objectives: Objectives) -> Iterator[_Aim]:
    beta = objectives.beta
    if goals := _threshold_goals(objectives):
        yield _Aim("goal", "For the goal", partial(_meeting, goals, beta))
    if objectives.costs:
        yield _Aim("lowest_cost", "Lowest cost", lambda c: None if c.cost is None else int(c.cost.argmin()))
    if capacity := objectives.review_capacity:
        title = f"For about {fmt.decimal(capacity)} reviews a day"
        yield _Aim("capacity", title, lambda c: int(c.tp[c.flagged <= capacity * c.days].argmax()))
    if beta not in (None, 1):
        yield _Aim("best_f_beta", f"Best F{beta:g}", partial(_highest, "f_beta", beta))
    yield _Aim("best_f1", "Best F1", partial(_highest, "f1", beta))


def _threshold_goals(objectives: Objectives) -> dict[str, float]:
    """The goals on metrics that a threshold can move."""
    return {name: bound for name, bound in objectives.goal.items() if METRICS[name].needs != "score"}


def _is_over_capacity(objectives: Objectives, curve: Curve) -> bool:
    return curve.today.flagged > (objectives.review_capacity or math.inf) * curve.days


def _highest(name: str, beta: float | None, curve: Curve) -> int:
    return int(np.nan_to_num(at_every_threshold(curve, beta)[name].value, nan=-1).argmax())


def _meeting(goals: dict[str, float], beta: float | None, curve: Curve) -> int | None:
    """Of the thresholds that meet every goal, the one with the best F-score.

    One that only just meets a goal will miss it on half of all later days, so those whose whole interval
    meets it are preferred.
    """
    measured = at_every_threshold(curve, beta)
    quality = np.nan_to_num(measured["f_beta"].value)
    for ends in (("value", "low", "high"), ("value",)):
        figures = [(name, getattr(measured[name], end)) for name in goals for end in ends]
        allowed = np.all([meets(name, figure, goals[name]) for name, figure in figures], axis=0)
        if allowed.any():
            return int(np.where(allowed, quality, -1).argmax())
    return None


def _objection(
    aim: str, objectives: Objectives, result: OperatingPoint | None, curve: Curve, held_out: bool
) -> str | None:
    """Why a threshold is not recommended over today's decisions; None if it is."""
    if result is None:
        return "No threshold meets the goal."
    if not has_enough(curve):
        return "Too few cases to recommend it."
    today, z = curve.today, _Z_HELD_OUT if held_out else _Z_SAME_DAYS
    if aim.startswith("best_f") and (result.recall or 0) - result.fp / curve.negatives < _LEAST_SKILL:
        # Flagging everything has a better F-score than flagging nothing, but is useless as advice.
        return "It is little better than flagging at random."
    if aim == "goal":
        return _goal_objection(objectives, result, curve)
    if aim == "capacity" and _is_over_capacity(objectives, curve):
        return None
    if aim == "capacity":
        better = _is_significant(result, curve, 1, 0, z)
    elif (
        aim == "lowest_cost" and curve.cost is not None and today.cost is not None and result.cost is not None
    ):
        fn_price, fp_price = curve.cost[0] / curve.positives, curve.cost[-1] / curve.negatives
        better = result.cost < (1 - _LEAST_SAVING) * today.cost and _is_significant(
            result, curve, fn_price, fp_price, z, gain=today.cost - result.cost
        )
    else:
        beta = objectives.beta or 1 if aim == "best_f_beta" else 1
        before = today.f_score(beta)
        # To first order, F rises when (1 + beta² - F) × the extra TP exceeds F × the extra FP.
        better = result.f_score(beta) >= before + _LEAST_F_GAIN and _is_significant(
            result, curve, 1 + beta**2 - before, before, z
        )
    return None if better else "It is not clearly better than today."


def _goal_objection(objectives: Objectives, result: OperatingPoint, curve: Curve) -> str | None:
    goals = _threshold_goals(objectives)

    def is_met(point: OperatingPoint) -> bool:
        values = at_point(curve, point, goals, objectives.beta)
        return all(meets(name, value, goals[name]) for name, value in values.items())

    if is_met(curve.today):
        return ALREADY_MET
    return None if is_met(result) else "It met the goal on the earlier days, but not on the later."


def _is_significant(
    result: OperatingPoint,
    curve: Curve,
    tp_worth: float,
    fp_price: float,
    z: float,
    gain: float | None = None,
) -> bool:
    """A paired z-test of the gain over today's decisions.

    The two differ only on the rows between their thresholds, so only those add variance, as Poisson counts.
    """
    more_tp, more_fp = result.tp - curve.today.tp, result.fp - curve.today.fp
    variance = tp_worth**2 * abs(result.tp_squares - curve.today.tp_squares)
    variance += fp_price**2 * abs(result.fp_squares - curve.today.fp_squares)
    return (tp_worth * more_tp - fp_price * more_fp if gain is None else gain) > z * math.sqrt(variance)
