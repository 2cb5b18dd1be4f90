"""95% intervals in closed form: Wilson's for a proportion, the delta method for the rest.

Where the counts come with their days, each is widened as `days` describes.
"""

from dataclasses import replace
from functools import reduce
from operator import add

import numpy as np
from numpy.typing import ArrayLike

from baserate.data.figures import Estimate
from baserate.measure.arrays import Floats, Ints, ratio, sums
from baserate.measure.confusion import ConfusionMatrices, OneVsRest, Tally
from baserate.measure.days import extra_variance
from baserate.measure.distributions import Z

# Wilson's lower bound is too high for a very small count. At these counts, the exact Poisson bound
# (one-sided, as in Brown, Cai and DasGupta's modified interval) is this share of it.
_SMALL_COUNTS, _EXACT_SHARES = (1, 2, 3, 5, 10), (0.29, 0.65, 0.8, 0.92, 1)


def wilson(share: ArrayLike, n: ArrayLike, z: float | Floats = Z) -> tuple[Floats, Floats]:
    """Wilson's score interval for a share of `n` rows."""
    p, size = np.asarray(share, float), np.asarray(n, float)
    margin = z * np.sqrt(size * p * (1 - p) + z * z / 4)
    low, high = ((size * p + z * z / 2 + side * margin) / (size + z * z) for side in (-1, 1))
    return np.clip(low, 0, p), np.clip(high, p, 1)


def proportion(yes: Tally, no: Tally) -> Estimate:
    """The share of `yes` among both, with the score interval for a ratio of two scaled Poisson counts.

    Each tally is divided by its own scale, which gives counts that Wilson's interval suits. The odds at its
    ends are then scaled back. With equal weights and no design effect, this is Wilson's interval itself.
    """
    design = design_effect(yes, no)

    def highest(part: Tally, rest: Tally) -> Floats:
        own_scale, rest_scale = part.scale_with_unseen * design, rest.scale * design
        count = ratio(part.weight, own_scale)
        size = count + ratio(rest.weight, rest_scale)
        end = wilson(ratio(count, size), size)[1]
        # A small count gets the exact bound, as far as its rows outweigh the others.
        outweighs = np.maximum(1 - ratio(part.scale, rest.scale), 0)
        rest_scale = rest_scale * np.interp(size - count, _SMALL_COUNTS, _EXACT_SHARES) ** outweighs
        return end * own_scale / (end * own_scale + (1 - end) * rest_scale)

    share = ratio(yes.weight, yes.weight + no.weight)
    return Estimate(share, np.clip(1 - highest(no, yes), 0, share), np.clip(highest(yes, no), share, 1))


def design_effect(yes: Tally, no: Tally) -> Floats:
    """The variance of the share of `yes` with good and bad days, over that of independent rows."""
    if not (yes.by_day and no.by_day):
        return np.ones(len(yes.weight))
    share, daily = ratio(yes.weight, yes.weight + no.weight, 0), yes.by_day()
    counting = yes.squares * (1 - share) ** 2 + no.squares * share**2
    return 1 + ratio(extra_variance(daily, daily + no.by_day(), counting), counting, 0)


def effective_sizes(yes: Tally, no: Tally) -> tuple[Floats, Floats]:
    """How many rows of equal weight would give the low end of `proportion`'s interval, and the high end.

    A test of the share can then treat them as a binomial sample, and agree with the interval. Days are left
    out of this: divide by the `design_effect` to allow for them.
    """
    yes, no = replace(yes, by_day=None), replace(no, by_day=None)
    both = yes + no
    if np.array_equal(yes.unit, no.unit) and np.array_equal(both.squares, both.weight * both.unit):
        return (both.weight / both.unit,) * 2
    found = proportion(yes, no)
    # Wilson's equation, solved for the size. A share of 0 or 1 has only one end.
    below, above = (
        ratio(Z**2 * end * (1 - end), (end - found.value) ** 2) for end in (found.low, found.high)
    )
    below, above = np.where(yes.weight > 0, below, above), np.where(no.weight > 0, above, below)
    return np.nan_to_num(below), np.nan_to_num(above)


def normal_interval(value: Floats, variance: Floats, lowest: float = 0, highest: float = 1) -> Estimate:
    """A value with the normal (Wald) interval for its variance, kept within the metric's range."""
    value = np.clip(value, lowest, highest)
    margin = Z * np.sqrt(np.maximum(variance, 0))
    return Estimate(value, np.maximum(value - margin, lowest), np.minimum(value + margin, highest))


def unpaired_difference(first: Estimate, second: Estimate) -> Estimate:
    """The second less the first, for slices that share no rows.

    It has the MOVER interval, which is Newcombe's for two proportions.
    """
    value = second.value - first.value
    down = np.hypot(second.value - second.low, first.high - first.value)
    up = np.hypot(second.high - second.value, first.value - first.low)
    return Estimate(value, value - down, value + up)


def mean_of(figures: Estimate, group: Ints, size: int, weights: Floats | float = 1) -> Estimate:
    """Each group's mean of the figures that are defined.

    They come from the same rows, so their errors are related. The mean of their intervals holds even if they
    all err together.
    """
    counts_for = ~np.isnan(figures.value) * weights
    parts = (sums(group, np.nan_to_num(each) * counts_for, size) for each in vars(figures).values())
    return Estimate(*(ratio(each, sums(group, counts_for, size)) for each in parts))


def padded(b: OneVsRest) -> tuple[Floats, ...]:
    """tp, fp, fn and tn with one row added to each, so that an empty cell does not mean certainty."""
    return tuple(cell.weight + cell.unit for cell in (b.tp, b.fp, b.fn, b.tn))


def binary_variance(b: OneVsRest, *slopes: Floats | float) -> Floats:
    """A metric's variance by the delta method, from its derivatives in the padded tp, fp, fn and tn."""
    cells = (b.tp, b.fp, b.fn, b.tn)
    parts = [(cell.squares + cell.unit**2) * slope**2 for cell, slope in zip(cells, slopes, strict=True)]
    counting = np.asarray(np.sum(parts, axis=0), float)
    if not (daily := [cell.by_day() for cell in cells if cell.by_day]):
        return counting
    by_day = [each * np.reshape(slope, (-1, 1)) for each, slope in zip(daily, slopes, strict=True)]
    return np.asarray(counting + extra_variance(reduce(add, by_day), reduce(add, daily), counting))


def padded_classes(c: ConfusionMatrices) -> tuple[Floats, Floats, Floats]:
    """Each class's support, predictions and hits, with one hit and one miss added to it.

    With two classes that is one row a cell. With more, the miss is shared among the other classes: a row for
    each of a million cells would drown the data.
    """
    k = c.classes
    hit, miss = k.tp.unit, k.fn.unit
    return (
        k.support.weight + hit + miss,
        k.predicted.weight + hit + _mean_of_others(c, miss),
        k.tp.weight + hit,
    )


def class_variance(c: ConfusionMatrices, by_support: Floats, by_predicted: Floats, by_hits: Floats) -> Floats:
    """The delta method's variance for any number of classes, from the derivatives in `padded_classes`."""
    k = c.classes
    slope = by_support[k.of_actual] + by_predicted[k.of_predicted]
    slope = slope + np.where(c.actual == c.predicted, by_hits[k.of_actual], 0)
    added_hit = (by_support + by_predicted + by_hits) ** 2
    added_miss = (
        by_support**2
        + 2 * by_support * _mean_of_others(c, by_predicted)
        + _mean_of_others(c, by_predicted**2)
    )
    added = c.over_classes(k.tp.unit**2 * added_hit + k.fn.unit**2 * added_miss)
    counting = sums(c.slice, c.squares * slope**2, c.size) + added
    if not (c.daily and c.all.by_day):
        return counting
    return counting + extra_variance(c.daily.sums(c.slice, slope, c.size), c.all.by_day(), counting)


def _mean_of_others(c: ConfusionMatrices, values: Floats) -> Floats:
    slices = c.classes.slice
    return ratio(c.over_classes(values)[slices] - values, c.over_classes(np.ones(len(slices)))[slices] - 1, 0)
