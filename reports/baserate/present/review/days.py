"""Says which days of its period a review covers, and which it leaves out."""

from collections.abc import Collection, Iterator
from datetime import date

from baserate import formatting as fmt
from baserate.data.period_days import PeriodDays
from baserate.dates import date_ranges

_LEFT_OUT = {
    "missing": "no rows are stored",
    "set_aside": "set aside, since the rows or labels could not all be counted",
    "provisional": "still provisional, since labels may yet come",
    "after_last_run": "after the job's last run",
}


def named(days: Collection[date], most: int | None = None) -> str:
    """As in: 1 Mar to 4 Mar and 9 Mar 2026. It names every range of days, or else the first `most`."""
    ranges = date_ranges(days)
    has_one_year = len({day.year for day in days}) == 1
    texts = [fmt.days(*each, year=not has_one_year) for each in ranges[:most]]
    if has_one_year:
        texts[-1] += f" {min(days).year}"
    if rest := sum((last - first).days + 1 for first, last in ranges[len(texts) :]):
        texts.append(fmt.plural(rest, "later day"))
    return fmt.listing(texts, most=len(texts))


def covered(coverage: PeriodDays) -> str:
    """As in: 88 of 90 days, from 1 Jan to 31 Mar 2026."""
    days, asked = coverage.covered, sum(map(len, vars(coverage).values()))
    if not days:
        return "No day of the period"
    share = f"{fmt.count(len(days))} of {fmt.plural(asked, 'day')}" if len(days) < asked else "Every day"
    return f"{share}: {fmt.days(days[0], days[-1], year=True)}"


def left_out(coverage: PeriodDays, most: int | None = None) -> Iterator[str]:
    """A phrase for each reason, with its days."""
    for name, reason in _LEFT_OUT.items():
        if days := getattr(coverage, name):
            yield f"{named(days, most)} ({reason})"
