"""`SourceCounts`: all that the later steps know of one source."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple

import pandas as pd

from baserate.config.columns import Columns
from baserate.config.tasks import TaskSettings
from baserate.count.plan import Threshold
from baserate.data.inputs import Inputs
from baserate.data.row_totals import Outcome
from baserate.data.run_record import RunRecord
from baserate.data.window import Window

# The sums that every table of counts has. Without a weight column, all three are equal.
SUMS = ("n", "weight", "weight_squares")
DECISION_DAYS = 70  # before a report's date: enough for a moved threshold's finding, and its baseline
AGE_DAYS = 366  # before the window: how far back the labels' ages are read


class Stratum(NamedTuple):
    """The rows of one day that had the same chance of a label."""

    day: date
    model: str
    predicted: str
    name: str | None  # as in "score 0.2 to 0.5, region east"; None when the prediction alone makes it
    target: str | None = None


@dataclass(frozen=True, kw_only=True)
class SourceInfo:
    """What a source's counts mean."""

    name: str
    columns: Columns
    positive: str | None = None
    has_scores: bool = False  # of the positive class: from a score, or from a confidence between two classes
    unknown_answers: frozenset[str] = frozenset()  # the classes that are predicted, and never the truth
    suggested_map: Mapping[str, str] = field(default_factory=dict)  # for those, where the counts support one
    # Today's. Beside logged predictions it decides nothing, and only says where the scores were cut.
    threshold: Threshold | None = None
    assumes_labels: bool = False  # a mature row that got no label takes `labels.missing`
    labels_have_times: bool = False
    label_delay_days: int = 0
    sampled_by: Sequence[str] = ()
    is_sampled: bool = False  # the labelled rows' weights make them stand for the others too
    inputs: Inputs = field(default_factory=Inputs)
    in_files: bool = True  # or else in a database
    tasks: TaskSettings = field(default_factory=TaskSettings)
    unscored_classes: Sequence[str] = ()  # with `class_scores`: the true ones that have no column there
    tags: Sequence[str] = ()  # all those of a multi-label source
    target: str | None = None  # the one of them that the counts are about, once they are split by tag

    @property
    def is_of_all_tags(self) -> bool:
        """Whether the counts are a multi-label source's rows as wholes. Those with any tag are `positive`."""
        return self.tasks.has_tags and self.target is None

    @property
    def tests(self) -> int:
        """How many tags are each tested alone. They share each test's significance level (Bonferroni)."""
        return 1 if self.target is None else len(self.tags)

    @property
    def dated(self) -> bool:
        """Whether the rows have times. If not, they are all stored as one day."""
        return bool(self.columns.time)

    @property
    def deciding_threshold(self) -> Threshold | None:
        """The threshold that turns scores into predictions; None when the log holds the predictions."""
        return None if self.columns.has_answers else self.threshold


@dataclass(frozen=True, kw_only=True)
class SourceCounts:
    """One source's counts by day, read for the report on `window`.

    Most tables have the columns `day`, `model`, `actual` and `predicted`, the `SUMS`, and those named beside
    it. `actual` is null for rows without a label. A key can occur more than once, so sum before use. Text
    columns are categorical, with sorted categories; all that hold a class share theirs. A table is None
    when the source has no such counts.

    `volume` and `volume_squares` weigh the rows as they were logged, for figures that need no label. They
    differ from the weights in a source that `is_sampled`. There the labelled rows carry the weight of the
    others, and a row without a label has a weight only if nothing stands for it.

    The rows on which a model abstained are only in `all_slices`. As a multi-label source is read, each table
    also has `target`. `judge/targets.py` splits it into ordinary counts, for the whole rows and each tag.
    """

    source: SourceInfo
    window: Window
    nightly: bool  # the report's date should be a whole day of rows; a file given by hand can end anywhere
    thresholds: Mapping[date, Threshold | None]  # every stored day, oldest first, and its threshold if any
    outcomes: Sequence[Outcome]  # from the window's first day on

    # The whole history. `segment` (null for a whole model) and `value`; `fp_cost` and `fn_cost` if summed.
    slices: pd.DataFrame
    # The same with what few figures need: the rows that are `abstained`, or else those of each `target`
    # and the whole rows' own classes. None if there is no such thing.
    all_slices: pd.DataFrame | None = None
    # The whole history, with a row for each `day` and `model` that has scores: see `measure/score_days.py`.
    score_days: pd.DataFrame | None = None
    # The last `DECISION_DAYS`, in a log with decisions and scores: `day`, `model`, `edge`, and the rows
    # that were `flagged` and `passed`. A model that one cut explains without fault may be left out.
    decisions: pd.DataFrame | None = None
    # These start on the window's first day.
    cells: pd.DataFrame | None = None  # `value_0`, `value_1`, ...: one for each of `columns.segments`
    scores: pd.DataFrame | None = None  # `edge` of the score's bin, `score_sum`, `score_squares`, the costs
    # These two are binary problems, of `TAGGED` rows and others. They are like `scores`, without the costs.
    # By `target`, a class, with the sums `log_losses` and `in_top_k`.
    class_scores: pd.DataFrame | None = None
    # Only labelled rows, and no `predicted`. The right ones are tagged.
    confidences: pd.DataFrame | None = None
    answer_scores: pd.DataFrame | None = None  # `edge` of the confidence, or of the predicted class's score
    pairs: pd.DataFrame | None = None  # `reference`: the first model's prediction for the same rows
    assumed: pd.DataFrame | None = None  # the whole models' rows that took `labels.missing`
    # Not in a replay: `segment`, `value`, the costs, and the `edge` of a coarse bin, which is NaN for rows
    # without a score. Any day may lack a model's bins for a segment, and then lacks them all.
    segment_scores: pd.DataFrame | None = None
    # Like `scores`, for the days before the window that estimates learn from.
    earlier_scores: pd.DataFrame | None = None
    # It reaches back to the last days of the version before the window's.
    versions: pd.DataFrame | None = None  # `version`, `segment` and `value`
    # From `AGE_DAYS` before the window, or as far back as `versions`.
    # `version`; `label_age` in days, null if no label came; `actual_until_then`, the class assumed meanwhile.
    # A label that `is_undated` has an age of 0.
    ages: pd.DataFrame | None = None

    unmeasured_strata: Sequence[Stratum] = ()  # those that no label stands for, from the window on
    label_feed: Sequence[date] = ()  # the days on which labels came, oldest first
    run: RunRecord | None = None  # None when a past night is replayed
    is_replay: bool = False  # the counts are for many nights, which are only replayed

    @property
    def measured(self) -> pd.DataFrame:
        """The table that gives every metric of the slices."""
        return self.slices if self.all_slices is None else self.all_slices

    @property
    def traffic(self) -> pd.DataFrame:
        """`slices` with every row that was logged. One that got no answer counts as having no label."""
        if "abstained" not in (table := self.measured):
            return self.slices
        return table.assign(actual=table["actual"].mask(table["abstained"]))
