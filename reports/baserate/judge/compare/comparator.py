"""Makes many comparisons at once: those of every pair of models or versions, on one night or several."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from baserate.data.figures import Estimate
from baserate.judge.compare import difference
from baserate.judge.compare.comparison import Comparison
from baserate.judge.compare.difference import Difference
from baserate.judge.compare.pairs import Pairs
from baserate.measure import days, tables
from baserate.measure.arrays import Flags, Floats, Ints
from baserate.measure.intervals import unpaired_difference
from baserate.measure.slices import METRICS, Measured, MetricSettings, measure


@dataclass(frozen=True)
class Request:
    """A comparison to make, of two sets of a table's rows."""

    night: int  # the number of the window that it is for
    lead_metric: str
    first: Ints
    second: Ints
    fields: dict[str, Any]  # of `Comparison`, as far as they are known: at least the three names
    on_shared_days: bool = False
    pairs: Pairs | None = None  # if both predicted the same rows
    # For sides that ran one after the other: the variance to add, from a metric and its counting variance.
    drift: Callable[[str, float], float] | None = None


@dataclass(frozen=True)
class Comparator:
    """Compares by the lead metric, or by the nearest one that the counts allow."""

    table: pd.DataFrame  # like `SourceCounts.slices`
    requests: Sequence[Request]
    settings: MetricSettings
    _differences: dict[str, tuple[Estimate, Floats]] = field(default_factory=dict)

    def comparisons(self) -> list[tuple[int, Comparison]]:
        """Each comparison that can be made, with its night."""
        found = {i: each for i in range(len(self.requests)) if (each := self._compare(i))}
        return [(self.requests[i].night, each) for i, each in self._with_reversals(found).items()]

    def _compare(self, i: int) -> Comparison | None:
        request, sides = self.requests[i], self._sides[i]
        if sides.min() < 0:
            return None
        positive, beta = self.settings.positive, self.settings.beta
        allowed = {"matrix": True, "positive": positive, "beta": positive and beta}
        metrics = (request.lead_metric, "balanced_accuracy", "accuracy")
        leads = (self._difference(i, name) for name in metrics if allowed.get(METRICS[name].needs))
        if not (lead := next((each for each in leads if each.is_known), None)):
            return None
        accuracy = self._whole["accuracy"].value[sides].tolist()
        first, second = self._whole.matrices.all.rows[sides].tolist()
        found = Comparison(**request.fields, lead=lead, accuracy=tuple(accuracy), rows=(first, second))
        if request.pairs:
            return self._with_disagreements(found, request.pairs)
        return replace(found, days=self._spans[i]) if request.on_shared_days else found

    def _difference(self, i: int, metric: str) -> Difference:
        """The interval allows for good and bad days. A day that is bad for both sides cancels out."""
        request, (unpaired, extra) = self.requests[i], self._unpaired(metric)
        first, second = self._whole[metric].value[self._sides[i]].tolist()
        found = Difference(metric, first, second, float(unpaired.low[i]), float(unpaired.high[i]))
        more = float(extra[i])
        if request.pairs:
            found = difference.paired(request.pairs, metric, self.settings)
            more = float(self._between_days(metric, np.array([i]), np.array([found.variance]))[0])
        return found.widened(max(more, request.drift(metric, found.variance)) if request.drift else more)

    def _unpaired(self, metric: str) -> tuple[Estimate, Floats]:
        """For every request, the difference of independent rows, and the variance that the days add."""
        if metric not in self._differences:
            found = unpaired_difference(*(self._whole[metric].take(each) for each in self._sides.T))
            every = np.arange(len(self.requests))
            self._differences[metric] = found, self._between_days(metric, every, days.variance_of(found))
        return self._differences[metric]

    def _between_days(self, metric: str, chosen: Ints, counting: Floats) -> Floats:
        place, lengths = self._days
        place = place[chosen]
        daily = np.where(place < 0, np.nan, self._daily[metric].value[place])
        sizes = self._daily.matrices.all.weight[place]
        first, second = (days.parts_of_means(daily[:, side], sizes[:, side]) for side in (0, 1))
        parts, shares = (
            days.in_clusters(each, lengths[chosen]) for each in (second[0] - first[0], first[1] + second[1])
        )
        return days.extra_variance(parts, shares, counting)

    def _with_disagreements(self, found: Comparison, pairs: Pairs) -> Comparison:
        (first, second), weight = pairs.right(), pairs.weight
        size = weight if self.settings.is_sampled else pairs.rows
        return replace(
            found,
            accuracy=(float(weight[first].sum() / weight.sum()), float(weight[second].sum() / weight.sum())),
            rows=(float(pairs.rows.sum()),) * 2,
            only_right=(float(size[first & ~second].sum()), float(size[second & ~first].sum())),
        )

    def _with_reversals(self, found: dict[int, Comparison]) -> dict[int, Comparison]:
        """Looks for Simpson's paradox: a segment in each of whose values the winner loses."""
        decided = [i for i, each in found.items() if each.sign]
        if not decided or not len(table := self._stacked(decided, ~self._is_whole)):
            return found
        slices = measure(table, ["request", "segment", "value", "side"], self.settings)
        request, segments = (
            slices.keys["request"].to_numpy(int),
            tables.Groups.of(slices.keys, ["request", "segment"]),
        )
        # The keys are sorted, so a value that both sides have is in two successive slices.
        is_shared = (
            np.diff(tables.Groups.of(slices.keys, ["request", "segment", "value"]).number, prepend=-1) == 0
        )
        gain = np.full(len(request), np.nan)
        for metric in {found[i].lead.metric for i in decided}:
            signs = np.zeros(len(self.requests))
            for i in decided:
                signs[i] = np.sign(found[i].lead.value) * (found[i].lead.metric == metric)
            own = is_shared & (signs[request] != 0)
            gain[own] = (np.diff(slices[metric].value, prepend=np.nan) * signs[request])[own]
        losses = segments.sum(gain < 0)
        for member in segments.member[(losses > 1) & (losses == segments.sum(~np.isnan(gain)))][::-1]:
            found[request[member]] = replace(
                found[request[member]], reversed_in=slices.keys["segment"].iat[member]
            )
        return found

    @cached_property
    def _is_whole(self) -> Flags:
        return tables.is_whole(self.table)

    @cached_property
    def _whole_rows(self) -> pd.DataFrame:
        return self._stacked(range(len(self.requests)), self._is_whole)

    @cached_property
    def _whole(self) -> Measured:
        return measure(self._whole_rows, ["request", "side"], self.settings)

    @cached_property
    def _daily(self) -> Measured:
        return measure(self._whole_rows, ["request", "day", "side"], self.settings)

    @cached_property
    def _sides(self) -> Ints:
        """For each request and side, its slice of `_whole`; -1 if it has no labelled row."""
        found = np.full((len(self.requests), 2), -1)
        found[tuple(self._whole.keys.to_numpy(int).T)] = np.arange(len(self._whole.keys))
        return found

    @cached_property
    def _days(self) -> tuple[Ints, Ints]:
        """For each request, side and day with rows, its slice of `_daily` or -1; and each request's days."""
        keys = self._daily.keys
        request, side = keys["request"].to_numpy(int), keys["side"].to_numpy(int)
        day = np.cumsum((np.diff(request, prepend=-1) != 0) | (keys["day"] != keys["day"].shift()).to_numpy())
        day -= day[np.searchsorted(request, request)]
        place = np.full((len(self.requests), 2, int(day.max()) + 1), -1)
        place[request, side, day] = np.arange(len(keys))
        return place, np.count_nonzero((place >= 0).any(axis=1), axis=1)

    @cached_property
    def _spans(self) -> dict[int, tuple[Any, Any]]:
        """Each request's first and last day."""
        request, day = self._daily.keys["request"].to_numpy(int), self._daily.keys["day"].to_numpy()
        numbers, firsts, counts = np.unique(request, return_index=True, return_counts=True)
        return dict(
            zip(numbers.tolist(), zip(day[firsts], day[firsts + counts - 1], strict=True), strict=True)
        )

    def _stacked(self, chosen: Sequence[int], wanted: Flags) -> pd.DataFrame:
        """The wanted rows of some requests, with the columns `request` and `side` (1 for the second)."""
        parts = [
            rows[wanted[rows]] for i in chosen for rows in (self.requests[i].first, self.requests[i].second)
        ]
        position, side = np.divmod(np.repeat(np.arange(len(parts)), [len(each) for each in parts]), 2)
        return self.table.take(np.concatenate(parts)).assign(request=np.array(chosen)[position], side=side)
