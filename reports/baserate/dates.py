"""Small operations on dates."""

from collections.abc import Collection
from datetime import date, datetime
from zoneinfo import ZoneInfo


def today_in(timezone: str) -> date:
    """Today's date in a time zone."""
    return datetime.now(ZoneInfo(timezone)).date()


def date_ranges(days: Collection[date], longest: int | None = None) -> list[tuple[date, date]]:
    """Groups consecutive days into ranges, as (first, last), of at most `longest` days."""
    found: list[tuple[date, date]] = []
    for day in sorted(days):
        follows = found and (day - found[-1][1]).days == 1
        if follows and (longest is None or (day - found[-1][0]).days < longest):
            found[-1] = (found[-1][0], day)
        else:
            found.append((day, day))
    return found
