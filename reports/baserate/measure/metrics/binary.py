"""Metrics of one class against the rest. They serve the positive class, and each class in turn."""

import numpy as np

from baserate.data.figures import Estimate
from baserate.measure.arrays import ratio, sums
from baserate.measure.confusion import ConfusionMatrices, OneVsRest
from baserate.measure.intervals import binary_variance, normal_interval, padded, proportion
from baserate.measure.metrics.registry import metric

_NO_POSITIVES = "no row was truly {positive}"
_NO_NEGATIVES = "every row was truly {positive}"
_NEVER_SEEN = "{positive} neither occurred nor was predicted"


@metric("Prevalence", "positive")
def prevalence(b: OneVsRest) -> Estimate:
    """The share of rows that are positive."""
    return proportion(b.support, b.fp + b.tn)


@metric("Precision", "positive", undefined="nothing was predicted {positive}", within="flagged")
def precision(b: OneVsRest) -> Estimate:
    """Of the rows predicted positive, the share that were."""
    return proportion(b.tp, b.fp)


@metric("Recall", "positive", undefined=_NO_POSITIVES)
def recall(b: OneVsRest) -> Estimate:
    """Of the positive rows, the share predicted positive. Also called sensitivity."""
    return proportion(b.tp, b.fn)


@metric("Specificity", "positive", undefined=_NO_NEGATIVES)
def specificity(b: OneVsRest) -> Estimate:
    """Of the negative rows, the share predicted negative."""
    return proportion(b.tn, b.fp)


@metric(
    "Negative predictive value", "positive", undefined="everything was predicted {positive}", within="passed"
)
def npv(b: OneVsRest) -> Estimate:
    """Of the rows predicted negative, the share that were."""
    return proportion(b.tn, b.fn)


@metric("False-negative rate", "positive", undefined=_NO_POSITIVES, lower_is_better=True)
def fnr(b: OneVsRest) -> Estimate:
    """Of the positive rows, the share predicted negative."""
    return proportion(b.fn, b.tp)


@metric("False-positive rate", "positive", undefined=_NO_NEGATIVES, lower_is_better=True)
def fpr(b: OneVsRest) -> Estimate:
    """Of the negative rows, the share predicted positive."""
    return proportion(b.fp, b.tn)


@metric("F1", "positive", undefined=_NEVER_SEEN)
def f1(b: OneVsRest) -> Estimate:
    """The harmonic mean of precision and recall.

    It is 2J / (1 + J) of the Jaccard index J = TP / (TP + FP + FN), so it takes J's Wilson interval.
    """
    j = proportion(b.tp, b.fp + b.fn)
    return Estimate(*(2 * share / (1 + share) for share in (j.value, j.low, j.high)))


@metric("F-beta", "beta", undefined=_NEVER_SEEN)
def f_beta(c: ConfusionMatrices) -> Estimate:
    """The harmonic mean of precision and recall, with recall counting beta times as much."""
    b, squared = c.binary, (c.beta or 1) ** 2
    gain = 1 + squared
    value = ratio(gain * b.tp.weight, gain * b.tp.weight + squared * b.fn.weight + b.fp.weight)
    tp, fp, fn, _ = padded(b)
    whole = gain * tp + squared * fn + fp
    f = gain * tp / whole
    return normal_interval(
        value, binary_variance(b, gain * (1 - f) / whole, -f / whole, -squared * f / whole, 0)
    )


@metric("Harmonic mean of sensitivity and specificity", "positive", undefined="only one class occurred")
def sens_spec_hmean(b: OneVsRest) -> Estimate:
    """The harmonic mean of recall and specificity."""
    sensitivity, negative_recall = recall(b).value, specificity(b).value
    tp, fp, fn, tn = padded(b)
    r, s = tp / (tp + fn), tn / (tn + fp)
    by_r, by_s = 2 * (s / (r + s)) ** 2 / (tp + fn), 2 * (r / (r + s)) ** 2 / (tn + fp)
    variance = binary_variance(b, by_r * (1 - r), -by_s * s, -by_r * r, by_s * (1 - s))
    return normal_interval(
        ratio(2 * sensitivity * negative_recall, sensitivity + negative_recall, 0), variance
    )


@metric("Cost per row", "costs", is_share=False, lower_is_better=True)
def cost(c: ConfusionMatrices) -> Estimate:
    """What the false positives and false negatives cost, divided by all rows."""
    each = c.cost if c.cost is not None else np.zeros(len(c.slice))
    value = ratio(sums(c.slice, each, c.size), c.all.weight)
    if c.prices is None:
        # The store holds the sums of the amounts, but not of their squares, so there is no variance.
        return Estimate.without_interval(value)
    tp, fp, fn, tn = padded(c.binary)
    (fp_price, fn_price), n = c.prices, tp + fp + fn + tn
    mean = (fp_price * fp + fn_price * fn) / n
    slopes = ((price - mean) / n for price in (0, fp_price, fn_price, 0))
    return normal_interval(value, binary_variance(c.binary, *slopes), highest=np.inf)


def bounds(
    tp: float, fp: float, fn: float, flagged: float, unflagged: float
) -> dict[str, tuple[float, float]]:
    """The lowest and highest precision and recall that any truth of the unlabelled rows would give.

    These are Manski's worst-case bounds. `flagged` and `unflagged` count the unlabelled rows.
    """
    precisions = ratio([tp, tp + flagged], tp + fp + flagged)
    recalls = ratio([tp, tp + flagged], [tp + fn + unflagged, tp + fn + flagged])
    return {"precision": (precisions[0], precisions[1]), "recall": (recalls[0], recalls[1])}
