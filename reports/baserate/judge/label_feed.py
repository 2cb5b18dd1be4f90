"""What the days on which labels came say: when a day is complete, and which times can be trusted."""

from collections.abc import Sequence
from datetime import date, timedelta
from itertools import pairwise

import numpy as np
import pandas as pd

from baserate.measure import tables
from baserate.measure.arrays import Flags

_FEWEST_FEED_DAYS = 14  # from the first label to the last, before a silence can be called a stall
_LEAST_TIMED, _LEAST_LATER = 0.95, 0.05  # of the labels: with a time, and with one after their row's day


def stalled_since(feed: Sequence[date], tonight: date) -> date | None:
    """The last day on which labels came, if the silence since is over twice the feed's usual longest gap."""
    days = [day for day in feed if day <= tonight]
    if len(days) < 2 or (days[-1] - days[0]).days + 1 < _FEWEST_FEED_DAYS:
        return None
    longest_gap = np.quantile(np.diff([day.toordinal() for day in days[-60:]]), 0.95, method="higher")
    return days[-1] if (tonight - days[-1]).days > max(2 * longest_gap, 3) else None


def mature_through(feed: Sequence[date], tonight: date, delay_days: int, assumes_labels: bool) -> date:
    """The newest day whose labels have had time to arrive.

    Where a row without a label is given one, no day matures while the feed is stalled. Otherwise a broken
    feed would be read as a month without fraud.
    """
    stalled = stalled_since(feed, tonight) if assumes_labels else None
    return (stalled or tonight) - timedelta(delay_days)


def silent_days(feed: Sequence[date], start: date, days: int) -> Flags:
    """Which of so many days from `start` lay before the first label, or in a stall that has since ended."""
    silent = np.arange(days) < ((feed[0] - start).days if feed else days)
    for last, resumed in pairwise(feed):
        if (resumed - last).days > 4 and stalled_since(feed, resumed - timedelta(1)):
            silent[max((last - start).days + 1, 0) : max((resumed - start).days, 0)] = True
    return silent


def fault_in_times(ages: pd.DataFrame) -> str | None:
    """Why the ages in a table like `SourceCounts.ages` are not those at which labels came, if so."""
    age, rows = tables.floats(ages["label_age"]), tables.floats(ages["n"])
    labels = rows * (tables.is_labelled(ages) & ~np.isnan(age))
    if labels[~np.asarray(ages["is_undated"], bool)].sum() < _LEAST_TIMED * labels.sum():
        return "Many labels have no time."
    if labels[age > 0].sum() < _LEAST_LATER * labels.sum():
        return "Nearly every label has its row's date, so `labels.time` does not show when it came."
    return None
