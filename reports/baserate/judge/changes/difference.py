"""The difference between two models in one metric, with its 95% interval."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from baserate.measure.arrays import Floats, Ints, ratio, sums
from baserate.measure.counts import Counts
from baserate.measure.intervals import Z
from baserate.measure.slices import METRICS, Measured, Scheme, floats

MOST_CLASSES = 20  # for slopes by nudging every cell, which costs the fourth power of this


@dataclass(frozen=True)
class Difference:
    metric: str
    first: float
    second: float
    low: float  # of the second less the first
    high: float

    @property
    def value(self) -> float:
        return self.second - self.first

    @property
    def is_known(self) -> bool:
        return bool(np.isfinite(self.low + self.high))


def apart(both: Measured, metric: str) -> Difference:
    """For two slices that share no rows. Squaring and adding their intervals keeps each one's skew."""
    each = both[metric]
    down, up = each.value - each.low, each.high - each.value
    first, second = map(float, each.value)
    low, high = second - first - np.hypot(down[1], up[0]), second - first + np.hypot(up[1], down[0])
    return Difference(metric, first, second, float(low), float(high))


def paired(joint: pd.DataFrame, metric: str, scheme: Scheme) -> Difference:
    """For two models that answered the same rows: `joint` counts them by actual, `first` and `predicted`.

    By the delta method, in which the rows that both answer alike mostly cancel. For accuracy it is McNemar's
    comparison, with Bonett and Price's one row added to each kind of disagreement.
    """
    codes, labels = pd.factorize(pd.concat([joint["actual"], joint["first"], joint["predicted"]]))
    size, positive = len(labels), list(labels).index(scheme.positive) if scheme.positive in labels else None
    if METRICS[metric].needs != "matrix":
        codes, size, positive = (codes == positive).astype(np.int64), 2, 1
    actual, *answers = np.split(codes, 3)
    weight, squares = floats(joint["weight"]), floats(joint["weight_squares"])
    if size <= MOST_CLASSES:
        sides = [_nudged(metric, size, actual, said, weight, positive, scheme.beta) for said in answers]
    else:
        sides = [_by_recalls(metric, size, actual, said, weight) for said in answers]
    (first, first_slopes, first_miss), (second, second_slopes, second_miss) = sides
    unit = ratio(sums(actual, squares, size), sums(actual, weight, size), 0)
    unseen = 2 * np.max(unit * np.maximum(first_miss, second_miss)) ** 2
    reach = Z * float(np.sqrt(np.sum(squares * (second_slopes - first_slopes) ** 2) + unseen))
    return Difference(metric, first, second, second - first - reach, second - first + reach)


def _nudged(
    metric: str, size: int, actual: Ints, said: Ints, weight: Floats, positive: int | None, beta: float | None
) -> tuple[float, Floats, Floats]:
    """The metric, its slope in each row's cell, and what one more miss of each class costs."""
    cells = size * size
    matrix = sums(actual * size + said, weight, cells)
    step = 1e-3 * np.maximum(matrix, min(1.0, weight.min()))
    nudged = np.vstack([matrix, matrix + np.diag(step)])
    which, cell = np.nonzero(nudged)
    held = nudged[which, cell]
    counts = Counts(
        cells + 1, [""] * size, which, cell // size, cell % size, held, held, held, positive, beta
    )
    values = Measured(pd.DataFrame(), counts)[metric].value
    slopes = ((values[1:] - values[0]) / step).reshape(size, size)
    to_miss = np.abs(slopes - np.diag(slopes)[:, None]) + np.diag(np.full(size, np.inf))
    return float(values[0]), slopes[actual, said], np.nan_to_num(to_miss.min(axis=1), posinf=0)


def _by_recalls(
    metric: str, size: int, actual: Ints, said: Ints, weight: Floats
) -> tuple[float, Floats, Floats]:
    """The same for any number of classes, for the metrics that are a mean of the classes' recalls."""
    support, hit = sums(actual, weight, size), actual == said
    if metric == "accuracy":
        worth = np.full(size, 1 / support.sum())
        recall = np.full(size, weight[hit].sum() / support.sum())
    elif metric in ("balanced_accuracy", "recall_macro"):
        worth = ratio(1, support * np.count_nonzero(support), 0)
        recall = ratio(sums(actual, weight * hit, size), support, 0)
    else:
        worth = recall = np.full(size, np.nan)
    return float(np.sum(worth[actual] * weight * hit)), worth[actual] * (hit - recall[actual]), worth
