"""What a model would do at each threshold, and the best threshold for each aim."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from baserate.data.figures import Floats


@dataclass(frozen=True)
class OperatingPoint:
    """The confusion matrix at one threshold. `threshold` is None for the decisions that were really made."""

    threshold: float | None
    tp: float
    fp: float
    fn: float
    tn: float
    flagged: float  # includes unlabelled rows, since they have to be reviewed too
    cost: float | None
    tp_squares: float  # sums of squared weights, which equal the counts unless the log is sampled
    fp_squares: float

    @property
    def recall(self) -> float | None:
        """None when there are no positives."""
        return self.tp / (self.tp + self.fn) if self.tp + self.fn else None

    @property
    def precision(self) -> float | None:
        """None when nothing is flagged."""
        return self.tp / (self.tp + self.fp) if self.tp + self.fp else None

    def plus(self, other: "OperatingPoint", times: float) -> "OperatingPoint":
        """The decisions on these rows, and on so many `times` the rows of another point."""
        sums = {
            name: max(own + times * getattr(other, name), 0)
            for name, own in vars(self).items()
            if name != "threshold" and own is not None
        }
        return replace(self, threshold=None, **sums)

    def f_score(self, beta: float) -> float:
        """F-beta, and 0 when nothing is found."""
        gain = (1 + beta**2) * self.tp
        return gain / (gain + beta**2 * self.fn + self.fp) if gain else 0


@dataclass(frozen=True)
class Curve:
    """One model's operating points, in columns. Entry 0 flags nothing, and each next one adds a score bin."""

    thresholds: Floats
    tp: Floats
    fp: Floats
    flagged: Floats
    cost: Floats | None
    today: OperatingPoint  # what today's decisions give on the same rows
    days: int  # that the rows cover
    tp_squares: Floats
    fp_squares: Floats
    flagged_squares: Floats

    @property
    def positives(self) -> float:
        """The weight of all positive rows."""
        return float(self.tp[-1])

    @property
    def negatives(self) -> float:
        """The weight of all negative rows."""
        return float(self.fp[-1])

    @property
    def prevalence(self) -> float:
        """The share of the labelled rows that are positive."""
        return self.positives / (self.positives + self.negatives)

    @property
    def has_unlabelled(self) -> bool:
        """Whether `flagged` counts many rows that the confusion matrix does not."""
        return bool(self.flagged[-1] > 1.05 * (self.positives + self.negatives))

    def point(self, i: int) -> OperatingPoint:
        """The operating point of one entry."""
        tp, fp = float(self.tp[i]), float(self.fp[i])
        fn, tn = max(self.positives - tp, 0.0), max(self.negatives - fp, 0.0)
        cost = None if self.cost is None else float(self.cost[i])
        squares = float(self.tp_squares[i]), float(self.fp_squares[i])
        return OperatingPoint(
            float(self.thresholds[i]), tp, fp, fn, tn, float(self.flagged[i]), cost, *squares
        )

    @property
    def auc_bounds(self) -> tuple[float, float]:
        """The least and the most that the ROC AUC can be, however the rows within each bin are ranked."""
        shares = np.diff(self.fp) / (self.positives * self.negatives)
        return float(shares @ self.tp[:-1]), float(shares @ self.tp[1:])

    def with_recall(self, recall: float) -> OperatingPoint:
        """The operating point of the highest threshold that has this recall."""
        return self.point(int(np.argmax(self.tp >= recall * self.positives)))

    def position(self, threshold: float) -> int:
        """The entry that flags the bins from this threshold up."""
        return int(np.sum(self.thresholds[1:] >= threshold))

    def at(self, threshold: float) -> OperatingPoint:
        """The operating point of any threshold. It is exact when the threshold is the edge of a bin."""
        return replace(self.point(self.position(threshold)), threshold=threshold)


class BestFor(NamedTuple):
    """The best threshold for one aim alone. It is for reference, and is no recommendation."""

    aim: str  # best_f1, best_f_beta, lowest_cost, goal or capacity
    title: str
    point: OperatingPoint | None  # None when no threshold serves


class CalibrationBin(NamedTuple):
    """One point of a reliability diagram."""

    mean_score: float
    positive_share: float


class Cut(NamedTuple):
    """The labelled rows whose confidence reaches a threshold, and those of them that are right."""

    threshold: float
    answered: float
    correct: float


@dataclass(frozen=True)
class ConfidenceCurve:
    """A `Cut` at the edge of each bin, highest first, in columns."""

    thresholds: Floats
    answered: Floats
    correct: Floats

    def at(self, i: int) -> Cut:
        """One of them."""
        return Cut(float(self.thresholds[i]), float(self.answered[i]), float(self.correct[i]))

    def lowest_with(self, accuracy: float) -> Cut | None:
        """The lowest cut whose answers are at least so accurate, if any is."""
        is_met = (self.answered > 0) & (self.correct >= (accuracy - 1e-12) * self.answered)
        return self.at(int(np.flatnonzero(is_met)[-1])) if is_met.any() else None
