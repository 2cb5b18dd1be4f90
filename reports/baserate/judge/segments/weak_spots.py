"""Slices, of one segment or a pair, in which a class's recall is significantly below the rest of the model's.

Each slice gets a G-test against the rest, with a continuity correction, and a Bonferroni correction for the
number of slices. The search is greedy: it takes the slice with the largest statistic, removes its rows, and
looks again. So a weak pair is not reported a second time as each of its two segments.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from baserate.data.figures import RecallCounts
from baserate.data.segments import WeakSpot
from baserate.measure import tables
from baserate.measure.arrays import Floats, Ints, first_of_each, ratio, sums
from baserate.measure.distributions import normal_quantile
from baserate.measure.recall import deviance, effective_rows, hits_and_misses, log_odds

FALSE_SPOTS = 0.025  # the share of reports that may name a weak spot when there is none
FEWEST_ROWS = 10
SMALLEST_SHORTFALL = 0.4  # in log-odds: about half as many misses again for each hit
MOST_A_MODEL = 3


@dataclass(frozen=True)
class Cells:
    """Hits and misses by model, true class and combination of some segments' values."""

    segments: Sequence[str]
    keys: pd.DataFrame  # `model`, `actual`, and `value_0`, `value_1`, ... for the segments
    sums: Floats  # as `hits_and_misses` gives them

    @classmethod
    def of(cls, table: pd.DataFrame, segments: Sequence[str]) -> "Cells":
        """From a table like `SourceCounts.cells`."""
        table, by = tables.labelled(table), ["model", "actual", *(f"value_{i}" for i in range(len(segments)))]
        groups = tables.Groups.of(table, by, nulls_last=True)
        return cls(segments, table[by].take(groups.member), hits_and_misses(table, groups))

    @classmethod
    def of_segment(cls, slices: pd.DataFrame, segment: str) -> "Cells":
        """From one segment of a table like `SourceCounts.slices`."""
        table = tables.where(slices, tables.equals(slices["segment"], segment))
        return cls.of(table.rename(columns={"value": "value_0"}), [segment])


def find(searched: Sequence[Cells], min_shortfall: float) -> list[WeakSpot]:
    """Each model's worst few, by their extra misses. Only segments of the same `Cells` form pairs."""
    searches = [_Search(cells) for cells in searched if len(cells.keys)]
    tests = sum(search.count_tests() for search in searches)
    critical = float(normal_quantile(FALSE_SPOTS / max(tests, 1))) ** 2
    spots = [(spot, search) for search in searches for spot in search.spots(critical, min_shortfall)]
    kept: dict[tuple[str, str], list[tuple[WeakSpot, _Search]]] = {}
    for spot, search in sorted(spots, key=lambda each: -each[0].deviance):
        earlier = kept.setdefault((spot.model, spot.label), [])
        if not any(other is not search and _may_repeat(spot, first) for first, other in earlier):
            earlier.append((spot, search))
    by_model: dict[str, list[WeakSpot]] = {}
    for spot in sorted((spot for each in kept.values() for spot, _ in each), key=lambda s: -s.extra_misses):
        by_model.setdefault(spot.model, []).append(spot)
    return sorted(
        (spot for each in by_model.values() for spot in each[:MOST_A_MODEL]), key=lambda s: -s.extra_misses
    )


def _may_repeat(spot: WeakSpot, stronger: WeakSpot) -> bool:
    """Whether the two could be the same misses. Separate segments do not say which rows they share."""
    return spot.extra_misses <= 2 * stronger.extra_misses and spot.shortfall <= 2 * stronger.shortfall


class _Search:
    """The search in one `Cells`, for every class of every model at once."""

    def __init__(self, cells: Cells) -> None:
        self.cells, self.sums = cells, cells.sums.copy()
        self.model_class = _combined(tables.codes(cells.keys["model"]), tables.codes(cells.keys["actual"]))
        self.model_classes = int(self.model_class.max()) + 1
        codes = [tables.codes(cells.keys[f"value_{i}"]) for i in range(len(cells.segments))]
        # For each segment and pair of segments, each cell's slice. Single ones come first, and so win a tie.
        self.slicings: dict[tuple[int, ...], Ints] = {
            (i,): _combined(self.model_class, each) for i, each in enumerate(codes)
        }
        for i, j in combinations(range(len(codes)), 2):
            self.slicings[i, j] = _combined(self.slicings[i,], codes[j])

    def count_tests(self) -> int:
        """The number of slices that are large enough to test."""
        sizes = (effective_rows(*self._sum_by(slices)) for slices in self.slicings.values())
        return sum(int((each >= FEWEST_ROWS).sum()) for each in sizes)

    def spots(self, critical: float, min_shortfall: float) -> Iterator[WeakSpot]:
        """The slices whose G statistic is over `critical`. Each round finds one for each model's class."""
        for _ in range(MOST_A_MODEL):
            whole = self._sum_by(self.model_class)
            best = [self._weakest(slices, whole, min_shortfall) for slices in self.slicings.values()]
            statistics = np.array([g for g, _, _ in best])
            chosen, significant = statistics.round(6).argmax(0), statistics.max(0) > critical
            if not significant.any():
                return
            for at, (segments, slices) in enumerate(self.slicings.items()):
                g, cell, inside = best[at]
                found = np.flatnonzero(significant & (chosen == at))
                for i in found:
                    yield self._spot(segments, cell[i], inside[:, i], whole[:, i] - inside[:, i], float(g[i]))
                if len(found):
                    self.sums[:, np.isin(slices, slices[cell[found]])] = 0

    def _weakest(self, slices: Ints, whole: Floats, min_shortfall: float) -> tuple[Floats, Ints, Floats]:
        """For each model's class, its weakest slice: the G statistic, one of its cells, and its sums."""
        inside = self._sum_by(slices)
        cell = np.zeros(inside.shape[1], dtype=np.int64)
        cell[slices] = np.arange(len(slices))
        model_class = self.model_class[cell]
        rest = np.maximum(whole[:, model_class] - inside, 0)
        (size, recall), (rest_size, rest_recall) = (
            (effective_rows(*each), ratio(each[0], each[0] + each[1], 0)) for each in (inside, rest)
        )
        # Yates's continuity correction, which brings small counts close to Fisher's exact test.
        hits, rest_hits = np.minimum(recall * size + 0.5, size), np.maximum(rest_recall * rest_size - 0.5, 0)
        weak = (np.minimum(rest_size, size) >= FEWEST_ROWS) & (rest_recall - recall >= min_shortfall)
        weak &= hits * rest_size < rest_hits * size
        weak &= (
            log_odds(rest_recall * rest_size, rest_size) - log_odds(recall * size, size) >= SMALLEST_SHORTFALL
        )
        g = np.where(weak, deviance(rest_hits, rest_size, hits, size), 0)
        best = first_of_each(model_class, -g, self.model_classes)
        return g[best], cell[best], inside[:, best]

    def _spot(self, segments: tuple[int, ...], cell: int, inside: Floats, rest: Floats, g: float) -> WeakSpot:
        keys = self.cells.keys
        values = {self.cells.segments[i]: keys[f"value_{i}"].iat[cell] for i in segments}
        where = tuple((name, None if pd.isna(value) else str(value)) for name, value in values.items())
        there, elsewhere = (RecallCounts(float(each[0]), float(each[0] + each[1])) for each in (inside, rest))
        model, label = (str(keys[name].iat[cell]) for name in ("model", "actual"))
        return WeakSpot(model, label, where, there, elsewhere, g)

    def _sum_by(self, group: Ints) -> Floats:
        return np.array([sums(group, each, 0) for each in self.sums])


def _combined(first: Ints, second: Ints) -> Ints:
    """One number for each distinct pair of codes, in the order in which they first occur."""
    return np.asarray(pd.factorize(first.astype(np.int64) * (int(second.max()) + 1) + second)[0], np.int64)
