"""Gaps between groups: the two values of a segment that a model treats most differently."""

import numpy as np

from baserate.data.figures import Estimate, Figure
from baserate.data.segments import Gap, Group
from baserate.judge.segments.rates import RATES, Rate
from baserate.measure.arrays import Ints
from baserate.measure.distributions import Z, normal_quantile
from baserate.measure.intervals import unpaired_difference
from baserate.measure.periods import PeriodSlices

ALWAYS_SHOWN = ("recall", "fpr", "selection_rate")
FEWEST_ROWS = 30  # in a rate's denominator; smaller groups would take both ends by chance


def gap(
    slices: PeriodSlices, model: str, segment: str, metric: str, rate: Rate, surest: bool = False
) -> Gap | None:
    """The gap over the window; None without two groups that are large enough.

    The difference has Newcombe's interval, with a Bonferroni correction for the number of pairs. The
    `surest` gap is between the groups whose intervals are farthest apart, which may not be the two extremes.
    """
    members = np.array(slices.values_of(model, segment), int)
    members = members[~slices.lacks_labels()[members]]
    is_large = rate.effective[members] >= FEWEST_ROWS
    large, small = members[is_large], members[~is_large]
    if len(large) < 2:
        return None
    large = large[np.argsort(rate.share[large], kind="stable")]
    lows, highs = rate.interval(large, -normal_quantile(0.05 / len(large) / (len(large) - 1)))
    at = [0, len(large) - 1]
    if surest and lows.max() > highs.min():
        at = [int(highs.argmin()), int(lows.argmax())]
    rates = Estimate(rate.share[large], lows, highs)
    difference = unpaired_difference(*(rates.take(slice(i, i + 1)) for i in at)).at(0)
    lowest, highest = _groups(slices, large[at], rate)
    others = _groups(slices, np.delete(large, at), rate)
    too_small = _groups(slices, small[np.argsort(-rate.cases[small], kind="stable")], rate)
    info = RATES[metric]
    return Gap(model, segment, metric, info.title, info.cases, lowest, highest, difference, others, too_small)


def _groups(slices: PeriodSlices, chosen: Ints, rate: Rate) -> list[Group]:
    figures = zip(rate.share[chosen], *rate.interval(chosen, Z), strict=True)
    return [
        Group(slices.key(i).value, Figure(*map(float, figure)), float(rate.cases[i]))
        for i, figure in zip(chosen.tolist(), figures, strict=True)
    ]
