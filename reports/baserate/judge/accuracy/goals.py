"""Compares figures with the goals in the config, and picks the metric that a report leads with."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from baserate.config.objectives import Objectives
from baserate.measure.arrays import Flags
from baserate.measure.periods import PeriodSlices
from baserate.measure.slices import METRICS, Measured, Metric

ROUNDING = 1e-12  # so that 7 of 10 meets a goal of 0.7, and 80% against 70% is within a gap of 0.1
# A model that ignores a rare class cannot meet a goal on one of these.
_SENSITIVE_TO_RARE_CLASSES = frozenset({"recall", "f1", "f_beta", "balanced_accuracy"})


def meets(name: str, value: ArrayLike, bound: float) -> Flags:
    """Whether each value of a metric is on the right side of a goal. An undefined one is not."""
    values = np.asarray(value, float)
    return values <= bound + ROUNDING if METRICS[name].lower_is_better else values >= bound - ROUNDING


def lead_metric(slices: Measured, objectives: Objectives, positive: str | None, imbalanced: bool) -> Metric:
    """The first metric that has a goal; else balanced accuracy if classes are imbalanced; else accuracy."""
    of_classes = [
        name if label == positive else f"{name}_macro"
        for label, own in objectives.class_goals.items()
        for name in own
    ]
    default = "exact_match" if slices.tags else "balanced_accuracy" if imbalanced else "accuracy"
    names = [name for name in [*objectives.goal, *of_classes] if name != "coverage"]  # it ranks no errors
    return METRICS[next(filter(slices.has, names), default)]


def has_sensitive_goal(objectives: Objectives) -> bool:
    """Whether a whole model has a goal that it could not meet by ignoring a rare class."""
    named = {*objectives.goal, *(name for own in objectives.class_goals.values() for name in own)}
    return bool(named & _SENSITIVE_TO_RARE_CLASSES)


def slices_meeting_goals(
    slices: PeriodSlices, objectives: Objectives, value: Callable[[str, str], float]
) -> Flags:
    """The slices that meet all their goals, provided that one of those is sensitive to rare classes.

    `value` gives a whole model's metric. A segment value that has goals of its own is held to those.
    """
    goals, class_goals, matrices = objectives.goal, objectives.class_goals, slices.matrices
    met = np.full(matrices.size, has_sensitive_goal(objectives))
    for name, bound in goals.items():
        if METRICS[name].is_of_scores:
            failing = [model for model in slices.models if not meets(name, value(model, name), bound)]
            met &= ~slices.keys["model"].isin(failing).to_numpy()
        else:
            met &= _slices_meeting(slices, name, bound)
    for label, own in class_goals.items():
        of_label = np.array(matrices.labels, object)[matrices.classes.label] == label
        for name, bound in own.items():
            met &= matrices.over_classes(of_label & meets(name, slices.of_class(name).value, bound)) > 0
    for segment, others in objectives.segment_goals.items():
        if others.keys() & _SENSITIVE_TO_RARE_CLASSES:
            meets_own = np.all([_slices_meeting(slices, *each) for each in others.items()], axis=0)
            met = np.where(slices.keys["segment"].to_numpy() == segment, meets_own, met)
    return met


def _slices_meeting(slices: Measured, name: str, bound: float) -> Flags:
    return (
        meets(name, slices[name].value, bound) if slices.has(name) else np.zeros(slices.matrices.size, bool)
    )
