"""The arithmetic of comparing one class's recall between two sets of rows."""

import numpy as np
import pandas as pd

from baserate.measure import tables
from baserate.measure.arrays import Floats, ratio, sums

_WEIGHTS = ("weight", "weight_squares")


def hits_and_misses(table: pd.DataFrame, groups: tables.Groups) -> Floats:
    """Four rows, by group: the weight of the hits and of the misses, then the sums of their squares."""
    correct = tables.is_correct(table)
    return np.array([groups.sum(table[name], rows) for name in _WEIGHTS for rows in (correct, ~correct)])


def effective_rows(hits: Floats, misses: Floats, hit_squares: Floats, miss_squares: Floats) -> Floats:
    """How many rows of equal weight would estimate the recall as precisely.

    It is the smaller of Kish's effective sample size and the one that the delta method implies. Kish's alone
    is too large when a log keeps all flagged rows and samples the others.
    """
    total = hits + misses
    kish = ratio(total**2, hit_squares + miss_squares, 0)
    return np.fmin(kish, ratio(hits * misses * total**2, hit_squares * misses**2 + miss_squares * hits**2))


def effective_by_day(table: pd.DataFrame, series: tables.Groups, daily: tables.Groups) -> Floats:
    """For each day of each series, the `effective_rows` of one unit of weight.

    A day's own few misses cannot show what a miss weighs. So hits and misses weigh what they do over the
    whole series, scaled by how thinly that day sampled the rows with such predictions.
    """
    weight, squares = tables.floats(table["weight"]), tables.floats(table["weight_squares"])
    if np.array_equal(weight, squares):
        return np.ones(len(daily.member))
    of_series, correct = series.number[daily.member], tables.is_correct(table)
    units = []
    for rows, of_day in zip((correct, ~correct), _units_by_prediction(table, daily), strict=True):
        seen, expected = series.sum(squares, rows), series.sum(weight * of_day[daily.number], rows)
        units.append(of_day * ratio(seen, expected, 1)[of_series])
    recall = ratio(series.sum(weight, correct), series.sum(weight))[of_series]
    hit, miss = units
    return 1 / np.maximum(recall * hit + (1 - recall) * miss, (1 - recall) * hit + recall * miss)


def _units_by_prediction(table: pd.DataFrame, daily: tables.Groups) -> tuple[Floats, Floats]:
    """For each day of each series: what its model's rows predicted as its class weigh, and the others."""
    days = tables.Groups.of(table, ["model", "day"])
    actual, predicted = np.split(tables.codes(pd.concat([table["actual"], table["predicted"]])), 2)
    day, size = days.number[daily.member], len(table)
    sides = tables.Groups.of_codes([np.append(days.number, day), np.append(predicted, actual[daily.member])])
    whole = tables.is_whole(table)
    every = np.array([days.sum(table[name], whole)[day] for name in _WEIGHTS])
    own = np.array(
        [
            sums(sides.number[:size], tables.floats(table[name]) * whole, len(sides.member))
            for name in _WEIGHTS
        ]
    )[:, sides.number[size:]]
    overall = ratio(every[1], every[0], 1)
    # Subtracting weights leaves a residue where no row is left.
    hit, miss = (
        np.where(each[0] > 1e-9 * every[0], ratio(each[1], each[0]), overall) for each in (own, every - own)
    )
    return hit, miss


def log_odds(hits: Floats, support: Floats) -> Floats:
    """The empirical logit: half a row is added to the hits and to the misses."""
    return np.log((hits + 0.5) / (support - hits + 0.5))


def deviance(hits_a: Floats, support_a: Floats, hits_b: Floats, support_b: Floats) -> Floats:
    """The statistic of the G-test (the likelihood-ratio test) that two shares are equal."""
    pooled = log_likelihood(hits_a + hits_b, support_a + support_b)
    apart = log_likelihood(hits_a, support_a) + log_likelihood(hits_b, support_b)
    return np.maximum(0, 2 * (apart - pooled))


def log_likelihood(hits: Floats, support: Floats) -> Floats:
    """The binomial log-likelihood at the share that was seen."""
    share = ratio(hits, support, 0)
    # The floor makes 0 × ln 0 equal 0, as scipy.special.xlogy does, without importing SciPy on every run.
    tiny = 1e-300
    total: Floats = hits * np.log(np.maximum(share, tiny))
    return total + (support - hits) * np.log(np.maximum(1 - share, tiny))
