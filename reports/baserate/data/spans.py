"""What the nightly job reported: its nights, and how long each alert and warning was open."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple


class Reported(NamedTuple):
    """A night that has a report."""

    day: date
    level: str
    headline: str


class Stage(NamedTuple):
    """An unbroken run of reports in which one finding was open at one level."""

    id: str
    level: str
    first: date
    last: date
    closed: date | None  # the next report's date; None if there is none
    is_new: bool  # or else its first report carried it over from the one before
    since: date | None  # when the fault began, which for a change is before it was found
    headline: str  # in its first report
    evidence: str
    last_headline: str
    # These make up a finding's id. The source and the model have their present names.
    kind: str
    source: str
    model: str | None
    segment: str | None
    value: str | None
    period: str
    class_: str | None
    metric: str | None
    target: str | None
    topic: str | None
    # What the report for `closed` made of it: `over`, or one of a finding's `ENDINGS`, if it was resolved;
    # `superseded`, `acknowledged` or `note` if it became a note; `level` if that changed; `once` if it is
    # never repeated; and `dropped` if it is not there.
    ending: str


@dataclass(frozen=True)
class Span:
    """One alert or warning, from the night on which it opened to the night on which it closed."""

    stages: Sequence[Stage]  # oldest first

    @property
    def opening(self) -> Stage:
        """The stage that it opened with."""
        return self.stages[0]

    @property
    def latest(self) -> Stage:
        """The stage that it is in, or closed from."""
        return self.stages[-1]

    @property
    def is_open(self) -> bool:
        """Whether it is open in the last report."""
        return self.latest.closed is None

    @property
    def days(self) -> int:
        """The days from its first report to its last, both included."""
        return (self.latest.last - self.opening.first).days + 1


@dataclass(frozen=True)
class JobRecord:
    """Some nights, with the alerts and warnings that were open on them. Both are oldest first."""

    nights: Sequence[Reported]
    spans: Sequence[Span]
