"""One model's scores in the values of its segments, from their coarse bins."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from baserate.data.curves import Curve
from baserate.data.keys import SliceKey
from baserate.data.source_counts import SourceCounts
from baserate.judge.thresholds.choice import Choice
from baserate.judge.thresholds.goals import movable_goals
from baserate.judge.thresholds.in_use import InUse, followed
from baserate.judge.thresholds.scores import ModelScores
from baserate.measure import tables
from baserate.measure.slices import MetricSettings
from baserate.measure.thresholds import threshold_curve

_MOST_UNSCORED = 0.05  # of the cases; with more, the curve promises too much
_NO_CAPACITY = 1e-9  # 0 would mean no limit


@dataclass(frozen=True)
class ValueScores:
    """One value's scores, on the window's days that have bins."""

    counts: SourceCounts
    key: SliceKey
    model: ModelScores
    recent: pd.DataFrame  # its part of `SourceCounts.segment_scores`, with the provisional days

    @cached_property
    def table(self) -> pd.DataFrame:
        """Over the window."""
        return tables.between(self.recent, self.counts.window.first, self.counts.window.last)

    @cached_property
    def curve(self) -> Curve:
        """Of the rows that have a score."""
        objectives, (threshold, is_new) = self.model.objectives, self.in_use
        settings = MetricSettings(self.model.positive, objectives.beta, objectives.costs)
        days = self.table["day"].nunique()
        return threshold_curve(_scored(self.table), settings, days, threshold if is_new else None)

    @cached_property
    def unscored_share(self) -> float:
        """The share of its cases that have no score, or 0 if they are too few to matter."""
        cases = tables.floats(self.table["weight"]) * tables.equals(self.table["actual"], self.model.positive)
        share = float(cases[self.table["edge"].isna().to_numpy()].sum() / (cases.sum() or 1))
        return share if share > _MOST_UNSCORED else 0

    @cached_property
    def followed(self) -> InUse:
        """The threshold that its latest logged predictions follow."""
        scored = _scored(self.recent)
        is_known = self.model.has_logged_predictions and len(scored)
        return followed(self.counts, scored) if is_known else InUse(None, False)

    @property
    def in_use(self) -> InUse:
        """The model's threshold, unless the value's latest logged predictions follow another."""
        model, own = self.model, self.followed
        if own.threshold is None:
            return InUse(model.threshold, model.threshold_is_new and not model.has_logged_predictions)
        if model.threshold is None or self.tells_apart(own.threshold, model.threshold):
            return own
        return own._replace(threshold=model.threshold)

    def tells_apart(self, *thresholds: float) -> bool:
        """Whether the thresholds lie in different bins of it."""
        edges = np.unique(tables.floats(_scored(self.recent)["edge"]))
        return len(set(edges.searchsorted(thresholds, "right").tolist())) > 1

    def choice(self, capacity: float | None = None) -> Choice:
        """Its thresholds, held against the segment's goals and so many reviews a day."""
        model, spare = self.model, None if capacity is None else max(capacity, _NO_CAPACITY)
        goal = model.objectives.segment_goals.get(str(self.key.segment), {})
        own = model.objectives.model_copy(update={"goal": goal, "class_goals": {}, "review_capacity": spare})
        return Choice(self.curve, own, movable_goals(own, model.positive, model.classes))


def score_values(counts: SourceCounts, name: str, model: ModelScores) -> dict[SliceKey, ValueScores]:
    """The values of a model that have bins on some day of the window."""
    if (table := counts.segment_scores) is None:
        return {}
    table = tables.where(table, tables.equals(table["model"], name))
    if not len(table):
        return {}
    keys, numbers = tables.distinct(table, ["segment", "value"])
    found = (
        ValueScores(counts, _key(name, *pair), model, tables.where(table, numbers == i))
        for i, pair in enumerate(keys.to_numpy().tolist())
    )
    return {each.key: each for each in found if len(each.table)}


def _key(model: str, segment: str, value: object) -> SliceKey:
    return SliceKey(model, segment=segment, value=value if isinstance(value, str) else None)


def _scored(table: pd.DataFrame) -> pd.DataFrame:
    return tables.where(table, table["edge"].notna().to_numpy())
