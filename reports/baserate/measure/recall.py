"""The arithmetic of comparing one class's recall between two sets of rows."""

import numpy as np
import pandas as pd

from baserate.measure import tables
from baserate.measure.arrays import Floats, ratio


def hits_and_misses(table: pd.DataFrame, groups: tables.Groups) -> Floats:
    """Four rows, by group: the weight of the hits and of the misses, then the sums of their squares."""
    correct = tables.is_correct(table)
    names = ("weight", "weight_squares")
    return np.array([groups.sum(table[name], rows) for name in names for rows in (correct, ~correct)])


def effective_rows(hits: Floats, misses: Floats, hit_squares: Floats, miss_squares: Floats) -> Floats:
    """How many rows of equal weight would estimate the recall as precisely.

    It is the smaller of Kish's effective sample size and the one that the delta method implies. Kish's alone
    is too large when a log keeps all flagged rows and samples the others.
    """
    total = hits + misses
    kish = ratio(total**2, hit_squares + miss_squares, 0)
    return np.fmin(kish, ratio(hits * misses * total**2, hit_squares * misses**2 + miss_squares * hits**2))


def log_odds(hits: Floats, support: Floats) -> Floats:
    """The empirical logit: half a row is added to the hits and to the misses."""
    return np.log((hits + 0.5) / (support - hits + 0.5))


def deviance(hits_a: Floats, support_a: Floats, hits_b: Floats, support_b: Floats) -> Floats:
    """The statistic of the G-test (the likelihood-ratio test) that two shares are equal."""
    pooled = _log_likelihood(hits_a + hits_b, support_a + support_b)
    apart = _log_likelihood(hits_a, support_a) + _log_likelihood(hits_b, support_b)
    return np.maximum(0, 2 * (apart - pooled))


def _log_likelihood(hits: Floats, support: Floats) -> Floats:
    share = ratio(hits, support, 0)
    # The floor makes 0 × ln 0 equal 0, as scipy.special.xlogy does, without importing SciPy on every run.
    tiny = 1e-300
    total: Floats = hits * np.log(np.maximum(share, tiny))
    return total + (support - hits) * np.log(np.maximum(1 - share, tiny))
