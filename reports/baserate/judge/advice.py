"""Which threshold to use, and whether the data can tell."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from baserate import formatting as fmt
from baserate.config.model import Source
from baserate.measure.arrays import Flags
from baserate.measure.intervals import Estimate
from baserate.measure.slices import METRICS
from baserate.measure.thresholds import Curve, Point

ENOUGH_POSITIVES = 20
ENOUGH_DAYS = 6  # to choose on the earlier two thirds, and show the result on the rest
ALREADY_MET = "Today's decisions meet it already."
RANKS_WELL = 0.75  # the ROC AUC from which a threshold is worth trying
# A gain must be this many standard errors: more when it is shown on the days that chose it.
_Z_HELD_OUT, _Z_SAME_DAYS = 1.96, 3.0
_LEAST_F_GAIN, _LEAST_SAVING = 0.01, 0.02
_LEAST_SKILL = 0.25  # recall less the false-positive rate


@dataclass(frozen=True)
class Advice:
    aim: str  # best_f1, best_f_beta, lowest_cost, goal or capacity
    title: str
    overall: Point | None  # chosen and counted on the whole window; None when no threshold serves
    result: Point | None  # chosen on the earlier days and counted on the later, when there are enough
    recommended: bool
    remark: str


@dataclass(frozen=True)
class Scoring:
    """All that is known of one model's scores over the window."""

    metrics: dict[str, Estimate]  # each with one entry
    curve: Curve
    chosen_on: Curve
    shown_on: Curve
    threshold: float | None  # the one in use, where it is known
    auc_doubt: float
    reliability: list[tuple[float, float, float]]  # mean score, share positive, rows
    advice: list[Advice]

    @property
    def held_out(self) -> bool:
        return self.shown_on is not self.curve

    @property
    def auc(self) -> float:
        return float(self.metrics["roc_auc"].value[0])

    @property
    def is_inverted(self) -> bool:
        return bool(self.metrics["roc_auc"].high[0] < 0.5 and self.auc < 0.4)

    @property
    def best(self) -> Advice | None:
        return next((each for each in self.advice if each.recommended), None)


def has_enough(curve: Curve) -> bool:
    return min(curve.positives / curve.typical_weight("positive"), curve.negatives) >= ENOUGH_POSITIVES


def advise(source: Source, curve: Curve, chosen_on: Curve, shown_on: Curve) -> list[Advice]:
    """One piece of advice for each aim that the config gives, the user's own aims first."""
    goal, capacity = threshold_goals(source), source.review_capacity
    aims: list[tuple[str, str, Callable[[Curve], int | None]]] = []
    if goal:
        aims.append(("goal", "For the goal", lambda c: _meeting(c, goal)))
    if source.costs:
        aims.append(
            ("lowest_cost", "Lowest cost", lambda c: None if c.cost is None else int(c.cost.argmin()))
        )
    if capacity:
        title = f"For about {fmt.decimal(capacity)} reviews a day"
        aims.append(("capacity", title, lambda c: int(c.tp[c.flagged <= capacity * c.days].argmax())))
    if source.beta not in (None, 1):
        aims.append(("best_f_beta", f"Best F{source.beta:g}", lambda c: _highest(c, "f_beta")))
    aims.append(("best_f1", "Best F1", lambda c: _highest(c, "f1")))

    found: list[Advice] = []
    for aim, title, choose in aims:
        overall, earlier = choose(curve), choose(chosen_on)
        result = None if earlier is None else shown_on.at(float(chosen_on.thresholds[earlier]))
        objection = _objection(aim, source, result, shown_on, held_out=shown_on is not curve)
        point = None if overall is None else curve.point(overall)
        praise = "Also a sure gain." if any(each.recommended for each in found) else "Recommended."
        if aim == "capacity" and _is_over_capacity(source, shown_on):
            praise = "Today flags more than can be reviewed. Flagging less will find less."
        found.append(Advice(aim, title, point, result, not objection, objection or praise))
    return found


def threshold_goals(source: Source) -> dict[str, float]:
    """The goals that a threshold can move."""
    return {name: bound for name, bound in source.goal.items() if METRICS[name].needs != "score"}


def meets(name: str, value: ArrayLike, bound: float) -> Flags:
    """Whether figures are on the right side of a goal. An undefined one is not."""
    figures = np.asarray(value, float)
    slack = 1e-12  # so that 7 of 10 meets 0.7
    return figures <= bound + slack if METRICS[name].lower_is_better else figures >= bound - slack


def _is_over_capacity(source: Source, curve: Curve) -> bool:
    return curve.today.flagged > (source.review_capacity or math.inf) * curve.days


def _highest(curve: Curve, name: str) -> int:
    return int(np.nan_to_num(curve.measured[name].value, nan=-1).argmax())


def _meeting(curve: Curve, goal: dict[str, float]) -> int | None:
    """Of the thresholds that meet every goal, the one with the best F-score.

    One that only just meets it misses it on half of all later days, so those that surely do come first.
    """
    quality = np.nan_to_num(curve.measured["f_beta"].value)
    for ends in (("value", "low", "high"), ("value",)):
        figures = [(name, getattr(curve.measured[name], end)) for name in goal for end in ends]
        allowed = np.all([meets(name, figure, goal[name]) for name, figure in figures], axis=0)
        if allowed.any():
            return int(np.where(allowed, quality, -1).argmax())
    return None


def _objection(aim: str, source: Source, result: Point | None, curve: Curve, held_out: bool) -> str | None:
    """Why a threshold is not recommended over today's decisions."""
    if result is None:
        return "No threshold meets the goal."
    if not has_enough(curve):
        return "Too few cases to recommend it."
    today, z = curve.today, _Z_HELD_OUT if held_out else _Z_SAME_DAYS
    if aim.startswith("best_f") and (result.recall or 0) - result.fp / curve.negatives < _LEAST_SKILL:
        # Flagging everything has a better F-score than flagging nothing, and is no advice.
        return "It is little better than flagging at random."
    if aim == "goal":
        return _goal_objection(threshold_goals(source), result, curve)
    if aim == "capacity" and _is_over_capacity(source, curve):
        return None
    if aim == "capacity":
        sure = _is_sure(result, curve, 1, 0, z)
    elif (
        aim == "lowest_cost" and curve.cost is not None and today.cost is not None and result.cost is not None
    ):
        a_miss, an_alarm = curve.cost[0] / curve.positives, curve.cost[-1] / curve.negatives
        sure = result.cost < (1 - _LEAST_SAVING) * today.cost and _is_sure(
            result, curve, a_miss, an_alarm, z, gain=today.cost - result.cost
        )
    else:
        beta = source.beta or 1 if aim == "best_f_beta" else 1
        before = today.f_score(beta)
        # To first order, F rises when (1 + beta² - F) * more found exceeds F * more false alarms.
        sure = result.f_score(beta) >= before + _LEAST_F_GAIN and _is_sure(
            result, curve, 1 + beta**2 - before, before, z
        )
    return None if sure else "No sure gain over today."


def _goal_objection(goal: dict[str, float], result: Point, curve: Curve) -> str | None:
    def is_met(point: Point) -> bool:
        return all(meets(name, value, goal[name]) for name, value in curve.figures(point, goal).items())

    if is_met(curve.today):
        return ALREADY_MET
    return None if is_met(result) else "It met the goal on the earlier days, but not on the later."


def _is_sure(
    result: Point, curve: Curve, a_hit: float, an_alarm: float, z: float, gain: float | None = None
) -> bool:
    """The two ways of flagging differ only on the rows between them, so only those rows add noise."""
    hits, alarms = result.tp - curve.today.tp, result.fp - curve.today.fp
    noise = a_hit**2 * abs(hits) * curve.typical_weight("positive")
    noise += an_alarm**2 * abs(alarms) * curve.typical_weight("negative")
    return (a_hit * hits - an_alarm * alarms if gain is None else gain) > z * math.sqrt(noise)
