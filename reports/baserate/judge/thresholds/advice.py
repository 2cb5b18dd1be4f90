"""The one recommendation: move to the best threshold if it is clearly better than today's, or else keep that.

What makes a threshold the best is stricter than what lets today's stay. So following the advice ends it, and
the noise of later nights does not bring it back.
"""

import math
from typing import Literal, NamedTuple

import numpy as np

from baserate.data.curves import Curve, OperatingPoint
from baserate.judge.thresholds.choice import CLEAR, Choice
from baserate.measure.arrays import ratio

_FEWEST_CASES = 20  # of each class
# What a move must gain: in F-score, in recall, or as a share of today's cost.
_LEAST_F_GAIN, _LEAST_RECALL_GAIN, _LEAST_SAVING = 0.01, 0.01, 0.02
_LEAST_SKILL = 0.25  # Youden's J: recall less the false-positive rate
_LEAST_LIKELIHOOD_RATIO = 3  # recall over the false-positive rate
# The store has the sums of a cost column, but not its squares. Amounts are taken to be exponential.
_SPREAD_OF_AMOUNTS = 2

ToMove = Literal["over_capacity", "goal", "gain"]
ToKeep = Literal["goal_met", "no_gain", "no_skill", "latest_days", "by_value"]
Obstacle = Literal["lacks_labels", "too_few", "wrong_scores"]


class Recommendation(NamedTuple):
    """A threshold to move to, or none, with the reason."""

    reason: ToMove | ToKeep | Obstacle
    point: OperatingPoint | None = None  # counted on the whole window; None to keep today's

    @property
    def threshold(self) -> float | None:
        """None to keep today's."""
        return self.point.threshold if self.point else None


def has_enough(curve: Curve) -> bool:
    """Whether a curve has enough cases of both classes to advise from, by Kish's effective sample size."""
    sizes = ratio(
        np.square([curve.positives, curve.negatives]), [curve.tp_squares[-1], curve.fp_squares[-1]], 0
    )
    return bool(sizes.min() >= _FEWEST_CASES)


def recommend(choice: Choice, latest: Choice | None) -> Recommendation:
    """For a window. Its `latest` days can veto a move that only the earlier ones support."""
    today, best, cautious = choice.curve.today, choice.best(), choice.best(cautious=True)
    if choice.is_over_capacity:
        return Recommendation("over_capacity", best)
    room = choice.room(today)
    if room < 0 and choice.least_for_goals:
        if not _is_clearly_nearer(choice, best, cautious):
            return Recommendation("no_gain")
        if latest and room < -CLEAR and latest.room(latest.curve.today) >= 0:
            return Recommendation("latest_days")
        return Recommendation("goal", best)
    if today.cost is None:
        # A model that misses most cases can meet a goal on accuracy or precision, and still needs advice.
        if choice.goals and room >= 0 and (today.fn <= today.tp or best.tp <= today.tp):
            return Recommendation("goal_met")
        if not _has_skill(best):
            return Recommendation("no_skill")
    if choice.room(best) < 0 <= room or not all(_is_clear_gain(choice, each) for each in (best, cautious)):
        return Recommendation("no_gain")
    if latest and _gain(latest, same_on(latest, best)) < 0:
        return Recommendation("latest_days")
    return Recommendation("gain", best)


def same_on(days: Choice, point: OperatingPoint) -> OperatingPoint:
    """What a point's threshold gives on other days."""
    return days.curve.today if point.threshold is None else days.curve.at(point.threshold)


def _is_clearly_nearer(choice: Choice, best: OperatingPoint, cautious: OperatingPoint) -> bool:
    """Whether the best threshold is clearly nearer to the goals than today's, which misses one."""
    today = choice.curve.today
    if not choice.goals_exceed_capacity:
        return choice.room(best) > choice.room(today) + CLEAR
    noise = math.sqrt(abs(cautious.tp_squares - today.tp_squares))
    return cautious.tp - today.tp > max(CLEAR * noise, _LEAST_RECALL_GAIN * choice.curve.positives)


def _has_skill(point: OperatingPoint) -> bool:
    """Flagging at random has a better F-score than flagging nothing, but is useless as advice."""
    recall, fpr = point.recall or 0, point.fp / (point.fp + point.tn)
    return recall - fpr >= _LEAST_SKILL or recall >= _LEAST_LIKELIHOOD_RATIO * fpr


def _gain(choice: Choice, point: OperatingPoint) -> float:
    """The cost that a point saves against today's decisions, or else the F-score that it adds."""
    today, beta = choice.curve.today, choice.objectives.beta or 1
    if today.cost is None or point.cost is None:
        return point.f_score(beta) - today.f_score(beta)
    return today.cost - point.cost


def _is_clear_gain(choice: Choice, point: OperatingPoint) -> bool:
    """Whether the gain is worth having, and significant in a paired z-test.

    Two thresholds differ only on the rows between them, so only those add variance, as Poisson counts.
    """
    curve, today, costs = choice.curve, choice.curve.today, choice.objectives.costs
    if costs and curve.cost is not None:
        least = _LEAST_SAVING * (today.cost or 0)
        prices = (costs.fn, curve.cost[0] / curve.positives), (costs.fp, curve.cost[-1] / curve.negatives)
        of_tp, of_fp = (
            mean**2 * (_SPREAD_OF_AMOUNTS if isinstance(each, str) else 1) for each, mean in prices
        )
    else:
        # Each extra TP adds 1 + beta² - F, and each extra FP takes away F, both over the new denominator.
        least, beta = _LEAST_F_GAIN, choice.objectives.beta or 1
        before, whole = today.f_score(beta), beta**2 * curve.positives + point.tp + point.fp
        of_tp, of_fp = ((1 + beta**2 - before) / whole) ** 2, (before / whole) ** 2
    variance = of_tp * abs(point.tp_squares - today.tp_squares)
    variance += of_fp * abs(point.fp_squares - today.fp_squares)
    return _gain(choice, point) > max(least, CLEAR * math.sqrt(variance))
