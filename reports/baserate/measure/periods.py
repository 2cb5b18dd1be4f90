"""Every slice of a source, over each period of a report."""

from datetime import date
from functools import cached_property
from typing import cast

import numpy as np
import pandas as pd

from baserate.data.keys import SLICE_COLUMNS, Period, SliceKey
from baserate.data.window import Window
from baserate.measure import tables
from baserate.measure.arrays import Flags
from baserate.measure.slices import Measured, MetricSettings, measure


class PeriodSlices(Measured):
    """Measured slices, each named by a period and a `SliceKey`."""

    def key(self, i: int) -> SliceKey:
        """The key of slice `i`."""
        model, segment, value = (self._columns[name][i] for name in SLICE_COLUMNS)
        return SliceKey(model, segment=segment, value=value)

    def period(self, i: int) -> Period:
        """The period of slice `i`."""
        return cast(Period, self._columns["period"][i])

    def find(self, key: SliceKey, period: Period = "window") -> int | None:
        """The number of a slice; None if it has no labelled row in the period."""
        return self._numbers.get((period, key.model, key.segment, key.value))

    def in_period(self, period: Period) -> Flags:
        """Which slices are over this period."""
        return np.asarray(self._columns["period"] == period, bool)

    @cached_property
    def is_whole(self) -> Flags:
        """Which slices are whole models."""
        return tables.is_whole(self.keys)

    @cached_property
    def models(self) -> dict[str, int]:
        """The number of each whole model's slice over the window."""
        whole = np.flatnonzero(self.in_period("window") & self.is_whole).tolist()
        return {self.key(i).model: i for i in whole}

    @cached_property
    def _columns(self) -> dict[str, np.ndarray]:
        return {name: self.keys[name].to_numpy() for name in ("period", *SLICE_COLUMNS)}

    @cached_property
    def _numbers(self) -> dict[tuple[object, ...], int]:
        return {key: i for i, key in enumerate(zip(*self._columns.values(), strict=True))}


def measure_periods(
    slices: pd.DataFrame, window: Window, dated: bool, settings: MetricSettings
) -> PeriodSlices:
    """Measures a table like `SourceCounts.slices`. The previous period has only whole models."""
    start = date.fromordinal(max(window.first.toordinal() - window.length, 1))
    slices = tables.between(slices, start, window.date)
    day = tables.days(slices, window.first)
    in_window = (day >= 0) & (day < window.length)
    rows: dict[Period, Flags] = {
        "day": in_window & (day == window.length - 1) & dated,
        "previous": (day < 0) & tables.is_whole(slices),
        "provisional": day > (window.mature_through - window.first).days,
        "window": in_window,
    }
    chosen = [np.flatnonzero(each) for each in rows.values()]
    codes = np.repeat(np.arange(len(rows), dtype=np.int8), [len(each) for each in chosen])
    period = pd.Categorical.from_codes(codes, pd.Index(list(rows)))
    table = slices.take(np.concatenate(chosen)).assign(period=period)
    measured = measure(table, ["period", *SLICE_COLUMNS], settings)
    return PeriodSlices(measured.keys, measured.matrices, measured.unmeasured)
