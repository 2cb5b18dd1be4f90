"""How far a series usually strays, learnt from half a year: four weeks are too few to show it.

Days are not independent and normal. Now and then one is a freak, and good or bad days come in runs. With
many rows a day either passes for a significant drop, so a drop must also be beyond both.
"""

import numpy as np

from baserate.judge.changes.series import Series, log_odds, trailing
from baserate.measure.arrays import Floats, ratio

MEMORY_DAYS = 182

# Margins, in standard deviations. The simulation in tests/benchmarks/alerts.py shows what they buy and cost.
FREAK_DAY = 24.0  # of the day noise: for a fall that one day makes alone
BAD_DAYS = 11.3  # of the day noise: for the falls of several days, added up
WANDER = 4.5  # of the past windows' drift from their baselines

# Past drifts are measured at this quantile, so that a real change in the past does not widen the margin.
_QUANTILE, _CHI_SQUARED_THERE = 0.8, 1.642
_CELLS_AT_ONCE = 100_000  # bounds the memory


def margin(hits: Floats, support: Floats, fall: Floats, typical: Floats, width: int, baseline: int) -> Floats:
    """The fall in log-odds that each row's last `width` days must exceed."""
    past, now = (hits[:, :-width], support[:, :-width]), (hits[:, -width:], support[:, -width:])
    variance, error = day_noise(*past)
    # A few weeks can look noisy or calm by chance, so the other series stand in for the days that it lacks.
    own = np.count_nonzero(past[1], axis=1) / MEMORY_DAYS
    variance = np.maximum(0, own * variance + (1 - own) * typical)
    # The wide margin counts only noise that is surely there: chance alone must not delay a steady series.
    freak = FREAK_DAY * np.sqrt(np.maximum(0, variance - error))
    before = past[0][:, -baseline:].sum(1), past[1][:, -baseline:].sum(1)
    alone = _fall_without_worst_day(*now, *before) < fall / 2
    summed = np.maximum(BAD_DAYS * np.sqrt(variance), freak * alone)
    one_days_part = (now[1] ** 2).sum(1) / now[1].sum(1) ** 2
    least: Floats = np.maximum(summed * one_days_part, WANDER * drift(*past, width, baseline))
    return least


def typical_noise(series: Series) -> Floats:
    """For each day, the median of the series' day noise up to the last full week. The larger weigh more."""
    weekly = np.zeros((2, len(series.keys), series.length // 7 + 1))
    for first in range(0, len(series.row), _CELLS_AT_ONCE):
        part = slice(first, first + _CELLS_AT_ONCE + 1)
        row, week = series.row[part], series.day[part] // 7
        hits, support = (each[part] * series.worth[row] for each in (series.hits, series.support))
        steps = _steps(hits[1:], support[1:] * (np.diff(row) == 0), hits[:-1], support[:-1])
        for total, each in zip(weekly, steps, strict=True):
            np.add.at(total, (row[1:], week[1:]), each)
    excess, precision = (trailing(each, MEMORY_DAYS // 7, skip=1) for each in weekly)
    variance = ratio(excess, 2 * precision, 0)
    median = np.quantile(variance, 0.5, axis=0, weights=precision + 1e-12, method="inverted_cdf")
    by_day: Floats = np.maximum(0, median)[(np.arange(series.length) + 1) // 7]
    return by_day


def _fall_without_worst_day(hits: Floats, support: Floats, hits_before: Floats, before: Floats) -> Floats:
    extra_misses = support * (hits_before / before)[:, None] - hits
    others = np.arange(hits.shape[1]) != extra_misses.argmax(1)[:, None]
    found, held = (hits * others).sum(1), (support * others).sum(1)
    return np.where(held > 0, log_odds(hits_before, before) - log_odds(found, held), 0)


def day_noise(hits: Floats, support: Floats) -> tuple[Floats, Floats]:
    """The variance of one day's log-odds beyond counting noise, and its standard error if there is none.

    It comes from the steps between successive days, to which a lasting change adds only one.
    """
    order = np.argsort(support == 0, axis=1, kind="stable")  # closes the gaps that days without rows leave
    hits, support = np.take_along_axis(hits, order, 1), np.take_along_axis(support, order, 1)
    excess, precision = _steps(hits[:, 1:], support[:, 1:], hits[:, :-1], support[:, :-1])
    scale = 2 * precision.sum(1)
    return ratio(excess.sum(1), scale, 0), ratio(np.sqrt(3 * (precision > 0).sum(1)), scale, 0)


def drift(hits: Floats, support: Floats, width: int, baseline: int) -> Floats:
    """The standard deviation of past windows' log-odds against their baselines, beyond counting noise."""
    before = trailing(hits, baseline, width), trailing(support, baseline, width)
    step, counting = _difference(trailing(hits, width), trailing(support, width), *before)
    known = (counting > 0) & (support > 0)
    # Each is the extra variance that would put that one window at the quantile.
    needed = np.sort(np.where(known, step**2 / _CHI_SQUARED_THERE - counting, np.inf), axis=1)
    at_quantile = needed[np.arange(len(needed)), (known.sum(1) * _QUANTILE).astype(int)]
    return np.sqrt(np.where(known.any(1), np.maximum(0, at_quantile), 0))


def _steps(h1: Floats, n1: Floats, h0: Floats, n0: Floats) -> tuple[Floats, Floats]:
    """For each step from one day to the next: how far its square is above chance, and its precision."""
    step, counting = _difference(h1, n1, h0, n0)
    precision = ratio(1, counting, 0)
    return step**2 * precision - (counting > 0), precision


def _difference(h1: Floats, n1: Floats, h0: Floats, n0: Floats) -> tuple[Floats, Floats]:
    """The difference in log-odds, to first order, and its variance from counting; 0 where a side is empty."""
    share = (h0 + h1 + 0.5) / (n0 + n1 + 1)
    slope = share * (1 - share)
    return (ratio(h1, n1, 0) - ratio(h0, n0, 0)) / slope, ratio(n0 + n1, n0 * n1 * slope, 0)
