"""One model's confusion counts at every threshold, from running sums over its score bins."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from baserate.measure.arrays import Floats
from baserate.measure.counts import Counts
from baserate.measure.slices import Measured, Scheme, floats, prices


@dataclass(frozen=True)
class Point:
    """What one way of flagging gives. `threshold` is None for the log's own decisions."""

    threshold: float | None
    tp: float
    fp: float
    fn: float
    tn: float
    flagged: float  # unlabelled rows too: somebody has to review them all the same
    cost: float | None

    @property
    def recall(self) -> float | None:
        return self.tp / (self.tp + self.fn) if self.tp + self.fn else None

    @property
    def precision(self) -> float | None:
        return self.tp / (self.tp + self.fp) if self.tp + self.fp else None

    def f_score(self, beta: float = 1) -> float:
        gain = (1 + beta**2) * self.tp
        return gain / (gain + beta**2 * self.fn + self.fp) if gain else 0


class Curve:
    """Entry 0 flags nothing. Each later entry lowers the threshold by one occupied bin."""

    def __init__(
        self, bins: pd.DataFrame, scheme: Scheme, days: int, new_threshold: float | None = None
    ) -> None:
        """`new_threshold` is the one in use, when some of these rows were decided by an earlier one."""
        self.scheme, self.days, self.new_threshold = scheme, max(days, 1), new_threshold
        self._bins = bins.groupby("edge").sum(numeric_only=True).sort_index(ascending=False)
        edges = self._bins.index.to_numpy(float)
        self.thresholds = np.concatenate([[_above(edges[0]) if len(edges) else 1.0], edges])
        self.tp, self.fp = self._running(self._column("positives")), self._running(self._column("negatives"))
        self.positives, self.negatives = float(self.tp[-1]), float(self.fp[-1])
        self.flagged = self.tp + self.fp + self._running(self._column("unlabelled"))
        self.cost: Floats | None = None
        if scheme.costs:
            saved = self._running(prices(self._bins, scheme.costs, "fn", "positives"))
            self.cost = self._running(prices(self._bins, scheme.costs, "fp", "negatives")) + saved[-1] - saved

    def point(self, i: int) -> Point:
        cost = None if self.cost is None else float(self.cost[i])
        return self._point(float(self.thresholds[i]), self.tp[i], self.fp[i], self.flagged[i], cost)

    def position(self, threshold: float) -> int:
        """The entry that flags the bins from this threshold up."""
        return int(np.sum(self.thresholds[1:] >= threshold))

    def at(self, threshold: float) -> Point:
        found = self.point(self.position(threshold))
        return self._point(threshold, found.tp, found.fp, found.flagged, found.cost)

    @cached_property
    def today(self) -> Point:
        """The decisions that were really made on the same rows, or that a new threshold would have made."""
        if self.new_threshold is not None:
            return self.at(self.new_threshold)
        parts = self._bins.filter(like="flagged_").rename(columns=lambda name: name.removeprefix("flagged_"))
        tp, fp, unlabelled = (float(parts[name].sum()) for name in ("positives", "negatives", "unlabelled"))
        cost = None
        if self.scheme.costs and self.cost is not None:
            spent = prices(parts, self.scheme.costs, "fp", "negatives").sum()
            cost = float(self.cost[0] + spent - prices(parts, self.scheme.costs, "fn", "positives").sum())
        return self._point(None, tp, fp, tp + fp + unlabelled, cost)

    @cached_property
    def measured(self) -> Measured:
        """Each entry as a slice, so that any metric can be had at every threshold."""
        return self._measure(self.tp, self.fp, self.cost)

    def figures(self, point: Point, names: Iterable[str]) -> dict[str, float]:
        cost = None if point.cost is None else np.array([point.cost])
        measured = self._measure(np.array([point.tp]), np.array([point.fp]), cost)
        return {name: float(measured[name].value[0]) for name in names}

    def typical_weight(self, side: str) -> float:
        """What a "positive" or a "negative" row weighs: 1 unless the log is sampled."""
        total = self._column(f"{side}s").sum()
        return float(self._column(f"{side}_squares").sum() / total) if total else 1

    def _measure(self, tp: Floats, fp: Floats, cost: Floats | None) -> Measured:
        size = len(tp)
        weight = np.maximum(np.concatenate([tp, fp, self.positives - tp, self.negatives - fp]), 0)
        actual, predicted = np.repeat([1, 0, 1, 0], size), np.repeat([1, 1, 0, 0], size)
        unit = np.where(actual == 1, self.typical_weight("positive"), self.typical_weight("negative"))
        counts = Counts(
            size,
            ["negative", "positive"],
            np.tile(np.arange(size), 4),
            actual,
            predicted,
            weight / unit,
            weight,
            weight * unit,
            positive=1,
            beta=self.scheme.beta,
            cost=None if cost is None else np.concatenate([cost, np.zeros(3 * size)]),
        )
        return Measured(pd.DataFrame(index=range(size)), counts)

    def _point(
        self, threshold: float | None, tp: float, fp: float, flagged: float, cost: float | None
    ) -> Point:
        fn, tn = max(self.positives - tp, 0), max(self.negatives - fp, 0)
        return Point(threshold, float(tp), float(fp), float(fn), float(tn), float(flagged), cost)

    def _column(self, name: str) -> Floats:
        return floats(self._bins[name])

    @staticmethod
    def _running(values: Floats) -> Floats:
        return np.concatenate([[0], np.cumsum(values)])


def _above(edge: float) -> float:
    """A short number past the end of this bin. No bin is wider than a tenth of its edge."""
    return float(f"{edge + max(abs(edge) * 0.11, 1e-9):.3g}")
