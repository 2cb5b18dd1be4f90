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
from baserate.data.figures import Figure
from baserate.data.source_counts import SourceCounts
from baserate.judge.thresholds.advice import advise, has_enough
from baserate.measure import tables
from baserate.measure.scores import Histograms, auc_binning_error, calibration, histograms, score_metrics
from baserate.measure.slices import MetricSettings
from baserate.measure.thresholds import threshold_curve

_FEWEST_DAYS_TO_SPLIT = 6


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
        """Every metric that needs scores."""
        return {name: estimate.at(0) for name, estimate in score_metrics(self._histogram).items()}

    @property
    def auc(self) -> float:
        """The ROC AUC."""
        return self.metrics["roc_auc"].value

    @property
    def is_inverted(self) -> bool:
        """Whether the positives clearly get the lower scores."""
        return self.metrics["roc_auc"].high < 0.5 and self.auc < 0.4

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
    days = np.sort(pd.unique(tables.days(table, window.first))).tolist()
    can_split = len(days) >= _FEWEST_DAYS_TO_SPLIT
    holdout_from = window.first + timedelta(days[-(len(days) // 3)]) if can_split else None
    found = {}
    for model, own in tables.by_model(table):
        if (tables.floats(own["weight"]) * tables.floats(own["n"]))[tables.is_labelled(own)].any():
            threshold = for_model(source.threshold, model)
            used = {for_model(counts.thresholds[day], model) for day in window.days}
            is_new = source.deciding_threshold is not None and threshold is not None and used != {threshold}
            found[model] = ModelScores(own, source.positive, objectives, holdout_from, threshold, is_new)
    return found
