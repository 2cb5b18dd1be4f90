"""The goals that a threshold can move, and how much room a threshold leaves to each."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from baserate.config.objectives import Objectives
from baserate.data.figures import Estimate, Floats
from baserate.judge.accuracy.goals import meets
from baserate.measure.arrays import Flags
from baserate.measure.slices import METRICS, Measured

_OF_THE_LABELS_ALONE = ("prevalence", "baseline_accuracy")
_Z = 1.96  # standard errors from a figure to an end of its interval
_ASSUMED_ERROR = 0.05  # of the goal: the standard error of a figure that has no interval


@dataclass(frozen=True)
class Goal:
    """One entry of `goal` or of `class_goals`."""

    name: str
    bound: float
    label: str | None = None  # its class, if it is from `class_goals`
    is_of_negative: bool = False

    def figure(self, measured: Measured) -> Estimate:
        """The figure that it is on, at each of some thresholds."""
        if self.is_of_negative:
            measured = Measured(measured.keys, replace(measured.matrices, positive=0))
        return measured[self.name]

    def is_met(self, measured: Measured) -> Flags:
        """Whether each value meets it."""
        return meets(self.name, self.figure(measured).value, self.bound)

    def room(self, measured: Measured) -> Floats:
        """By how many standard errors each value meets it. A miss is negative; undefined is -inf."""
        figure = self.figure(measured)
        nearer_end = np.where(figure.value > self.bound, figure.low, figure.high)
        error = np.nan_to_num(abs(nearer_end - figure.value) / _Z, nan=_ASSUMED_ERROR * abs(self.bound))
        distance = abs(figure.value - self.bound) / np.maximum(error, 1e-12)
        return np.where(np.isnan(distance), -np.inf, np.where(self.is_met(measured), distance, -distance))


def movable_goals(objectives: Objectives, positive: str, classes: Collection[str]) -> list[Goal]:
    """The whole model's goals whose figures follow from a threshold.

    With more than two classes, a threshold does not say which of the others a row gets. So it settles only
    the figures of the positive class, and not accuracy.
    """
    is_binary = len(classes) <= 2
    needs = {"positive", "beta", "costs", *(["matrix"] if is_binary else [])}
    goals = [
        Goal(name, bound)
        for name, bound in objectives.goal.items()
        if METRICS[name].needs in needs and name not in _OF_THE_LABELS_ALONE
    ]
    for label, own in objectives.class_goals.items():
        if label == positive or (is_binary and label in classes):
            goals += [
                Goal(name, bound, label, label != positive)
                for name, bound in own.items()
                if name != "coverage"
            ]
    return goals
