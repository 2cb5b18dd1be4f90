"""Metrics of a multi-label model as a whole."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from baserate.data.figures import Estimate
from baserate.data.keys import OTHER_TAGS, PARTLY_LABELLED, TAGGED, UNTAGGED
from baserate.data.source_counts import SUMS
from baserate.measure import tables
from baserate.measure.arrays import Flags, Ints, ratio, sums
from baserate.measure.confusion import OneVsRest, Tally
from baserate.measure.intervals import mean_of, proportion
from baserate.measure.metrics.binary import f1
from baserate.measure.metrics.registry import metric

_NO_FULL_LABELS = "no row has a label and an answer for every tag"
_NO_TAGS = "no tag occurred or was predicted"


@dataclass(frozen=True)
class TagMatrices:
    """Some slices of a multi-label source: their rows as wholes, and the matrix of each of their tags."""

    size: int
    rows: pd.DataFrame  # those that have all their labels
    slice: Ints  # of each of those
    with_days: bool
    tags: OneVsRest
    owner: Ints  # the slice of each of those

    def share(self, chosen: Flags) -> Estimate:
        """The share that some of the `rows` have of their slices."""
        day = tables.codes(self.rows["day"]) if self.with_days else None
        yes, no = (
            Tally.of(self.slice, [tables.floats(self.rows[name]) * side for name in SUMS], self.size, day)
            for side in (chosen, ~chosen)
        )
        return proportion(yes, no)


def fully_labelled(table: pd.DataFrame) -> pd.DataFrame:
    """The part of a table of whole rows that has a label for every tag that it has an answer for."""
    return tables.where(table, tables.is_labelled(table) & ~tables.equals(table["actual"], PARTLY_LABELLED))


def with_any_tag(table: pd.DataFrame) -> pd.DataFrame:
    """A table of whole rows as a binary problem: whether a row has any tag."""
    if "actual" not in table:
        return table
    # A row that is partly labelled may have any tag or none, so it is taken for what was predicted.
    actual = table["actual"].mask(tables.equals(table["actual"], PARTLY_LABELLED), table["predicted"])
    return table.assign(actual=actual.mask(tables.equals(actual, OTHER_TAGS), TAGGED))


@metric("Exact match", "tags", undefined=_NO_FULL_LABELS)
def exact_match(t: TagMatrices) -> Estimate:
    """The share of rows whose predicted tags are just the true ones. Also called subset accuracy."""
    return t.share(tables.is_correct(t.rows))


@metric("Micro F1", "tags", undefined=_NO_TAGS)
def f1_micro(t: TagMatrices) -> Estimate:
    """The F1 of all tags' counts together. One row's errors are related, so the counts give no interval."""
    tp, errors = (sums(t.owner, each.weight, t.size) for each in (t.tags.tp, t.tags.fp + t.tags.fn))
    return Estimate.without_interval(ratio(2 * tp, 2 * tp + errors))


def _f1_macro(t: TagMatrices) -> Estimate:
    """The mean of the tags' F1 scores. A tag that neither occurred nor was predicted stays out."""
    return mean_of(f1(t.tags), t.owner, t.size)


def _tagging_nothing(t: TagMatrices) -> Estimate:
    """The exact match of a model that never tags."""
    return t.share(np.asarray(tables.equals(t.rows["actual"], UNTAGGED)))


# All that is measured of the whole model. Two of these mean something else for a model with one label a row.
OF_ALL_TAGS: dict[str, Callable[[Any], Estimate]] = {
    "exact_match": exact_match,
    "baseline_accuracy": _tagging_nothing,
    "f1_micro": f1_micro,
    "f1_macro": _f1_macro,
}
