"""The figures of one model."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from baserate.data.curves import BestFor, CalibrationBin, ConfidenceCurve, Curve, Cut, OperatingPoint
from baserate.data.figures import Figure
from baserate.data.segments import Gap, WeakSpot
from baserate.present.contents.trend import Mark, Trend

CLASS_SCORE_METRICS = ("roc_auc", "average_precision")  # what a class's own score gives


class Cells(NamedTuple):
    """The positive class against the rest."""

    tp: float
    fp: float
    fn: float
    tn: float


class ClassFigures(NamedTuple):
    """One class of a model."""

    label: str
    support: float
    share: float  # of the model's labelled rows
    metrics: Mapping[str, Figure]  # recall, precision and f1; then any of coverage and `CLASS_SCORE_METRICS`
    mistaken_for: Sequence[tuple[str, float]]  # its commonest wrong answers, each with its share of the class


class Confused(NamedTuple):
    """One cell of a confusion matrix."""

    actual: str
    predicted: str
    weight: float
    share: float  # of the true class; NaN if that has no weight
    is_counted: bool  # its weight is its number of rows


class ComparisonSummary(NamedTuple):
    """One model or version against another."""

    sign: int  # 1 for better, -1 for worse, and 0 for too close to call
    headline: str
    evidence: str


@dataclass(frozen=True, kw_only=True)
class ValueFigures:
    """One value of a segment."""

    segment: str
    value: str | None
    rows: float  # that have a label
    cases: float | None  # those of the positive class, if there is one
    metrics: Mapping[str, Figure]  # the source's `segment_metrics`
    shortfall: float  # how much worse than the model's lead metric even the better end of its interval is
    is_thin: bool  # it has too few cases to be ranked
    trend: Trend | None  # of the lead metric
    shortfalls: Sequence[float]  # how much worse than the model's figure each of the trend's is


@dataclass(frozen=True, kw_only=True)
class ScoreFigures:
    """What is drawn of a model's scores, or of its score for one class."""

    positive: str
    metrics: Mapping[str, Figure]
    best_for_aims: Sequence[BestFor]
    conclusion: str
    recommended: OperatingPoint | None  # None to keep today's threshold
    grounds: str  # the remark on the recommended threshold, new or today's; empty without advice
    threshold: float | None  # the one in use, where it is known
    threshold_is_new: bool  # some rows were decided otherwise, so its figures are what it would have given
    curve: Curve  # over the window
    days: Sequence[date]  # those that the curve covers
    is_binary: bool  # there are two true classes, so the curve also gives the accuracy
    auc_binning_error: float
    base_rate_brier: float  # the Brier score of always giving the prevalence
    reliability: list[CalibrationBin]  # empty unless the scores are probabilities


class ClassScoreFigures(NamedTuple):
    """What one class's score gives."""

    metrics: Mapping[str, Figure]  # the `CLASS_SCORE_METRICS`
    recommended_threshold: float | None  # None to keep today's decisions


@dataclass(frozen=True, kw_only=True)
class ConfidenceFigures:
    """What is drawn of a model's confidence."""

    curve: ConfidenceCurve
    reliability: list[CalibrationBin]
    conclusion: str  # on the cut that meets the goal on accuracy


@dataclass(frozen=True, kw_only=True)
class ModelDetail:
    """What a report holds only for its worst models."""

    classes: list[ClassFigures]  # the positive one, then the largest first
    confusion: list[Confused]  # largest first; with many classes, only the largest errors
    confusion_left_out: int
    unlabelled_predictions: Collection[str]  # the classes whose column of the matrix is unknown
    trends: Mapping[str, Trend]  # by metric; empty for a single day, or with biased labels
    estimates: Mapping[str, Trend]  # the same for provisional days
    marks: list[Mark]
    values: list[ValueFigures]  # of all its segments, worst first
    values_left_out: int
    scores: ScoreFigures | None
    class_scores: list[ScoreFigures]  # of its weakest classes
    confidence: ConfidenceFigures | None
    weak_spots: list[WeakSpot]
    gaps: list[Gap]
    versions: list[ComparisonSummary]
    untested: list[str]  # the classes with too little history to test for a regression

    MOST_IN_A_MATRIX = 8  # classes


@dataclass(frozen=True, kw_only=True)
class ModelFigures:
    """One whole model over the window."""

    name: str
    rows: float
    all_rows: float  # with a label or not
    answers: tuple[float, float] | None  # if it may abstain: the rows that it answered, and all its rows
    verdict: str | None  # None when its labels allow none
    caveat: str | None  # a few words on why it cannot be called well, although nothing is open
    imbalanced: bool
    largest_class: str
    cells: Cells | None  # None without a positive class
    metrics: Mapping[str, Figure]  # those that the source allows
    changes: Mapping[str, float]  # since the previous period, where there is one
    bounds: Mapping[str, tuple[float, float]]  # what precision and recall could be with the unlabelled rows
    lacks_labels: bool  # it has rows that no label stands for
    estimates: Mapping[str, Figure] | None  # if its labels are biased: the corrected figures that can be had
    labels_to_halve_recall: int | None
    thresholds: list[BestFor]  # empty without scores, and with no point if the labels are biased
    recommended_threshold: float | None  # None to keep today's
    own_thresholds: Mapping[tuple[str | None, str | None], float | None]  # recommended, by segment and value
    class_scores: Mapping[str, ClassScoreFigures]
    confidence_cut: Cut | None
    detail: ModelDetail | None

    @property
    def cases(self) -> float:
        """The rows of the positive class."""
        return self.cells.tp + self.cells.fn if self.cells else 0
