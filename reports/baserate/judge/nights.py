"""`Nights`: the measurements of a window, made for several nights at once.

A run has one night. A backtest has hundreds, and would spend its time on the fixed cost of each array
operation. So the night is one more key of each table, and an `Assessment` takes its own part of the results.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from baserate.data.segments import WeakSpot
from baserate.data.source_counts import SourceCounts
from baserate.data.window import Window
from baserate.judge.accuracy.conditions import ALPHA
from baserate.judge.accuracy.goals import lead_metric
from baserate.judge.accuracy.verdict import RuledOut, Verdicts, verdicts
from baserate.judge.compare import models, versions
from baserate.judge.compare.comparison import Comparison
from baserate.judge.history import History
from baserate.judge.sampling import search
from baserate.judge.segments import weak_spots
from baserate.judge.segments.rates import RATES, Rate
from baserate.measure import tables
from baserate.measure.arrays import Flags
from baserate.measure.periods import PeriodSlices, measure_periods
from baserate.measure.slices import Measured, Metric, MetricSettings

_ROWS_AT_ONCE = 500_000  # of counts, over all the windows of a batch; it bounds the memory


@dataclass(frozen=True)
class Nights:
    """Some nights of one source, numbered from 0. Each part is computed on first use."""

    history: History
    windows: Sequence[Window]
    settings: MetricSettings
    _rates: dict[str, Rate] = field(default_factory=dict, init=False)

    @classmethod
    def in_batches(cls, history: History, windows: Sequence[Window]) -> Iterator["Nights"]:
        """The windows, in as few batches as memory allows."""
        counts = history.counts
        rows = len(counts.measured) + (0 if counts.cells is None else len(counts.cells))
        days = max(len(each.days) + len(each.provisional) for each in windows) + 1
        size = max(1, _ROWS_AT_ONCE * len(counts.thresholds) // max(rows * days, 1))
        for first in range(0, len(windows), size):
            yield cls(
                history, windows[first : first + size], MetricSettings.of(counts.source, history.objectives)
            )

    @property
    def counts(self) -> SourceCounts:
        """The counts of all the nights."""
        return self.history.counts

    @cached_property
    def measured(self) -> Measured:
        """Every slice over each period of each night."""
        return measure_periods(self.counts.measured, self.windows, self.counts.source.dated, self.settings)

    @cached_property
    def slices(self) -> list[PeriodSlices]:
        """Each night's part of `measured`."""
        return [PeriodSlices.of(self.measured, night) for night in range(len(self.windows))]

    @cached_property
    def has_uneven_labels(self) -> Flags:
        """The nights that are worth searching for a bias."""
        # In a declared sample, one model's labels may follow another's although they look even.
        has_rivals = self.settings.is_sampled and len(self.history.model_days) > 1
        if len(self.windows) == 1 or has_rivals:
            return np.ones(len(self.windows), bool)
        lacks_labels = np.array([each.lacks_labels().any() for each in self.slices], bool)
        return np.asarray(search.uneven_nights(self.counts, self.windows, self.settings) | lacks_labels)

    @cached_property
    def verdicts(self) -> Verdicts:
        """The verdict on each slice of `measured`."""
        return verdicts(self.measured.matrices)

    @cached_property
    def has_sure_verdict(self) -> Flags:
        """Whether each verdict survives a Bonferroni correction for its model's slices and tags."""
        of_model = tables.Groups.of(self.measured.keys, ["night", "model"])
        is_narrower = np.concatenate([each.is_narrower for each in self.slices])
        tests = np.where(is_narrower, of_model.sum(is_narrower)[of_model.number], 1)
        strict = verdicts(self.measured.matrices, ALPHA / tests / self.counts.source.tests)
        return np.asarray(strict.holds[self.verdicts.number, np.arange(len(of_model.number))])

    @cached_property
    def ruled_out(self) -> RuledOut:
        """The verdicts that there is strong evidence against."""
        return RuledOut.of(self.measured.matrices)

    @cached_property
    def lead_metrics(self) -> list[Metric]:
        """Each night's metric for ranking and comparing."""
        imbalanced = (
            self.verdicts.imbalanced[each.slices][list(each.models.values())] for each in self.slices
        )
        positive = self.counts.source.positive
        return [
            lead_metric(self.measured, self.history.objectives, positive, bool(each.any()))
            for each in imbalanced
        ]

    @cached_property
    def weak_spots(self) -> list[list[WeakSpot]]:
        """Each night's worst few for each model."""
        columns, cells = self.counts.source.columns, self.counts.cells
        if self.counts.source.is_of_all_tags:
            return [[] for _ in self.windows]
        slices = self._by_night(self.counts.slices) if columns.separate_segments else pd.DataFrame()
        searched = [weak_spots.Cells.of_segment(slices, name) for name in columns.separate_segments]
        if cells is not None:
            searched.append(weak_spots.Cells.of(self._by_night(cells), list(columns.segments)))
        return weak_spots.find(searched, len(self.windows), self.history.alerts.min_drop)

    @cached_property
    def comparisons(self) -> list[list[Comparison]]:
        """For each night, each model against a reference model, then each version against the last."""
        counts, history = self.counts, self.history
        if counts.source.is_of_all_tags:
            return [[] for _ in self.windows]
        nights = [
            (window, metric.name) for window, metric in zip(self.windows, self.lead_metrics, strict=True)
        ]
        found: list[tuple[int, Comparison]] = []
        if any(len(each.models) > 1 for each in self.slices):
            found += models.compare(counts, nights, history.comparison_settings, history.models_oldest_first)
        if counts.versions is not None:
            counts = replace(counts, versions=history.biased_days.removed_from(counts.versions))
            found += versions.compare(counts, nights, history.version_days, history.drift)
        by_night: list[list[Comparison]] = [[] for _ in self.windows]
        for night, comparison in found:
            by_night[night].append(comparison)
        return by_night

    def rate(self, name: str) -> Rate:
        """One of the `RATES` of each slice of `measured`."""
        if name not in self._rates:
            self._rates[name] = Rate.of(RATES[name], self.measured.matrices)
        return self._rates[name]

    def _by_night(self, table: pd.DataFrame) -> pd.DataFrame:
        """The rows of each window in turn, with its number in the column `night`."""
        rows, night = tables.rows_of_spans(table, [(each.first, each.last) for each in self.windows])
        return table.take(rows).assign(night=night)
