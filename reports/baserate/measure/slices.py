"""From a table of counts to every metric of every slice."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd

from baserate.config.objectives import Costs
from baserate.data.figures import Estimate
from baserate.data.source_counts import SUMS
from baserate.measure import binary, matrix, scores, tables
from baserate.measure.arrays import Floats
from baserate.measure.confusion import ConfusionMatrices
from baserate.measure.registry import METRICS, Metric

# Importing `binary`, `matrix` and `scores` fills METRICS, so take it from this module.
__all__ = ["METRICS", "Measured", "Metric", "MetricSettings", "binary", "matrix", "measure", "scores"]


@dataclass(frozen=True)
class MetricSettings:
    """The settings that some metrics need, besides the counts."""

    positive: str | None = None
    beta: float | None = None
    costs: Costs | None = None


@dataclass(frozen=True)
class Measured:
    """Slices with their confusion matrices. `measured["recall"]` computes a metric on first use."""

    keys: pd.DataFrame  # one row a slice, sorted; a null key is None
    matrices: ConfusionMatrices
    _estimates: dict[str, Estimate] = field(default_factory=dict)
    _class_estimates: dict[str, Estimate] = field(default_factory=dict)

    def __getitem__(self, name: str) -> Estimate:
        if name not in self._estimates:
            declared = METRICS[name]
            given = self.matrices.binary if declared.needs == "positive" else self.matrices
            self._estimates[name] = declared.formula(given)
        return self._estimates[name]

    @cached_property
    def metrics(self) -> list[Metric]:
        """The metrics that these matrices allow."""
        m = self.matrices
        allowed = {"matrix": True, "positive": True, "beta": m.beta is not None, "costs": m.cost is not None}
        return [
            each
            for each in METRICS.values()
            if allowed.get(each.needs) and (each.needs == "matrix" or m.positive is not None)
        ]

    def has(self, name: str) -> bool:
        """Whether these matrices allow a metric."""
        return any(each.name == name for each in self.metrics)

    def classes_of(self, i: int) -> range:
        """The entries of `matrices.classes` that belong to slice `i`."""
        return range(self._class_starts[i], self._class_starts[i + 1])

    def of_class(self, name: str) -> Estimate:
        """A metric of each entry of `matrices.classes` against the rest."""
        if name not in self._class_estimates:
            self._class_estimates[name] = METRICS[name].formula(self.matrices.classes)
        return self._class_estimates[name]

    def label(self, entry: int) -> str:
        """The class of an entry of `matrices.classes`."""
        return self.matrices.labels[int(self.matrices.classes.label[entry])]

    @cached_property
    def _class_starts(self) -> list[int]:
        return list(np.searchsorted(self.matrices.classes.slice, np.arange(self.matrices.size + 1)).tolist())


def measure(table: pd.DataFrame, by: Sequence[str], settings: MetricSettings) -> Measured:
    """Sums a table's labelled rows into one confusion matrix for each combination of the columns in `by`."""
    table = tables.labelled(table)
    keys, slices = tables.distinct(table, by)
    cells = tables.Groups.of_codes([slices, tables.codes(table["actual"]), tables.codes(table["predicted"])])
    classes = [table[name].take(cells.member) for name in ("actual", "predicted")]
    codes, found = pd.factorize(pd.concat(classes), sort=True)
    actual, predicted = np.split(codes, 2)
    labels = [str(label) for label in found]
    if settings.positive is not None and settings.positive not in labels:
        labels.append(settings.positive)
    positive = None if settings.positive is None else labels.index(settings.positive)
    cost, prices = None, None
    if (costs := settings.costs) and positive is not None:
        fp, fn = (cells.sum(error_costs(table, costs, error)) for error in ("fp", "fn"))
        cost = np.where(actual == positive, fn, fp) * ((actual == positive) != (predicted == positive))
        if not isinstance(costs.fp, str) and not isinstance(costs.fn, str):
            prices = costs.fp, costs.fn
    rows, weight, squares = (cells.sum(table[name]) for name in SUMS)
    matrices = ConfusionMatrices(
        len(keys), labels, slices[cells.member], actual, predicted, rows, weight, squares,
        positive, settings.beta, cost, prices,
    )  # fmt: skip
    return Measured(keys, matrices)


def error_costs(table: pd.DataFrame, costs: Costs, error: Literal["fp", "fn"]) -> Floats:
    """What each row of a table would cost if all that it counts were this error."""
    price = costs.fp if error == "fp" else costs.fn
    return (
        tables.floats(table[f"{error}_cost"])
        if isinstance(price, str)
        else price * tables.floats(table["weight"])
    )
