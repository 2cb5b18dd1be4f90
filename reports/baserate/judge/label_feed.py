"""When a day's labels can be taken as complete."""

from collections.abc import Sequence
from datetime import date, timedelta

import numpy as np

_FEWEST_FEED_DAYS = 14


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
