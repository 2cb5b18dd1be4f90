"""Everything that is known of one source on one night. Findings and the report are both made from it."""

from dataclasses import dataclass, field
from datetime import date
from functools import cached_property

import numpy as np

from baserate.config.model import Source
from baserate.count.plan import Plan, Threshold
from baserate.judge.advice import Scoring
from baserate.judge.verdict import Verdicts
from baserate.measure.arrays import Flags
from baserate.measure.intervals import Estimate
from baserate.measure.slices import METRICS, Measured, Metric
from baserate.store.window import Fates, Unlabelled, Window


@dataclass(frozen=True)
class Assessment:
    plan: Plan
    source: Source
    positive: str | None
    window: Window
    fates: Fates
    # By period, model, segment and value. The periods are window, day, provisional, and before (the window).
    slices: Measured
    verdicts: Verdicts
    daily: Measured  # whole models, by model and day
    scores: dict[str, Scoring] = field(default_factory=dict)
    unlabelled: dict[str, Unlabelled] = field(default_factory=dict)
    class_goals: dict[str, dict[str, float]] = field(default_factory=dict)  # by the class's own name
    thresholds: dict[date, Threshold | None] = field(default_factory=dict)  # what each day was decided by

    @property
    def name(self) -> str:
        return self.plan.name

    @cached_property
    def dated(self) -> bool:
        return bool(self.plan.columns.time)

    @cached_property
    def models(self) -> dict[str, int]:
        """Each model's slice over the whole window."""
        whole = np.flatnonzero(self.in_period("window") & self.is_whole)
        return {self.slices.keys["model"].iloc[i]: int(i) for i in whole}

    @cached_property
    def is_whole(self) -> Flags:
        return self.slices.keys["segment"].isna().to_numpy()

    def in_period(self, period: str) -> Flags:
        return np.asarray(self.slices.keys["period"] == period)

    @cached_property
    def lead(self) -> Metric:
        """The metric in the goal; else balanced accuracy when classes are imbalanced; else accuracy."""
        of_classes = [
            name if label == self.positive else f"{name}_macro"
            for label, own in self.class_goals.items()
            for name in own
        ]
        for name in [*self.source.goal, *of_classes]:
            if self.slices.has(name):
                return METRICS[name]
        imbalanced = any(self.verdicts.imbalanced[i] for i in self.models.values())
        return METRICS["balanced_accuracy" if imbalanced else "accuracy"]

    def whole_figure(self, model: str, name: str) -> tuple[float, float, float]:
        """A model's value and interval over the window, for any metric. NaN when it has none."""
        if METRICS[name].needs == "score" and model in self.scores:
            return at(self.scores[model].metrics[name], 0)
        return (
            at(self.slices[name], self.models[model]) if self.slices.has(name) else (np.nan, np.nan, np.nan)
        )


def at(estimate: Estimate, i: int) -> tuple[float, float, float]:
    return float(estimate.value[i]), float(estimate.low[i]), float(estimate.high[i])
