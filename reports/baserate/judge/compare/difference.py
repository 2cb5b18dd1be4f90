"""The difference between two models in one metric, with its 95% interval."""

import math
from dataclasses import dataclass

import numpy as np

from baserate.judge.compare.pairs import Pairs
from baserate.measure.arrays import Floats, Ints, ratio, sums
from baserate.measure.confusion import ConfusionMatrices
from baserate.measure.distributions import Z
from baserate.measure.slices import METRICS, MetricSettings

MOST_CLASSES = 20  # for finite differences in every cell, whose cost grows with the fourth power of this


@dataclass(frozen=True)
class Difference:
    """One metric of two models, with the interval of the second less the first."""

    metric: str
    first: float
    second: float
    low: float
    high: float

    @property
    def value(self) -> float:
        """The second less the first."""
        return self.second - self.first

    @property
    def is_known(self) -> bool:
        """Whether the difference and its interval are defined."""
        return math.isfinite(self.low + self.high)

    @property
    def variance(self) -> float:
        """The variance that the interval stands for."""
        return ((self.high - self.low) / 2 / Z) ** 2

    def widened(self, variance: float) -> "Difference":
        """The same with more variance on each side of the interval."""
        down, up = (math.hypot(self.value - end, Z * math.sqrt(variance)) for end in (self.low, self.high))
        return Difference(self.metric, self.first, self.second, self.value - down, self.value + up)


def paired(pairs: Pairs, metric: str, settings: MetricSettings) -> Difference:
    """For two models that predicted the same rows.

    It uses the delta method, in which the rows that both predict alike mostly cancel. For accuracy that is
    McNemar's comparison, with Bonett and Price's one row added to each kind of disagreement.
    """
    codes, size = np.array([pairs.actual, pairs.first, pairs.second]), len(pairs.labels)
    positive = pairs.labels.index(settings.positive) if settings.positive in pairs.labels else None
    if METRICS[metric].needs != "matrix":
        codes, size, positive = (codes == positive).astype(np.int64), 2, 1
    (actual, *predictions), weight, squares = codes, pairs.weight, pairs.squares
    if size <= MOST_CLASSES:
        sides = [
            _by_finite_differences(metric, size, actual, predicted, weight, positive, settings.beta)
            for predicted in predictions
        ]
    else:
        sides = [_by_recalls(metric, size, actual, predicted, weight) for predicted in predictions]
    (first, first_slopes, first_miss), (second, second_slopes, second_miss) = sides
    unit = ratio(sums(actual, squares, size), sums(actual, weight, size), 0)
    if settings.sampled_by_prediction:  # a row of any class may be among the thinly sampled
        unit = np.maximum(unit, squares.sum() / weight.sum()) * (unit > 0)
    unseen = 2 * np.max(unit * np.maximum(first_miss, second_miss)) ** 2
    margin = Z * float(np.sqrt(np.sum(squares * (second_slopes - first_slopes) ** 2) + unseen))
    return Difference(metric, first, second, second - first - margin, second - first + margin)


def _by_finite_differences(
    metric: str,
    size: int,
    actual: Ints,
    predicted: Ints,
    weight: Floats,
    positive: int | None,
    beta: float | None,
) -> tuple[float, Floats, Floats]:
    """The metric, its derivative in each row's cell, and what one more miss of each class costs."""
    cells = size * size
    matrix = sums(actual * size + predicted, weight, cells)
    step = 1e-3 * np.maximum(matrix, min(1.0, weight.min()))
    stepped = np.vstack([matrix, matrix + np.diag(step)])
    which, cell = np.nonzero(stepped)
    amounts = stepped[which, cell]
    matrices = ConfusionMatrices(
        cells + 1, [""] * size, which, cell // size, cell % size, amounts, amounts, amounts, positive, beta
    )
    values = METRICS[metric].of(matrices).value
    slopes = ((values[1:] - values[0]) / step).reshape(size, size)
    to_miss = np.abs(slopes - np.diag(slopes)[:, None]) + np.diag(np.full(size, np.inf))
    return float(values[0]), slopes[actual, predicted], np.nan_to_num(to_miss.min(axis=1), posinf=0)


def _by_recalls(
    metric: str, size: int, actual: Ints, predicted: Ints, weight: Floats
) -> tuple[float, Floats, Floats]:
    """Like `_by_finite_differences`, for any number of classes and the metrics that average recalls."""
    support, hit = sums(actual, weight, size), actual == predicted
    if metric == "accuracy":
        row_weight = np.full(size, 1 / support.sum())
        recall = np.full(size, weight[hit].sum() / support.sum())
    elif metric in ("balanced_accuracy", "recall_macro"):
        row_weight = ratio(1, support * np.count_nonzero(support), 0)
        recall = ratio(sums(actual, weight * hit, size), support, 0)
    else:
        row_weight = recall = np.full(size, np.nan)
    value = float(np.sum(row_weight[actual] * weight * hit))
    return value, row_weight[actual] * (hit - recall[actual]), row_weight
