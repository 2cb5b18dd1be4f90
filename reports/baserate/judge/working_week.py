"""Which days of the week a source or a model is expected to have rows on."""

from bisect import bisect_right
from collections.abc import Sequence
from datetime import date, timedelta

WEEKS, FEWEST_WEEKS = 8, 2  # that the working week is learnt from: at most, and at least
_RARELY = 0.25  # of the weeks: a weekday that has rows no more often than this is a day off


def first_missed_day(days: Sequence[date], tonight: date) -> date | None:
    """The first working day since the last rows, up to `tonight`; None if there has been none.

    `days` have rows, and are in order. The week is learnt from those before the silence, so that a long
    silence never becomes a habit.
    """
    days = days[: bisect_right(days, tonight)]
    if not days:
        return tonight
    known = set(days[-7 * WEEKS :])
    for day in (days[-1] + timedelta(ahead) for ahead in range(1, min((tonight - days[-1]).days, 7) + 1)):
        earlier = [
            day - timedelta(7 * week) for week in range(1, WEEKS + 1) if 7 * week <= (day - days[0]).days
        ]
        is_off = len(earlier) >= FEWEST_WEEKS and len(known.intersection(earlier)) <= _RARELY * len(earlier)
        if not is_off or (day - days[-1]).days == 7:
            return day
    return None
