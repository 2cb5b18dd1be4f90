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
from baserate.judge.sampling import more_labels, search
from baserate.judge.sampling.bias import Bias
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

    @cached_property
    def metric_settings(self) -> MetricSettings:
        """The settings that this source's metrics are computed with."""
        never = {
            model: predictions
            for model, found in self.biases.items()
            if (predictions := {each.predicted for each in found.by_prediction if each.is_never_labelled})
        }
        return replace(MetricSettings.of(self.source, self.objectives), never_labelled=never)

    @cached_property
    def biases(self) -> dict[str, Bias]:
        """The models whose labels in the window are a biased sample. What rests on those is not judged."""
        if not self.row_totals.rows["unlabelled"]:
            return {}
        return search.find(self.counts, MetricSettings.of(self.source, self.objectives))

    @property
    def is_estimated(self) -> bool:
        """Whether the window's counts are scaled up from a sample of labels."""
        return self.source.is_sampled and self.row_totals.rows["unlabelled"] > 0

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
        slices = self.slices
        withheld = slices.lacks_labels() | slices.in_period("provisional")
        models, segments = slices.keys["model"].to_numpy(), slices.keys["segment"].to_numpy()
        for model, found in self.biases.items():
            withheld |= (models == model) & (slices.is_whole | (segments != found.fair_segment))
        last_day = [model for model, day in self.history.biased_days.pairs if day == self.window.last]
        withheld |= slices.in_period("day") & slices.keys["model"].isin(last_day).to_numpy()
        return verdicts(slices.matrices, withheld=withheld)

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
    def fair_scores(self) -> dict[str, ModelScores]:
        """Those of `scores` that may be judged, and advised from."""
        return {model: each for model, each in self.scores.items() if self.is_fair(model)}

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
        found = weak_spots.find(searched, self.alerts.min_drop)
        return [spot for spot in found if self.is_fair(spot.model)]

    @cached_property
    def gaps(self) -> list[Gap]:
        """For each model and segment, the values that it treats most differently."""
        found = gaps.find(self.slices, has_versions=bool(self.source.columns.version))
        return [gap for gap in found if self.is_fair(gap.model, gap.segment)]

    @cached_property
    def comparisons(self) -> list[Comparison]:
        """Each model against a reference model, then each version against the one before it."""
        settings = replace(MetricSettings.of(self.source, self.objectives), costs=None)
        comparator, counts, found = Comparator(self.lead_metric.name, settings), self.counts, []
        if len(self.models) > 1:
            found += models.compare(comparator, counts, self.window_counts, self.history.models_oldest_first)
            found = [each for each in found if self.is_fair(each.first)]
        if counts.versions is not None:
            counts = replace(counts, versions=self.history.biased_days.removed_from(counts.versions))
            found += versions.compare(comparator, counts, self.history.version_days)
        return [replace(each, is_estimated=self.is_estimated) for each in found if self.is_fair(each.model)]

    def is_fair(self, model: str, segment: str | None = None) -> bool:
        """Whether a model's labels are a fair sample of its rows, or of each value of one segment."""
        return model not in self.biases or (
            segment is not None and segment == self.biases[model].fair_segment
        )

    def labels_to_halve_recall(self, model: str) -> int | None:
        """How many more labels would halve the interval of a model's recall; None if no number would."""
        if (rows := self.unlabelled.get(model)) is None:
            return None
        measured, i = (
            (self.biases[model].corrected, 0) if model in self.biases else (self.slices, self.models[model])
        )
        if measured.lacks_labels()[i] or (model in self.biases and not self.biases[model].estimates):
            return None
        return more_labels.to_halve_recall(measured.matrices.binary, i, rows.all_flagged, rows.all_passed)

    def figure(self, model: str, name: str) -> Figure:
        """Any metric of a whole model over the window. It is undefined if the source does not allow it."""
        if METRICS[name].needs == "score" and model in self.scores:
            is_known = not self.slices.lacks_labels()[self.models[model]]
            return self.scores[model].metrics[name] if is_known else Figure()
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
