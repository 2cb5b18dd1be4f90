"""Slices, of one segment or a pair, in which a class's recall is significantly below the rest of the model's.

Each slice gets a G-test against the rest, with a continuity correction, and a Bonferroni correction for the
number of slices. The search is greedy: it takes the slice with the largest statistic, removes its rows, and
looks again. So a weak pair is not reported a second time as each of its two segments.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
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
_USUAL_MIN_SHORTFALL = 0.005  # in recall, where the config has no `min_drop`


@dataclass(frozen=True)
class Cells:
    """Hits and misses by night, model, true class and combination of some segments' values."""

    segments: Sequence[str]
    keys: pd.DataFrame  # `night`, `model`, `actual`, and `value_0`, `value_1`, ... for the segments
    sums: Floats  # as `hits_and_misses` gives them

    @classmethod
    def of(cls, table: pd.DataFrame, segments: Sequence[str]) -> "Cells":
        """From a table like `SourceCounts.cells`, with the number of each row's `night`."""
        table, by = (
            tables.labelled(table),
            ["night", "model", "actual", *(f"value_{i}" for i in range(len(segments)))],
        )
        groups = tables.Groups.of(table, by, nulls_last=True)
        return cls(segments, table[by].take(groups.member), hits_and_misses(table, groups))

    @classmethod
    def of_segment(cls, slices: pd.DataFrame, segment: str) -> "Cells":
        """From one segment of a table like `SourceCounts.slices`."""
        table = tables.where(slices, tables.equals(slices["segment"], segment))
        return cls.of(table.rename(columns={"value": "value_0"}), [segment])


def find(searched: Sequence[Cells], nights: int, min_shortfall: float | None = None) -> list[list[WeakSpot]]:
    """For each night, each model's worst few, by their extra misses.

    Only segments of one `Cells` form pairs.
    """
    min_shortfall = _USUAL_MIN_SHORTFALL if min_shortfall is None else min_shortfall
    searches = [_Search(cells) for cells in searched if len(cells.keys)]
    tests = sum((search.count_tests(nights) for search in searches), np.zeros(nights))
    critical = normal_quantile(FALSE_SPOTS / np.maximum(tests, 1)) ** 2
    found: list[list[tuple[WeakSpot, _Search]]] = [[] for _ in range(nights)]
    for search in searches:
        for night, spot in search.spots(critical, min_shortfall):
            found[night].append((spot, search))
    return [_worst_few(spots) for spots in found]


def _worst_few(spots: Sequence[tuple[WeakSpot, "_Search"]]) -> list[WeakSpot]:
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
    """The search in one `Cells`, for every class of every model on every night at once."""

    def __init__(self, cells: Cells) -> None:
        self.cells, self.sums = cells, cells.sums.copy()
        self.night = cells.keys["night"].to_numpy(np.int64)
        self.model_class = tables.Groups.of(cells.keys, ["night", "model", "actual"]).number
        self.model_classes = int(self.model_class.max()) + 1
        codes = [tables.codes(cells.keys[f"value_{i}"]) for i in range(len(cells.segments))]
        # For each segment and pair of segments, each cell's slice. Single ones come first, and so win a tie.
        self.slicings: dict[tuple[int, ...], Ints] = {
            (i,): _combined(self.model_class, each) for i, each in enumerate(codes)
        }
        for i, j in combinations(range(len(codes)), 2):
            self.slicings[i, j] = _combined(self.slicings[i,], codes[j])

    def count_tests(self, nights: int) -> Floats:
        """For each night, the number of slices that are large enough to test."""
        tests = np.zeros(nights)
        for slices in self.slicings.values():
            is_large = effective_rows(*self._sum_by(slices)) >= FEWEST_ROWS
            tests += sums(self.night[_members(slices)], is_large, nights)
        return tests

    def spots(self, critical: Floats, min_shortfall: float) -> Iterator[tuple[int, WeakSpot]]:
        """The slices whose G statistic is over their night's `critical`, each with that night.

        Each round finds one for each model's class.
        """
        night = self.night[_members(self.model_class)]
        for turn in range(MOST_A_MODEL):
            whole = self._sum_by(self.model_class)
            best = [self._weakest(slices, whole, min_shortfall) for slices in self.slicings.values()]
            statistics = np.array([g for g, _, _ in best])
            chosen, significant = statistics.round(6).argmax(0), statistics.max(0) > critical[night]
            if not significant.any():
                return
            for at, (segments, slices) in enumerate(self.slicings.items()):
                g, cell, inside = best[at]
                found = np.flatnonzero(significant & (chosen == at))
                for i in found:
                    rest = whole[:, i] - inside[:, i]
                    spot = self._spot(segments, cell[i], inside[:, i], rest, float(g[i]))
                    if turn and (self.sums != self.cells.sums)[:, slices == slices[cell[i]]].any():
                        spot = replace(spot, is_remainder=True)
                    yield night[i], spot
                if len(found):
                    self.sums[:, np.isin(slices, slices[cell[found]])] = 0

    def _weakest(self, slices: Ints, whole: Floats, min_shortfall: float) -> tuple[Floats, Ints, Floats]:
        """For each model's class, its weakest slice: the G statistic, one of its cells, and its sums."""
        inside = self._sum_by(slices)
        cell = _members(slices)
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
        where = tuple((self.cells.segments[i], self._keys[f"value_{i}"][cell]) for i in segments)
        there, elsewhere = (RecallCounts(float(each[0]), float(each[0] + each[1])) for each in (inside, rest))
        model, label = (self._keys[name][cell] for name in ("model", "actual"))
        return WeakSpot(model, label, where, there, elsewhere, g)

    @cached_property
    def _keys(self) -> dict[str, np.ndarray]:
        keys = self.cells.keys
        return {name: tables.plain(keys[name], np.arange(len(keys))) for name in keys.columns}

    def _sum_by(self, group: Ints) -> Floats:
        return np.array([sums(group, each, 0) for each in self.sums])


def _members(group: Ints) -> Ints:
    """One cell of each group."""
    found = np.zeros(int(group.max()) + 1, dtype=np.int64)
    found[group] = np.arange(len(group))
    return found


def _combined(first: Ints, second: Ints) -> Ints:
    """One number for each distinct pair of codes, in the order in which they first occur."""
    return np.asarray(pd.factorize(first.astype(np.int64) * (int(second.max()) + 1) + second)[0], np.int64)
