"""Compares figures with the goals in the config, and picks the metric that a report leads with."""

import numpy as np
from numpy.typing import ArrayLike

from baserate.config.objectives import Objectives
from baserate.measure.arrays import Flags
from baserate.measure.slices import METRICS, Measured, Metric

_ROUNDING = 1e-12  # so that 7 of 10 meets 0.7


def meets(name: str, value: ArrayLike, bound: float) -> Flags:
    """Whether each value of a metric is on the right side of a goal. An undefined one is not."""
    values = np.asarray(value, float)
    return values <= bound + _ROUNDING if METRICS[name].lower_is_better else values >= bound - _ROUNDING


def lead_metric(slices: Measured, objectives: Objectives, positive: str | None, imbalanced: bool) -> Metric:
    """The first metric that has a goal; else balanced accuracy if classes are imbalanced; else accuracy."""
    of_classes = [
        name if label == positive else f"{name}_macro"
        for label, own in objectives.class_goals.items()
        for name in own
    ]
    default = "balanced_accuracy" if imbalanced else "accuracy"
    return METRICS[next((name for name in [*objectives.goal, *of_classes] if slices.has(name)), default)]
