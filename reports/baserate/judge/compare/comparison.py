"""One model or version against another: better, worse or too close to call."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date
from typing import NamedTuple

import numpy as np
import pandas as pd

from baserate.judge.compare import difference
from baserate.judge.compare.difference import Difference
from baserate.measure import tables
from baserate.measure.arrays import Ints
from baserate.measure.slices import METRICS, MetricSettings, measure

TOO_CLOSE = "too close to call"


@dataclass(frozen=True, kw_only=True)
class Comparison:
    """`second` against `first`: two models, or two versions of `model`."""

    model: str
    first: str
    second: str
    lead: Difference  # in the lead metric, or the nearest one that the counts allow
    accuracy: Difference
    rows: tuple[float, float]
    days: tuple[date, date] | None = None  # the first and last, when both ran on the same days
    of_versions: bool = False
    one_after_other: bool = False
    only_right: tuple[float, float] | None = None  # when paired: the rows that only this one got right
    label_age: int | None = None  # when only the labels that came within so many days count
    is_estimated: bool = False  # `rows` are audited rows, and `only_right` is scaled up from them
    reversed_in: str | None = None  # a segment, in each of whose values the winner loses

    @property
    def sign(self) -> int:
        """1 when the second is significantly better, -1 when it is significantly worse, and else 0."""
        higher = (self.lead.low > 0) - (self.lead.high < 0)
        return -higher if METRICS[self.lead.metric].lower_is_better else higher

    @property
    def gain(self) -> float:
        """How much better the second is."""
        return -self.lead.value if METRICS[self.lead.metric].lower_is_better else self.lead.value

    @property
    def verdict(self) -> str:
        """The second is "better", "worse" or "too close to call"."""
        return {1: "better", -1: "worse", 0: TOO_CLOSE}[self.sign]


class Names(NamedTuple):
    """What a comparison is of."""

    model: str
    first: str
    second: str


@dataclass(frozen=True)
class Comparator:
    """Makes comparisons by the lead metric, or by the nearest one that the counts allow."""

    lead_metric: str
    settings: MetricSettings

    def unpaired(self, names: Names, sides: pd.DataFrame, with_days: bool) -> Comparison | None:
        """Compares independent samples, from a table that `two_sides` made. None if it cannot be done."""
        whole = tables.where(sides, tables.is_whole(sides))
        both = measure(whole, ["side"], self.settings)
        if both.matrices.size < 2:
            return None
        if not (found := self._differences(lambda metric: difference.unpaired(both, metric))):
            return None
        first_rows, second_rows = both.matrices.all.rows.tolist()
        comparison = Comparison(
            **names._asdict(),
            lead=found[0],
            accuracy=found[1],
            rows=(first_rows, second_rows),
            days=(whole["day"].min().date(), whole["day"].max().date()) if with_days else None,
        )
        return self._with_reversal(comparison, sides)

    def paired(self, names: Names, pairs: pd.DataFrame, sides: pd.DataFrame) -> Comparison | None:
        """Compares two models row by row. `pairs` is the second's part of `SourceCounts.pairs`."""
        pairs = tables.sum_by(pairs, ["actual", "predicted", "reference"])
        if not (found := self._differences(lambda metric: difference.paired(pairs, metric, self.settings))):
            return None
        first, second = tables.is_correct(pairs, "reference"), tables.is_correct(pairs)
        rows, size = (
            tables.floats(pairs["n"]),
            tables.floats(pairs["weight" if self.settings.is_sampled else "n"]),
        )
        comparison = Comparison(
            **names._asdict(),
            lead=found[0],
            accuracy=found[1],
            rows=(float(rows.sum()),) * 2,
            only_right=(float(size[first & ~second].sum()), float(size[second & ~first].sum())),
        )
        return self._with_reversal(comparison, sides)

    def _differences(self, differ: Callable[[str], Difference]) -> tuple[Difference, Difference] | None:
        """The difference in the first metric that can be had, and in accuracy."""
        positive, beta = self.settings.positive, self.settings.beta
        allowed = {"matrix": True, "positive": positive, "beta": positive and beta}
        for metric in (self.lead_metric, "balanced_accuracy", "accuracy"):
            if allowed.get(METRICS[metric].needs) and (lead := differ(metric)).is_known:
                return lead, differ("accuracy")
        return None

    def _with_reversal(self, found: Comparison, sides: pd.DataFrame) -> Comparison:
        """Looks for Simpson's paradox: a segment in each of whose values the winner loses."""
        by_value = ~tables.is_whole(sides)
        if not found.sign or not by_value.any():
            return found
        slices = measure(tables.where(sides, by_value), ["segment", "value", "side"], self.settings)
        segment, value = (slices.keys[name].to_numpy() for name in ("segment", "value"))
        # The keys are sorted, so a value that both sides have is in two successive slices.
        gain = np.diff(slices[found.lead.metric].value) * np.sign(found.lead.value)
        shared = (segment[:-1] == segment[1:]) & (value[:-1] == value[1:]) & ~np.isnan(gain)
        for name in dict.fromkeys(segment[1:][shared]):
            own = gain[shared & (segment[1:] == name)]
            if len(own) > 1 and (own < 0).all():
                return replace(found, reversed_in=name)
        return found


def two_sides(table: pd.DataFrame, first: Ints, second: Ints) -> pd.DataFrame:
    """Two sets of a table's rows, with a column `side` that is 0 for the first and 1 for the second."""
    side = np.repeat([0, 1], [len(first), len(second)])
    return table.take(np.concatenate([first, second])).assign(side=side)


def on_shared_days(table: pd.DataFrame, first: Ints, second: Ints) -> tuple[Ints, Ints]:
    """Each of two sets of a table's rows, on the days that the other has too."""
    day = np.asarray(table["day"]).view(np.int64)
    shared = np.intersect1d(pd.unique(day[first]), pd.unique(day[second]))
    return first[np.isin(day[first], shared)], second[np.isin(day[second], shared)]


def count_days(table: pd.DataFrame, rows: Ints) -> int:
    """The number of days that some of a table's rows cover."""
    return len(pd.unique(np.asarray(table["day"])[rows]))
