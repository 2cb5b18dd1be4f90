"""Groups that a model surely serves much worse than the rest of its rows."""

from typing import NamedTuple

import numpy as np

from baserate.data.keys import SliceKey
from baserate.measure import tables
from baserate.measure.arrays import Flags, ratio, sums
from baserate.measure.distributions import normal_quantile
from baserate.measure.intervals import effective_sizes, wilson
from baserate.measure.periods import PeriodSlices

MUCH_WORSE = 0.1  # in a class's recall
ALPHA = 0.05  # for all of a report's groups and classes together


class Underserved(NamedTuple):
    """One class's recall in a segment value, and in the rest of the model."""

    key: SliceKey
    label: str
    recall: float
    elsewhere: float


def find(slices: PeriodSlices, groups: Flags) -> list[Underserved]:
    """Each model's worst among these slices, if it is significantly `MUCH_WORSE`.

    The difference has Newcombe's interval, with a Bonferroni correction for the number of groups and classes.
    """
    k = slices.matrices.classes
    entries = np.flatnonzero(groups[k.slice] & (k.support.weight > 0))
    if not len(entries):
        return []
    low_size, high_size = effective_sizes(k.tp, k.fn)
    # The rest is the other values of the same segment.
    segment = tables.Groups.of(slices.keys, ["model", "segment"]).number[k.slice[entries]]
    same = tables.Groups.of_codes([segment, k.label[entries]]).number
    hits, support, size = (
        sums(same, each[entries], 0)[same] - each[entries]
        for each in (k.tp.weight, k.support.weight, low_size)
    )
    z, own, rest = (
        -normal_quantile(ALPHA / len(entries)),
        k.tp.weight[entries] / k.support.weight[entries],
        np.clip(ratio(hits, support, 0), 0, 1),
    )
    margin = np.hypot(
        wilson(own, high_size[entries], z)[1] - own, rest - wilson(rest, np.maximum(size, 0), z)[0]
    )
    least, worst = rest - own - margin, dict[str, Underserved]()
    for at in np.argsort(-least, kind="stable")[: np.count_nonzero(least >= MUCH_WORSE)].tolist():
        key, label = slices.key(k.slice[entries[at]]), slices.label(entries[at])
        worst.setdefault(key.model, Underserved(key, label, float(own[at]), float(rest[at])))
    return list(worst.values())
