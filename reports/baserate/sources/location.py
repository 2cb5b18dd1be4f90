"""The interface between an update and the places that hold a source's rows.

A log and its labels are each a `Location`. An update asks each for its `changes`, and has the log `count`
those days in batches. For each batch it asks both for the days' `integrity`, writes the days that are safe,
and lets both `advance` their cursors.
"""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date as Day
from enum import Enum, auto
from pathlib import Path

from baserate.count.counted import Counted
from baserate.count.faults import Salvage
from baserate.count.query import Listing
from baserate.count.reading import LabelMatch, Rejected
from baserate.errors import FetchError
from baserate.sources.cursor import Cursor, SavedCursor


@dataclass(frozen=True)
class Request:
    """What a run asks of every source."""

    date: Day  # the day that is reported on
    folder: Path  # the config's
    since: Day | None = None  # recount from this day, whatever is stored
    own_files: Sequence[Path] = ()  # the config, the store and the reports, which are never logs
    is_trial: bool = False  # for `check`: read only as much as it takes to show that the source works
    sets_aside: bool = False  # a bad file or day is left out, and does not fail the source
    cache: Path | None = None  # the folder in which the nightly job keeps what it has fetched
    holds_lock: bool = False  # the store's, without which the cache is only read

    def forces(self, day: Day) -> bool:
        """Whether the user asked for this day to be recounted."""
        return self.since is not None and day >= self.since


@dataclass(frozen=True)
class Progress:
    """How far earlier runs got with one source."""

    days: frozenset[Day] = frozenset()  # those that are stored
    outdated: frozenset[Day] = frozenset()  # those that were counted under other settings
    settings_changed: bool = False  # since the last run, so every day that can be is to be recounted
    cursors: Mapping[str, SavedCursor] = field(default_factory=dict)  # by role: log or labels
    set_aside: Collection[str] = ()  # the parts that have failed in this run, and are to be left out
    suspects: Collection[str] = ()  # those that the last run set aside


@dataclass(frozen=True)
class Changes:
    """What is known to have changed at a location since its cursor, before anything is counted.

    A *part* is a piece of a log under whose name its rejected rows are kept: a file, or "" for all of it.
    """

    days: frozenset[Day] = frozenset()  # to recount. The log adds the days of its new rows as it counts.
    match: LabelMatch | None = None  # how new labels meet the log
    renamed: Mapping[str, str] = field(default_factory=dict)  # parts' new names, by their old ones
    gone: Collection[str] = ()  # parts, after the renaming
    notes: Sequence[str] = ()  # for the report, about input that was skipped
    salvaged: Mapping[str, Salvage] = field(default_factory=dict)  # for each part that is set aside
    repaired: Collection[str] = ()  # parts that the last run set aside, and that have changed since


@dataclass(frozen=True)
class Batch:
    """The counts of some whole days. It is valid until the next batch is counted."""

    counted: Counted
    days: frozenset[Day]  # those to write. `counted` may hold pieces of others.
    # The parts whose rows without a day are all in this batch, each with its last day if that is known.
    # They are in the order of the column `file` in `counted`.
    parts: Mapping[str, Day | None] = field(default_factory=dict)
    label_parts: Sequence[str] = ()  # the label files that were read, in the order of `label_file`
    is_checkpoint: bool = False  # more batches follow, and a later run could resume after this one
    ends_backfill: bool = False  # it is the last of a count of the whole history, which may span runs


@dataclass(frozen=True)
class RowViews:
    """The SELECTs that give a log's rows inside the store. Each is None where there can be none."""

    rows: str | None = None  # as they are logged
    cases: Listing | None = None  # as they are counted, with their labels


class Integrity(Enum):
    """Whether a location still holds what a stored day was counted from."""

    INTACT = auto()  # all of it, perhaps with more
    MOVED = auto()  # the same, but in other files, and perhaps without its copies
    UNKNOWN = auto()  # it was rewritten, or the location cannot tell
    GONE = auto()  # some of it has left, and the rest is as it was
    DIVERGED = auto()  # some of it has left, and the rest has changed
    COPY_GONE = auto()  # some of it has left, and may have been a copy of the rest


class Moved(FetchError):
    """The location changed while it was being read, so what was read cannot be trusted."""


class Location(ABC):
    """A place that holds a log or its labels, open for one run."""

    cursor: Cursor  # saved with the counts that it describes, or not at all

    @abstractmethod
    def changes(self) -> Changes:
        """What has changed since the cursor. It is called once, first."""

    @abstractmethod
    def integrity(self, batch: Batch) -> Mapping[Day, Integrity]:
        """The integrity of each of the batch's days."""

    @abstractmethod
    def advance(self, batch: Batch, replaced: Collection[Day]) -> None:
        """Moves the cursor past a batch, of whose days these were written and the rest kept as they were."""


class Log(Location):
    """The location of the predictions. It runs the counting query, since labels are joined where it lives."""

    @abstractmethod
    def count(self, days: Collection[Day]) -> Iterator[Batch]:
        """Counts these days and those with new rows, in one batch or more."""

    @abstractmethod
    def statement(self) -> str:
        """The counting query, as the user could run it."""

    def candidates(self, most: Mapping[Day, int]) -> Counted:
        """The result of `count.query.candidates_query` on these stored days. Only a config's log needs it."""
        raise NotImplementedError

    def rejected(self, bad_actual: Collection[str], bad_predicted: Collection[str]) -> list[Rejected]:
        """The first rejected rows of the last batch, if they can be listed.

        The two sets hold the spellings that are of no use as a true label and as a prediction.
        """
        return []

    def absent(self, days: Collection[Day]) -> set[Day]:
        """After a count: those of these days that the log is known to have no rows for."""
        return set()

    def row_views_are_current(self) -> bool:
        """Whether the last `row_views` still give every row."""
        return True

    def row_views(self) -> RowViews:
        """What the store's views of the log's rows are made from."""
        return RowViews()


@dataclass(frozen=True)
class Locations:
    """One source's log, and its labels if they are kept apart."""

    log: Log
    labels: Location | None = None

    @property
    def by_role(self) -> dict[str, Location]:
        """The log, and then the labels."""
        return {"log": self.log} | ({"labels": self.labels} if self.labels else {})
