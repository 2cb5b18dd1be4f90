"""Figures over time, and the evidence for a finding."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import accumulate
from typing import Literal, NamedTuple

from baserate import formatting as fmt
from baserate.data.figures import Estimate, Floats

Unit = Literal["day", "week", "month"]
# A share is drawn from 0 to 100%. A rate is a share that is usually small, so its axis ends sooner.
Scale = Literal["share", "rate", "count", "number"]


@dataclass(frozen=True)
class Calendar:
    """Consecutive days, cut into the spans for which a chart has a point."""

    first: date
    lengths: tuple[int, ...]  # of each span, in days
    unit: Unit = "day"

    @classmethod
    def daily(cls, first: date, last: date) -> "Calendar":
        """A span for each day."""
        return cls(first, (1,) * ((last - first).days + 1))

    @property
    def last(self) -> date:
        """The last day of the last span."""
        return self.first + timedelta(sum(self.lengths) - 1)

    @property
    def starts(self) -> list[int]:
        """The first day of each span, in days since `first`."""
        return [0, *accumulate(self.lengths[:-1])]


class Counts(NamedTuple):
    """What lies behind each figure of a trend, as in: 24 of 85 cases found."""

    parts: Floats
    wholes: Floats
    noun: str
    is_estimate: bool = False


@dataclass(frozen=True)
class Trend:
    """One figure for each span of a calendar. It is undefined where a span has no rows for it."""

    title: str
    calendar: Calendar
    figures: Estimate
    scale: Scale
    counts: Counts | None = None

    def show(self, value: float) -> str:
        """One of its values as a reader sees it."""
        return {"count": fmt.count, "number": fmt.decimal}.get(self.scale, fmt.percent)(value)


class Mark(NamedTuple):
    """Something that happened on a day."""

    day: date
    text: str


class Baseline(NamedTuple):
    """The level that a trend is held against: that of earlier days, of other rows, or a goal."""

    title: str
    value: float


@dataclass(frozen=True)
class Evidence:
    """The very slice and figure that a finding is about."""

    title: str
    trends: Sequence[Trend]  # its own, and perhaps one to compare it with
    baseline: Baseline | None = None
    began: Mark | None = None
