"""Metrics of a whole confusion matrix, for any number of classes."""

from typing import Literal

import numpy as np

from baserate.data.figures import Estimate
from baserate.measure.arrays import Floats, first_of_each, ratio
from baserate.measure.confusion import ConfusionMatrices
from baserate.measure.intervals import class_variance, normal_interval, padded_classes, proportion
from baserate.measure.metrics.registry import metric


@metric("Accuracy")
def accuracy(c: ConfusionMatrices) -> Estimate:
    """The share of rows predicted right."""
    right = c.actual == c.predicted
    return proportion(c.tally(right), c.tally(~right))


@metric("Baseline accuracy")
def baseline_accuracy(c: ConfusionMatrices) -> Estimate:
    """The accuracy of always predicting the largest class."""
    k = c.classes
    in_largest = k.of_actual == first_of_each(k.slice, -k.support.weight, c.size)[c.slice]
    return proportion(c.tally(in_largest), c.tally(~in_largest))


@metric("Balanced accuracy", undefined="only one class occurred")
def balanced_accuracy(c: ConfusionMatrices) -> Estimate:
    """The mean recall of the classes that occur."""
    return recall_macro(c).without(c.over_classes(c.classes.support.weight > 0) <= 1)


@metric("MCC", undefined="only one class occurred, or only one was predicted", is_share=False)
def mcc(c: ConfusionMatrices) -> Estimate:
    """Matthews' correlation coefficient, in Gorodkin's form for any number of classes."""
    k = c.classes
    true_spread = c.over_classes(k.support.weight * (k.fp + k.tn).weight)
    predicted_spread = c.over_classes(k.predicted.weight * (k.fn + k.tn).weight)
    value = ratio(_agreement_over_chance(c), np.sqrt(true_spread) * np.sqrt(predicted_spread))

    support, predicted, hits = padded_classes(c)
    n, right = c.over_classes(support)[k.slice], c.over_classes(hits)[k.slice]
    u = c.over_classes(support * (n - support))[k.slice]
    v = c.over_classes(predicted * (n - predicted))[k.slice]
    scale = ratio(1, np.sqrt(u) * np.sqrt(v))
    m = (right * n - c.over_classes(support * predicted)[k.slice]) * scale
    by_support = (right - predicted) * scale - m * (ratio(n - support, u) + ratio(n, v))
    variance = class_variance(c, by_support, m * ratio(predicted, v) - support * scale, n * scale)
    return normal_interval(value, variance, lowest=-1)


@metric("Cohen's kappa", undefined="only one class occurred and was predicted", is_share=False)
def kappa(c: ConfusionMatrices) -> Estimate:
    """Cohen's kappa: the agreement of prediction and truth beyond what chance would give."""
    k = c.classes
    value = ratio(_agreement_over_chance(c), c.over_classes(k.support.weight * (k.fn + k.tn).weight))

    support, predicted, hits = padded_classes(c)
    n, right = c.over_classes(support)[k.slice], c.over_classes(hits)[k.slice]
    chance = c.over_classes(support * predicted)[k.slice]
    scale = ratio(1, n * n - chance)
    padded = (right * n - chance) * scale
    by_support = (right - predicted - padded * (2 * n - predicted)) * scale
    return normal_interval(
        value, class_variance(c, by_support, (padded - 1) * support * scale, n * scale), lowest=-1
    )


@metric("Macro precision")
def precision_macro(c: ConfusionMatrices) -> Estimate:
    """The mean of the classes' precisions."""
    return _mean_over_classes(c, "precision", by_size=False)


@metric("Macro recall")
def recall_macro(c: ConfusionMatrices) -> Estimate:
    """The mean of the classes' recalls."""
    return _mean_over_classes(c, "recall", by_size=False)


@metric("Macro F1")
def f1_macro(c: ConfusionMatrices) -> Estimate:
    """The mean of the classes' F1 scores."""
    return _mean_over_classes(c, "f1", by_size=False)


@metric("Weighted precision", undefined="no class that occurred was predicted")
def precision_weighted(c: ConfusionMatrices) -> Estimate:
    """The mean of the classes' precisions, weighted by their support."""
    return _mean_over_classes(c, "precision", by_size=True)


@metric("Weighted recall")
def recall_weighted(c: ConfusionMatrices) -> Estimate:
    """The mean of the classes' recalls, weighted by their support. It equals accuracy."""
    return accuracy(c)


@metric("Weighted F1")
def f1_weighted(c: ConfusionMatrices) -> Estimate:
    """The mean of the classes' F1 scores, weighted by their support."""
    return _mean_over_classes(c, "f1", by_size=True)


def _agreement_over_chance(c: ConfusionMatrices) -> Floats:
    """n * hits - sum(support * predicted), in a form that loses no digits at billions of rows."""
    k = c.classes
    return c.over_classes(k.tp.weight * k.tn.weight - k.fp.weight * k.fn.weight)


def _mean_over_classes(
    c: ConfusionMatrices, figure: Literal["precision", "recall", "f1"], by_size: bool
) -> Estimate:
    """Each figure is hits over a mix of support and predictions. Classes where it is undefined stay out."""
    k = c.classes
    of_support = {"precision": 0, "recall": 1, "f1": 0.5}[figure]
    base = of_support * k.support.weight + (1 - of_support) * k.predicted.weight
    counts_for = (base > 0) * (k.support.weight if by_size else 1.0)
    value = ratio(c.over_classes(counts_for * ratio(k.tp.weight, base, 0)), c.over_classes(counts_for))

    support, predicted, hits = padded_classes(c)
    base = of_support * support + (1 - of_support) * predicted
    each = hits / base
    sizes = (counts_for > 0) * (support if by_size else 1.0)
    share = ratio(sizes, c.over_classes(sizes)[k.slice], 0)
    by_support = -share * each * of_support / base
    if by_size:
        by_support += share / support * (each - c.over_classes(share * each)[k.slice])
    return normal_interval(
        value, class_variance(c, by_support, -share * each * (1 - of_support) / base, share / base)
    )
