"""What became of each day of the period that a review was asked for."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import date, timedelta


@dataclass(frozen=True)
class PeriodDays:
    """One source's days in a period. Each day is in exactly one list, oldest first."""

    covered: Sequence[date]  # only these are in the figures
    missing: Sequence[date]  # the store has no rows for them
    set_aside: Sequence[date]  # they lack the rows or labels of something that could not be counted
    provisional: Sequence[date]
    after_last_run: Sequence[date]  # the job has not reported on them, so they may be unfinished

    @classmethod
    def of(
        cls,
        period: tuple[date, date],
        stored: Collection[date],
        incomplete: Collection[date],
        mature_through: date,
        last_run: date,
    ) -> "PeriodDays":
        """Sorts the days of `period`, which is its first day and its last."""
        found: dict[str, list[date]] = {name: [] for name in cls.__dataclass_fields__}
        for day in (period[0] + timedelta(n) for n in range((period[1] - period[0]).days + 1)):
            reasons = {
                "after_last_run": day > last_run,
                "set_aside": day in incomplete,
                "missing": day not in stored,
                "provisional": day > mature_through,
            }
            found[next((name for name, holds in reasons.items() if holds), "covered")].append(day)
        return cls(**found)
