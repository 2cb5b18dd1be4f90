"""Coverage: the share of its rows that a model answers, when it may abstain."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from baserate.data.figures import Estimate
from baserate.data.source_counts import SUMS
from baserate.measure import tables
from baserate.measure.arrays import Flags, Floats, Ints, ratio, sums
from baserate.measure.confusion import ConfusionMatrices, Tally
from baserate.measure.intervals import proportion
from baserate.measure.metrics.registry import metric


@dataclass(frozen=True)
class Answers:
    """Some slices' rows, each of which the model answered or not."""

    table: pd.DataFrame  # with the column `abstained`
    slice: Ints
    matrices: ConfusionMatrices  # of the same slices' answered rows
    with_days: bool

    @classmethod
    def of(cls, table: pd.DataFrame, keys: pd.DataFrame, matrices: ConfusionMatrices) -> "Answers":
        """For the slices with these keys."""
        slices = tables.positions(table, keys)
        return cls(
            tables.where(table, slices >= 0), slices[slices >= 0], matrices, matrices.daily is not None
        )

    @cached_property
    def by_slice(self) -> tuple[Tally, Tally]:
        """The rows with an answer and those without, labelled or not."""
        amounts = [tables.floats(self.table[name]) for name in ("n", "volume", "volume_squares")]
        return self._split(self.slice, amounts, self.matrices.size)

    @cached_property
    def abstained(self) -> Floats:
        """Each slice's labelled rows that got no answer."""
        rows = tables.floats(self.table["n"]) * (self._abstained & tables.is_labelled(self.table))
        return sums(self.slice, rows, self.matrices.size)

    @cached_property
    def by_class(self) -> tuple[Tally, Tally]:
        """The same as `by_slice`, for each entry of `matrices.classes`.

        Rows that go to a person often get a label more readily than the others. So the labelled rows of
        either kind are scaled up to all the rows of that kind (post-stratification).
        """
        m, side = self.matrices, 2 * self.slice + self._abstained
        labels, k = pd.Index(m.labels).get_indexer(pd.Index(self.table["actual"].astype(object))), m.classes
        known = pd.MultiIndex.from_arrays([k.slice, k.label])
        entry = known.get_indexer(pd.MultiIndex.from_arrays([self.slice, labels]))
        n, weight, squares = (tables.floats(self.table[name]) * (entry >= 0) for name in SUMS)
        factor = ratio(sums(side, self.table["volume"], 2 * m.size), sums(side, weight, 2 * m.size), 0)[side]
        return self._split(np.maximum(entry, 0), [n, weight * factor, squares * factor**2], len(k.slice))

    def of_classes(self) -> Estimate:
        """Each class's coverage. It is undefined in a slice whose abstentions all lack a label."""
        lacks_labels = (self.by_slice[1].weight > 0) & (self.abstained == 0)
        return proportion(*self.by_class).without(lacks_labels[self.matrices.classes.slice])

    @cached_property
    def _abstained(self) -> Flags:
        return np.asarray(self.table["abstained"], bool)

    def _split(self, group: Ints, amounts: Sequence[Floats], size: int) -> tuple[Tally, Tally]:
        day = tables.codes(self.table["day"]) if self.with_days else None
        answered, abstained = (
            Tally.of(group, [each * rows for each in amounts], size, day)
            for rows in (~self._abstained, self._abstained)
        )
        return answered, abstained


def as_empty_rows(table: pd.DataFrame) -> pd.DataFrame:
    """The table with each abstention as a right answer that counts for nothing.

    A slice or a class then has its figures even if the model never answers in it.
    """
    table = tables.where(table, ~table["abstained"].to_numpy() | tables.is_labelled(table))
    is_answered = ~table["abstained"]
    amounts = table.columns.intersection([*SUMS, "volume", "volume_squares", "fp_cost", "fn_cost"])
    emptied = {name: table[name] * is_answered for name in amounts}
    return table.assign(predicted=table["predicted"].where(is_answered, table["actual"]), **emptied)


@metric("Coverage", "abstain", undefined="the rows that got no answer have no label")
def coverage(a: Answers) -> Estimate:
    """The share of all rows, labelled or not, that got an answer."""
    return proportion(*a.by_slice)
