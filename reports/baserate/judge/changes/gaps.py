"""Gaps between groups: for each segment column, the values that a model treats most differently."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from baserate.measure.arrays import Flags, Floats, Ints, ratio
from baserate.measure.counts import Tally
from baserate.measure.distributions import normal_quantile
from baserate.measure.intervals import wilson
from baserate.measure.slices import Measured

FEWEST_ROWS = 30  # in a rate's denominator; smaller groups would win both ends by chance
TITLES = {"recall": "Recall", "fpr": "False-positive rate", "selection_rate": "Selection rate"}


@dataclass(frozen=True)
class Group:
    value: str | None
    rate: float
    low: float
    high: float


@dataclass(frozen=True)
class Gap:
    """The two ends of one rate. Their difference's interval allows for having picked them from all groups."""

    model: str
    segment: str
    metric: str
    lowest: Group
    highest: Group
    low: float
    high: float
    groups: int
    too_small: int

    @property
    def title(self) -> str:
        return TITLES[self.metric]

    @property
    def spread(self) -> float:
        return self.highest.rate - self.lowest.rate

    @property
    def is_sure(self) -> bool:
        return self.low > 0


def find(slices: Measured, wanted: Flags) -> list[Gap]:
    """`wanted` picks one slice for each model, segment and value. The rates need a positive class."""
    if slices.counts.positive is None:
        return []
    b = slices.counts.binary
    rates = {
        "recall": _rate(b.tp, b.fn),
        "fpr": _rate(b.fp, b.tn),
        "selection_rate": _rate(b.predicted, b.fn + b.tn),
    }
    values = slices.keys["value"].to_numpy()
    columns = slices.keys.reset_index(drop=True)[wanted].groupby(["model", "segment"], sort=True)
    return [
        gap
        for (model, segment), column in columns
        for gap in _gaps(str(model), str(segment), column.index.to_numpy(), values, rates)
    ]


def _rate(yes: Tally, no: Tally) -> tuple[Floats, Floats]:
    return ratio(yes.weight, (yes + no).weight), (yes + no).effective


def _gaps(
    model: str, segment: str, column: Ints, values: np.ndarray, rates: dict[str, tuple[Floats, Floats]]
) -> Iterator[Gap]:
    for metric, (share, size) in rates.items():
        large = column[size[column] >= FEWEST_ROWS]
        if len(large) < 2:
            continue
        ends = large[np.argsort(share[large], kind="stable")[[0, -1]]]
        rate, n = share[ends], size[ends]
        lowest, highest = (
            Group(value, *map(float, figures))
            for value, *figures in zip(values[ends], rate, *wilson(rate, n), strict=True)
        )
        # Newcombe's interval for a difference, at a level shared among all the pairs.
        low, high = wilson(rate, n, -float(normal_quantile(0.05 / (len(large) * (len(large) - 1)))))
        spread = rate[1] - rate[0]
        down, up = (
            np.hypot(rate[1] - low[1], high[0] - rate[0]),
            np.hypot(high[1] - rate[1], rate[0] - low[0]),
        )
        bounds = float(spread - down), float(spread + up)
        yield Gap(model, segment, metric, lowest, highest, *bounds, len(large), len(column) - len(large))
