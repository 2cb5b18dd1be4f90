"""Tells each file's format by its content, and opens it as a table."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

import duckdb

from baserate import formatting as fmt
from baserate import resources
from baserate.decoding import REPLACEMENT
from baserate.errors import SourceError
from baserate.sources.files.content import zip_files
from baserate.sources.files.content.compression import compression_of, first_bytes
from baserate.sources.files.content.copies import duckdb_can_open, unpacked
from baserate.sources.files.content.signatures import PARQUET, WORKBOOKS, as_text
from baserate.sources.files.content.text import TextFile, make_plain
from baserate.sources.files.formats import arrow_files, cut_lines, scans, typed, zip_tables
from baserate.sources.files.formats.csv import csv_files, csv_malformed, csv_strays, last_line
from baserate.sources.files.formats.json import json_documents, json_files, json_malformed
from baserate.sources.files.formats.table import Table, empty_table
from baserate.sources.files.listing.cache import fetch_copies
from baserate.sources.files.log_file import LogFile
from baserate.sources.files.messages import explaining_errors


@dataclass(frozen=True)
class Opener:
    """Opens the files of a log, or those of its labels."""

    db: duckdb.DuckDBPyConnection
    scratch: Path
    wanted: Collection[str]  # folded column names, which also show where the header is
    sheet: str | None = None
    encoding: str | None = None
    key_prefix: str = ""  # "labels." for the settings of label files

    def peek(self, files: Sequence[LogFile]) -> list[Table]:
        """The tables as the start of each file shows them: good for their columns, but not yet for a scan."""
        found = self._identify(files)
        return [self._peek_text(each) if isinstance(each, TextFile) else each for each in found]

    def open(self, files: Sequence[LogFile]) -> list[Table]:
        """Tables that a scan either reads rightly or stops at with an error.

        After an error, call `skip_cut_lines`, and after another, `check`.
        """
        found = self._identify(files)
        tables = [self._open_text(each) if isinstance(each, TextFile) else each for each in found]
        return zip_tables.with_notes(tables)

    def skip_cut_lines(self, table: Table) -> Table:
        """The table without any lines that were cut short. A scan of it may still stop at other faults."""
        return cut_lines.without_cut_lines(self.db, table, self.scratch)

    def check(self, table: Table) -> Table:
        """Reads a whole file. If a scan of it would stop, returns a table on which it will not."""
        with explaining_errors(table.paths):
            if not _can_clean(table) or table.layout.is_tolerant or self._scans_to_the_end(table):
                return table
            table = cut_lines.with_cut_lines(table)
            if table.layout.is_json:
                return self.clean(table)
            return csv_malformed.skip_malformed(self.db, table, self.scratch) or self.clean(table)

    def clean(self, table: Table) -> Table:
        """The table without blank rows, repeated headers or malformed lines, and with all its JSON keys."""
        if not _can_clean(table):
            return table
        if not table.layout.is_json:
            return csv_files.rewrite(cut_lines.with_cut_lines(table), self.scratch)
        assert table.text
        table = self._peek_text(make_plain(table.text, self.encoding, self.scratch))
        with explaining_errors(table.paths):
            table = json_malformed.skip_malformed(self.db, table, self.wanted, self.scratch)
        return self.check_decoded(table)

    def check_decoded(self, table: Table) -> Table:
        """Refuses bytes that could not be decoded, unless they are only in columns that are not wanted."""
        if not (table.text and table.text.is_lossy):
            return table
        table = self.check(table)
        if columns := table.columns_among(self.wanted):
            scan = scans.scan_table(table, columns, numbered=True)
            query = resources.named_sql("files/look.containing", scan=scan, columns=columns, text=REPLACEMENT)
            with explaining_errors(table.paths):
                found = self.db.execute(query).fetchall()
            for row, value in found:
                line = line_numbers(table, [row])[row]
                raise self._undecodable(table, f"{table.name}, line {line:,},", value)
        return table

    def _identify(self, files: Sequence[LogFile]) -> Iterator[Table | TextFile]:
        fetch_copies(files)
        for file, found in zip(files, self._identify_stored(files), strict=True):
            if file.table_columns and isinstance(found, Table):
                found = replace(found, table_columns=file.table_columns)
            yield found

    def _identify_stored(self, files: Sequence[LogFile]) -> Iterator[Table | TextFile]:
        starts = {file.path: first_bytes(file.path) for file in files}
        stored = {
            path: unpacked(self.scratch, path)
            if start.startswith(PARQUET)
            else arrow_files.as_parquet(self.scratch, path, start)
            for path, start in starts.items()
            if start.startswith((PARQUET, *arrow_files.SIGNATURES))
        }
        parquet = typed.open_parquet(self.db, stored, self.wanted) if stored else {}
        parquet |= {
            path: replace(parquet[path], is_irregular=True) for path in stored if stored[path] != path
        }
        for file in files:
            yield parquet.get(file.path) or self._identify_other(file.path, starts[file.path])

    def _identify_other(self, path: Path, start: bytes) -> Table | TextFile:
        if not start:
            return empty_table(path)
        sheet_key = f"{self.key_prefix}sheet"
        if start.startswith(zip_files.SIGNATURES):
            zip_files.check_is_workbook(path, unpacked(self.scratch, path))
        if start.startswith(WORKBOOKS):
            from baserate.sources.files.formats.workbook import open_workbook

            return open_workbook(path, self.scratch, self.wanted, self.sheet, sheet_key)
        text = as_text(path, start, self.encoding)
        if not ((b"{" in start or b"[" in start) and json_documents.is_document(text)):
            return text
        text = make_plain(text, self.encoding, self.scratch)
        return json_documents.as_lines(text, self.wanted, self.sheet, sheet_key, self.scratch)

    def _peek_text(self, text: TextFile) -> Table:
        table = json_files.peek(text) if _is_json(text) else csv_files.peek(text, self.wanted)
        garbled = [name for name in table.names if REPLACEMENT in name]
        if garbled and text.is_lossy and not all(map(table.has, self.wanted)):
            raise self._undecodable(table, f"the header of {table.name}", garbled[0])
        return table

    def _open_text(self, text: TextFile) -> Table:
        # DuckDB's JSON reader stops at bad bytes and odd line ends, so such a file need not be read twice.
        is_trusted = text.is_plain and not compression_of(text.path) and duckdb_can_open(text.path)
        if not (is_trusted and _is_json(text)):
            text = make_plain(text, self.encoding, self.scratch)
        table = self._peek_text(text)
        with explaining_errors(table.paths):
            if shortened := last_line.without_cut_last_line(
                self.db, table, self.wanted, self.encoding, self.scratch
            ):
                table = self._peek_text(shortened)
            if table.is_irregular or (not table.layout.is_json and csv_files.has_titles_or_summary(table)):
                table = self.clean(table)
            elif text.has_open_quotes and not table.layout.is_json and not table.is_empty:
                table = self._without_stray_quotes(table)
            elif cut_lines.ends_in_cut_line(self.db, table):
                table = self.skip_cut_lines(table)
        return self.check_decoded(table)

    def _without_stray_quotes(self, table: Table) -> Table:
        """A scan does not stop at two stray quotes, so they are looked for before the count."""
        try:
            return self.clean(table) if csv_strays.may_hide_rows(self.db, table) else table
        except scans.BAD_INPUT:
            return csv_malformed.skip_malformed(self.db, table, self.scratch) or self.clean(table)

    def _scans_to_the_end(self, table: Table) -> bool:
        scan = scans.scan_table(table, table.columns_among(self.wanted))
        try:
            self.db.execute(resources.named_sql("files/look.every_value", rows=f"from {scan}")).fetchall()
        except scans.BAD_INPUT:
            return False
        return True

    def _undecodable(self, table: Table, place: str, value: str) -> SourceError:
        assert table.text
        name = table.text.encoding.name.upper()
        return SourceError(
            f"{place} has {fmt.quoted(value)}, with bytes that are not valid {name}. Set `encoding` "
            "(--encoding) to the file's own, such as cp1252, cp1251 or shift_jis, or save it as UTF-8. "
            "If only this line is damaged, fix or remove it.",
            key=f"{self.key_prefix}encoding",
        )


def line_numbers(table: Table, rows: Collection[int]) -> dict[int, int]:
    """The line in the file, for each of these values of a numbered scan's `line`."""
    layout = table.layout
    found = {row: row for row in rows}
    if rows and table.text and _can_clean(table) and layout.format != "json_array":
        lines = json_files.row_lines(table) if layout.is_json else csv_files.row_lines(table)
        found |= {row: line for row, line in enumerate(islice(lines, max(rows)), 1) if row in found}
    return found


def _can_clean(table: Table) -> bool:
    is_clean = table.layout.is_tolerant if table.layout.is_json else table.layout.is_rewritten
    return bool(table.text) and not table.is_empty and not is_clean


def _is_json(text: TextFile) -> bool:
    return json_files.is_json(next(filter(None, text.chunks()), "")[:4096])
