"""A log and its labels in files. A run reads only the files that hold a day which changed."""

import logging
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from pathlib import Path

import duckdb

from baserate import formatting as fmt
from baserate.count.counted import Counted
from baserate.count.plan import Plan
from baserate.count.reading import Rejected
from baserate.errors import UsageError
from baserate.sources.files import FileReader, LogFile, find_files
from baserate.sources.files.cursor import FileCursor, Share
from baserate.sources.files.ledger import Ledger, days_by_file, shares_by_day
from baserate.sources.location import Batch, Changes, Integrity, Location, Locations, Log, Progress, Request

log = logging.getLogger("baserate")


@dataclass(frozen=True)
class SourceFiles:
    """One source's files by their paths from the config's folder, and the reader of both sets."""

    logs: Mapping[str, LogFile]
    labels: Mapping[str, LogFile]
    reader: FileReader
    notes: Sequence[str]  # on the files that were left out


def open_files(
    plan: Plan, request: Request, progress: Progress, db: duckdb.DuckDBPyConnection, scratch: Path
) -> Locations:
    """Lists a source's files, and compares them with the cursors."""
    label_patterns = plan.labels and plan.labels.path
    labels, notes = _list(label_patterns, "labels.path", request) if label_patterns else ({}, [])
    logs, log_notes = _list(plan.log.path or [], "path", request, [file.path for file in labels.values()])
    log_cursor, label_cursor = (_cursor(role, request, progress) for role in ("log", "labels"))
    reader = FileReader(db, plan, scratch, log_cursor.conventions, label_cursor.conventions)
    if progress.settings_changed:
        log_cursor.lacking_columns = _lacking_columns(logs, log_cursor, reader)
    logs = {path: file for path, file in logs.items() if log_cursor.lacking_columns.get(path) != _stamp(file)}
    files = SourceFiles(logs, labels, reader, [*notes, *log_notes])
    return Locations(
        FileLog(files, log_cursor, plan, request, progress, db),
        FileLabels(files, label_cursor, progress) if plan.labels else None,
    )


class FileLog(Log):
    """A log in files. Its days are known only once it is counted, so a count may take two passes."""

    def __init__(
        self,
        files: SourceFiles,
        cursor: FileCursor,
        plan: Plan,
        request: Request,
        progress: Progress,
        db: duckdb.DuckDBPyConnection,
    ) -> None:
        self.cursor: FileCursor = cursor
        self._files, self._plan, self._request, self._progress, self._db = files, plan, request, progress, db
        self._ledger = Ledger(files.logs, cursor)
        self._reads_all = progress.settings_changed or request.since is not None
        self._read: list[str] = []

    def changes(self) -> Changes:
        """The days that the changed files held before, and the files that were renamed or are gone."""
        ledger = self._ledger
        days = ledger.days_of(ledger.changed) | self._asked_for(self._progress.days)
        return Changes(days, renamed=ledger.renamed, gone=ledger.gone, notes=self._files.notes)

    def count(self, days: Collection[date]) -> Iterator[Batch]:
        """Counts the changed files and all that share a day with them, in one batch."""
        ledger = self._ledger
        counted = self._count(ledger.present if self._reads_all else [*ledger.changed, *self._needed(days)])
        # Only now is it known which days the new files hold, and so which other files share them.
        found = ledger.days_of(ledger.changed) | self._asked_for(ledger.days_of(self._read))
        days = self._with_retries({*days, *found}, -1)
        if more := set(self._needed(days)) - set(self._read):
            counted = self._count([*self._read, *more])
        last_days = {path: max(ledger.days[path], default=None) for path in self._read}
        yield Batch(counted, days if self._read else frozenset(), last_days)

    def integrity(self, batch: Batch) -> dict[date, Integrity]:
        """Compares the files that each day came from with those that it comes from now."""
        shares = self._shares(batch.counted)

        def of(day: date) -> Integrity:
            own = shares.get(day, [])
            # A day with no shares was counted from a database, before the source moved to files.
            if self.cursor.shares.get(day) and self._ledger.is_intact(day):
                return Integrity.INTACT
            is_lost = self._ledger.has_lost(day, own, remaining={share.path for share in own})
            return Integrity.GONE if is_lost else Integrity.UNKNOWN

        return {day: of(day) for day in batch.days}

    def advance(self, batch: Batch, replaced: Collection[date]) -> None:
        """Records the files that were read, and their share of each day that was replaced."""
        self._ledger.record_days(self._shares(batch.counted), batch.days, replaced)
        self._ledger.record_files(batch.parts)

    def statement(self) -> str:
        """The counting query over every file."""
        files = self._files
        return files.reader.statement(list(files.logs.values()), list(files.labels.values()))

    def candidates(self, most: Mapping[date, int]) -> Counted:
        """From the files that still hold these days."""
        files, paths = self._files, sorted(self._needed(most))
        if not paths:
            return Counted(self._db, self._plan)
        return files.reader.candidates(
            [files.logs[path] for path in paths], list(files.labels.values()), most
        )

    def rejected(self, bad_actual: Collection[str], bad_predicted: Collection[str]) -> list[Rejected]:
        """The first rejected rows, with their files and lines."""
        listed = self._files.reader.rejected(bad_actual, bad_predicted)
        return [replace(row, file=_short(Path(row.file), self._request.folder)) for row in listed]

    def rows_view_is_current(self) -> bool:
        """Whether the view's glob also fits the files that were just read."""
        return not self._read or self._files.reader.rows_view_is_current()

    def rows_view(self) -> str | None:
        """A SELECT over the files, unless DuckDB alone cannot read them."""
        files = self._files
        others = [*self._request.own_files, *(file.path for file in files.labels.values())]
        return files.reader.rows_view([files.logs[path] for path in self._read], ignore=others)

    def _asked_for(self, days: Iterable[date]) -> frozenset[date]:
        """Those that new settings or `--since` call for, though their files may be as they were."""
        return frozenset(day for day in days if self._progress.settings_changed or self._request.forces(day))

    def _needed(self, days: Collection[date]) -> list[str]:
        """The files that a count of these days must read."""
        return self._ledger.holding(self._with_retries(days, +1))

    def _with_retries(self, days: Collection[date], direction: int) -> frozenset[date]:
        """A row can be a retry of one from a few days before, so such days are counted together."""
        steps = range(self._plan.retry_reach.days + 1)
        return frozenset(day + timedelta(direction * step) for day in days for step in steps)

    def _count(self, paths: Iterable[str]) -> Counted:
        """Counts these files, and notes which days each holds."""
        files, self._read = self._files, sorted(set(paths))
        if not self._read:
            return Counted(self._db, self._plan)
        log.debug("Counting %s", self._plan.name, extra={"progress": self._db.query_progress})
        counted = files.reader.count([files.logs[path] for path in self._read], list(files.labels.values()))
        log.debug("Storing %s", self._plan.name)
        self._ledger.days |= dict.fromkeys(self._read, frozenset()) | days_by_file(self._shares(counted))
        return counted

    def _shares(self, counted: Counted) -> dict[date, list[Share]]:
        return shares_by_day(counted.rows_by_file("file"), self._read)


class FileLabels(Location):
    """Labels in files. Every count reads them all."""

    def __init__(self, files: SourceFiles, cursor: FileCursor, progress: Progress) -> None:
        self.cursor: FileCursor = cursor
        self._files, self._progress = files, progress
        self._ledger = Ledger(files.labels, cursor)
        self._ledger.follow_contents()

    def changes(self) -> Changes:
        """Matches the changed files with the whole log, to find the days that they label."""
        files = self._files
        changed = list(files.labels) if self._progress.settings_changed else self._ledger.changed
        if not changed:
            return Changes()
        match = files.reader.match_labels(list(files.logs.values()), [files.labels[path] for path in changed])
        return Changes(self._ledger.days_of(changed) | match.days, match)

    def integrity(self, batch: Batch) -> dict[date, Integrity]:
        """Compares the files that each day took its labels from with those that are there now."""
        shares = self._shares(batch.counted)

        def of(day: date) -> Integrity:
            if self._ledger.is_intact(day):
                return Integrity.INTACT
            # A label file that is still there may rightly give nothing, once later labels have overruled it.
            is_lost = self._ledger.has_lost(day, shares.get(day, []), remaining=self._files.labels)
            return Integrity.GONE if is_lost else Integrity.UNKNOWN

        return {day: of(day) for day in batch.days}

    def advance(self, batch: Batch, replaced: Collection[date]) -> None:
        """Records every file as read, and its share of each day that was replaced."""
        ledger, shares = self._ledger, self._shares(batch.counted)
        ledger.days |= {path: days | ledger.days_of([path]) for path, days in days_by_file(shares).items()}
        ledger.record_days(shares, batch.days, replaced)
        ledger.record_files(ledger.present)

    def _shares(self, counted: Counted) -> dict[date, list[Share]]:
        return shares_by_day(counted.rows_by_file("label_file"), list(self._files.labels))


def _list(
    patterns: list[Path], key: str, request: Request, others: Iterable[Path] = ()
) -> tuple[dict[str, LogFile], list[str]]:
    # The output folder is skipped whole, unless the logs are inside it. Outputs are then known by content.
    skipped = [own for own in request.own_files if not any(each.is_relative_to(own) for each in patterns)]
    files, notes = find_files(patterns, [*skipped, *others])
    # A name with no wildcard is a promise that the file is there. A glob may be empty if another is not.
    absent = [each for each in patterns if not each.exists() and not (files and set("*?[") & set(str(each)))]
    if absent or not files:
        names = fmt.one_line(fmt.listing(_short(each, request.folder) for each in absent or patterns))
        raise UsageError(f"no file matches {names}. Check the path, from {request.folder}.", key=key)
    return {_short(file.path, request.folder): file for file in files}, notes


def _cursor(role: str, request: Request, progress: Progress) -> FileCursor:
    """Only a count can show what is wrong inside a file, so a trial reads them all again."""
    cursor = FileCursor.load(progress.cursors.get(role))
    return cursor.model_copy(update={"files": {}, "shares": {}}) if request.is_trial else cursor


def _lacking_columns(
    files: Mapping[str, LogFile], cursor: FileCursor, reader: FileReader
) -> dict[str, tuple[int, int]]:
    """The files from earlier runs that lack a column which is new to the config.

    The column may be new to the log too. Such files are treated as gone, so their days keep their counts.
    """
    earlier = cursor.lacking_columns | {
        path: (file.size, file.modified) for path, file in cursor.files.items()
    }
    lacking = {
        path: _stamp(file)
        for path, file in files.items()
        if earlier.get(path) == _stamp(file) and not reader.has_columns(file)
    }
    # When every file lacks it, the config is at fault, and the count will say how.
    return lacking if len(lacking) < len(files) else {}


def _stamp(file: LogFile) -> tuple[int, int]:
    return file.size, file.modified


def _short(path: Path, folder: Path) -> str:
    """Relative to the config where it can be, so that the project's folder can move."""
    return str(path.relative_to(folder) if path.is_relative_to(folder) else path)
