"""What the findings of several rules have in common: how days are worded, and how many are shown."""

from collections.abc import Sequence
from datetime import date

from baserate import formatting as fmt
from baserate.dates import date_ranges

MOST_AT_ONCE = 3  # findings of one kind for changes that are reported together, as those of one week are


def listed_days(days: Sequence[date]) -> str:
    """As in: 1 Mar to 4 Mar and 9 Mar."""
    return fmt.listing((fmt.days(first, last) for first, last in date_ranges(days)), most=3)


def on_days(first: date, last: date) -> str:
    """The start of a sentence: "On 9 Mar", or "From 1 Mar to 9 Mar"."""
    return f"{'On' if first == last else 'From'} {fmt.days(first, last)}"
