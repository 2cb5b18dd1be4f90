"""A log in files. A run reads only the files that hold a day which changed."""

import logging
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from datetime import date, timedelta
from functools import partial
from pathlib import Path

import duckdb

from baserate.count.counted import Counted
from baserate.count.plan import Plan
from baserate.count.reading import Rejected
from baserate.errors import BaserateError
from baserate.sources.files import salvage
from baserate.sources.files.bad_files import finding_bad_files
from baserate.sources.files.changes.cursor import FileCursor, Share
from baserate.sources.files.changes.fingerprints import shares_by_day
from baserate.sources.files.changes.ledger import days_by_file
from baserate.sources.files.label_location import FileLabels
from baserate.sources.files.listing.cache import bytes_to_fetch
from baserate.sources.files.messages import short_name
from baserate.sources.files.pairing import Pairing, pairing_of
from baserate.sources.files.source_files import CopyLabels, SourceFiles
from baserate.sources.location import (
    Batch,
    Changes,
    Integrity,
    Locations,
    Log,
    Progress,
    Request,
    RowViews,
)

log = logging.getLogger("baserate")


@contextmanager
def open_files(
    plan: Plan,
    request: Request,
    progress: Progress,
    db: duckdb.DuckDBPyConnection,
    scratch: Path,
    copy_labels: CopyLabels | None = None,
) -> Iterator[Locations]:
    """Lists a source's files, and compares them with the cursors."""
    files = SourceFiles.of(plan, request, progress, db, scratch, copy_labels)
    pairing = pairing_of(files, plan, request, progress, db)
    labels = FileLabels(files, pairing, plan, request, progress) if plan.labels else None
    try:
        yield Locations(FileLog(files, pairing, plan, request, progress, db), labels)
    except (BaserateError, OSError):
        files.check_in_place(request)
        raise
    finally:
        files.make_room()


class FileLog(Log):
    """A log in files. Its days are known only once it is counted, so a count may take two passes."""

    def __init__(
        self,
        files: SourceFiles,
        pairing: Pairing,
        plan: Plan,
        request: Request,
        progress: Progress,
        db: duckdb.DuckDBPyConnection,
    ) -> None:
        self._files, self._plan, self._request, self._progress, self._db = files, plan, request, progress, db
        self._ledger, self._pairing = files.logs, pairing
        self.cursor: FileCursor = self._ledger.cursor
        self._read: list[str] = []
        self._labels_read: list[str] = []
        self._unread: list[str] = []  # the files that later batches will read
        self._shares: dict[date, list[Share]] = {}  # in the last count
        self._touched: frozenset[date] = frozenset()  # the days on which tonight's changes bear

    def changes(self) -> Changes:
        """The days that the changed files held before, and the files that were renamed or are gone."""
        files, ledger = self._files, self._ledger
        return Changes(
            ledger.days_of(ledger.changed) | self._asked_for(self._progress.days),
            renamed=ledger.renamed,
            gone=[*ledger.gone, *ledger.set_aside],
            notes=files.notes,
            salvaged={path: salvage.of_log(files, path, self._plan) for path in ledger.set_aside},
            repaired=set(ledger.changed).intersection(self._progress.suspects),
        )

    def count(self, days: Collection[date]) -> Iterator[Batch]:
        """Counts the changed files and all that share a day with them.

        That is one batch, unless they must be fetched and do not fit in the cache together.
        """
        ledger, changed = self._ledger, set(self._ledger.changed)
        # A file that has gone may have been a copy, so the files that share its days are counted again.
        of_gone = ledger.days_of(ledger.gone) & ledger.days_of(ledger.present)
        touched = self._with_retries(days, -1)
        needed = self._needed(touched | of_gone | self._with_retries(self._pairing.new_days, -1))
        self._unread = self._files.oldest_first([*changed, *needed, *self._reread()])
        while True:
            # Where every file has every day, each batch reads all the earlier ones. So the groups grow too.
            before = sum(map(bytes_to_fetch, ledger.files(self._read))) // 2
            group, self._unread = self._files.first_group(self._unread, before)
            examples = self._files.examples.intersection(self._unread) if self._unread else ()
            counted = self._count([*group, *examples, *self._ending(self._read)])
            # Only now is it known which days the new files hold, and so which other files share them.
            found = ledger.days_of(changed.intersection(group)) | self._asked_for(ledger.days_of(group))
            touched |= self._with_retries(found, -1)
            # A day that a later group also holds is written with that group.
            waiting = self._with_retries(ledger.days_of(self._unread), -1)
            self._touched, due = touched - waiting, (touched | of_gone) - waiting
            if more := set(self._needed(due)) - set(self._read):
                counted = self._count([*self._read, *more])
            last_days = {path: max(ledger.days[path], default=None) for path in self._read}
            written = due if self._read else frozenset()
            yield Batch(counted, written, last_days, self._labels_read, is_checkpoint=bool(self._unread))
            if not self._unread:
                return
            touched, of_gone = touched & waiting, of_gone & waiting

    def integrity(self, batch: Batch) -> dict[date, Integrity]:
        """Looks for the rows that each day came from, in the files that it comes from now."""
        search = partial(self._files.reader.look_for, paths=self._read, of_labels=False)
        found = self._ledger.integrity(batch.days, self._shares, self._touched, search)
        for day in filter(self._has_lost_retries, batch.days):
            found[day] = Integrity.DIVERGED if day in self._touched else Integrity.GONE
        return found

    def advance(self, batch: Batch, replaced: Collection[date]) -> None:
        """Records the files that were read, and their share of each day that was replaced."""
        self._ledger.record_days(self._shares, batch.days, replaced)
        reader = self._files.reader
        self._ledger.record_files(batch.parts, reader.unfinished(), reader.repaired())
        self._ledger.read_again(self._unread)  # by the next run, if this one gets no further
        self._files.check_in_place(self._request)

    def statement(self) -> str:
        """The counting query over every file, or over the first group of those that must be fetched."""
        files = self._files
        group, _ = files.first_group(list(self._ledger.present))
        return files.reader.statement(self._ledger.files(group), files.labels.files())

    def candidates(self, most: Mapping[date, int]) -> Counted:
        """From the files that still hold these days."""
        files, paths = self._files, sorted(self._needed(most))
        if not paths:
            return Counted(self._db, self._plan)
        return files.reader.candidates(self._ledger.files(paths), files.labels.files(), most)

    def rejected(self, bad_actual: Collection[str], bad_predicted: Collection[str]) -> list[Rejected]:
        """The first rejected rows, with their files and lines."""
        listed = self._files.reader.rejected(bad_actual, bad_predicted)
        return [replace(row, file=short_name(Path(row.file), self._request.folder)) for row in listed]

    def absent(self, days: Collection[date]) -> set[date]:
        """Those that no file holds any more."""
        ledger = self._ledger
        return set(days) - ledger.days_of([*ledger.present, *ledger.set_aside])

    def row_views_are_current(self) -> bool:
        """Whether their glob still finds just the log's files. They name each label file."""
        ledger, labels = self._ledger, self._files.labels
        if labels.changed or labels.gone or self._files.notes or ledger.repaired():
            return False
        for each in (ledger, labels):
            if each.renamed or each.set_aside or each.present.keys() & self._progress.suspects:
                return False
        if self._read:
            return self._files.reader.row_views_are_current()
        return bool(self.cursor.conventions.view_fingerprint) or not ledger.gone

    def row_views(self) -> RowViews:
        """SELECTs over the files, unless DuckDB alone cannot read them."""
        files = self._files
        if any(file.write_copy for file in files.listed):
            return RowViews()
        sound = [file for file in files.listed if file not in self._ledger.set_aside.values()]
        repaired = [*self._ledger.repaired(), *files.labels.repaired()]
        return files.reader.row_views(sound, files.labels.files(), repaired)

    def _has_lost_retries(self, day: date) -> bool:
        """Whether duplicates would count again, since the later rows that replaced them are gone."""

        def totals(shares: Mapping[date, list[Share]], on: date) -> tuple[int, int]:
            own = shares.get(on, [])
            return sum(each.n - each.retries for each in own), sum(each.retries for each in own)

        stored, later = self.cursor.shares, self._with_retries([day], +1) - {day}
        is_short = any(sum(totals(self._shares, each)) < totals(stored, each)[0] for each in later)
        has_fewer = totals(self._shares, day)[1] < totals(stored, day)[1]
        return is_short and has_fewer and not self._progress.settings_changed

    def _asked_for(self, days: Iterable[date]) -> frozenset[date]:
        """Those that new settings or `--since` call for, though their files may be as they were."""
        return frozenset(day for day in days if self._progress.settings_changed or self._request.forces(day))

    def _reread(self) -> list[str]:
        """The files that new settings or `--since` call for. One on disk may have changed without a sign."""
        ledger = self._ledger
        if self._progress.settings_changed:
            return list(ledger.present)
        if self._request.since is None:
            return []
        on_disk = [path for path, file in ledger.present.items() if not file.write_copy]
        return [*on_disk, *ledger.holding(self._asked_for(ledger.days_of(ledger.present)))]

    def _ending(self, paths: Collection[str]) -> set[str]:
        """Those of a batch's files that hold its last day. The next batch mostly needs them too."""
        last = sorted(self._ledger.days_of(paths))[-1:]
        return set(self._ledger.holding(self._with_retries(last, -1))).intersection(paths)

    def _needed(self, days: Collection[date]) -> list[str]:
        """The files that a count of these days must read."""
        return self._ledger.holding(self._with_retries(days, +1))

    def _with_retries(self, days: Collection[date], direction: int) -> frozenset[date]:
        """These days, and those before (-1) or after (+1) them that a retry can link them to."""
        steps = range(self._plan.retry_reach.days + 1)
        return frozenset(day + timedelta(direction * step) for day in days for step in steps)

    def _count(self, paths: Iterable[str]) -> Counted:
        """Counts these files, and notes which days each holds."""
        files, self._read = self._files, sorted(set(paths))
        if not self._read:
            return Counted(self._db, self._plan)
        log.debug("Counting %s", self._plan.name, extra={"progress": self._db.query_progress})
        files.make_room(self._read)
        with finding_bad_files(files, self._read, self._request, self._progress):
            self._labels_read = self._pairing.labels_of(self._read)
            counted = files.reader.count(
                self._ledger.files(self._read), files.labels.files(self._labels_read)
            )
        log.debug("Storing %s", self._plan.name)
        self._shares = shares_by_day(counted, self._read, of_labels=False)
        self._ledger.days |= dict.fromkeys(self._read, frozenset()) | days_by_file(self._shares)
        return counted
