"""Groups days into unbroken stretches."""

from collections.abc import Collection
from datetime import date


def runs(days: Collection[date], longest: int | None = None) -> list[tuple[date, date]]:
    """The days as (first, last) of each unbroken stretch, none of more than `longest` days."""
    found: list[tuple[date, date]] = []
    for day in sorted(days):
        follows = found and (day - found[-1][1]).days == 1
        if follows and (longest is None or (day - found[-1][0]).days < longest):
            found[-1] = (found[-1][0], day)
        else:
            found.append((day, day))
    return found
