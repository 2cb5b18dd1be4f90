"""Opens one source's files, once in a run, for each query that a location makes of them."""

import shutil
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import duckdb

from baserate import resources
from baserate.count.counted import Counted
from baserate.count.plan import Plan
from baserate.count.query import candidates_query
from baserate.count.reading import LabelMatch, Rejected
from baserate.errors import BaserateError
from baserate.sources.files import view
from baserate.sources.files.changes.fingerprints import Sighting, look_for
from baserate.sources.files.changes.id_index import IndexedIds
from baserate.sources.files.columns.conventions import Conventions
from baserate.sources.files.columns.settings import OPTIONAL_KEYS, ReadSettings
from baserate.sources.files.file_sets import counting
from baserate.sources.files.file_sets.file_set import FileSet, fetch
from baserate.sources.files.file_sets.file_set_cache import FileSetCache
from baserate.sources.files.file_sets.labels import LabelledLog, disagreements, match
from baserate.sources.files.file_sets.rejects import list_rejected
from baserate.sources.files.log_file import LogFile
from baserate.sources.location import RowViews

if TYPE_CHECKING:
    import pandas as pd


class FileReader:
    """Reads a source's log and labels for one run. It adds to the conventions whatever the files show."""

    def __init__(
        self,
        db: duckdb.DuckDBPyConnection,
        plan: Plan,
        scratch: Path,
        log_conventions: Conventions,
        label_conventions: Conventions,
    ) -> None:
        self._db, self._plan, self.scratch = db, plan, scratch
        self.opened: set[LogFile] = set()  # every file that it has tried to read
        self._log_conventions, self._label_conventions = log_conventions, label_conventions
        self._rows_a_line = max(len(plan.columns.models), 1)
        self._last_counted: LabelledLog | None = None

    def count(
        self, files: "Sequence[LogFile] | pd.DataFrame", label_files: Sequence[LogFile] = ()
    ) -> Counted:
        """Counts the rows of these files, with their labels."""
        self._last_counted = self._open(files, label_files)
        return counting.count(self._plan, self._last_counted, files)

    def candidates(
        self, files: Sequence[LogFile], label_files: Sequence[LogFile], most: Mapping[date, int]
    ) -> Counted:
        """A random few of each group of these files' rows. The files must have been counted before."""
        opened, found = self._open(files, label_files), Counted(self._db, self._plan)

        def statement() -> str:
            query = candidates_query(self._plan, opened.log_rows(), opened.label_rows(), most)
            return f"insert into {found.table} by name {query}"

        opened.fetch(statement)
        return found

    def rejected(self, bad_actual: Collection[str], bad_predicted: Collection[str]) -> list[Rejected]:
        """The first rejected rows of the last count. The two sets hold the spellings that were refused."""
        assert self._last_counted
        return list_rejected(self._plan, self._last_counted, bad_actual, bad_predicted)

    def look_for(
        self, wanted: Collection[str], days: Collection[date], paths: Sequence[str], of_labels: bool
    ) -> list[Sighting]:
        """Finds the keys of these fingerprints in the files of the last count, which have these paths."""
        if not (wanted and self._last_counted):
            return []
        return look_for(wanted, days, self._plan, self._last_counted, paths, of_labels)

    def unfinished(self) -> set[LogFile]:
        """The files whose last line was left out for now."""
        sets = [self._log, self._labels] if self._plan.labels else [self._log]
        return {file for each in sets for file, table in each.tables.items() if table.is_unfinished}

    def repaired(self) -> set[LogFile]:
        """The files that a view would not read as they were counted."""
        return self._log.repaired() | (self._labels.repaired() if self._plan.labels else set())

    def try_logs(self, files: Sequence[LogFile]) -> bool:
        """Whether these files have rows. Raises if they cannot be counted. Nothing is learnt from them."""
        conventions = self._log_conventions.model_copy(deep=True)
        trial = FileReader(self._db, self._plan, self.scratch, conventions, self._label_conventions)
        return bool(trial.count(files).rows_by_day())

    def try_labels(self, files: Sequence[LogFile]) -> bool:
        """Whether these label files have rows. Raises if they cannot be used."""
        return bool(self._labels.open(files).with_rows)

    def rows_by_day(self, file: LogFile) -> dict[date, int]:
        """A log file's rows on each day. It reads only the columns that decide that."""
        timed = self._log.settings.for_days
        files = FileSetCache(self._db, self.scratch, timed, self._log_conventions, 1).open([file])
        start = self._plan.log.start or date.min
        rows = fetch(lambda: resources.named_sql("files/rows.by_day", rows=files.rows()), files)
        return {day: n * self._rows_a_line for day, n in rows if day >= start}

    def labelled_by_day(
        self, files: Sequence[LogFile] | IndexedIds, label_file: LogFile
    ) -> Mapping[date, int]:
        """The rows of these files that a label file labels, however many of its lines are unusable."""
        plan = replace(self._plan, max_rejected=1)
        lenient = FileReader(self._db, plan, self.scratch, self._log_conventions, self._label_conventions)
        return lenient.match_labels(files, [label_file]).rows

    def disagreements(self, label_files: Sequence[LogFile], changed: Collection[LogFile]) -> list[str]:
        """For labels that have no time: a note, if a changed file contradicts another."""
        numbers = [number for number, file in enumerate(label_files) if file in changed]
        return disagreements(self.open_labels(label_files), numbers)

    def has_columns(self, file: LogFile) -> bool:
        """Whether the file has the columns that every file must have. A segment may be absent."""
        [table] = self._log.opener.peek([file])
        needed = [column for column, key in self._log.settings.columns.items() if key not in OPTIONAL_KEYS]
        return table.is_empty or all(map(table.has, needed))

    def is_foreign(self, file: LogFile) -> bool:
        """Whether the file can be opened, and has none of the log's columns."""
        try:
            [table] = self._log.opener.peek([file])
        except BaserateError:
            return False
        return not any(map(table.has, self._log.settings.columns))

    def open_logs(self, files: Sequence[LogFile]) -> FileSet:
        """These files of the log, checked and ready to be queried."""
        self.opened.update(files)
        return self._log.open(files)

    def open_labels(self, files: Sequence[LogFile]) -> FileSet:
        """The same for label files."""
        self.opened.update(files)
        return self._labels.open(files)

    def match_labels(
        self, files: Sequence[LogFile] | IndexedIds, label_files: Sequence[LogFile]
    ) -> LabelMatch:
        """How the labels in these files meet the log."""
        if not isinstance(files, IndexedIds):
            return match(self._open(files, label_files), self._rows_a_line)
        opened = replace(self._open([], label_files), log_ids=files.sql)
        return replace(match(opened, self._rows_a_line), is_partial=files.is_partial)

    def statement(
        self, files: "Sequence[LogFile] | pd.DataFrame", label_files: Sequence[LogFile] = ()
    ) -> str:
        """The counting query, for the user to read or run."""
        return counting.statement(self._plan, self._open(files, label_files), files)

    def row_views_are_current(self) -> bool:
        """After a count: whether the stored views cover its files. To make them opens every Parquet file."""
        return view.is_current(self._plan, self._log.opened())

    def row_views(
        self, files: Sequence[LogFile], label_files: Sequence[LogFile], repaired: Collection[LogFile]
    ) -> RowViews:
        """The SELECTs of the rows in all the source's files, as far as DuckDB alone can read them."""
        counted = LabelledLog(self._log.opened(), self._labels.opened() if self._plan.labels else None)
        try:
            return view.row_views(self._plan, counted, files, label_files, repaired)
        except BaserateError:  # a file that was not counted in this run must not fail the run
            return RowViews()

    def close_files(self) -> None:
        """Forgets every file that it has opened, and deletes the scratch folder with their copies."""
        for cache in ("_log", "_labels"):
            vars(self).pop(cache, None)
        shutil.rmtree(self.scratch, ignore_errors=True)

    @cached_property
    def _log(self) -> FileSetCache:
        settings = ReadSettings.of_log(self._db, self._plan)
        return FileSetCache(self._db, self.scratch, settings, self._log_conventions, self._plan.max_rejected)

    @cached_property
    def _labels(self) -> FileSetCache:
        settings = ReadSettings.of_labels(self._plan)
        return FileSetCache(
            self._db, self.scratch, settings, self._label_conventions, self._plan.max_rejected
        )

    def _open(self, files: "Sequence[LogFile] | pd.DataFrame", label_files: Sequence[LogFile]) -> LabelledLog:
        log = self.open_logs(files) if isinstance(files, Sequence) else self._log.open_frame(files)
        return LabelledLog(log, self.open_labels(label_files) if self._plan.labels else None)
