"""The one definition of a missing label, an empty id and a usable time, for files and databases alike."""

import re
from datetime import date

# What exports write where there is no value. As a label, each means that the row has none.
MISSING_LABELS = frozenset({"", "NULL", "null", "NaN", "nan", "NA", "N/A", "#N/A", "<NA>", "\\N"})

# The same for an id, a number or a time, trimmed and in lower case. Only a label can really be "none".
EMPTY_VALUES = tuple(sorted({text.lower() for text in MISSING_LABELS} | {"none"}))

# The first and last day of each range in which a time is usable. Any other time is a placeholder, such as
# 0001-01-01, 1900-01-01 or 9999-12-31. The gap is Unix time 0, which falls on either day, by time zone.
# The end is the last whole year that a timestamp in nanoseconds can hold.
USABLE_DAYS = ((date(1900, 1, 2), date(1969, 12, 30)), (date(1970, 1, 2), date(2261, 12, 31)))
FIRST_DAY, LAST_DAY = USABLE_DAYS[0][0], USABLE_DAYS[-1][1]

# A number is a Unix time if it is in this range of seconds (1990 to 2100) in one of these units a second.
UNIX_SECONDS = (631_000_000, 4_103_000_000)
UNIX_UNITS = (1, 10**3, 10**6, 10**9)

_FRACTION = re.compile(r"-?\d*[.,]\d+([eE][-+]?\d+)?|-?\d+[eE]-\d+")
_DATE_AND_HOUR = re.compile(r"20[0-3]\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])([01]\d|2[0-3])")


def usable_ranges(first: date, last: date) -> list[tuple[date, date]]:
    """The parts of a range of days in which a time is usable."""
    clipped = ((max(first, start), min(last, end)) for start, end in USABLE_DAYS)
    return [(start, end) for start, end in clipped if start <= end]


def is_empty(value: str) -> bool:
    """Whether text stands for no value at all."""
    return value.strip().lower() in EMPTY_VALUES


def looks_like_score(value: str) -> bool:
    """Whether text is a fraction, and so more likely a score than a label."""
    return bool(_FRACTION.fullmatch(value.strip()))


def looks_like_date_and_hour(number: str) -> bool:
    """Whether a number such as 2026030112 could be a date with an hour. As a Unix time it is in 2034."""
    return bool(_DATE_AND_HOUR.fullmatch(number))
