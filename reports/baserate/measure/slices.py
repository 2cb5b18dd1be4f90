"""From the store's tables of counts to every metric of every slice."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from baserate.config.objectives import Costs
from baserate.measure import binary, matrix, scores
from baserate.measure.arrays import Floats, Ints
from baserate.measure.counts import Counts
from baserate.measure.intervals import Estimate
from baserate.measure.registry import METRICS, Metric
from baserate.measure.scores import Histograms

__all__ = ["METRICS", "Measured", "Metric", "Scheme", "binary", "histograms", "matrix", "measure", "scores"]


@dataclass(frozen=True)
class Scheme:
    """What a source's figures are about."""

    positive: str | None = None
    beta: float | None = None
    costs: Costs | None = None


@dataclass(frozen=True)
class Measured:
    """Slices with their counts. A metric is computed when it is first asked for."""

    keys: pd.DataFrame  # one row a slice, sorted; a missing key is None
    counts: Counts
    _estimates: dict[str, Estimate] = field(default_factory=dict)

    def __getitem__(self, name: str) -> Estimate:
        if name not in self._estimates:
            declared = METRICS[name]
            given = self.counts.binary if declared.needs == "positive" else self.counts
            self._estimates[name] = declared.formula(given)
        return self._estimates[name]

    @property
    def metrics(self) -> list[Metric]:
        """The metrics that these counts allow."""
        c = self.counts
        allowed = {"matrix": True, "positive": True, "beta": c.beta is not None, "costs": c.cost is not None}
        return [
            each
            for each in METRICS.values()
            if allowed.get(each.needs) and (each.needs == "matrix" or c.positive is not None)
        ]

    def has(self, name: str) -> bool:
        return METRICS[name] in self.metrics

    def key(self, i: int) -> tuple[Any, ...]:
        return self._keys[i]

    @cached_property
    def index(self) -> dict[tuple[Any, ...], int]:
        """Each slice's number, by its keys."""
        return {key: i for i, key in enumerate(self._keys)}

    def classes_of(self, i: int) -> range:
        """The entries of `counts.classes` that belong to slice `i`."""
        return range(self._class_starts[i], self._class_starts[i + 1])

    def of_class(self, name: str) -> Estimate:
        """A metric of each entry of `counts.classes` against the rest."""
        key = f"class {name}"
        if key not in self._estimates:
            self._estimates[key] = METRICS[name].formula(self.counts.classes)
        return self._estimates[key]

    def label(self, entry: int) -> str:
        return self.counts.labels[int(self.counts.classes.label[entry])]

    @cached_property
    def _keys(self) -> list[tuple[Any, ...]]:
        return list(self.keys.itertuples(index=False, name=None))

    @cached_property
    def _class_starts(self) -> list[int]:
        return list(np.searchsorted(self.counts.classes.slice, np.arange(self.counts.size + 1)).tolist())


def measure(cells: pd.DataFrame, by: Sequence[str], scheme: Scheme) -> Measured:
    """`cells` has the columns in `by`, actual, predicted, n, weight, weight_squares and the summed costs."""
    keys, slices = _group(cells, by)
    codes, found = pd.factorize(pd.concat([cells["actual"], cells["predicted"]]), sort=True)
    labels = [str(label) for label in found]
    if scheme.positive is not None and scheme.positive not in labels:
        labels.append(scheme.positive)
    positive = None if scheme.positive is None else labels.index(scheme.positive)
    actual, predicted = np.split(codes, 2)
    cost = None
    if scheme.costs and positive is not None:
        true, said = actual == positive, predicted == positive
        cost = prices(cells, scheme.costs, "fp") * (said & ~true) + prices(cells, scheme.costs, "fn") * (
            true & ~said
        )
    fp, fn = (scheme.costs.fp, scheme.costs.fn) if scheme.costs else (None, None)
    fixed = (fp, fn) if isinstance(fp, float) and isinstance(fn, float) else None
    rows, weight, squares = (floats(cells[name]) for name in ("n", "weight", "weight_squares"))
    counts = Counts(
        len(keys),
        labels,
        slices,
        actual,
        predicted,
        rows,
        weight,
        squares,
        positive,
        scheme.beta,
        cost,
        fixed,
    )
    return Measured(keys, counts)


def histograms(bins: pd.DataFrame, by: Sequence[str]) -> tuple[pd.DataFrame, Histograms]:
    """`bins` has the columns in `by`, `edge`, and one for each of the sums in `Histograms`."""
    keys, slices = _group(bins, by)
    order = np.lexsort((-floats(bins["edge"]), slices))
    names = list(Histograms.__dataclass_fields__)[2:]
    return keys, Histograms(len(keys), slices[order], *(floats(bins[name])[order] for name in names))


def prices(table: pd.DataFrame, costs: Costs, error: str, weight: str = "weight") -> Floats:
    """What it would cost if every row of each entry were this error: "fp" or "fn"."""
    price = getattr(costs, error)
    return floats(table[f"{error}_cost"] if isinstance(price, str) else price * table[weight])


def floats(column: "pd.Series[Any]") -> Floats:
    return np.asarray(np.nan_to_num(column.to_numpy(float, na_value=np.nan)), float)


def _group(table: pd.DataFrame, by: Sequence[str]) -> tuple[pd.DataFrame, Ints]:
    """The distinct keys, missing ones first, and each row's number among them."""
    slices = np.zeros(len(table), np.int64)
    for name in by:
        codes, values = pd.factorize(table[name], sort=True)
        slices = slices * (len(values) + 1) + codes + 1
    _, first, slices = np.unique(slices, return_index=True, return_inverse=True)
    chosen = table.iloc[first]
    return pd.DataFrame({name: _plain(chosen[name]) for name in by}), slices


def _plain(column: "pd.Series[Any]") -> "pd.Series[Any]":
    """Dates as dates, and a missing key as None, so that keys can be looked up with plain values."""
    values = column.to_numpy("datetime64[D]" if column.dtype.kind == "M" else object).astype(object)
    values[column.isna().to_numpy()] = None
    return pd.Series(values, dtype="object")
