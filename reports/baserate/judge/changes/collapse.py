"""The test for a collapse: one day on which a series found under a quarter of what it usually does.

In a noisy series, the margins of the test for a `sudden` drop would make it wait for a second day. Here day
noise is taken to follow Student's t with 3 degrees of freedom, which allows for outlier days.
"""

import numpy as np

from baserate.judge.changes import candidates, noise, sudden
from baserate.judge.changes.series import days_ending, trailing
from baserate.measure.arrays import Flags, Floats, ratio
from baserate.measure.distributions import student_tail
from baserate.measure.recall import log_odds

PART_FOUND = 0.25  # of the baseline's recall
LEVEL = 0.02  # of all of a night's tests together
_DEGREES_OF_FREEDOM = 3
_COUNTING_LEVEL = 0.0001  # of the plain G-test that it must pass too, which is lenient on a few rows


def significant_days(
    hits: Floats, support: Floats, share: Floats, typical: Floats, min_drop: Floats
) -> Flags:
    """For each series and day, whether it collapsed.

    The arguments are those of the test for a sudden drop.
    """
    base_hits, base = (trailing(each, sudden.BASELINE_DAYS, 1) for each in (hits, support))
    is_low = (hits * base < PART_FOUND * base_hits * support) & sudden.can_test(support, 1)
    found, alpha = np.zeros(hits.shape, bool), share * is_low * _COUNTING_LEVEL
    for at in candidates.batches(hits, support, alpha, 1, sudden.BASELINE_DAYS, min_drop):
        rows, days = at
        past_hits, past = (days_ending(each, rows, days - 1, noise.MEMORY_DAYS) for each in (hits, support))
        variance, _ = noise.shrunk_day_noise(past_hits, past, typical[rows, days - 1])
        drop = log_odds(base_hits[at], base[at]) - log_odds(hits[at], support[at])
        t = ratio(drop, np.sqrt(variance), np.inf)
        found[at] = student_tail(t, _DEGREES_OF_FREEDOM) < share[at] * LEVEL
    return found
