"""A confusion matrix of any size in nine cells, and the metrics that follow from expected counts.

The last two axes of each array are the *side*, which the prediction decides, and the *outcome*.
"""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd

from baserate.measure import tables
from baserate.measure.arrays import Flags, Floats, Ints, ratio, sums

# Sides: predicted as the positive class; as one that a method sets apart; or as another.
FLAGGED, APART, OTHER = range(3)
# Outcomes: the truth is the positive class; or else the prediction is right, or wrong.
POSITIVE, RIGHT, WRONG = range(3)

UNBOUNDED = 1e30  # the variance of a cell that is only known as what the others leave

_ALL = np.ones((3, 3))
_FLAGGED, _POSITIVE = _ALL * np.eye(3)[FLAGGED, :, None], _ALL * np.eye(3)[POSITIVE]
_TP = _FLAGGED * _POSITIVE
# Each metric is one weighted sum of the cells over another.
_RATIOS = {
    "recall": (_TP, _POSITIVE),
    "precision": (_TP, _FLAGGED),
    "f1": (2 * _TP, _POSITIVE + _FLAGGED),
    "accuracy": (_TP + _ALL * np.eye(3)[RIGHT], _ALL),
}


def metrics_for(positive: str | None) -> list[str]:
    """The metrics that can be estimated."""
    return ["accuracy"] if positive is None else list(_RATIOS)


def sides(table: pd.DataFrame, positive: str | None, apart: Collection[str]) -> Ints:
    """The side of each row of a table of counts."""
    is_apart = np.asarray(table["predicted"].isin(apart))
    return np.select([_is(table["predicted"], positive), is_apart], [FLAGGED, APART], OTHER)


def outcomes(table: pd.DataFrame, positive: str | None) -> Ints:
    """The outcome of each labelled row."""
    return np.select([_is(table["actual"], positive), tables.is_correct(table)], [POSITIVE, RIGHT], WRONG)


def assumed_cells(positive: str | None, missing: str) -> Flags:
    """On each side, the cell of the rows that take `labels.missing`, when that class is set apart."""
    return np.eye(3, dtype=bool)[[POSITIVE] * 3 if missing == positive else [WRONG, RIGHT, WRONG]]


def summed(group: Ints, side: Ints, outcome: Ints, weight: Floats, size: int) -> Floats:
    """The cells of each of `size` groups."""
    return sums(group * 9 + side * 3 + outcome, weight, size * 9).reshape(size, 3, 3)


def value_of(metric: str, cells: Floats) -> Floats:
    """A metric of some cells; NaN where it is undefined."""
    top, bottom = ((cells * each).sum((-2, -1)) for each in _RATIOS[metric])
    return ratio(top, bottom)


@dataclass(frozen=True)
class Expected:
    """Cells as they are expected to be. The means are NaN where a method cannot tell."""

    mean: Floats
    variance: Floats  # of each cell by itself
    has_total: Flags  # by side: whether the sum of its cells is known

    def of(self, metric: str) -> tuple[Floats, Floats]:
        """A metric, and its variance by the delta method."""
        return value_of(metric, self.mean), self._variance(metric, self.mean)

    def pooled(self, metric: str, chosen: Flags) -> tuple[float, float]:
        """The same for the sum of the chosen matrices."""
        total = self.mean[chosen].sum(0)
        return float(value_of(metric, total)), float(self._variance(metric, total)[chosen].sum())

    def _variance(self, metric: str, at: Floats) -> Floats:
        top, bottom = _RATIOS[metric]
        value, size = (each[..., None, None] for each in (value_of(metric, at), (at * bottom).sum((-2, -1))))
        slope = ratio(top - value * bottom, size)
        # Given a side's total, only the differences between its cells' slopes matter.
        centre = ratio((slope * self.variance).sum(-1), self.variance.sum(-1), 0) * self.has_total
        away = slope - centre[..., None]
        return np.asarray(np.where(self.variance < UNBOUNDED, self.variance * away**2, 0).sum((-2, -1)))


def _is(column: tables.Column, label: str | None) -> Flags:
    return tables.equals(column, label) & (label is not None)
