"""What a real run knows of how a source's counts were made. A replayed night has none of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple

from baserate.count.faults import Fault
from baserate.count.reading import Rejected
from baserate.data.inputs import Unused


class Held(NamedTuple):
    """A day that kept its stored counts, because a recount would have lost rows."""

    day: date
    run_date: date  # of the run that held it
    reason: str  # as in `Hold` in store/write/holds.py
    before: int
    after: int


class Restated(NamedTuple):
    """A finished day whose counted rows a recount changed."""

    day: date
    model: str
    before: int
    after: int


@dataclass(frozen=True, kw_only=True)
class RunRecord:
    """How one source's counting went, up to and including this run."""

    previous_report: date | None = None  # the date of the latest earlier report
    held: Sequence[Held] = ()
    set_aside: Sequence[Fault] = ()
    left_behind: Sequence[str] = ()  # stored sources that the config no longer names
    restated: Sequence[Restated] = ()
    under_old_settings: Sequence[date] = ()  # the days that were counted under other settings than today's
    settings_changed: bool = False  # since the last run
    merged_labels: Mapping[str, list[str]] = field(default_factory=dict)  # a class's several spellings
    dressed_answers: Mapping[str, str] = field(default_factory=dict)  # each with the class that it names
    unused_columns: Sequence[Unused] = ()
    notes: Sequence[str] = ()  # about input that was skipped
    undated: Mapping[str, int] = field(default_factory=dict)  # rejected rows that have no day, by reason
    rejected: Sequence[Rejected] = ()  # the first of the report's rejected rows
