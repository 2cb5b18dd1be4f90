"""`Assessment`: all that is measured and tested of one source on one night."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import pandas as pd

from baserate.config.alerts import AlertSettings
from baserate.config.objectives import Objectives
from baserate.data.figures import Figure
from baserate.data.row_totals import RowTotals
from baserate.data.segments import Gap, WeakSpot
from baserate.data.source_counts import SourceCounts, SourceInfo
from baserate.data.window import Window
from baserate.judge.accuracy.goals import lead_metric
from baserate.judge.accuracy.verdict import Verdicts, verdicts
from baserate.judge.compare import models, versions
from baserate.judge.compare.comparison import Comparator, Comparison
from baserate.judge.history import History
from baserate.judge.segments import gaps, weak_spots
from baserate.judge.thresholds.scores import ModelScores, score_models
from baserate.measure import tables
from baserate.measure.periods import PeriodSlices, measure_periods
from baserate.measure.slices import METRICS, Metric, MetricSettings
from baserate.measure.unlabelled import Unlabelled, unlabelled_rows


@dataclass(frozen=True)
class Assessment:
    """The rules read it, and the report is built from it. Each part is computed on first use."""

    counts: SourceCounts
    objectives: Objectives
    alerts: AlertSettings
    history: History

    @property
    def source(self) -> SourceInfo:
        """What the counts mean."""
        return self.counts.source

    @property
    def window(self) -> Window:
        """The days that are assessed."""
        return self.counts.window

    @property
    def metric_settings(self) -> MetricSettings:
        """The settings that this source's metrics are computed with."""
        return MetricSettings(self.source.positive, self.objectives.beta, self.objectives.costs)

    @cached_property
    def window_counts(self) -> pd.DataFrame:
        """`counts.slices` over the window."""
        return self._in_window(self.counts.slices)

    @cached_property
    def row_totals(self) -> RowTotals:
        """What became of the rows that were read."""
        run = self.counts.run
        return RowTotals.of(self.counts.outcomes, self.window, run.undated if run else {})

    @cached_property
    def slices(self) -> PeriodSlices:
        """Every slice over each period."""
        return measure_periods(self.counts.slices, self.window, self.source.dated, self.metric_settings)

    @property
    def models(self) -> dict[str, int]:
        """The models that have labelled rows in the window, each with its number in `slices`."""
        return self.slices.models

    @cached_property
    def verdicts(self) -> Verdicts:
        """The verdict on the accuracy of each of the `slices`."""
        return verdicts(self.slices.matrices)

    @cached_property
    def lead_metric(self) -> Metric:
        """The metric by which models and segment values are ranked and compared."""
        imbalanced = any(self.verdicts.imbalanced[i] for i in self.models.values())
        return lead_metric(self.slices, self.objectives, self.source.positive, imbalanced)

    @cached_property
    def scores(self) -> dict[str, ModelScores]:
        """The scores of each model that has them."""
        return score_models(self.counts, self.objectives)

    @cached_property
    def unlabelled(self) -> dict[str, Unlabelled]:
        """Each model's rows in the window that got no label. Empty without a positive class."""
        positive, assumed = self.source.positive, self.counts.assumed
        if positive is None or (assumed is None and not self.row_totals.rows["unlabelled"]):
            return {}
        return unlabelled_rows(
            self.window_counts, None if assumed is None else self._in_window(assumed), positive
        )

    @cached_property
    def weak_spots(self) -> list[WeakSpot]:
        """Each model's worst few, by the misses that they account for."""
        columns, cells = self.source.columns, self.counts.cells
        searched = [
            weak_spots.Cells.of_segment(self.window_counts, name) for name in columns.separate_segments
        ]
        if cells is not None:
            searched.append(weak_spots.Cells.of(self._in_window(cells), list(columns.segments)))
        return weak_spots.find(searched, self.alerts.min_drop)

    @cached_property
    def gaps(self) -> list[Gap]:
        """For each model and segment, the values that it treats most differently."""
        return gaps.find(self.slices, has_versions=bool(self.source.columns.version))

    @cached_property
    def comparisons(self) -> list[Comparison]:
        """Each model against a reference model, then each version against the one before it."""
        comparator = Comparator(
            self.lead_metric.name, MetricSettings(self.source.positive, self.objectives.beta)
        )
        found = []
        if len(self.models) > 1:
            found += models.compare(
                comparator, self.counts, self.window_counts, self.history.models_oldest_first
            )
        if self.counts.versions is not None:
            found += versions.compare(comparator, self.counts, self.history.version_days)
        return found

    def figure(self, model: str, name: str) -> Figure:
        """Any metric of a whole model over the window. It is undefined if the source does not allow it."""
        if METRICS[name].needs == "score" and model in self.scores:
            return self.scores[model].metrics[name]
        return self.slices[name].at(self.models[model]) if self.slices.has(name) else Figure()

    def _in_window(self, table: pd.DataFrame) -> pd.DataFrame:
        return tables.between(table, self.window.first, self.window.last)


def assess(counts: SourceCounts, objectives: Objectives, alerts: AlertSettings | None = None) -> Assessment:
    """Assesses the window of `counts`. The settings must call each class by the name that the counts use."""
    return next(assess_each(counts, [counts.window], objectives, alerts))


def assess_each(
    counts: SourceCounts,
    windows: Sequence[Window],
    objectives: Objectives,
    alerts: AlertSettings | None = None,
) -> Iterator[Assessment]:
    """Assesses several nights, oldest first, from counts that were read for all of them."""
    alerts = alerts or AlertSettings.model_validate({})
    history = History(counts, alerts, min(window.last for window in windows))
    return (Assessment(replace(counts, window=window), objectives, alerts, history) for window in windows)
