"""How far a model's successive periods usually differ, with no change of version between them."""

from dataclasses import dataclass
from datetime import date
from functools import cached_property

import numpy as np
import pandas as pd

from baserate.measure import days, tables
from baserate.measure.arrays import Floats, Ints, ratio
from baserate.measure.distributions import Z, student_95
from baserate.measure.slices import Measured, MetricSettings, measure

MEMORY_DAYS = 182
ENOUGH_OWN_DAYS = 28  # with fewer, the old version's predecessors are taken in too
_MEDIAN_CHI_SQUARED = 0.455


@dataclass(frozen=True)
class Drift:
    """The whole models' figures by day."""

    table: pd.DataFrame  # like `SourceCounts.slices`
    settings: MetricSettings

    def variance(
        self, model: str, lifetime: tuple[date, date], lengths: tuple[int, int], metric: str, counting: float
    ) -> float:
        """The variance beyond `counting` of a difference between successive periods of these `lengths`.

        It is a placebo test: the mean square of such differences within the old version's `lifetime`. If that
        is short, shorter periods stand in. The result is scaled so that the normal quantile gives Student's
        t.
        """
        values, weights, is_one_version = self._history(model, lifetime, metric)
        if len(values) < days.FEWEST_DAYS:
            return 0
        old, new = (min(each, len(values) // 3) for each in lengths)
        running = np.cumsum(np.pad([values * weights, weights], ((0, 0), (1, 0))), axis=1)
        cuts = np.arange(old, len(values) - new + 1)
        before, after = running[:, cuts] - running[:, cuts - old], running[:, cuts + new] - running[:, cuts]
        squares = (ratio(*after) - ratio(*before)) ** 2
        # The median leaves out the real steps between earlier versions.
        mean_square = squares.mean() if is_one_version else np.median(squares) / _MEDIAN_CHI_SQUARED
        # Counting noise falls with a period's length, but drift need not.
        shorter = (1 / old + 1 / new) / (1 / lengths[0] + 1 / lengths[1])
        beyond, periods = max(0, mean_square - counting * shorter), len(values) / max(old, new)
        return float(beyond * (student_95(periods) / Z) ** 2)

    def _history(self, model: str, lifetime: tuple[date, date], metric: str) -> tuple[Floats, Floats, bool]:
        rows, day = self._days.get(model, (np.zeros(0, int),) * 2)
        values, (first, last) = self._daily[metric].value[rows], (each.toordinal() for each in lifetime)
        known = ~np.isnan(values) & (day <= last) & (day > last - MEMORY_DAYS)
        own = known & (day >= first)
        chosen = own if own.sum() >= ENOUGH_OWN_DAYS else known
        return values[chosen], self._daily.matrices.all.weight[rows[chosen]], bool(own.sum() == chosen.sum())

    @cached_property
    def _daily(self) -> Measured:
        return measure(self.table, ["model", "day"], self.settings)

    @cached_property
    def _days(self) -> dict[str, tuple[Ints, Ints]]:
        """Each model's slices of `_daily`, and their days as ordinals."""
        day = np.array([each.toordinal() for each in self._daily.keys["day"]], int)
        return {model: (rows, day[rows]) for model, rows in tables.rows_by(self._daily.keys, "model").items()}
