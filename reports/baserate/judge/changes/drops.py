"""The test for a drop in recall: the last few days against the four weeks before them."""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from baserate.judge.changes import strays
from baserate.judge.changes.series import deviance, log_odds, stretch, trailing
from baserate.measure.arrays import Flags, Floats, Ints, ratio
from baserate.measure.distributions import student_tail

WIDTHS = (1, 2, 3, 7)
BASELINE_DAYS = 28
FEWEST_DAYS, FEWEST_BEFORE, FEWEST_NOW = 7, 20, 5
SMALLEST_FALL = 0.25  # in log-odds: about 28% more misses for each hit
FALSE_ALERTS = 0.005  # the share of quiet nights that may alert, over all series and windows
_AT_ONCE = 512  # windows; bounds the memory


@dataclass(frozen=True)
class Evidence:
    """The test's figures, one for each window that was tried."""

    fall: Floats  # in log-odds
    deviance: Floats
    day_variance: Floats  # of the log-odds from day to day, beyond counting noise
    t: Floats
    freedom: Floats

    def p(self, which: Flags) -> Floats:
        return np.asarray(student_tail(self.t[which], self.freedom[which]))


def weigh(hits: Floats, support: Floats, width: int) -> Evidence:
    """Each row's last `width` days against the days before them."""
    hits_before, before, now = hits[:, :-width], support[:, :-width], support[:, -width:]
    h0, n0, h1, n1 = hits_before.sum(1), before.sum(1), hits[:, -width:].sum(1), now.sum(1)
    fall, g = log_odds(h0, n0) - log_odds(h1, n1), deviance(h0, n0, h1, n1)
    spread = (h0 + 0.5) * (n0 - h0 + 0.5) / (n0 + 1) ** 2
    scatter = ratio((hits_before - before * (h0 / n0)[:, None]) ** 2, before, 0).sum(1) / spread
    # One over these is the number of equal days that the baseline and the window are worth.
    c0, c1 = (before**2).sum(1) / n0**2, (now**2).sum(1) / n1**2
    excess = scatter - (np.count_nonzero(before, axis=1) - 1)
    day_variance = np.maximum(0, ratio(excess, spread * n0 * (1 - c0), 0))
    t = np.sqrt(ratio(g * fall**2, fall**2 + g * day_variance * (c0 + c1), 0))
    return Evidence(fall, g, day_variance, t, np.maximum(1, 1 / c0 - 1))


def limits(series_by_day: Ints) -> Floats:
    """For each day, the p below which one test fires."""
    return ratio(FALSE_ALERTS, len(WIDTHS) * np.maximum(series_by_day, 1))


def firing_widths(hits: Floats, support: Floats, limit: Floats, typical: Floats, min_drop: float) -> Ints:
    """For each series and day, the width of the window that fires with the smallest p; else 0.

    `limit` and the `typical` day noise have the shape of the counts. A limit of 0 leaves a day untested.
    """
    widths, smallest = np.zeros(hits.shape, dtype=np.int64), limit.copy()
    if not limit.any():
        return widths
    least_t = -NormalDist().inv_cdf(limit.max())  # Student's tail is never the thinner one
    for width in WIDTHS:
        candidates = _candidates(hits, support, limit > 0, width, min_drop, least_t)
        for first in range(0, len(candidates[0]), _AT_ONCE):
            rows, days = (each[first : first + _AT_ONCE] for each in candidates)
            span = min(int(days.max()), strays.MEMORY_DAYS) + width
            tested = BASELINE_DAYS + width
            found = weigh(stretch(hits, rows, days, tested), stretch(support, rows, days, tested), width)
            fires = found.t > least_t
            rows, days, fall = rows[fires], days[fires], found.fall[fires]
            past = stretch(hits, rows, days, span), stretch(support, rows, days, span)
            unusual = fall > strays.margin(*past, fall, typical[rows, days - width], width, BASELINE_DAYS)
            fires[fires] = unusual
            rows, days, p = rows[unusual], days[unusual], found.p(fires)
            best = p < smallest[rows, days]
            smallest[rows[best], days[best]] = p[best]
            widths[rows[best], days[best]] = width
    return widths


def has_history(support: Floats, width: int = max(WIDTHS)) -> Flags:
    """For each series and day, whether there is enough to test the window that ends on it."""
    days = trailing((support > 0).astype(float), BASELINE_DAYS, width)
    enough: Flags = (days >= FEWEST_DAYS) & (trailing(support, BASELINE_DAYS, width) >= FEWEST_BEFORE)
    return enough & (trailing(support, width) >= FEWEST_NOW)


def _candidates(
    hits: Floats, support: Floats, tested: Flags, width: int, min_drop: float, least_t: float
) -> tuple[Ints, Ints]:
    """The windows whose drop is large enough, and beyond counting noise. A quiet history has next to none."""
    h0, n0 = trailing(hits, BASELINE_DAYS, width), trailing(support, BASELINE_DAYS, width)
    h1, n1 = trailing(hits, width), trailing(support, width)
    fell = (h0 + 0.5) * (n1 - h1 + 0.5) >= np.exp(SMALLEST_FALL) * (h1 + 0.5) * (n0 - h0 + 0.5)
    rows, days = np.nonzero(fell & tested & (support > 0) & has_history(support, width))
    h0, n0, h1, n1 = (each[rows, days] for each in (h0, n0, h1, n1))
    kept = (h0 / n0 - h1 / n1 >= min_drop) & (deviance(h0, n0, h1, n1) > least_t**2)
    return rows[kept], days[kept]
