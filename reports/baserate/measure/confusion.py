"""The confusion matrices of many slices, kept sparse so that 1,000 classes cost no more than their cells."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from baserate.measure.arrays import Flags, Floats, Ints, ratio, sums


@dataclass(frozen=True)
class Tally:
    """A weighted count for each slice.

    Without a weight column, `weight` and `squares` equal `rows`, and `unit` is 1.
    """

    rows: Floats
    weight: Floats
    squares: Floats
    unit: Floats  # what one more such row would weigh

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(
            self.rows + other.rows,
            self.weight + other.weight,
            self.squares + other.squares,
            np.maximum(self.unit, other.unit),
        )

    @property
    def effective(self) -> Floats:
        """Kish's effective sample size: how many rows of equal weight would tell as much."""
        return self.weight * ratio(self.weight, self.squares, 0)


@dataclass(frozen=True)
class OneVsRest:
    """The four cells of one class against all the others."""

    tp: Tally
    fp: Tally
    fn: Tally
    tn: Tally

    @cached_property
    def support(self) -> Tally:
        """The rows that truly are of the class."""
        return self.tp + self.fn

    @cached_property
    def predicted(self) -> Tally:
        """The rows predicted as the class."""
        return self.tp + self.fp


@dataclass(frozen=True)
class Classes(OneVsRest):
    """One entry for each class that a slice holds or predicts, in slice order."""

    slice: Ints
    label: Ints
    of_actual: Ints  # for each cell, the entry of its true class
    of_predicted: Ints


@dataclass(frozen=True)
class ConfusionMatrices:
    """The matrices of `size` slices, with one array entry a cell. `actual` and `predicted` index `labels`."""

    size: int
    labels: list[str]
    slice: Ints
    actual: Ints
    predicted: Ints
    rows: Floats
    weight: Floats
    squares: Floats
    positive: int | None = None
    beta: float | None = None
    cost: Floats | None = None  # what each cell's errors cost
    prices: tuple[float, float] | None = None  # of a false positive and a false negative, when both are fixed

    @cached_property
    def all(self) -> Tally:
        """All of each slice's rows."""
        return self.tally(np.ones(len(self.slice), bool))

    @cached_property
    def classes(self) -> Classes:
        """Each class of each slice against the rest."""
        width = max(len(self.labels), 1)
        keys = np.concatenate([self.slice * width + self.actual, self.slice * width + self.predicted])
        found, index = np.unique(keys, return_inverse=True)
        of_actual, of_predicted = np.split(index, 2)
        right, count, slices = self.actual == self.predicted, len(found), found // width
        tp = self._sums(of_actual, right, count)
        fn = self._sums(of_actual, ~right, count)
        fp = self._sums(of_predicted, ~right, count)
        rest = np.array([self.all.rows, self.all.weight, self.all.squares])[:, slices] - tp - fn - fp
        # Subtracting weights leaves a residue where no row is left.
        tn = np.where(rest[0] > 0, np.maximum(rest, 0), 0)
        return Classes(*_tallies(tp, fp, fn, tn), slices, found % width, of_actual, of_predicted)

    @cached_property
    def binary(self) -> OneVsRest:
        """Each slice's positive class against the rest."""
        true, predicted = self.actual == self.positive, self.predicted == self.positive
        cells = (true & predicted, ~true & predicted, true & ~predicted, ~true & ~predicted)
        return OneVsRest(*_tallies(*(self._sums(self.slice, cell, self.size) for cell in cells)))

    def tally(self, cells: Flags) -> Tally:
        """The chosen cells, by slice."""
        rows, weight, squares = self._sums(self.slice, cells, self.size)
        return Tally(rows, weight, squares, ratio(squares, weight, 1))

    def over_classes(self, values: Floats | Flags) -> Floats:
        """Sums one value a class into one a slice."""
        return sums(self.classes.slice, values, self.size)

    def _sums(self, group: Ints, cells: Flags, size: int) -> Floats:
        chosen = group[cells]
        return np.array([sums(chosen, each[cells], size) for each in (self.rows, self.weight, self.squares)])


def _tallies(tp: Floats, fp: Floats, fn: Floats, tn: Floats) -> tuple[Tally, Tally, Tally, Tally]:
    """The four cells. Logs are sampled by true class, so a cell's `unit` is that of its true class."""
    overall = ratio((tp + fp + fn + tn)[2], (tp + fp + fn + tn)[1], 1)

    def tally(cell: Floats, true_class: Floats) -> Tally:
        unit = np.where(true_class[1] > 0, ratio(true_class[2], true_class[1]), overall)
        return Tally(cell[0], cell[1], cell[2], unit)

    return tally(tp, tp + fn), tally(fp, fp + tn), tally(fn, tp + fn), tally(tn, fp + tn)
