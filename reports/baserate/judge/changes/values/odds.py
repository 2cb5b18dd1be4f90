"""The arithmetic of daily 2×2 tables: a value or the rest of its model, flagged or passed."""

from typing import NamedTuple

import numpy as np

from baserate.judge.changes.values.days import FEWEST_DAYS, Grid
from baserate.measure.arrays import Floats, ratio

_LEAST_NOISE = 0.1  # a standard deviation in log-odds, for a baseline that happened to be calm
_SIGNS = np.array([1, -1, -1, 1])  # of the four cells in the log odds ratio


class Contrast(NamedTuple):
    """A table against the one that was expected."""

    move: Floats  # of the log odds ratio, from the baseline's
    deviance: Floats
    information: Floats  # one over the variance that counting alone gives the move


def common_odds_ratio(baseline: Grid) -> Floats:
    """Mantel and Haenszel's odds ratio of the value to the rest, over the days."""
    flagged, passed, rest_flagged, rest_passed = cells = _cells(baseline)
    total = cells.sum(0)
    above, below = (ratio(each, total, 0).sum(-1) for each in (flagged * rest_passed, passed * rest_flagged))
    # A small prior on both sides keeps the ratio finite when one of them has no flag.
    share = ratio((flagged + passed).sum(-1), total.sum(-1), 0.5)
    prior = np.maximum(share * (1 - share) / 2, 1e-9) + 0.25 * (above * below == 0) * (above + below > 0)
    odds_ratio: Floats = np.asarray((above + prior) / (below + prior))
    return odds_ratio


def _cells(grid: Grid) -> Floats:
    passed, rest_passed = grid.rows - grid.flagged, grid.rest_rows - grid.rest_flagged
    cells: Floats = np.maximum([grid.flagged, passed, grid.rest_flagged, rest_passed], 0) * grid.unit
    return cells


def seen_and_expected(grid: Grid, odds_ratio: Floats) -> tuple[Floats, Floats]:
    """Each day's four cells, and those that have the same margins and this odds ratio (Cornfield's)."""
    seen, psi = _cells(grid), odds_ratio[..., None]
    rows, flagged = seen[0] + seen[1], seen[0] + seen[2]
    linear = seen.sum(0) + (psi - 1) * (rows + flagged)
    root = np.sqrt(np.maximum(linear**2 - 4 * psi * (psi - 1) * rows * flagged, 0))
    gap = ratio(2 * psi * rows * flagged, linear + root, 0) - seen[0]
    return seen, np.maximum(seen + np.multiply.outer(_SIGNS, gap), 0)


def contrast_of(seen: Floats, expected: Floats) -> Contrast:
    """Compares tables whose first axis is the four cells."""
    move = np.tensordot(_SIGNS, np.log((seen + 0.5) / (expected + 0.5)), 1)
    seen, expected = np.maximum(seen, 1e-9), np.maximum(expected, 1e-9)
    return Contrast(
        move, np.maximum(2 * (seen * np.log(seen / expected)).sum(0), 0), 1 / (1 / expected).sum(0)
    )


def day_noise(seen: Floats, expected: Floats, width: int) -> tuple[Floats, Floats]:
    """Two measures of how far so many days stray, from the baseline's overlapping batches.

    The first is the variance of their move beyond counting noise. The second is their mean deviance, which
    also allows for rows that come in batches.
    """
    days = np.maximum(np.count_nonzero(seen[0] + seen[1], axis=-1), 1)
    running = [np.cumsum(np.insert(each, 0, 0, axis=-1), axis=-1) for each in (seen, expected)]

    def of_batches(size: int) -> tuple[Floats, Floats]:
        batch = contrast_of(*(each[..., size:] - each[..., :-size] for each in running))
        # A batch with few flags tells little, so its weight goes from 0 to 1 with its information.
        weight = batch.information / (batch.information + 4)
        excess = batch.move**2 - 1 / (batch.information + 0.5)
        variance, deviance = (
            ratio((by * each).sum(-1), by.sum(-1), 0)
            for by, each in ((weight**2, excess), (weight, batch.deviance))
        )
        return np.maximum(variance, 0), np.maximum(deviance, 1)

    # The baseline's own mean is uncertain, and its batches lie nearer to it than new days do.
    part, young = np.minimum(width / days, 0.5), 1 + FEWEST_DAYS / days
    daily, batches = of_batches(1), of_batches(min(width, seen.shape[-1]))
    variance = np.maximum(daily[0] / width, batches[0] / (1 - part)) * (1 + part) * young
    return variance + _LEAST_NOISE**2, np.maximum(daily[1], batches[1]) * (1 + part)
