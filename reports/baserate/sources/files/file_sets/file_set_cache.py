"""Opens and checks sets of files, and keeps them for the rest of the run."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import duckdb

from baserate.count.memory import LARGE_LOG_BYTES
from baserate.sources.files.columns.conventions import Conventions
from baserate.sources.files.columns.settings import ReadSettings
from baserate.sources.files.file_sets import inference
from baserate.sources.files.file_sets.checks import check_columns, check_values
from baserate.sources.files.file_sets.file_set import FileSet
from baserate.sources.files.file_sets.labels import check_labels
from baserate.sources.files.formats import typed
from baserate.sources.files.formats.opener import Opener
from baserate.sources.files.formats.table import Table
from baserate.sources.files.log_file import LogFile

if TYPE_CHECKING:
    import pandas as pd


class FileSetCache:
    """Opens sets of the log's files, or of the labels'. A file that is in several sets is opened once."""

    def __init__(
        self,
        db: duckdb.DuckDBPyConnection,
        scratch: Path,
        settings: ReadSettings,
        conventions: Conventions,
        max_rejected: float,
    ) -> None:
        self.settings, self.conventions = settings, conventions
        self.opener = Opener(
            db, scratch, settings.folded_columns, settings.sheet, settings.encoding, settings.key_prefix
        )
        self._max_rejected = max_rejected
        self._sets: dict[tuple[LogFile, ...], FileSet] = {}

    @property
    def tables(self) -> dict[LogFile, Table]:
        """Every file that has been opened."""
        return {
            file: table
            for files, each in self._sets.items()
            for file, table in zip(files, each.tables, strict=True)
        }

    def open(self, files: Sequence[LogFile]) -> FileSet:
        """These files, checked and ready to count."""
        key = tuple(files)
        if key not in self._sets:
            tables = self.tables
            new = [file for file in files if file not in tables]
            tables |= zip(new, self.opener.open(new), strict=True)
            is_large = sum(file.size for file in files) > LARGE_LOG_BYTES
            self._sets[key] = self._prepare([tables[file] for file in files], is_large)
        return self._sets[key]

    def opened(self) -> FileSet:
        """All the `tables` as one set. Of what was inferred, it has only the latest formats of times."""
        files = FileSet(self.opener, list(self.tables.values()), self.settings, self.conventions)
        for each in self._sets.values():
            files.inferred.time_formats = each.inferred.time_formats
        return files

    def repaired(self) -> set[LogFile]:
        """The files that any set says `is_repaired`."""
        return {
            file
            for files, each in self._sets.items()
            for number, file in enumerate(files)
            if each.is_repaired(number)
        }

    def open_frame(self, frame: "pd.DataFrame") -> FileSet:
        """The same for a DataFrame. It is in memory already, so it gets no budget."""
        return self._prepare([typed.open_frame(self.opener.db, frame, self.opener.wanted)], is_large=True)

    def _prepare(self, tables: list[Table], is_large: bool) -> FileSet:
        files = FileSet(self.opener, tables, self.settings, self.conventions)
        files.is_large = is_large
        check_columns(files)
        inference.infer(files)
        check_values(files)
        if self.settings.is_labels:
            check_labels(files, self._max_rejected)
        return files
