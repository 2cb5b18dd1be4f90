"""The days that one report is about."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import date, timedelta

from baserate.data.forecasts import LEARNING_DAYS, RECORD_DAYS

Day = date  # within Window, `date` names a field

_FEWEST_VERSION_DAYS = 28


@dataclass(frozen=True)
class Window:
    """The latest mature days, which are judged, and the provisional days after them, which are only shown.

    A day is mature once its labels have had time to arrive. With no mature day yet, `first` is after `last`.
    """

    first: Day
    last: Day
    mature_through: Day  # the days after it, up to `date`, are provisional
    days: list[Day]  # the stored days from `first` to `last`
    provisional: list[Day]
    date: Day  # the report's
    previous_days: int = 0  # how many days of the previous period are stored

    @classmethod
    def of(cls, stored: Collection[Day], date: Day, mature_through: Day, length: int) -> "Window":
        """The window of `length` days that ends on the newest mature day. `stored` is oldest first."""
        mature = [day for day in stored if day <= mature_through]
        last = mature[-1] if mature else mature_through
        first = last - timedelta(length - 1 if mature else -1)
        days = [day for day in mature if day >= first]
        previous_days = sum(0 < (first - day).days <= length for day in mature)
        provisional = [day for day in stored if mature_through < day <= date]
        return cls(first, last, mature_through, days, provisional, date, previous_days)

    @property
    def length(self) -> int:
        """The number of days from `first` to `last`, stored or not."""
        return (self.last - self.first).days + 1

    @property
    def version_days(self) -> int:
        """How many of its latest days a version of a model is compared on."""
        return max(self.length, _FEWEST_VERSION_DAYS)

    @property
    def estimated_from(self) -> Day:
        """The first day that the estimates for provisional days, and their record, learn from."""
        return self.last - (self.date - self.mature_through) - timedelta(RECORD_DAYS + LEARNING_DAYS)
