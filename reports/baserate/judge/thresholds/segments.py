"""Which threshold would suit one value of a segment."""

import numpy as np

from baserate import formatting as fmt
from baserate.judge.thresholds.advice import has_enough
from baserate.judge.thresholds.scores import ModelScores
from baserate.judge.thresholds.sentences import TOO_FEW, false_alarms


def fix_for_slice(scores: ModelScores, cases: float, dated: bool) -> str:
    """Whether another threshold would find the positive class in a slice that has this many cases.

    Scores are kept only for the whole model. But at a threshold where the whole model misses under half as
    many cases as the slice has, it must find at least half of the slice's.
    """
    curve = scores.curve
    if not has_enough(curve):
        return TOO_FEW
    point = curve.point(int(np.argmax(curve.positives - curve.tp <= cases / 2)))
    where = fmt.threshold(point.threshold) + false_alarms(point, curve, dated)
    if (point.precision or 0) >= (curve.today.precision or 0) / 2:
        return f"A lower threshold would fix it: it would find at least half at {where}."
    return f"A threshold is unlikely to fix it: to be sure of finding half, it must be as low as {where}."
