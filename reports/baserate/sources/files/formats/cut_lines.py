"""The quick repair for the commonest fault: a few lines that were cut short, as when their writer was killed.

They are found by counting delimiters or braces, and emptied in a copy. A scan of that copy is still strict,
so it stops at whatever this misses, and the file is then examined in full.
"""

import re
import shutil
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import duckdb

from baserate.count.limits import LONGEST_LINE
from baserate.count.reading import MOST_LISTED
from baserate.sources.files.content.compression import CHUNK, last_bytes, read_chunks
from baserate.sources.files.content.copies import write_temporary
from baserate.sources.files.content.text import all_bytes_but, emptied
from baserate.sources.files.formats.csv.csv_records import read_records
from baserate.sources.files.formats.grid.header import Body
from baserate.sources.files.formats.json import json_files
from baserate.sources.files.formats.table import MalformedLines, Table

_ROOM_A_BYTE = 4  # a file is copied only if the temporary folder has this many times its size free
_QUOTED = re.compile(rb'"[^"\n]*"')


class _CsvLines:
    """Judges delimited lines, none of which has a quote that it leaves open."""

    def __init__(self, table: Table) -> None:
        self._layout = table.layout
        self._row = table.layout.delimiter.encode() * (len(table.layout.columns) - 1) + b"\n"
        self.ignored = all_bytes_but(self._row + b'"')

    def look_whole(self, marks: bytes) -> bool:
        unquoted = _QUOTED.sub(b"", marks.replace(b'""', b""))
        return unquoted == self._row * (len(unquoted) // len(self._row))

    def fault(self, line: str) -> str | None:
        body = Body(column.name for column in self._layout.columns)
        list(body.rows(read_records([line], self._layout.delimiter)))
        return next((cause for _, cause in body.malformed.first), None)


class _JsonLines:
    """Judges lines that should each hold one object."""

    def __init__(self, db: duckdb.DuckDBPyConnection) -> None:
        self._db = db
        self.ignored = all_bytes_but(b"{}\n")

    def look_whole(self, marks: bytes) -> bool:
        return marks.count(b"{") == marks.count(b"}")

    def fault(self, line: str) -> str | None:
        text = line.strip(json_files.LINE_PADDING)
        if not text.startswith("{") or json_files.is_valid(text):
            return None
        [(is_valid,)] = self._db.execute("select json_valid(?)", [text]).fetchall()  # it allows more
        return None if is_valid else json_files.parse_error(text)


def without_cut_lines(db: duckdb.DuckDBPyConnection, table: Table, scratch: Path) -> Table:
    """The table as a copy in which its cut lines are empty; or itself, if it has none or too many.

    Without ample room for a copy it is left as it is, since the slower repair reads a file in place.
    """
    lines, path = _lines_of(db, table), table.stored
    if not (lines and path and _has_room_for(path)):
        return table
    found, edited, first, suspects = MalformedLines(), {}, 1, 0
    for place, chunk in enumerate(read_chunks(path)):
        marks = chunk.translate(None, lines.ignored)
        if not lines.look_whole(marks):
            own = chunk.split(b"\n")
            for i in _suspects(lines, own):
                if (suspects := suspects + 1) > MOST_LISTED or len(own[i]) > LONGEST_LINE:
                    return table
                if cause := lines.fault(own[i].decode(errors="replace").rstrip("\r")):
                    found.add(first + i, cause)
                    own[i] = emptied(own[i])
            edited[place] = b"\n".join(own)
        first += marks.count(b"\n")
    if not found.count:
        return table
    copy = write_temporary(scratch, (edited.get(i, chunk) for i, chunk in enumerate(read_chunks(path))))
    return replace(table, stored=copy, skipped=found, lacks_cut_lines=True)


def with_cut_lines(table: Table) -> Table:
    """Undoes `without_cut_lines`."""
    if not (table.lacks_cut_lines and table.text):
        return table
    return replace(table, stored=table.text.stored, skipped=MalformedLines(), lacks_cut_lines=False)


def ends_in_cut_line(db: duckdb.DuckDBPyConnection, table: Table) -> bool:
    """Whether the last line looks cut. A scan would find that out only when its work was nearly done."""
    lines, path = _lines_of(db, table), table.stored
    if not (lines and path):
        return False
    _, *whole_lines = last_bytes(path, CHUNK).rstrip().split(b"\n")  # the first may lack its start
    return bool(list(_suspects(lines, whole_lines[-1:])))


def _lines_of(db: duckdb.DuckDBPyConnection, table: Table) -> _CsvLines | _JsonLines | None:
    """None if the table is compressed or repaired already, or if its lines need not be rows."""
    text, layout = table.text, table.layout
    if not text or table.is_empty or table.stored != text.stored or layout.is_tolerant or layout.compression:
        return None
    if layout.format == "json_lines":
        return _JsonLines(db)
    is_simple = layout.format == "csv" and len(layout.columns) > 1 and not text.has_open_quotes
    return _CsvLines(table) if is_simple and not (layout.skip or layout.is_rewritten) else None


def _suspects(lines: _CsvLines | _JsonLines, own: list[bytes]) -> Iterator[int]:
    for place, line in enumerate(own):
        if line.strip() and not lines.look_whole(line.translate(None, lines.ignored) + b"\n"):
            yield place


def _has_room_for(path: Path) -> bool:
    try:
        return shutil.disk_usage(tempfile.gettempdir()).free > _ROOM_A_BYTE * path.stat().st_size
    except OSError:
        return False
