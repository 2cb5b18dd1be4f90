"""Threshold advice for one value of a segment, from its coarse score bins.

The value's threshold is chosen as a model's is, by the costs or F-score and the segment's goals, within the
capacity that the rest of the model leaves. It is not recommended if the model's advice would then undo it.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from baserate.data.curves import Curve, OperatingPoint
from baserate.data.keys import SLICE_COLUMNS, SliceKey
from baserate.data.source_counts import SourceCounts
from baserate.judge.thresholds import advice
from baserate.judge.thresholds.choice import Choice
from baserate.judge.thresholds.goals import movable_goals
from baserate.judge.thresholds.in_use import InUse, followed
from baserate.judge.thresholds.scores import ModelScores
from baserate.measure import tables
from baserate.measure.slices import MetricSettings
from baserate.measure.thresholds import threshold_curve

_NO_CAPACITY = 1e-9  # 0 would mean no limit


@dataclass(frozen=True)
class ValueScores:
    """One model's scores in one value of a segment, on the window's days that have bins."""

    key: SliceKey
    model: ModelScores
    table: pd.DataFrame  # its part of `SourceCounts.segment_scores`
    in_use: InUse

    @cached_property
    def curve(self) -> Curve:
        """Of the rows that have a score."""
        objectives, (threshold, is_new) = self.model.objectives, self.in_use
        settings = MetricSettings(self.model.positive, objectives.beta, objectives.costs)
        days = self.table["day"].nunique()
        return threshold_curve(_scored(self.table), settings, days, threshold if is_new else None)

    @property
    def unscored_share(self) -> float:
        """Of the cases that were missed, the share that have no score."""
        table, positive = self.table, self.model.positive
        is_missed = tables.equals(table["actual"], positive) & ~tables.equals(table["predicted"], positive)
        missed = tables.floats(table["weight"]) * is_missed
        return float(missed[table["edge"].isna().to_numpy()].sum() / (missed.sum() or 1))

    @cached_property
    def choice(self) -> Choice:
        """Its thresholds, held against the segment's goals and the capacity that is left for it."""
        model, whole = self.model, self.model.objectives
        spare = whole.review_capacity and max(whole.review_capacity - self._flagged_elsewhere, _NO_CAPACITY)
        goal = whole.segment_goals.get(str(self.key.segment), {})
        own = whole.model_copy(update={"goal": goal, "class_goals": {}, "review_capacity": spare})
        return Choice(self.curve, own, movable_goals(own, model.positive, model.classes))

    @cached_property
    def recommended(self) -> OperatingPoint | None:
        """A threshold of its own that is clearly better than today's, and that the model's advice allows."""
        point = advice.recommend(self.choice, None).point if advice.has_enough(self.curve) else None
        return None if point is None or self.would_be_undone(point) else point

    @property
    def at_models_advice(self) -> OperatingPoint:
        """What it gives once the model's advice is followed. A bin that this splits is not flagged."""
        threshold = self.model.recommendation.threshold
        return self.curve.today if threshold is None else self.curve.at(threshold)

    def would_be_undone(self, point: OperatingPoint) -> bool:
        """Whether, with this point here, the whole model would be told to go back to a single threshold."""
        whole = self.model.choice
        scale = whole.curve.days / self.curve.days
        mixed = self._models_point.plus(point, scale).plus(self.at_models_advice, -scale)
        with_it = replace(whole, curve=replace(whole.curve, today=mixed))
        return advice.recommend(with_it, None).point is not None

    @property
    def _models_point(self) -> OperatingPoint:
        return self.model.recommendation.point or self.model.curve.today

    @property
    def _flagged_elsewhere(self) -> float:
        """The rows a day that the model flags in its other values."""
        whole, own = self._models_point.flagged, self.at_models_advice.flagged
        return whole / self.model.curve.days - own / self.curve.days


def of_value(counts: SourceCounts, key: SliceKey, model: ModelScores) -> ValueScores | None:
    """None if no day of the window has bins for it."""
    if (table := counts.segment_scores) is None:
        return None
    is_own = np.all([tables.equals(table[name], getattr(key, name)) for name in SLICE_COLUMNS], axis=0)
    recent, window = tables.where(table, is_own), counts.window
    own = tables.between(recent, window.first, window.last)
    return ValueScores(key, model, own, _in_use(counts, model, _scored(recent))) if len(own) else None


def _in_use(counts: SourceCounts, model: ModelScores, recent: pd.DataFrame) -> InUse:
    """The model's threshold, unless the value's latest logged predictions follow another."""
    models = InUse(model.threshold, model.threshold_is_new and not model.has_logged_predictions)
    if not model.has_logged_predictions or not len(recent):
        return models
    own = followed(counts, recent)
    if own.threshold is None:
        return models
    if model.threshold is None:
        return own
    edges = np.unique(tables.floats(recent["edge"]))
    bins_apart = abs(np.subtract(*edges.searchsorted([own.threshold, model.threshold], "right")))
    return own if bins_apart else own._replace(threshold=model.threshold)


def _scored(table: pd.DataFrame) -> pd.DataFrame:
    return tables.where(table, table["edge"].notna().to_numpy())
