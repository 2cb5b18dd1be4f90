"""Tells each file's format by its content, and opens it as a table."""

import shutil
import tempfile
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

import duckdb

from baserate import formatting as fmt
from baserate.errors import BaserateError, SourceError
from baserate.sources.files import delimited, packing, records, typed
from baserate.sources.files.finding import LogFile
from baserate.sources.files.table import Layout, Table

if TYPE_CHECKING:
    import pandas as pd

Data: TypeAlias = "Sequence[LogFile] | pd.DataFrame"

WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_OTHER_FORMATS = {
    b"SQLite format 3": "an SQLite database. Give it as `url: sqlite:///...`, with a `table`",
    b"ARROW1": "an Arrow file. Save it as Parquet",
    b"Obj\x01": "an Avro file. Save it as Parquet",
    b"%PDF": "a PDF document, not a log",
    b"<!DOCTYPE": "a web page, not a log. Its download may have failed",
    b"<!doctype": "a web page, not a log. Its download may have failed",
    b"version https://git-lfs": "a Git LFS pointer, not the log itself. Run `git lfs pull`",
}


@dataclass(frozen=True)
class Opener:
    db: duckdb.DuckDBPyConnection
    scratch: Path
    wanted: Collection[str]  # folded column names, which show where the header is
    sheet: str | None = None
    sheet_key: str = "sheet"

    def open(self, data: Data, known: Mapping[LogFile, Table] = {}) -> list[Table]:
        """Tables that DuckDB will either read rightly or stop at."""
        if not isinstance(data, Sequence):
            return [typed.open_frame(self.db, data, self.wanted)]
        fresh = iter(self.peek([file for file in data if file not in known]))
        return [known.get(file) or self._made_safe(next(fresh)) for file in data]

    def peek(self, files: Sequence[LogFile]) -> list[Table]:
        """Tables as the start of each file shows them."""
        starts = {file.path: packing.first_bytes(file.path) for file in files}
        stored = {path: self._unpacked(path) for path, start in starts.items() if start.startswith(b"PAR1")}
        try:
            parquet = typed.open_parquet(self.db, stored, self.wanted) if stored else {}
        except duckdb.Error as error:
            raise failure(error, {place: path for path, place in stored.items()}) from None
        return [parquet.get(file.path) or self._peek(file.path, starts[file.path]) for file in files]

    def copy(self, table: Table) -> Table:
        """The table as Python reads it: without what is no row, and with line numbers."""
        if not can_copy(table):
            return table
        assert table.path
        if table.layout.format == "csv":
            return delimited.copy(table, table.path, self._new_path())
        return records.copy(table.path, self._new_path())

    def _peek(self, path: Path, start: bytes) -> Table:
        if start.startswith(WORKBOOKS):
            from baserate.sources.files import workbook

            return workbook.copy(path, self._new_path(), self.wanted, self.sheet, self.sheet_key)
        if not start:
            return Table(path, path, Layout("csv", ()), is_empty=True)
        text = start.decode(packing.encoding(start), errors="replace").lstrip("\ufeff")
        what = next((what for magic, what in _OTHER_FORMATS.items() if start.startswith(magic)), None)
        if not what and sum(text.count(chr(code)) for code in range(1, 9)) > len(text) / 200:
            what = "not CSV, JSON, Parquet or a workbook. Save it as one of these, or narrow the path"
        if what:
            raise SourceError(f"{packing.shown(path)} is {what}.")
        return records.peek(path) if records.is_json(text) else delimited.peek(path, self.wanted)

    def _made_safe(self, table: Table) -> Table:
        return table if self._is_safe(table) else self.copy(table)

    def _is_safe(self, table: Table) -> bool:
        if not can_copy(table):
            return True
        assert table.path
        if table.is_foreign or table.malformed or not is_reachable(table.path, table.layout.compression):
            return False
        if table.layout.format == "csv":
            return delimited.is_plain(table, table.path)
        return table.layout.compression == "none" or packing.plain_ending(table.path) is not None

    def _unpacked(self, path: Path) -> Path:
        if packing.compression(path) == "none" and is_reachable(path, "none"):
            return path
        target = self._new_path()
        with packing.open_bytes(path) as packed, target.open("wb") as file:
            shutil.copyfileobj(packed, file)
        return target

    def _new_path(self) -> Path:
        self.scratch.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(prefix="copy-", dir=self.scratch, delete=False) as file:
            return Path(file.name)


def can_copy(table: Table) -> bool:
    return not (table.is_empty or table.layout.is_copy or table.layout.format in ("parquet", "frame"))


def is_reachable(path: Path, compression: str) -> bool:
    """DuckDB takes a backslash for a folder's end, and needs a name in UTF-8."""
    odd = any("\\" in part or not part.isprintable() for part in path.parts[1:])
    return compression in packing.DUCKDB_UNPACKS and not odd


def failure(error: duckdb.Error, paths: dict[Path, Path]) -> BaserateError:
    """DuckDB's error as the user's. `paths` gives the user's file for each one that DuckDB read."""
    text = str(error)
    cause = fmt.name(text.partition("\n")[0], 300)
    if isinstance(error, duckdb.OutOfMemoryException) or "No space left" in text:
        return SourceError(
            f"counting ran out of memory or disk ({cause}). Free some, or count fewer files or segments."
        )
    named = [path for stored, path in paths.items() if str(stored) in text] or list(paths.values())
    return SourceError(
        f"{fmt.listing(map(packing.shown, named), last='or') or 'the DataFrame'} cannot be read ({cause}). "
        "If it is still being written, run again later; else save it again or move it away."
    )
