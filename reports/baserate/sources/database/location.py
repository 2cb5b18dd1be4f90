"""A log and its labels in a database. A run counts only the days that can have changed."""

import logging
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from datetime import date, timedelta

import duckdb

from baserate import formatting as fmt
from baserate.count import limits
from baserate.count.counted import Counted
from baserate.count.plan import Plan
from baserate.count.values import LAST_DAY
from baserate.dates import date_ranges
from baserate.errors import SourceError
from baserate.sources.database.connect import open_database
from baserate.sources.database.cursors import LabelCursor, TableCursor, resume
from baserate.sources.database.labels import TableLabels
from baserate.sources.database.reader import TableReader
from baserate.sources.database.values import written_out
from baserate.sources.location import Batch, Changes, Integrity, Locations, Log, Progress, Request

log = logging.getLogger("baserate")


@contextmanager
def open_tables(
    plan: Plan, request: Request, progress: Progress, db: duckdb.DuckDBPyConnection
) -> Iterator[Locations]:
    """Connects to a source's database, and checks its tables and columns."""
    assert plan.log.url is not None
    saved = {} if request.is_trial else progress.cursors
    cursor, label_cursor = TableCursor.load(saved.get("log")), LabelCursor.load(saved.get("labels"))
    if progress.settings_changed:
        cursor, label_cursor = TableCursor(is_recounting=True, timezone=cursor.timezone), LabelCursor()
    today = max(request.date, date.today())
    resume(cursor, label_cursor, today)
    with open_database(plan.log.url.get_secret_value(), request.folder, plan.log.timeout_seconds) as database:
        reader = TableReader(plan, database, today)
        yield Locations(
            TableLog(reader, cursor, request, progress, db),
            TableLabels(reader, reader.labels, label_cursor) if reader.labels else None,
        )


class TableLog(Log):
    """A log in a table or query. It is counted in chunks of days, from a little before the cursor on."""

    def __init__(
        self,
        reader: TableReader,
        cursor: TableCursor,
        request: Request,
        progress: Progress,
        db: duckdb.DuckDBPyConnection,
    ) -> None:
        self.cursor: TableCursor = cursor
        self._reader, self._request, self._progress, self._db = reader, request, progress, db
        self._plan = reader.plan
        self._days_with_rows: set[date] = set()  # in this run
        self._new_from = date.max  # where this run's count of new rows starts

    def changes(self) -> Changes:
        """The days that have matured. Their last count takes in backdated and undated labels."""
        tonight, last_run, delay = self._request.date, self.cursor.last_run, self._plan.label_delay_days
        if last_run is None or not delay:
            return Changes()
        nights = max((tonight - last_run).days, 1)
        return Changes(frozenset(tonight - timedelta(delay + back) for back in range(nights)))

    def count(self, days: Collection[date]) -> Iterator[Batch]:
        """Counts the older days given, then every chunk from the cursor on, then the rows with no day."""
        if self._request.is_trial:
            yield self._count(*self._newest_days())
            return
        first = self._first_day()
        self._new_from = first or date.max
        older = [day for day in days if self._reader.start <= day < self._new_from]
        for chunk in date_ranges(older, self._plan.log.chunk_days):
            yield self._count(*chunk)
        yield from self._count_from(first)
        emptied = self._emptied_days() if self.cursor.is_recounting else frozenset()
        undated = self._reader.count_undated(self._db)
        yield Batch(undated, emptied, {"": None}, ends_backfill=not self.cursor.is_complete)

    def integrity(self, batch: Batch) -> dict[date, Integrity]:
        """A table is purged from its oldest rows on. So after a purge only its first day may be half gone."""
        oldest = self.cursor.oldest_recounted or min(batch.days, default=date.min)
        is_purged = any(self._reader.start <= day < oldest for day in self._progress.days)

        def of(day: date) -> Integrity:
            # The days of the last batch were emptied by the settings, and their rows were found in place.
            is_intact = bool(batch.parts) or day > oldest or not is_purged
            return Integrity.INTACT if self.cursor.is_recounting and is_intact else Integrity.UNKNOWN

        return {day: of(day) for day in batch.days}

    def advance(self, batch: Batch, replaced: Collection[date]) -> None:
        """Notes the newest day counted, and with the last batch that the count is complete."""
        cursor, tonight = self.cursor, self._request.date
        cursor.last_run = tonight
        cursor.timezone = cursor.timezone or self._plan.timezone
        if batch.parts:  # only the last batch has any
            cursor.is_complete, cursor.timezone = True, self._plan.timezone
            cursor.is_recounting, cursor.oldest_recounted = False, None
            return
        if reached := [day for day in batch.days if self._new_from <= day <= tonight]:
            cursor.counted_through = max(reached)
        if cursor.is_recounting:
            cursor.oldest_recounted = cursor.oldest_recounted or min(batch.days, default=None)

    def statement(self) -> str:
        """The query for the first chunk of days, with its values written out."""
        first = self._first_day() or self._request.date
        query = self._reader.statement(first, self._chunk_end(first))
        return written_out(query, self._reader.database.d.quoted)

    def candidates(self, most: Mapping[date, int]) -> Counted:
        """From one query over these days."""
        return self._reader.candidates(self._db, most)

    def _first_day(self) -> date | None:
        """Where the count of new rows starts; None if the log is empty."""
        through, reader = self.cursor.counted_through, self._reader
        if through is None:
            return reader.next_day(reader.start)
        # A late row can make a duplicate of one from a few days before it.
        first = through - timedelta(self._plan.log.recount_days) - self._plan.retry_reach
        return max(min(first, self._request.since or first), reader.start)

    def _newest_days(self) -> tuple[date, date]:
        tonight, relation = self._request.date, self._reader.log.relation
        if newest := self._reader.newest_days(tonight):
            return newest
        raise SourceError(
            f"{relation.name} has no row with a usable time up to {tonight}. "
            "Check `columns.time`, `where` and `start`.",
            key=relation.key,
        )

    def _chunk_end(self, first: date) -> date:
        return min(first + timedelta(self._plan.log.chunk_days - 1), LAST_DAY)

    def _count(self, first: date, last: date) -> Batch:
        """Counts a range of days. One with no rows is not in the batch: a purged day keeps its counts."""
        counted = self._reader.count(self._db, first, last)
        limits.check_counted(counted)
        days = frozenset(counted.rows_by_day())
        self._days_with_rows |= days
        return Batch(counted, days)

    def _count_from(self, first: date | None) -> Iterator[Batch]:
        """Counts chunk after chunk, from this day to the last row."""
        tonight = began = self._request.date
        while first:
            last = self._chunk_end(first)
            batch = self._count(first, last)
            if batch.days:
                began = min(began, *batch.days)
                _log_progress(batch, began, tonight)
            first = last + timedelta(1)
            # Asking costs a scan where the time has no index, so it is done only at a gap and at the end.
            if not batch.days or last >= tonight:
                first = self._reader.next_day(first)
            yield replace(batch, is_checkpoint=first is not None)

    def _emptied_days(self) -> frozenset[date]:
        """The stored days whose rows are still in the table, but now fail `where` or fall on another day."""
        plan, reader = self._plan, self._reader
        unfiltered = plan.log.model_copy(update={"where": None})
        as_before = replace(plan, log=unfiltered, timezone=self.cursor.timezone or plan.timezone)
        earlier = TableReader(as_before, reader.database, reader.today)

        def has_rows(under: TableReader, day: date) -> bool:
            return bool(under.count(self._db, day, day).rows_by_day())

        oldest = earlier.next_day(reader.start) or date.max
        left = [day for day in self._progress.outdated - self._days_with_rows if day >= oldest]
        return frozenset(day for day in left if not has_rows(reader, day) and has_rows(earlier, day))


def _log_progress(batch: Batch, began: date, tonight: date) -> None:
    first, last = min(batch.days), max(batch.days)
    done, whole = ((day - began).days + 1 for day in (last, tonight))
    percent = min(100 * done / whole, 100)
    span = fmt.days(first, last, year=True)
    size = fmt.plural(sum(batch.counted.rows_by_day().values()), "row")
    log.info(
        "Counted %s of %s (%s)", span, batch.counted.plan.name, size, extra={"progress": lambda: percent}
    )
