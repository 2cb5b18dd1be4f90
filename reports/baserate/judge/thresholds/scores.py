"""Each model's scores over the window: their metrics, their curves and the advice from them."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property

import numpy as np
import pandas as pd

from baserate.config.objectives import Objectives
from baserate.data.curves import BestFor, CalibrationBin, Curve, OperatingPoint
from baserate.data.figures import Estimate, Figure
from baserate.data.keys import SliceKey
from baserate.data.source_counts import SourceCounts
from baserate.judge.thresholds import advice, aims
from baserate.judge.thresholds.choice import Choice
from baserate.judge.thresholds.goals import movable_goals
from baserate.judge.thresholds.in_use import in_use
from baserate.measure import days, tables
from baserate.measure.metrics.scores import (
    Histograms,
    auc_binning_error,
    histograms,
    reliability,
    score_metrics,
)
from baserate.measure.slices import METRICS, MetricSettings
from baserate.measure.thresholds import threshold_curve

_FEWEST_DAYS_TO_SPLIT = 6  # for the last third of them to be checked alone
_FEWEST_PASSED_ABOVE = 5  # rows that outscore a quarter of the flagged ones, to suggest a confidence


@dataclass(frozen=True)
class ModelScores:
    """One model's scores over the window."""

    table: pd.DataFrame  # its part of `SourceCounts.scores`
    positive: str
    objectives: Objectives
    threshold: float | None  # the one in use, where it is known
    threshold_is_new: bool  # some of the rows were decided otherwise
    has_logged_predictions: bool
    lacks_labels: bool  # it has rows that no label stands for
    is_one_of_many: bool = False  # the table is one of the `class_scores`
    # `policy.py` sets these two.
    split_by: str | None = None  # the segment whose values already have different thresholds
    own_thresholds: Mapping[SliceKey, OperatingPoint] = field(default_factory=dict)  # recommended for values

    @cached_property
    def metrics(self) -> Mapping[str, Figure]:
        """Every metric that needs scores. The intervals allow for good and bad days."""
        found, by_day = score_metrics(self._histogram), histograms(self.table, ["day"], self.positive)[1]
        if by_day.size >= days.FEWEST_DAYS:
            found = {
                name: _widened(found[name], each, by_day) for name, each in score_metrics(by_day).items()
            }
        return {name: estimate.at(0) for name, estimate in found.items()}

    @property
    def auc(self) -> float:
        """The ROC AUC."""
        return self.value("roc_auc")

    def value(self, metric: str) -> float:
        """One of `metrics` without its interval, which is the slow part."""
        return float(METRICS[metric].formula(self._histogram).value[0])

    @property
    def is_inverted(self) -> bool:
        """Whether the positives clearly get the lower scores."""
        return self.auc < 0.4 and self.metrics["roc_auc"].high < 0.5

    @property
    def look_like_confidences(self) -> bool:
        """Whether all lie from 0.5 to 1, with many passed rows above the flagged rows' lower quartile."""
        edge, rows = tables.floats(self.table["edge"]), tables.floats(self.table["n"])
        if edge.min() < 0.5 or edge.max() > 1:
            return False
        is_flagged = tables.equals(self.table["predicted"], self.positive)
        if not rows[is_flagged].any():
            return False
        quartile = np.quantile(edge[is_flagged], 0.25, weights=rows[is_flagged], method="inverted_cdf")
        above = rows[~is_flagged & (edge > quartile)].sum()
        return bool(above >= max(_FEWEST_PASSED_ABOVE, 0.25 * rows[~is_flagged].sum()))

    @property
    def auc_binning_error(self) -> float:
        """The most that the exact ROC AUC can differ from `auc`."""
        return float(auc_binning_error(self._histogram)[0])

    @property
    def reliability(self) -> list[CalibrationBin]:
        """The points of the reliability diagram; none unless the scores are probabilities."""
        return reliability(self._histogram)

    @cached_property
    def curve(self) -> Curve:
        """Over the whole window."""
        return self._curve(self.table)

    @cached_property
    def days(self) -> list[date]:
        """The days that have scores. Those that were counted before the config named a score have none."""
        return list(tables.distinct(self.table, ["day"])[0]["day"])

    @cached_property
    def classes(self) -> set[str]:
        """The true classes. With more than two, a threshold only tells the positive one from the rest."""
        return {self.positive, *self.table["actual"].dropna().unique()}

    @cached_property
    def choice(self) -> Choice:
        """The thresholds of the whole window, held against the objectives."""
        return Choice(
            self.curve, self.objectives, movable_goals(self.objectives, self.positive, self.classes)
        )

    @cached_property
    def latest(self) -> Choice | None:
        """The same for the last third of the days; None if those are too few, or have too few cases."""
        if len(self.days) < _FEWEST_DAYS_TO_SPLIT:
            return None
        curve = self._curve(tables.between(self.table, self.days[-(len(self.days) // 3)], self.days[-1]))
        return replace(self.choice, curve=curve) if advice.has_enough(curve) else None

    @property
    def obstacle(self) -> advice.Obstacle | None:
        """What rules out any advice."""
        if self.lacks_labels:
            return "lacks_labels"
        if not advice.has_enough(self.curve):
            return "too_few"
        is_wrong = self.is_inverted or (self.has_logged_predictions and self.look_like_confidences)
        return "wrong_scores" if is_wrong else None

    @cached_property
    def recommendation(self) -> advice.Recommendation:
        """The one threshold to move to, or why to keep today's."""
        if obstacle := self.obstacle:
            return advice.Recommendation(obstacle)
        if self.split_by or self.own_thresholds:
            return advice.Recommendation("by_value")
        return advice.recommend(self.choice, self.latest)

    @cached_property
    def best_for_aims(self) -> list[BestFor]:
        """The best threshold for each aim alone, the config's own aims first."""
        return aims.best_for_each(self.choice)

    @cached_property
    def _histogram(self) -> Histograms:
        return histograms(self.table, ["model"], self.positive)[1]

    def _curve(self, table: pd.DataFrame) -> Curve:
        settings = MetricSettings(self.positive, self.objectives.beta, self.objectives.costs)
        new_threshold = self.threshold if self.threshold_is_new else None
        return threshold_curve(table, settings, table["day"].nunique(), new_threshold)


def score_models(
    counts: SourceCounts, objectives: Objectives, lacking_labels: Collection[str]
) -> dict[str, ModelScores]:
    """The models that have labelled rows with scores in the window."""
    source, window = counts.source, counts.window
    if counts.scores is None or source.positive is None:
        return {}
    found = {}
    for model, recent in tables.by_model(tables.between(counts.scores, window.first, window.date)):
        own = tables.between(recent, window.first, window.last)
        if has_labels(own):
            found[model] = ModelScores(
                own,
                source.positive,
                objectives,
                *in_use(counts, model, recent),
                has_logged_predictions=bool(source.columns.predicted),
                lacks_labels=model in lacking_labels,
            )
    return found


def has_labels(table: pd.DataFrame) -> bool:
    """Whether any row of a table has a label of its own, and some weight."""
    return bool((tables.floats(table["weight"]) * tables.floats(table["n"]))[tables.is_labelled(table)].any())


def _widened(whole: Estimate, daily: Estimate, by_day: Histograms) -> Estimate:
    """One figure from 0 to 1 of a period, with its interval widened by how its daily values vary."""
    parts, sizes = (
        days.in_clusters(each, np.array([by_day.size]))
        for each in days.parts_of_means(daily.value[None], by_day.weight[None])
    )
    wide = days.with_variance(whole, days.extra_variance(parts, sizes, days.variance_of(whole)))
    return Estimate(wide.value, np.maximum(wide.low, 0), np.minimum(wide.high, 1))
