"""Metrics of scores, from histograms by true class."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from baserate.data.curves import CalibrationBin
from baserate.data.figures import Estimate
from baserate.measure import tables
from baserate.measure.arrays import Flags, Floats, Ints, ratio, sums
from baserate.measure.intervals import normal_interval, wilson
from baserate.measure.metrics.registry import METRICS, metric

CALIBRATION_BINS = 10
_NOT_PROBABILITIES = "the scores are not all within 0 to 1"


@dataclass(frozen=True)
class Histograms:
    """The score histograms of `size` slices, with one array entry a bin: by slice, highest edge first."""

    size: int
    slice: Ints
    edge: Floats
    positives: Floats
    negatives: Floats
    positive_squares: Floats  # sums of squared weights
    negative_squares: Floats
    positive_scores: Floats  # sums of scores
    negative_scores: Floats
    score_squares: Floats

    def total(self, values: Floats | Flags) -> Floats:
        """Sums one value a bin into one a slice."""
        return sums(self.slice, values, self.size)

    def running(self, values: Floats) -> Floats:
        """Each bin's value plus those of the higher bins of its slice."""
        totals = self.total(values)
        return np.maximum(np.cumsum(values) - (np.cumsum(totals) - totals)[self.slice], values)

    @cached_property
    def weight(self) -> Floats:
        """The weight of each slice's labelled rows."""
        return self.total(self.positives + self.negatives)

    @cached_property
    def units(self) -> tuple[Floats, Floats]:
        """What a positive typically weighs in each slice, and a negative."""
        classes = (self.positive_squares, self.positives), (self.negative_squares, self.negatives)
        positive, negative = (ratio(self.total(squares), self.total(weight)) for squares, weight in classes)
        return positive, negative

    @cached_property
    def unseen_positive(self) -> Floats:
        """What a positive would weigh among the negatives, where a thin sample may have missed it.

        The bins that hold both classes show whether the two weigh alike at the same score.
        """
        shared = (self.positives > 0) & (self.negatives > 0)
        positive = self.total(ratio(self.positive_squares, self.positives, 0) * shared)
        negative = self.total(ratio(self.negative_squares, self.negatives, 0) * shared)
        return np.fmax(self.units[0], self.units[1] * ratio(positive, negative, 1))

    @cached_property
    def mixed(self) -> Flags:
        """The bins in which the two classes' mean scores differ. In the others the scores are ties."""
        apart = ratio(self.positive_scores, self.positives) - ratio(self.negative_scores, self.negatives)
        return np.asarray(np.abs(apart) > 1e-11 * np.abs(self.edge))

    @cached_property
    def are_probabilities(self) -> Flags:
        """Whether all of each slice's scores are within 0 to 1."""
        # The bin whose edge is 1 runs to 1.01, so only its mean shows whether it holds scores above 1.
        mean = ratio(self.positive_scores + self.negative_scores, self.positives + self.negatives, 0)
        return np.asarray(self.total((self.edge < 0) | (mean > 1 + 1e-9)) == 0)


def histograms(scores: pd.DataFrame, by: Sequence[str], positive: str) -> tuple[pd.DataFrame, Histograms]:
    """The keys and the histogram of each slice of a table like `SourceCounts.scores`."""
    keys, slices = tables.distinct(scores, by)
    edges = tables.floats(scores["edge"])
    bins = tables.Groups.of_codes([slices, pd.factorize(-edges, sort=True)[0]])
    labelled, is_positive = tables.is_labelled(scores), tables.equals(scores["actual"], positive)
    by_class = (
        bins.sum(scores[name], rows)
        for name in ("weight", "weight_squares", "score_sum")
        for rows in (is_positive, labelled & ~is_positive)
    )
    sums_of_bins = *by_class, bins.sum(scores["score_squares"], labelled)
    return keys, Histograms(len(keys), slices[bins.member], edges[bins.member], *sums_of_bins)


def score_metrics(h: Histograms) -> dict[str, Estimate]:
    """Every metric that needs scores."""
    return {name: each.formula(h) for name, each in METRICS.items() if each.needs == "score"}


@metric("ROC AUC", "score", undefined="only one class has scores", is_share=False)
def roc_auc(h: Histograms) -> Estimate:
    """The chance that a positive outscores a negative.

    The interval uses DeLong's variance, with one row of each class added at even odds.
    """
    p, n = h.total(h.positives), h.total(h.negatives)
    beaten_by = ratio(h.running(h.positives) - h.positives / 2, p[h.slice])
    beats = 1 - ratio(h.running(h.negatives) - h.negatives / 2, n[h.slice])
    value = ratio(h.total(h.negatives * beaten_by), n)
    variance = np.zeros(h.size)
    classes = (
        (h.positive_squares, beats, p, h.unseen_positive),
        (h.negative_squares, beaten_by, n, h.units[1]),
    )
    for squares, rank, size, unit in classes:
        variance += ratio(h.total(squares * (rank - value[h.slice]) ** 2) + unit**2 / 4, size**2)
    return normal_interval(value, variance)


@metric("Average precision", "score", undefined="no {positive} row has a score", is_share=False)
def average_precision(h: Histograms) -> Estimate:
    """The mean precision at each positive's score, with Wilson's interval at the number of positives."""
    p = h.total(h.positives)
    # Within a bin of different scores the typical positive lies halfway down it, not at its end.
    rows = h.positives + h.negatives
    back = h.mixed * np.maximum(1 - ratio(h.positive_squares, h.positives**2, 1), 0) / 2
    skipped = back * h.positives + h.mixed * h.negatives / 2
    precision = ratio(h.running(h.positives) - back * h.positives, h.running(rows) - skipped, 0)
    value = np.minimum(ratio(h.total(h.positives * precision), p), 1)
    effective = (p + h.unseen_positive) ** 2 / (h.total(h.positive_squares) + h.unseen_positive**2) - 1
    return Estimate(value, *wilson(value, np.maximum(effective, 0)))


@metric("Brier score", "score", undefined=_NOT_PROBABILITIES, is_share=False, lower_is_better=True)
def brier(h: Histograms) -> Estimate:
    """The mean squared error of the scores."""
    value = ratio(h.total(h.score_squares - 2 * h.positive_scores + h.positives), h.weight)
    mean = value[h.slice]
    edge = np.clip(h.edge, 0, 1)
    spread = h.positive_squares * ((1 - edge) ** 2 - mean) ** 2 + h.negative_squares * (edge**2 - mean) ** 2
    unseen = np.nan_to_num(h.unseen_positive**2 - h.units[0] ** 2)
    variance = ratio(h.total(spread) + unseen, h.weight**2)
    return normal_interval(np.where(h.are_probabilities, value, np.nan), variance)


@metric("Calibration error", "score", undefined=_NOT_PROBABILITIES, is_share=False, lower_is_better=True)
def ece(h: Histograms) -> Estimate:
    """The expected calibration error, over ten bins of equal width."""
    _, scores, positives = calibration(h)
    value = ratio(np.abs(scores - positives).sum(axis=1), h.weight)
    return Estimate.without_interval(np.where(h.are_probabilities, value, np.nan))


def calibration(h: Histograms) -> tuple[Floats, Floats, Floats]:
    """Rows, summed scores and positives, by slice and tenth of the range from 0 to 1."""
    tenth = np.searchsorted(np.arange(1, CALIBRATION_BINS) / CALIBRATION_BINS, h.edge, side="right")
    group = h.slice * CALIBRATION_BINS + tenth
    rows, scores, positives = (
        sums(group, values, h.size * CALIBRATION_BINS).reshape(h.size, CALIBRATION_BINS)
        for values in (h.positives + h.negatives, h.positive_scores + h.negative_scores, h.positives)
    )
    return rows, scores, positives


def reliability(h: Histograms) -> list[CalibrationBin]:
    """The points of the first slice's reliability diagram; none unless its scores are probabilities."""
    if not h.are_probabilities[0]:
        return []
    bins = zip(*(each[0].tolist() for each in calibration(h)), strict=True)
    return [CalibrationBin(score / n, positives / n) for n, score, positives in bins if n]


def auc_binning_error(h: Histograms) -> Floats:
    """The most that the exact ROC AUC can differ from the binned one."""
    return ratio(
        h.total(h.positives * h.negatives * h.mixed), 2 * h.total(h.positives) * h.total(h.negatives)
    )
