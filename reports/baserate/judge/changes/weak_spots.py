"""Slices, of one segment or a pair, in which a class's recall is surely below the rest of the model's.

The search takes the slice that best explains a class's misses, sets its rows aside, and looks again. So a
weak pair is not reported a second time as each of its two segments.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from baserate import formatting as fmt
from baserate.judge.changes.series import OUTCOMES, Pooled, deviance, effective_rows, log_odds
from baserate.judge.finding import Finding
from baserate.measure.arrays import Floats, Ints, first_of_each, ratio, sums
from baserate.measure.distributions import normal_quantile

FALSE_SPOTS = 0.025  # the share of reports that may name a weak spot when there is none
FEWEST_ROWS = 10
SMALLEST_GAP = 0.4  # in log-odds: about half as many misses again for each hit
MOST_A_MODEL, MOST_FINDINGS = 3, 3


@dataclass(frozen=True)
class Spot:
    model: str
    label: str
    where: tuple[tuple[str, str | None], ...]  # (segment, value), once or twice
    inside: Pooled
    rest: Pooled
    strength: float

    @property
    def gap(self) -> float:
        return self.rest.recall - self.inside.recall

    @property
    def extra_misses(self) -> float:
        return self.gap * self.inside.support

    @property
    def place(self) -> str:
        return " with ".join(fmt.place(*each) for each in self.where)


@dataclass(frozen=True)
class Cells:
    """A table with `model`, `label`, the `OUTCOMES`, and `value_0`, ... for the segments."""

    table: pd.DataFrame
    segments: Sequence[str]


def find(tables: Sequence[Cells], min_gap: float) -> list[Spot]:
    """Each model's worst few, by the misses that they account for. A table's segments can be paired."""
    searches = [_Search(cells) for cells in tables if len(cells.table) and cells.segments]
    tried = sum(search.tried() for search in searches)
    least = float(normal_quantile(FALSE_SPOTS / max(tried, 1))) ** 2
    spots = [(spot, search) for search in searches for spot in search.spots(least, min_gap)]
    kept: dict[tuple[str, str], list[tuple[Spot, _Search]]] = {}
    for spot, search in sorted(spots, key=lambda each: -each[0].strength):
        earlier = kept.setdefault((spot.model, spot.label), [])
        if not any(other is not search and _may_repeat(spot, first) for first, other in earlier):
            earlier.append((spot, search))
    by_model: dict[str, list[Spot]] = {}
    for spot in sorted((spot for each in kept.values() for spot, _ in each), key=lambda s: -s.extra_misses):
        by_model.setdefault(spot.model, []).append(spot)
    return sorted(
        (spot for each in by_model.values() for spot in each[:MOST_A_MODEL]), key=lambda s: -s.extra_misses
    )


def findings(source: str, spots: Sequence[Spot], known: Sequence[Finding]) -> list[Finding]:
    """Notes for the worst spots, but for those that a louder finding already names."""
    named = {
        (each.model, each.class_, (each.segment, each.value)): each.kind for each in known if each.is_loud
    }

    def is_new(spot: Spot) -> bool:
        kinds = {named.get((spot.model, spot.label, each)) for each in spot.where} - {None}
        # A pair is more exact than a verdict on one of its segments, and so still worth saying.
        return "regression" not in kinds if len(spot.where) > 1 else not kinds

    new = [spot for spot in spots if is_new(spot)]
    return [_finding(source, spot) for spot in new[:MOST_FINDINGS]]


def _finding(source: str, spot: Spot) -> Finding:
    return Finding(
        kind="weak_spot",
        level="note",
        source=source,
        headline=f"{fmt.name(spot.model)} is weak on {fmt.label(spot.label)} cases in {spot.place}.",
        evidence=f"There it found {spot.inside}; elsewhere, {spot.rest}. "
        f"That is {fmt.plural(spot.extra_misses, 'extra miss', 'extra misses')}.",
        next_step="Read some of the missed rows there, and check how well the training data covers them.",
        model=spot.model,
        segment=spot.where[0][0],
        value=spot.where[0][1],
        class_=spot.label,
        metric="recall",
        details={
            "where": dict(spot.where),
            "inside": spot.inside._asdict(),
            "rest": spot.rest._asdict(),
            "extra_misses": spot.extra_misses,
            **({"topic": list(spot.where[1])} if len(spot.where) > 1 else {}),
        },
    )


def _may_repeat(spot: Spot, stronger: Spot) -> bool:
    """Separate segments do not say which rows they share. A spot that another could explain is left out."""
    return spot.extra_misses <= 2 * stronger.extra_misses and spot.gap <= 2 * stronger.gap


class _Search:
    def __init__(self, cells: Cells) -> None:
        self.table, self.segments = cells.table, cells.segments
        self.sums = np.array([self.table[name].to_numpy(float) for name in OUTCOMES])
        self.family = _together(self._codes("model"), self._codes("label"))
        self.families = int(self.family.max()) + 1
        codes = [self._codes(f"value_{i}") for i in range(len(self.segments))]
        # For each way to cut the table, each cell's slice. Singles come first, and so win a tie.
        self.cuts: dict[tuple[int, ...], Ints] = {
            (i,): _together(self.family, each) for i, each in enumerate(codes)
        }
        for i, j in combinations(range(len(codes)), 2):
            self.cuts[i, j] = _together(self.cuts[i,], codes[j])

    def tried(self) -> int:
        return sum(int((effective_rows(*self._by(cut)) >= FEWEST_ROWS).sum()) for cut in self.cuts.values())

    def spots(self, least: float, min_gap: float) -> Iterator[Spot]:
        cuts = list(self.cuts)
        for _ in range(MOST_A_MODEL):
            whole = self._by(self.family)
            best = [self._strongest(self.cuts[cut], whole, min_gap) for cut in cuts]
            strength = np.array([each[0] for each in best])
            chosen, is_sure = strength.round(6).argmax(0), strength.max(0) > least
            if not is_sure.any():
                return
            for at, (cut, (its_strength, cell, inside)) in enumerate(zip(cuts, best, strict=True)):
                families = np.flatnonzero(is_sure & (chosen == at))
                for family in families:
                    counts = inside[:, family], whole[:, family] - inside[:, family]
                    yield self._spot(cut, int(cell[family]), *counts, strength=float(its_strength[family]))
                self.sums[:, np.isin(self.cuts[cut], self.cuts[cut][cell[families]])] = 0

    def _strongest(self, slices: Ints, whole: Floats, min_gap: float) -> tuple[Floats, Ints, Floats]:
        """For each model's class: the strength of its weakest slice, one cell of that slice, and its sums."""
        inside = self._by(slices)
        cell = np.zeros(inside.shape[1], dtype=np.int64)
        cell[slices] = np.arange(len(slices))
        family = self.family[cell]
        rest = np.maximum(whole[:, family] - inside, 0)
        (n1, r1), (n0, r0) = (
            (effective_rows(*each), ratio(each[0], each[0] + each[1], 0)) for each in (inside, rest)
        )
        # Half a row is handed back to each side, which brings small counts close to Fisher's exact test.
        h1, h0 = np.minimum(r1 * n1 + 0.5, n1), np.maximum(r0 * n0 - 0.5, 0)
        weak = (np.minimum(n0, n1) >= FEWEST_ROWS) & (r0 - r1 >= min_gap) & (h1 * n0 < h0 * n1)
        weak &= log_odds(r0 * n0, n0) - log_odds(r1 * n1, n1) >= SMALLEST_GAP
        strength = np.where(weak, deviance(h0, n0, h1, n1), 0)
        best = first_of_each(family, -strength, self.families)
        return strength[best], cell[best], inside[:, best]

    def _spot(
        self, cut: tuple[int, ...], cell: int, inside: Floats, rest: Floats, *, strength: float
    ) -> Spot:
        values = [self.table[f"value_{i}"].iat[cell] for i in cut]
        where = tuple(
            (self.segments[i], None if pd.isna(v) else str(v)) for i, v in zip(cut, values, strict=True)
        )
        there, elsewhere = (Pooled(float(each[0]), float(each[0] + each[1])) for each in (inside, rest))
        model, label = (str(self.table[name].iat[cell]) for name in ("model", "label"))
        return Spot(model, label, where, there, elsewhere, strength)

    def _by(self, group: Ints) -> Floats:
        return np.array([sums(group, each, 0) for each in self.sums])

    def _codes(self, column: str) -> Ints:
        return np.asarray(pd.factorize(self.table[column], use_na_sentinel=False)[0], dtype=np.int64)


def _together(first: Ints, second: Ints) -> Ints:
    """One number for each distinct pair."""
    return np.asarray(pd.factorize(first * (int(second.max()) + 1) + second)[0], dtype=np.int64)
