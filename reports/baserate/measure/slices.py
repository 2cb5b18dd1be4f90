"""From a table of counts to every metric of every slice."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd

from baserate.config.objectives import Costs, Objectives
from baserate.data.figures import Estimate
from baserate.data.source_counts import SUMS, SourceInfo
from baserate.measure import tables, unmeasured
from baserate.measure.arrays import Flags, Floats
from baserate.measure.confusion import ConfusionMatrices
from baserate.measure.days import DailyCells
from baserate.measure.metrics import abstention, binary, class_scores, matrix, scores, tags
from baserate.measure.metrics.abstention import Answers
from baserate.measure.metrics.registry import METRICS, Metric, Side
from baserate.measure.metrics.tags import OF_ALL_TAGS, TagMatrices
from baserate.measure.unmeasured import Unmeasured

# Importing the modules of metrics fills METRICS, so take it from this module.
__all__ = [
    "METRICS",
    "Measured",
    "Metric",
    "MetricSettings",
    "binary",
    "class_scores",
    "matrix",
    "measure",
    "scores",
]


@dataclass(frozen=True)
class MetricSettings:
    """The settings that some metrics need, besides the counts."""

    positive: str | None = None
    beta: float | None = None
    costs: Costs | None = None
    is_sampled: bool = False  # the labelled rows' weights make them stand for the others too
    sampled_by_prediction: bool = False  # and those weights are known to follow the prediction
    never_labelled: Mapping[str, Collection[str]] = field(default_factory=dict)  # predictions, by model

    @classmethod
    def of(cls, source: SourceInfo, objectives: Objectives) -> "MetricSettings":
        """The settings for a source."""
        return cls(
            source.positive, objectives.beta, objectives.costs, source.is_sampled, bool(source.sampled_by)
        )


@dataclass(frozen=True)
class Measured:
    """Slices with their confusion matrices. `measured["recall"]` computes a metric on first use."""

    keys: pd.DataFrame  # one row a slice, sorted; a null key is None
    matrices: ConfusionMatrices
    unmeasured: Unmeasured = field(default_factory=Unmeasured)
    answers: Answers | None = None  # if the models may abstain
    tags: TagMatrices | None = None  # if the matrices only say whether a row has any tag
    _estimates: dict[str, Estimate] = field(default_factory=dict)
    _class_estimates: dict[str, Estimate] = field(default_factory=dict)

    def __getitem__(self, name: str) -> Estimate:
        if name not in self._estimates:
            declared = METRICS[name]
            if declared.needs == "abstain":  # it needs no label
                self._estimates[name] = declared.formula(self.answers)
            else:
                found = OF_ALL_TAGS[name](self.tags) if self.tags else declared.of(self.matrices)
                self._estimates[name] = found.without(self.lacks_labels(declared.within))
        return self._estimates[name]

    def lacks_labels(self, side: Side | None = None) -> Flags:
        """The slices that have rows which no label stands for: any, or flagged ones, or passed ones."""
        m = self.matrices
        if side is None or m.positive is None:
            return self.unmeasured.in_slices(m.size)
        is_flagged = self.unmeasured.predicted == m.labels[m.positive]
        return self.unmeasured.in_slices(m.size, is_flagged == (side == "flagged"))

    @cached_property
    def metrics(self) -> list[Metric]:
        """The metrics that these matrices allow."""
        if self.tags:
            return [METRICS[name] for name in OF_ALL_TAGS]
        m = self.matrices
        given = {"matrix": m, "positive": m, "beta": m.beta, "costs": m.cost, "abstain": self.answers}
        return [
            each
            for each in METRICS.values()
            if given.get(each.needs) is not None and not (each.is_of_positive and m.positive is None)
        ]

    def cells(self) -> dict[str, Floats]:
        """tp, fp, fn and tn. In a declared sample, those of a side that lacks labels are undefined."""
        m = self.matrices
        sides: dict[str, Side] = {"tp": "flagged", "fp": "flagged", "fn": "passed", "tn": "passed"}
        return {
            cell: np.where(
                self.lacks_labels(side) & m.sampled_by_prediction, np.nan, getattr(m.binary, cell).weight
            )
            for cell, side in sides.items()
        }

    def has(self, name: str) -> bool:
        """Whether these matrices allow a metric."""
        return any(each.name == name for each in self.metrics)

    def classes_of(self, i: int) -> range:
        """The entries of `matrices.classes` that belong to slice `i`."""
        return range(self._class_starts[i], self._class_starts[i + 1])

    def count_true_classes(self, i: int) -> int:
        """How many classes occur in slice `i`."""
        return int(np.count_nonzero(self.matrices.classes.support.weight[self.classes_of(i)]))

    def entry_of(self, i: int, label: str | None) -> int | None:
        """The entry of `matrices.classes` for one class of slice `i`, if the slice has that class."""
        return next((each for each in self.classes_of(i) if self.label(each) == label), None)

    def of_class(self, name: str) -> Estimate:
        """A metric of each entry of `matrices.classes` against the rest."""
        if name == "coverage" and self.answers and name not in self._class_estimates:
            self._class_estimates[name] = self.answers.of_classes()
        if name not in self._class_estimates:
            k, declared = self.matrices.classes, METRICS[name]
            unknown = self.lacks_labels()[k.slice]
            if declared.within == "flagged":
                pairs = set(zip(self.unmeasured.slice.tolist(), self.unmeasured.predicted, strict=True))
                unknown[unknown] = [
                    (k.slice[i], self.label(i)) in pairs for i in np.flatnonzero(unknown).tolist()
                ]
            self._class_estimates[name] = declared.formula(k).without(unknown)
        return self._class_estimates[name]

    def commonest_mistakes(self, i: int, most: int) -> dict[str, list[tuple[str, float]]]:
        """For each class of slice `i`, its commonest wrong answers, each with its share of the class."""
        m, found = self.matrices, defaultdict[str, list[tuple[str, float]]](list)
        cells = np.flatnonzero((m.slice == i) & (m.actual != m.predicted) & (m.weight > 0))
        cells = cells[np.argsort(-m.weight[cells], kind="stable")]
        shares = m.weight[cells] / m.classes.support.weight[m.classes.of_actual[cells]]
        for actual, predicted, share in zip(
            m.actual[cells], m.predicted[cells], shares.tolist(), strict=True
        ):
            if len(own := found[m.labels[actual]]) < most:
                own.append((m.labels[predicted], share))
        return dict(found)

    def label(self, entry: int) -> str:
        """The class of an entry of `matrices.classes`."""
        return self.matrices.labels[int(self.matrices.classes.label[entry])]

    @cached_property
    def _class_starts(self) -> list[int]:
        return list(np.searchsorted(self.matrices.classes.slice, np.arange(self.matrices.size + 1)).tolist())


def measure(
    table: pd.DataFrame, by: Sequence[str], settings: MetricSettings, with_days: bool = False
) -> Measured:
    """Sums a table's labelled rows into one confusion matrix for each combination of the columns in `by`.

    `with_days` makes the intervals allow for good and bad days. The table may be `SourceCounts.all_slices`.
    """
    if "target" in table:
        return _with_tags(table, by, settings, with_days)
    found = _measure(
        abstention.as_empty_rows(table) if "abstained" in table else table, by, settings, with_days
    )
    return (
        replace(found, answers=Answers.of(table, found.keys, found.matrices))
        if "abstained" in table
        else found
    )


def _with_tags(table: pd.DataFrame, by: Sequence[str], settings: MetricSettings, with_days: bool) -> Measured:
    is_whole = tables.equals(table["target"], None)
    rows = tables.where(table, is_whole)
    found = _measure(tags.with_any_tag(rows), by, settings, with_days)
    of_tags = _measure(tables.where(table, ~is_whole), [*by, "target"], settings, with_days)
    rows, size = tags.fully_labelled(rows), len(found.keys)
    slices, owner = tables.positions(rows, found.keys), tables.positions(of_tags.keys, found.keys)
    rows, slices = tables.where(rows, slices >= 0), slices[slices >= 0]
    return replace(found, tags=TagMatrices(size, rows, slices, with_days, of_tags.matrices.binary, owner))


def _measure(table: pd.DataFrame, by: Sequence[str], settings: MetricSettings, with_days: bool) -> Measured:
    table, lacking = _labelled_part(table, by, settings)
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
    daily = (
        DailyCells(cells.number, slices, tables.codes(table["day"]), tables.floats(table["weight"]))
        if with_days
        else None
    )
    matrices = ConfusionMatrices(
        len(keys), labels, slices[cells.member], actual, predicted, rows, weight, squares,
        positive, settings.beta, cost, prices, settings.sampled_by_prediction, daily,
    )  # fmt: skip
    return Measured(keys, matrices, lacking)


def _labelled_part(
    table: pd.DataFrame, by: Sequence[str], settings: MetricSettings
) -> tuple[pd.DataFrame, Unmeasured]:
    """The labelled rows of the slices that have a label of their own, and what those slices lack."""
    if not (settings.is_sampled or settings.never_labelled):
        return tables.labelled(table), Unmeasured()
    days = tables.Groups.of(table, ["model", "day"])
    # A day that has no labels, not even borrowed ones, is in no figure, and so no figure lacks it.
    is_used = days.sum(tables.is_labelled(table) * 1.0) > 0
    table = tables.with_labels(tables.where(table, is_used[days.number]), by)
    slices = tables.Groups.of(table, by).number
    if settings.is_sampled:
        return tables.labelled(table), unmeasured.in_sample(table, slices, settings.positive)
    return tables.labelled(table), unmeasured.never_labelled(table, slices, settings.never_labelled)


def error_costs(table: pd.DataFrame, costs: Costs, error: Literal["fp", "fn"]) -> Floats:
    """What each row of a table would cost if all that it counts were this error."""
    price = costs.fp if error == "fp" else costs.fn
    return (
        tables.floats(table[f"{error}_cost"])
        if isinstance(price, str)
        else price * tables.floats(table["weight"])
    )
