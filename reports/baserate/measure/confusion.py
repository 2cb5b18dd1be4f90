"""The confusion matrices of many slices, kept sparse so that 1,000 classes cost no more than their cells."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from itertools import product

import numpy as np

from baserate.measure.arrays import Flags, Floats, Ints, Range, ratio, sums
from baserate.measure.days import DailyCells

# Gives a tally's weight with a column for each day. It is large, so it is made only when it is needed.
ByDay = Callable[[], Floats]

# A sum of cells may lack one of them altogether. The interval of a count of 0 reaches to about this.
_UNSEEN_IN_A_SUM = 4


@dataclass(frozen=True)
class Tally:
    """A weighted count for each slice.

    Without a weight column, `weight` and `squares` equal `rows`, and `unit` is 1.
    """

    rows: Floats
    weight: Floats
    squares: Floats
    unit: Floats  # what one more such row would weigh
    unseen: float = 1  # how many such rows its interval allows for
    by_day: ByDay | None = None  # None when the rows are taken as independent

    @classmethod
    def of(cls, slices: Ints, sums_of_rows: Sequence[Floats], size: int, day: Ints | None) -> "Tally":
        """From the three sums of some rows, each in one of `size` slices. With `day`, it allows for days."""
        rows, weight, squares = (sums(slices, each, size) for each in sums_of_rows)
        each, daily = np.arange(len(slices)), None
        if day is not None:
            daily = partial(
                DailyCells(each, slices, day, sums_of_rows[1]).sums, slices, np.ones(len(each)), size
            )
        return cls(rows, weight, squares, ratio(squares, weight, 1), by_day=daily)

    def __add__(self, other: "Tally") -> "Tally":
        first, second = self.by_day, other.by_day
        return Tally(
            self.rows + other.rows,
            self.weight + other.weight,
            self.squares + other.squares,
            np.maximum(self.unit, other.unit),
            _UNSEEN_IN_A_SUM,
            (lambda: first() + second()) if first and second else None,
        )

    @property
    def effective(self) -> Floats:
        """Kish's effective sample size: how many rows of equal weight would tell as much."""
        return self.weight * ratio(self.weight, self.squares, 0)

    @property
    def scale(self) -> Floats:
        """What one count weighs, if the tally is taken as a multiple of a Poisson count."""
        return np.where(self.weight > 0, ratio(self.squares, self.weight), self.unit)

    @property
    def scale_with_unseen(self) -> Floats:
        """The same, allowing for heavy rows that the sample lacks, as Fay and Feuer's interval does."""
        more = self.unseen * self.unit
        return np.maximum(self.scale, ratio(self.squares + more * self.unit, self.weight + more))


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
    sampled_by_prediction: bool = False  # the weights are known to follow the prediction, not the truth
    daily: DailyCells | None = None  # with it, intervals allow for good and bad days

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
        # Subtracting weights leaves a residue where no row is left. Borrowed labels have weight, but no rows.
        is_left = (rest[0] > 0) | (rest[1] > 1e-9 * self.all.weight[slices])
        tn = np.where(is_left, np.maximum(rest, 0), 0)
        parts = [
            self._by_day(*each, count)
            for each in ((of_actual, right), (of_predicted, ~right), (of_actual, ~right))
        ]
        by_day = [*parts, partial(_rest_by_day, self.all.by_day, slices, parts) if self.all.by_day else None]
        return Classes(
            *self._tallies((tp, fp, fn, tn), by_day), slices, found % width, of_actual, of_predicted
        )

    @cached_property
    def binary(self) -> OneVsRest:
        """Each slice's positive class against the rest."""
        true, predicted = self.actual == self.positive, self.predicted == self.positive
        cells = (true & predicted, ~true & predicted, true & ~predicted, ~true & ~predicted)
        # Most metrics need these four by day, so they are kept.
        by_day = [
            each and cache(each) for each in (self._by_day(self.slice, cell, self.size) for cell in cells)
        ]
        return OneVsRest(*self._tallies([self._sums(self.slice, cell, self.size) for cell in cells], by_day))

    def tally(self, cells: Flags) -> Tally:
        """The chosen cells, by slice."""
        rows, weight, squares = self._sums(self.slice, cells, self.size)
        return Tally(
            rows, weight, squares, self._unit, _UNSEEN_IN_A_SUM, self._by_day(self.slice, cells, self.size)
        )

    def part(self, slices: Range) -> "ConfusionMatrices":
        """The matrices of a range of the slices, perhaps without `daily`.

        The cells must be in slice order.
        """
        if slices.stop - slices.start == self.size:
            return self
        cells = slice(*np.searchsorted(self.slice, [slices.start, slices.stop]).tolist())
        names = ("actual", "predicted", "rows", "weight", "squares")
        arrays = {name: getattr(self, name)[cells] for name in names}
        size, cost = slices.stop - slices.start, None if self.cost is None else self.cost[cells]
        return replace(
            self, **arrays, size=size, slice=self.slice[cells] - slices.start, cost=cost, daily=None
        )

    def over_classes(self, values: Floats | Flags) -> Floats:
        """Sums one value a class into one a slice."""
        return sums(self.classes.slice, values, self.size)

    @cached_property
    def _unit(self) -> Floats:
        return ratio(sums(self.slice, self.squares, self.size), sums(self.slice, self.weight, self.size), 1)

    def _sums(self, group: Ints, cells: Flags, size: int) -> Floats:
        chosen = group[cells]
        return np.array([sums(chosen, each[cells], size) for each in (self.rows, self.weight, self.squares)])

    def _by_day(self, group: Ints, cells: Flags, size: int) -> ByDay | None:
        return partial(self.daily.sums, group, cells, size) if self.daily else None

    def _tallies(
        self, cells: Sequence[Floats], by_day: Sequence[ByDay | None]
    ) -> tuple[Tally, Tally, Tally, Tally]:
        """The cells tp, fp, fn and tn, from their three sums."""
        is_unweighted = np.array_equal(self.rows, self.weight) and np.array_equal(self.rows, self.squares)
        units = (
            [np.ones(cells[0].shape[1])] * 4 if is_unweighted else _units(cells, self.sampled_by_prediction)
        )
        tp, fp, fn, tn = (
            Tally(n, weight, squares, unit, by_day=daily)
            for (n, weight, squares), unit, daily in zip(cells, units, by_day, strict=True)
        )
        return tp, fp, fn, tn


def _rest_by_day(whole: ByDay, slices: Ints, parts: Sequence[ByDay | None]) -> Floats:
    """For each class and day, the weight of its slice that is in none of its parts."""
    rest: Floats = np.maximum(whole()[slices] - sum(part() for part in parts if part), 0)
    return rest


def _units(cells: Sequence[Floats], sampled_by_prediction: bool) -> list[Floats]:
    """What one more row would weigh in each of tp, fp, fn and tn.

    An audit samples by prediction, and a log that keeps few negatives by true class. The errors show which
    it was: they weigh like the rows with their prediction, or like those of their class. With no sign either
    way, the heavier of the two is taken.
    """
    tp, fp, fn, tn = cells
    overall = ratio(sum(cell[2] for cell in cells), sum(cell[1] for cell in cells), 1)

    def unit(rows: Floats) -> Floats:
        return np.where(rows[1] > 0, ratio(rows[2], rows[1]), overall)

    def distance(first: Floats, second: Floats) -> Floats:
        quotient = ratio(first[1] * second[0], first[0] * second[1])
        return np.abs(np.log(np.where(quotient > 0, quotient, np.nan)))

    of_prediction = [unit(tp + fp), unit(fn + tn)]
    if sampled_by_prediction:
        return [of_prediction[side] for side in (0, 0, 1, 1)]
    of_class = [unit(tp + fn), unit(fp + tn)]
    sign = distance(fp, tn) - distance(fp, tp)
    sign = np.where(np.isnan(sign), distance(fn, tp) - distance(fn, tn), sign)
    return [
        np.select([sign > 1e-9, sign < -1e-9], [by_prediction, by_class], np.maximum(by_prediction, by_class))
        for by_prediction, by_class in product(of_prediction, of_class)
    ]
