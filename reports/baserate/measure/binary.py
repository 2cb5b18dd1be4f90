"""Metrics of one class against the rest. They serve the positive class, and each class in turn."""

import numpy as np

from baserate.measure.arrays import ratio, sums
from baserate.measure.counts import Counts, OneVsRest
from baserate.measure.intervals import Estimate, around, binary_variance, padded, proportion
from baserate.measure.registry import metric

_NO_POSITIVES = "no row was truly {positive}"
_NO_NEGATIVES = "every row was truly {positive}"
_NEVER_MET = "{positive} neither occurred nor was predicted"


@metric("Prevalence", "positive")
def prevalence(b: OneVsRest) -> Estimate:
    return proportion(b.support, b.fp + b.tn)


@metric("Precision", "positive", undefined="nothing was predicted {positive}")
def precision(b: OneVsRest) -> Estimate:
    return proportion(b.tp, b.fp)


@metric("Recall", "positive", undefined=_NO_POSITIVES)
def recall(b: OneVsRest) -> Estimate:
    return proportion(b.tp, b.fn)


@metric("Specificity", "positive", undefined=_NO_NEGATIVES)
def specificity(b: OneVsRest) -> Estimate:
    return proportion(b.tn, b.fp)


@metric("Negative predictive value", "positive", undefined="everything was predicted {positive}")
def npv(b: OneVsRest) -> Estimate:
    return proportion(b.tn, b.fn)


@metric("False-negative rate", "positive", undefined=_NO_POSITIVES, lower_is_better=True)
def fnr(b: OneVsRest) -> Estimate:
    return proportion(b.fn, b.tp)


@metric("False-positive rate", "positive", undefined=_NO_NEGATIVES, lower_is_better=True)
def fpr(b: OneVsRest) -> Estimate:
    return proportion(b.fp, b.tn)


@metric("F1", "positive", undefined=_NEVER_MET)
def f1(b: OneVsRest) -> Estimate:
    """F1 is 2J / (1 + J) of the proportion J = TP / (TP + FP + FN), so it takes J's interval."""
    j = proportion(b.tp, b.fp + b.fn)
    return Estimate(*(2 * share / (1 + share) for share in (j.value, j.low, j.high)))


@metric("F-beta", "beta", undefined=_NEVER_MET)
def f_beta(c: Counts) -> Estimate:
    b, squared = c.binary, (c.beta or 1) ** 2
    gain = 1 + squared
    value = ratio(gain * b.tp.weight, gain * b.tp.weight + squared * b.fn.weight + b.fp.weight)
    tp, fp, fn, _ = padded(b)
    whole = gain * tp + squared * fn + fp
    f = gain * tp / whole
    return around(value, binary_variance(b, gain * (1 - f) / whole, f / whole, squared * f / whole, 0))


@metric("Harmonic mean of sensitivity and specificity", "positive", undefined="only one class occurred")
def sens_spec_hmean(b: OneVsRest) -> Estimate:
    found, spared = recall(b).value, specificity(b).value
    tp, fp, fn, tn = padded(b)
    r, s = tp / (tp + fn), tn / (tn + fp)
    by_r, by_s = 2 * (s / (r + s)) ** 2 / (tp + fn), 2 * (r / (r + s)) ** 2 / (tn + fp)
    variance = binary_variance(b, by_r * (1 - r), by_s * s, by_r * r, by_s * (1 - s))
    return around(ratio(2 * found * spared, found + spared, 0), variance)


@metric("Cost a row", "costs", is_share=False, lower_is_better=True)
def cost(c: Counts) -> Estimate:
    each = c.cost if c.cost is not None else np.zeros(len(c.slice))
    value = ratio(sums(c.slice, each, c.size), c.all.weight)
    if c.prices is None:
        # The store holds the amounts' sums, not their spread.
        return Estimate.bare(value)
    tp, fp, fn, tn = padded(c.binary)
    (an_alarm, a_miss), n = c.prices, tp + fp + fn + tn
    mean = (an_alarm * fp + a_miss * fn) / n
    slopes = ((price - mean) / n for price in (0, an_alarm, a_miss, 0))
    return around(value, binary_variance(c.binary, *slopes), highest=np.inf)


def bounds(
    tp: float, fp: float, fn: float, flagged: float, unflagged: float
) -> dict[str, tuple[float, float]]:
    """The worst and best that precision and recall could be, whatever the truth of the unlabelled rows."""
    precisions = ratio([tp, tp + flagged], tp + fp + flagged)
    recalls = ratio([tp, tp + flagged], [tp + fn + unflagged, tp + fn + flagged])
    return {"precision": (precisions[0], precisions[1]), "recall": (recalls[0], recalls[1])}
