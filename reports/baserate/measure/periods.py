"""Every slice of a source, over each period of a report."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from functools import cached_property
from typing import cast, get_args

import numpy as np
import pandas as pd

from baserate.data.figures import Estimate
from baserate.data.keys import SLICE_COLUMNS, Period, SliceKey
from baserate.data.window import Window
from baserate.measure import days, tables
from baserate.measure.arrays import Flags, Floats, Range
from baserate.measure.slices import Measured, MetricSettings, measure

_PERIODS: list[Period] = sorted(get_args(Period))


@dataclass(frozen=True)
class PeriodSlices(Measured):
    """One night's measured slices, each named by a period and a `SliceKey`.

    They are a range of those that were measured for several nights at once, and take their metrics from
    there.
    """

    nights: Measured = field(kw_only=True)
    slices: Range = field(kw_only=True)
    entries: Range = field(kw_only=True)  # of `nights.matrices.classes`

    @classmethod
    def of(cls, nights: Measured, night: int) -> "PeriodSlices":
        """The part of what `measure_periods` gave that is for the window with this number."""
        slices = slice(*np.searchsorted(nights.keys["night"].to_numpy(), [night, night + 1]).tolist())
        entries = slice(*np.searchsorted(nights.matrices.classes.slice, [slices.start, slices.stop]).tolist())
        parts = nights.matrices.part(slices), nights.unmeasured.part(slices)
        keys = nights.keys.iloc[slices].reset_index(drop=True)
        return cls(keys, *parts, nights.answers, nights.tags, nights=nights, slices=slices, entries=entries)

    def __getitem__(self, name: str) -> Estimate:
        return self.nights[name].take(self.slices)

    def of_class(self, name: str) -> Estimate:
        """A metric of each entry of `matrices.classes` against the rest."""
        return self.nights.of_class(name).take(self.entries)

    @property
    def abstained(self) -> Floats:
        """Each slice's labelled rows that got no answer."""
        return self.answers.abstained[self.slices] if self.answers else np.zeros(self.matrices.size)

    def answers_of(self, i: int) -> tuple[float, float]:
        """The rows of a slice that got an answer, and all its rows, labelled or not."""
        assert self.answers
        answered, abstained = (float(each.rows[self.slices][i]) for each in self.answers.by_slice)
        return answered, answered + abstained

    def answers_by_class(self, i: int) -> tuple[Floats, Floats]:
        """The same as weights, for each of a slice's classes."""
        assert self.answers
        answered, abstained = (
            each.weight[self.entries][self.classes_of(i)] for each in self.answers.by_class
        )
        return answered, answered + abstained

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

    def values_of(self, model: str, segment: str) -> list[int]:
        """The numbers of a model's slices over the window for the values of one segment."""
        is_own = (self._columns["model"] == model) & (self._columns["segment"] == segment)
        return list(np.flatnonzero(is_own & self.in_period("window")).tolist())

    @cached_property
    def is_whole(self) -> Flags:
        """Which slices are whole models."""
        return np.asarray(pd.isna(self._columns["segment"]))

    @cached_property
    def is_narrower(self) -> Flags:
        """Which slices are judged besides the whole models' windows: segment values, and the last day."""
        return self.in_period("day") | (self.in_period("window") & ~self.is_whole)

    @cached_property
    def models(self) -> dict[str, int]:
        """The number of each whole model's slice over the window."""
        whole = np.flatnonzero(self.in_period("window") & self.is_whole).tolist()
        return {self.key(i).model: i for i in whole}

    @cached_property
    def _columns(self) -> dict[str, np.ndarray]:
        return dict(zip(self.keys.columns[1:], self.keys.to_numpy().T[1:], strict=True))

    @cached_property
    def _numbers(self) -> dict[tuple[object, ...], int]:
        return {key: i for i, key in enumerate(zip(*self._columns.values(), strict=True))}


def measure_periods(
    slices: pd.DataFrame, windows: Sequence[Window], dated: bool, settings: MetricSettings
) -> Measured:
    """Measures a table like `SourceCounts.measured`, by `night` (a window's number), `period` and slice.

    The previous period has only whole models.
    """
    spans = [_span(window, period, dated) for window in windows for period in _PERIODS]
    rows, span = tables.rows_of_spans(slices, spans)
    night, period = np.divmod(span, len(_PERIODS))
    kept = (period != _PERIODS.index("previous")) | tables.is_whole(slices)[rows]
    periods = pd.Categorical.from_codes(period[kept], pd.Index(_PERIODS))
    table = slices.take(rows[kept]).assign(night=night[kept], period=periods)
    with_days = any(max(len(each.days), len(each.provisional)) >= days.FEWEST_DAYS for each in windows)
    return measure(table, ["night", "period", *SLICE_COLUMNS], settings, with_days)


def _span(window: Window, period: Period, dated: bool) -> tuple[date, date]:
    """A period's first and last day. It has no days when the first is after the last."""
    start = date.fromordinal(max(window.first.toordinal() - window.length, 1))
    return {
        "day": (window.last, window.last) if dated and window.length else (date.max, date.min),
        "previous": (start, window.first - timedelta(1)),
        "provisional": (window.mature_through + timedelta(1), window.date),
        "window": (window.first, window.last),
    }[period]
