"""The test for a drop in recall: the last few days against the four weeks before them.

It is a quasi-binomial G-test: the likelihood-ratio test of two shares, widened for overdispersion, which is
the variation between days beyond counting noise. The level has a Bonferroni correction for the number of
series and widths. A drop that passes must also be outside the series' long-run `noise`.
"""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from baserate.judge.changes import noise
from baserate.judge.changes.series import days_ending, trailing
from baserate.measure.arrays import Flags, Floats, Ints, ratio
from baserate.measure.distributions import student_tail
from baserate.measure.recall import deviance, log_odds

WIDTHS = (1, 2, 3, 7)  # the numbers of recent days that are tested
BASELINE_DAYS = 28
FEWEST_DAYS, FEWEST_BASELINE_CASES, FEWEST_RECENT_CASES = 7, 20, 5
SMALLEST_DROP = 0.25  # in log-odds: about 28% more misses for each hit
FALSE_ALERTS = 0.005  # the share of nights without a change that may alert, over all series and widths
_TESTS_AT_ONCE = 512  # bounds the memory


@dataclass(frozen=True)
class GTests:
    """The results of several tests, in columns."""

    drop: Floats  # in log-odds
    deviance: Floats  # the G statistic
    day_variance: Floats  # the overdispersion: the variance of a day's log-odds beyond counting noise
    t: Floats
    degrees_of_freedom: Floats

    def p(self, which: Flags) -> Floats:
        """The one-sided p-values of the chosen tests."""
        return np.asarray(student_tail(self.t[which], self.degrees_of_freedom[which]))


def g_test(hits: Floats, support: Floats, width: int) -> GTests:
    """Tests each row's last `width` days against the days before them."""
    daily_hits, daily_base, daily_recent = hits[:, :-width], support[:, :-width], support[:, -width:]
    base_hits, base = daily_hits.sum(1), daily_base.sum(1)
    recent_hits, recent = hits[:, -width:].sum(1), daily_recent.sum(1)
    drop = log_odds(base_hits, base) - log_odds(recent_hits, recent)
    g = deviance(base_hits, base, recent_hits, recent)

    # The method of moments: the part of the baseline's Pearson chi-squared that is over its expectation.
    row_variance = (base_hits + 0.5) * (base - base_hits + 0.5) / (base + 1) ** 2
    residuals = daily_hits - daily_base * (base_hits / base)[:, None]
    pearson = ratio(residuals**2, daily_base, 0).sum(1) / row_variance
    excess = pearson - (np.count_nonzero(daily_base, axis=1) - 1)
    # The share of one day's variance that is left in each side's pooled recall: 1 / its effective days.
    base_part, recent_part = (daily_base**2).sum(1) / base**2, (daily_recent**2).sum(1) / recent**2
    day_variance = np.maximum(0, ratio(excess, row_variance * base * (1 - base_part), 0))

    # drop² / G is the variance from counting, and the days' own variance is added to it.
    t = np.sqrt(ratio(g * drop**2, drop**2 + g * day_variance * (base_part + recent_part), 0))
    return GTests(drop, g, day_variance, t, np.maximum(1, 1 / base_part - 1))


def alphas(series_by_day: Ints) -> Floats:
    """For each day, the p-value below which one test is significant."""
    return ratio(FALSE_ALERTS, len(WIDTHS) * np.maximum(series_by_day, 1))


def significant_widths(
    hits: Floats, support: Floats, alpha: Floats, typical: Floats, min_drop: float
) -> Ints:
    """For each series and day, the width whose drop is the most significant; 0 where none is.

    `alpha` and the `typical` day noise have the shape of the counts. An alpha of 0 leaves a day untested.
    """
    widths, smallest = np.zeros(hits.shape, dtype=np.int64), alpha.copy()
    if not alpha.any():
        return widths
    # Student's t has heavier tails than the normal, so a smaller t than this cannot be significant.
    least_t = -NormalDist().inv_cdf(alpha.max())
    for width in WIDTHS:
        candidates = _candidates(hits, support, alpha > 0, width, min_drop, least_t)
        for first in range(0, len(candidates[0]), _TESTS_AT_ONCE):
            rows, days = (each[first : first + _TESTS_AT_ONCE] for each in candidates)
            tested, remembered = BASELINE_DAYS + width, min(int(days.max()), noise.MEMORY_DAYS) + width
            tests = g_test(
                days_ending(hits, rows, days, tested), days_ending(support, rows, days, tested), width
            )
            passes = tests.t > least_t
            rows, days, drop = rows[passes], days[passes], tests.drop[passes]
            past = days_ending(hits, rows, days, remembered), days_ending(support, rows, days, remembered)
            unusual = drop > noise.margin(*past, drop, typical[rows, days - width], width, BASELINE_DAYS)
            passes[passes] = unusual
            rows, days, p = rows[unusual], days[unusual], tests.p(passes)
            best = p < smallest[rows, days]
            smallest[rows[best], days[best]] = p[best]
            widths[rows[best], days[best]] = width
    return widths


def has_history(support: Floats, width: int = max(WIDTHS)) -> Flags:
    """For each series and day, whether there is enough data to test the `width` days that end on it."""
    days = trailing((support > 0).astype(float), BASELINE_DAYS, width)
    enough: Flags = (days >= FEWEST_DAYS) & (trailing(support, BASELINE_DAYS, width) >= FEWEST_BASELINE_CASES)
    return enough & (trailing(support, width) >= FEWEST_RECENT_CASES)


def _candidates(
    hits: Floats, support: Floats, tested: Flags, width: int, min_drop: float, least_t: float
) -> tuple[Ints, Ints]:
    """The (series, day) whose drop is large enough and passes the plain G-test. Few need the full test."""
    base_hits, base = trailing(hits, BASELINE_DAYS, width), trailing(support, BASELINE_DAYS, width)
    recent_hits, recent = trailing(hits, width), trailing(support, width)
    # The odds ratio, multiplied out to avoid a logarithm for every series and day.
    dropped = (base_hits + 0.5) * (recent - recent_hits + 0.5) >= (
        np.exp(SMALLEST_DROP) * (recent_hits + 0.5) * (base - base_hits + 0.5)
    )
    rows, days = np.nonzero(dropped & tested & (support > 0) & has_history(support, width))
    base_hits, base, recent_hits, recent = (
        each[rows, days] for each in (base_hits, base, recent_hits, recent)
    )
    large = base_hits / base - recent_hits / recent >= min_drop
    kept = large & (deviance(base_hits, base, recent_hits, recent) > least_t**2)
    return rows[kept], days[kept]
