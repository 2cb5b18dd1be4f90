"""Gaps between groups: for each segment, the values that a model treats most differently."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from baserate.data.figures import Figure
from baserate.data.keys import VERSION
from baserate.data.segments import Gap, Group
from baserate.measure import tables
from baserate.measure.arrays import Floats, Ints, ratio
from baserate.measure.confusion import Tally
from baserate.measure.distributions import normal_quantile
from baserate.measure.intervals import Z, effective_sizes, wilson
from baserate.measure.periods import PeriodSlices

FEWEST_ROWS = 30  # in a rate's denominator; smaller groups would take both ends by chance


class _Rate(NamedTuple):
    metric: str
    title: str
    share: Floats  # by slice
    sizes: tuple[Floats, Floats]  # the effective sample sizes behind the low and the high end of its interval


def find(slices: PeriodSlices, has_versions: bool) -> list[Gap]:
    """The gaps over the window. The rates need a positive class."""
    if slices.matrices.positive is None:
        return []
    b = slices.matrices.binary
    rates = [
        _rate("recall", "Recall", b.tp, b.fn),
        _rate("fpr", "False-positive rate", b.fp, b.tn),
        _rate("selection_rate", "Selection rate", b.predicted, b.fn + b.tn),
    ]
    # The version is stored as a segment, but its values are not groups of people or of traffic.
    is_version = tables.equals(slices.keys["segment"], VERSION) & has_versions
    groups = slices.keys[slices.in_period("window") & ~slices.is_whole & ~is_version & ~slices.lacks_labels()]
    return [
        gap
        for _, members in groups.groupby(["model", "segment"], sort=True)
        for rate in rates
        for gap in _gap(slices, members.index.to_numpy(), rate)
    ]


def _rate(metric: str, title: str, yes: Tally, no: Tally) -> _Rate:
    return _Rate(metric, title, ratio(yes.weight, (yes + no).weight), effective_sizes(yes, no))


def _gap(slices: PeriodSlices, members: Ints, rate: _Rate) -> Iterator[Gap]:
    """The difference has Newcombe's interval, with a Bonferroni correction for the number of pairs."""
    large = members[np.minimum(*rate.sizes)[members] >= FEWEST_ROWS]
    if len(large) < 2:
        return
    ends = large[np.argsort(rate.share[large], kind="stable")[[0, -1]]]
    share = rate.share[ends]

    def interval(z: float) -> tuple[Floats, Floats]:
        return wilson(share, rate.sizes[0][ends], z)[0], wilson(share, rate.sizes[1][ends], z)[1]

    lowest, highest = (
        Group(slices.key(i).value, Figure(*map(float, figure)))
        for i, *figure in zip(ends, share, *interval(Z), strict=True)
    )
    low, high = interval(-float(normal_quantile(0.05 / (len(large) * (len(large) - 1)))))
    size = share[1] - share[0]
    down, up = (
        np.hypot(share[1] - low[1], high[0] - share[0]),
        np.hypot(high[1] - share[1], share[0] - low[0]),
    )
    difference, key = Figure(float(size), float(size - down), float(size + up)), slices.key(ends[0])
    too_small = len(members) - len(large)
    yield Gap(key.model, str(key.segment), rate.metric, rate.title, lowest, highest, difference, too_small)
