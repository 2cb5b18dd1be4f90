"""Brings a source in a database up to date, counting only the days that can have changed."""

import json
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import date, timedelta

from baserate import formatting as fmt
from baserate.count import limits
from baserate.count.counted import Counted
from baserate.dates import date_ranges
from baserate.errors import SourceError
from baserate.pipeline.job import Job
from baserate.sources.database.clock import LAST_DAY
from baserate.sources.database.label_feed import LabelFeed
from baserate.sources.database.opening import opened
from baserate.sources.database.reader import Reader
from baserate.sources.database.values import written_out
from baserate.store import ingest
from baserate.store.ingest import Ingest
from baserate.store.state import counting_settings

# A backfill saves after a chunk once it has this many rows. With fewer, the checks on a first count and the
# choice of the positive class would rest on too little.
SAVED_EVERY_ROWS = 10_000

log = logging.getLogger("baserate")


def update(job: Job) -> None:
    with _night(job) as night:
        night.run()


def statement(job: Job) -> str:
    """The query for tonight's first chunk of days, with its values written out."""
    with _night(job) as night:
        first = night.first_day() or job.date
        query = night.reader.statement(first, night.chunk_end(first))
        return written_out(query, night.reader.database.d.quoted)


def probe(job: Job) -> None:
    """For `check`, on a scratch store: the newest labels and the newest day, and not the whole history."""
    with _night(job) as night:
        newest = night.reader.newest_days(job.date)
        if newest is None:
            relation = night.reader.log.relation
            raise SourceError(
                f"{relation.name} has no row with a usable time up to {job.date}. "
                "Check `columns.time`, `where` and `start`.",
                key=relation.key,
            )
        with job.transaction() as changes:
            night.days_with_new_labels()
            night.count(changes, *newest)


@contextmanager
def _night(job: Job) -> Iterator["_Night"]:
    source = job.source
    assert source.url is not None
    with opened(source.url.get_secret_value(), job.folder, source.timeout_seconds) as database:
        yield _Night(job, Reader(job.plan, database, max(job.date, date.today())))


class _Night:
    """Its notes in the store's memory:

    counted_through  the newest day with rows, up to the run's date. The next run starts a little before it,
                     which is also how a backfill resumes
    ran_for          the last run's date: the days that have matured since then are recounted
    labels_seen      the mark of each of the last few days on which labels came
    complete         present once a count has reached the last row
    rescanning       until a recount under new settings is finished: the oldest day that it found
    zone             the time zone of the last finished count
    """

    def __init__(self, job: Job, reader: Reader) -> None:
        self.job, self.reader, self.source = job, reader, job.source
        self.memory = job.state.memory
        zone = self.memory.get("zone", job.plan.timezone)
        if job.rescan:
            self.memory.clear()
            self.memory["rescanning"] = ""
        self.memory["zone"] = zone
        self.recounted = timedelta(self.source.recount_days)
        self._began = job.date

    def run(self) -> None:
        job, first = self.job, self.first_day()
        starting = True
        while starting or first:
            with job.transaction() as changes:
                if starting:
                    self._count_older_days(changes, before=first or LAST_DAY)
                first = self._count_chunks(changes, first)
                if first is None:
                    self._finish(changes)
            starting = False
            if first:
                job.save_progress()

    def first_day(self) -> date | None:
        """Where tonight's count starts. It goes on to the last row."""
        through = self._remembered("counted_through")
        if through is None:
            return self.reader.next_day(self.reader.start)
        # A late row can make a duplicate of one from a few days before it.
        first = through - self.recounted - self.reader.retry_days
        return max(min(first, self.job.since or first), self.reader.start)

    def chunk_end(self, first: date) -> date:
        return min(first + timedelta(self.source.chunk_days - 1), LAST_DAY)

    def count(self, changes: Ingest, first: date, last: date) -> dict[date, int]:
        """Replaces these days, and gives their rows. A day is never erased because its rows have gone."""
        job, db = self.job, self.job.store.db
        counted = Counted(db, job.plan)
        self.reader.count(db, first, last)
        limits.check_counted(counted)
        rows = ingest.stage(job.store, job.plan)
        asked_for = self._free_to_shrink(rows)
        if asked_for:
            changes.replace(asked_for)
        if others := {day: n for day, n in rows.items() if day not in asked_for}:
            job.replace_unless_shrunk(changes, others)
        return rows

    def days_with_new_labels(self) -> frozenset[date]:
        """The days of the predictions that have had a label since the last run."""
        if self.reader.labels is None:
            return frozenset()
        feed = LabelFeed(self.reader, self.reader.labels)
        is_first = "labels_seen" not in self.memory
        seen = {date.fromisoformat(k): v for k, v in json.loads(self.memory.get("labels_seen", "{}")).items()}
        arrivals = feed.arrivals(min(seen, default=self.reader.start))
        # A label stamped in the future must not carry the watermark there.
        newest = max((day for day in arrivals if day <= self.reader.today), default=self.reader.start)
        watched = {day: each.mark for day, each in arrivals.items() if day >= newest - self.recounted}
        marks = (
            {max(newest - self.recounted, min(seen, default=date.min)): "", **watched} if arrivals else seen
        )
        self.memory["labels_seen"] = json.dumps({str(day): mark for day, mark in marks.items()})
        # A first count takes in every label, so a batch of the newest is enough to check the ids.
        new = (
            list(watched)
            if is_first
            else [day for day, each in arrivals.items() if seen.get(day) != each.mark]
        )
        if not (new or is_first):
            return frozenset()
        match = feed.match(new, {day: each.n for day, each in arrivals.items()})
        self.job.take_labels(match)
        return match.days

    def _count_older_days(self, changes: Ingest, before: date) -> None:
        days = self.days_with_new_labels() | self._days_that_matured()
        for first, last in date_ranges(
            [day for day in days if self.reader.start <= day < before], self.source.chunk_days
        ):
            self.count(changes, first, last)

    def _days_that_matured(self) -> set[date]:
        """Their last count takes in any label that was written in place, without a time, or backdated."""
        ran_for, delay = self._remembered("ran_for"), self.source.label_delay_days
        self.memory["ran_for"] = str(self.job.date)
        if ran_for is None or not delay:
            return set()
        nights = max((self.job.date - ran_for).days, 1)
        return {self.job.date - timedelta(delay + back) for back in range(nights)}

    def _count_chunks(self, changes: Ingest, first: date | None) -> date | None:
        """Counts on until there is enough to save. Gives the day to go on from, or None at the end."""
        total = 0
        while first and total < SAVED_EVERY_ROWS:
            last = self.chunk_end(first)
            rows = self.count(changes, first, last)
            total += sum(rows.values())
            if reached := [day for day in rows if day <= self.job.date]:
                self.memory["counted_through"] = str(max(reached))
            if rows:
                self._show_progress(rows)
            first = last + timedelta(1)
            # Asking costs a scan where the time has no index, so it is done only at a gap and at the end.
            if not rows or last >= self.job.date:
                first = self.reader.next_day(first)
        return first

    def _show_progress(self, rows: dict[date, int]) -> None:
        self._began = min(self._began, *rows)
        done, whole = ((day - self._began).days + 1 for day in (max(rows), self.job.date))
        percent = min(100 * done / whole, 100)
        span, size = fmt.days(min(rows), max(rows), year=True), fmt.plural(sum(rows.values()), "row")
        log.info("Counted %s of %s (%s)", span, self.job.plan.name, size, extra={"progress": lambda: percent})

    def _finish(self, changes: Ingest) -> None:
        job = self.job
        emptied = self._emptied(changes) if "rescanning" in self.memory else []
        Counted(job.store.db, job.plan)
        self.reader.count_undated(job.store.db)
        ingest.stage(job.store, job.plan)
        if emptied:
            changes.replace(dict.fromkeys(emptied, 0))
        changes.replace_undated([""])
        # These rows are from the whole table, so a backfill weighs them against all its chunks.
        backfilled = sum(day.rows for day in job.stored.values())
        changes.read_before = job.rows_read if "complete" in self.memory else backfilled
        self.memory["complete"] = ""
        self.memory["zone"] = job.plan.timezone
        self.memory.pop("rescanning", None)

    def _emptied(self, changes: Ingest) -> list[date]:
        """The stored days whose rows are still in the table, but now fail `where` or fall on another day."""
        job, db, settings = self.job, self.job.store.db, counting_settings(self.job.plan)
        unfiltered = self.source.model_copy(update={"where": None})
        as_before = replace(job.plan, log=unfiltered, timezone=self.memory["zone"])
        earlier = Reader(as_before, self.reader.database, self.reader.today)

        def has_rows(reader: Reader, day: date) -> bool:
            Counted(db, job.plan)
            reader.count(db, day, day)
            return bool(ingest.stage(job.store, job.plan))

        oldest = earlier.next_day(self.reader.start) or date.max
        left = [day for day, stored in job.stored.items() if stored.settings != settings and day >= oldest]
        return [
            day
            for day in left
            if day not in changes.rows and not has_rows(self.reader, day) and has_rows(earlier, day)
        ]

    def _free_to_shrink(self, rows: dict[date, int]) -> dict[date, int]:
        """New settings may take rows from a day. But after a purge, the oldest day may be half gone."""
        if "rescanning" not in self.memory or not rows:
            return {}
        self.memory["rescanning"] = self.memory["rescanning"] or str(min(rows))
        oldest = date.fromisoformat(self.memory["rescanning"])
        purged = any(self.reader.start <= day < oldest for day in self.job.stored)
        return {day: n for day, n in rows.items() if day > oldest or not purged}

    def _remembered(self, key: str) -> date | None:
        return date.fromisoformat(self.memory[key]) if key in self.memory else None
