"""Each model's scores over the window: their metrics, their curves and the advice from them."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property

import numpy as np
import pandas as pd

from baserate.config.objectives import Objectives
from baserate.count.plan import for_model
from baserate.data.curves import Advice, CalibrationBin, Curve
from baserate.data.figures import Estimate, Figure
from baserate.data.source_counts import SourceCounts
from baserate.judge.thresholds.advice import advise, has_enough
from baserate.measure import days, tables
from baserate.measure.scores import Histograms, auc_binning_error, calibration, histograms, score_metrics
from baserate.measure.slices import METRICS, MetricSettings
from baserate.measure.thresholds import threshold_curve

_FEWEST_DAYS_TO_SPLIT = 6
_FEWEST_PASSED_ABOVE = 5


@dataclass(frozen=True)
class ModelScores:
    """One model's scores. Advice is chosen on the `tuning` days and checked on the later `holdout` days."""

    table: pd.DataFrame  # its part of `SourceCounts.scores`
    positive: str
    objectives: Objectives
    holdout_from: date | None  # None when the window has too few days to split
    threshold: float | None  # the one in use, where it is known
    threshold_is_new: bool  # some of the days were decided by an earlier one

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
        if not self._histogram.are_probabilities[0]:
            return []
        bins = zip(*(each[0].tolist() for each in calibration(self._histogram)), strict=True)
        return [CalibrationBin(score / n, positives / n) for n, score, positives in bins if n]

    @cached_property
    def curve(self) -> Curve:
        """Over the whole window."""
        return self._curve(self.table)

    @property
    def tuning(self) -> Curve:
        """Over the earlier days; or the whole window, if either part would have too few cases."""
        return self._split[0]

    @property
    def holdout(self) -> Curve:
        """Over the later days; or the whole window, if either part would have too few cases."""
        return self._split[1]

    @cached_property
    def advice(self) -> list[Advice]:
        """A threshold for each aim, the config's own aims first."""
        return advise(self.objectives, self.curve, self.tuning, self.holdout)

    @property
    def recommended(self) -> Advice | None:
        """The first piece of advice that is worth following."""
        return next((each for each in self.advice if each.recommended), None)

    @cached_property
    def _histogram(self) -> Histograms:
        return histograms(self.table, ["model"], self.positive)[1]

    @cached_property
    def _split(self) -> tuple[Curve, Curve]:
        if self.holdout_from is not None:
            later = tables.days(self.table, self.holdout_from) >= 0
            tuning, holdout = (self._curve(tables.where(self.table, rows)) for rows in (~later, later))
            if has_enough(tuning) and has_enough(holdout):
                return tuning, holdout
        return self.curve, self.curve

    def _curve(self, table: pd.DataFrame) -> Curve:
        settings = MetricSettings(self.positive, self.objectives.beta, self.objectives.costs)
        new_threshold = self.threshold if self.threshold_is_new else None
        return threshold_curve(table, settings, table["day"].nunique(), new_threshold)


def score_models(counts: SourceCounts, objectives: Objectives) -> dict[str, ModelScores]:
    """The models that have labelled rows with scores in the window."""
    source, window = counts.source, counts.window
    if counts.scores is None or source.positive is None:
        return {}
    table = tables.between(counts.scores, window.first, window.last)
    # Days that were counted before the config named a score have none, so this goes by the table's days.
    scored = np.sort(pd.unique(tables.days(table, window.first))).tolist()
    can_split = len(scored) >= _FEWEST_DAYS_TO_SPLIT
    holdout_from = window.first + timedelta(scored[-(len(scored) // 3)]) if can_split else None
    found = {}
    for model, own in tables.by_model(table):
        if (tables.floats(own["weight"]) * tables.floats(own["n"]))[tables.is_labelled(own)].any():
            threshold = for_model(source.threshold, model)
            used = {for_model(counts.thresholds[day], model) for day in window.days}
            is_new = source.deciding_threshold is not None and threshold is not None and used != {threshold}
            found[model] = ModelScores(own, source.positive, objectives, holdout_from, threshold, is_new)
    return found


def _widened(whole: Estimate, daily: Estimate, by_day: Histograms) -> Estimate:
    """One figure from 0 to 1 of a period, with its interval widened by how its daily values vary."""
    parts, sizes = (
        days.in_clusters(each, np.array([by_day.size]))
        for each in days.parts_of_means(daily.value[None], by_day.weight[None])
    )
    wide = days.with_variance(whole, days.extra_variance(parts, sizes, days.variance_of(whole)))
    return Estimate(wide.value, np.maximum(wide.low, 0), np.minimum(wide.high, 1))
