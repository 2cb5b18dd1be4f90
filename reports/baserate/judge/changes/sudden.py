"""The test for a sudden drop in recall: the last few days against the four weeks before them.

It is a quasi-binomial G-test: the likelihood-ratio test of two shares, widened for overdispersion, which is
the variation between days beyond counting noise. A drop that passes must also be outside the series'
long-run `noise`.
"""

import numpy as np

from baserate.judge.changes import candidates, lasting, noise
from baserate.judge.changes.series import days_ending, trailing
from baserate.measure.arrays import Flags, Floats, Ints, ratio
from baserate.measure.distributions import student_tail
from baserate.measure.recall import deviance, log_odds

WIDTHS = (1, 2, 3, 7)  # the numbers of recent days that are tested
BASELINE_DAYS = 28
FEWEST_DAYS = 7
LEVEL = 0.005  # of all of a night's tests together
# Winsorising caps a week's t, so that with a smaller share of the level hardly any drop could pass.
_TOO_SMALL_FOR_WINSORISED = 0.01


def g_test(hits: Floats, support: Floats, width: int) -> tuple[Floats, Floats]:
    """The drop in log-odds of each row's last `width` days from those before, and its one-sided p-value."""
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
    # The overdispersion: the variance of a day's log-odds beyond counting noise.
    day_variance = np.maximum(0, ratio(excess, row_variance * base * (1 - base_part), 0))

    # drop² / G is the variance from counting, and the days' own variance is added to it.
    t = np.sqrt(ratio(g * drop**2, drop**2 + g * day_variance * (base_part + recent_part), 0))
    return drop, student_tail(t, np.maximum(1, 1 / base_part - 1))


def significant_widths(
    hits: Floats, support: Floats, share: Floats, typical: Floats, min_drop: Floats, shortest: int = 1
) -> Ints:
    """For each series and day, the width whose drop is the most significant; 0 where none is.

    `share` is each test's part of the night's `LEVEL`, and 0 leaves a day untested. It has the shape of the
    counts, and so has the `typical` day noise.
    """
    widths, smallest = np.zeros(hits.shape, dtype=np.int64), share * LEVEL / len(WIDTHS)
    for width in (each for each in WIDTHS if each >= shortest):
        alpha = smallest * can_test(support, width)
        if width in lasting.WIDTHS:  # that test is the better one, once a series is old enough for it
            alpha *= ~lasting.can_test(support, width) | (share < _TOO_SMALL_FOR_WINSORISED)
        for rows, days in candidates.batches(hits, support, alpha, width, BASELINE_DAYS, min_drop):
            length = min(int(days.max()), noise.MEMORY_DAYS) + width
            past_hits, past = (days_ending(each, rows, days, length) for each in (hits, support))
            tested = slice(-BASELINE_DAYS - width, None)
            drops, p = g_test(past_hits[:, tested], past[:, tested], width)
            at = np.flatnonzero(p < smallest[rows, days])
            usual, drop = typical[rows[at], days[at] - width], drops[at]
            at = at[drop > noise.margin(past_hits[at], past[at], drop, usual, width, BASELINE_DAYS)]
            smallest[rows[at], days[at]], widths[rows[at], days[at]] = p[at], width
    return widths


def can_test(support: Floats, width: int) -> Flags:
    """For each series and day, whether there is enough data to test the `width` days that end on it."""
    has_days = trailing((support > 0).astype(float), BASELINE_DAYS, width) >= FEWEST_DAYS
    return has_days & candidates.has_cases(trailing(support, BASELINE_DAYS, width), trailing(support, width))
