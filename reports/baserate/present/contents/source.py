"""The figures of one source."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from baserate.data.figures import Estimate, Flags, Ints, MetricInfo
from baserate.data.inputs import Inputs
from baserate.data.row_totals import RowTotals
from baserate.data.window import Window
from baserate.present.contents.model import ComparisonSummary, ModelFigures
from baserate.present.contents.pending import Pending
from baserate.present.contents.trend import Evidence, Trend


@dataclass(frozen=True)
class SliceTable:
    """Every slice over each period, in columns. Whole models come first, and the window before the rest."""

    keys: Mapping[str, np.ndarray]  # model, segment, value and period
    columns: Mapping[str, np.ndarray]  # n, abstained, tp to tn with a positive class, imbalanced and verdict
    metrics: Mapping[str, Estimate]
    lacks_labels: Flags  # it has rows that no label stands for
    # A slice's classes are the entries from its `first_class` up to its `end_class` of the next two.
    first_class: Ints
    end_class: Ints
    classes: Mapping[str, np.ndarray]  # label, support, predicted and hits
    class_metrics: Mapping[str, Estimate]


@dataclass(frozen=True)
class Minimums:
    """How much data some tests need. The page says so where there is too little."""

    group_rows: int  # behind a rate, for a gap between groups
    baseline_days: int  # for a regression
    baseline_cases: int


@dataclass(frozen=True, kw_only=True)
class SourceFigures:
    """All that is shown of a source, besides its findings."""

    name: str
    positive: str | None
    is_of_all_tags: bool  # it is a multi-label source, and these are the figures of its rows as wholes
    target: str | None  # or they are those of this tag
    inputs: Inputs
    dated: bool
    weighted: bool
    is_estimated: bool  # its counts are scaled up from a sample of labels
    window: Window
    has_previous_period: bool
    row_totals: RowTotals
    metrics: Mapping[str, MetricInfo]  # every one, by name
    lead_metric: MetricInfo
    goals: Mapping[str, float]
    beta: float | None
    top_k: int | None
    slices: SliceTable
    models: list[ModelFigures]  # worst first
    pending: Mapping[str, Pending]  # for the models that have provisional rows, the busiest first
    comparisons: list[ComparisonSummary]  # of models, best first
    compared: Mapping[str, Mapping[str, Trend]]  # by metric and model, on one calendar
    label_share: Trend | None  # the share of rows with a label, if some mature ones have none
    segment_metrics: Sequence[str]  # those that each segment value is shown with
    evidence: Mapping[str, Evidence]  # by the id of a finding
    minimums: Minimums
    tags: Sequence["SourceFigures"] = field(default_factory=list)  # the figures of each tag
    worst_tags: Sequence["TagFigures"] = field(default_factory=list)  # each model on each tag, worst first

    @property
    def only_pending(self) -> list[Pending]:
        """The models that have provisional rows, and no figures for the window."""
        judged = {model.name for model in self.models}
        return [each for name, each in self.pending.items() if name not in judged]


class TagFigures(NamedTuple):
    """One model on one tag."""

    source: SourceFigures
    model: ModelFigures
