"""Estimates for days whose labels have yet to come. None of this is a measurement."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Literal, NamedTuple

from baserate import formatting as fmt
from baserate.data.figures import Figure

Method = Literal["arrival", "scores"]
BASES: dict[Method, str] = {"arrival": "the labels so far", "scores": "the scores"}  # for a sentence

RECORD_DAYS = 28  # the matured days on which a method is replayed
LEARNING_DAYS = 28  # the mature days from which scores are calibrated


class Record(NamedTuple):
    """How a method did on days that have since matured."""

    error: float  # its mean absolute error
    unchanged_error: float  # that of assuming no change
    days: int
    is_held_out: bool  # the history was too short to replay it with the real delay

    def __str__(self) -> str:
        size = "under 0.1" if self.error < 0.0005 else f"{100 * self.error:.1f}"
        days = fmt.plural(self.days, "matured day")
        where = f"{days}, held out with no delay" if self.is_held_out else f"the last {days}"
        return f"off by {size} points on {where}"


@dataclass(frozen=True)
class Forecast:
    """One metric of one model, by one method."""

    method: Method
    daily: Mapping[date, Figure]  # the provisional days that it can speak for, in order
    overall: Figure  # over those days
    record: Record

    @property
    def days(self) -> tuple[date, date]:
        """The first day and the last."""
        return min(self.daily), max(self.daily)


@dataclass(frozen=True)
class Outlook:
    """All the estimates for one model. Each metric is in one of the two maps."""

    forecasts: Mapping[str, Sequence[Forecast]] = field(default_factory=dict)  # the better method first
    withheld: Mapping[str, Sequence[str]] = field(default_factory=dict)  # the reasons, as sentences

    def by_day(self, metric: str) -> dict[date, tuple[Method, Figure]]:
        """Each day's estimate, by the best method that has one."""
        worst_first = reversed(self.forecasts.get(metric, ()))
        found = {day: (each.method, figure) for each in worst_first for day, figure in each.daily.items()}
        return dict(sorted(found.items()))
