"""Finds a last line that was cut in its last field, as in a log that is read while it is being written.

Many finished files lack a final line break too, so that alone is no sign. A line that lacks whole fields is
malformed, and is left to `cut_lines.py`.
"""

import time
from collections.abc import Collection
from pathlib import Path

import duckdb

from baserate import resources
from baserate.sources.files.content import zip_files
from baserate.sources.files.content.compression import CHUNK, compression_of, last_bytes
from baserate.sources.files.content.text import TextFile, make_plain, without_last_line
from baserate.sources.files.formats import scans
from baserate.sources.files.formats.csv.csv_records import read_records
from baserate.sources.files.formats.grid.header import Body
from baserate.sources.files.formats.table import Column, Table
from baserate.sources.files.log_file import escape_glob

_LIVE_SECONDS = 86_400  # a file that changed within this time may still be growing


def without_cut_last_line(
    db: duckdb.DuckDBPyConnection, table: Table, wanted: Collection[str], encoding: str | None, scratch: Path
) -> TextFile | None:
    """A copy of the table's text without its cut last line; None if it has none that needs to go."""
    text = table.text
    if not text or table.is_empty or table.layout.is_json:
        return None
    if compression_of(text.path) or zip_files.is_member(text.path):  # a cut would have been an error
        return None
    line = last_bytes(text.stored, CHUNK).rpartition(b"\n")[2].decode(errors="replace")
    body = Body(column.name for column in table.layout.columns)
    # A line that lacks fields is rejected, as any malformed line is.
    for _, fields in body.rows(read_records([line], table.layout.delimiter)):
        if text.ends_in_mid_character or _ends_in_cut_word(db, table, wanted, fields[-1], line):
            waits = time.time() - table.modified / 1e9 < _LIVE_SECONDS
            return without_last_line(make_plain(text, encoding, scratch), waits, scratch)
    return None


def _ends_in_cut_word(
    db: duckdb.DuckDBPyConnection, table: Table, wanted: Collection[str], field: str, line: str
) -> bool:
    """Whether the last field is used, occurs in no other row, and is the start of another row's value.

    A score, a time or an id is often all that, so a value with a digit never counts as cut.
    """
    column, value = table.layout.columns[-1], field.strip()
    is_bare_word = bool(value) and line.endswith(field) and not any(map(str.isdigit, value))
    if not is_bare_word or column not in table.columns_among(wanted):
        return False
    rows, is_prefix = _occurrences(db, table, column, value)
    return rows <= 1 and is_prefix


def _occurrences(db: duckdb.DuckDBPyConnection, table: Table, column: Column, value: str) -> tuple[int, bool]:
    """At least how many rows have this value, the last included; and whether a longer one starts with it."""
    head = table.head.get(column, [])
    found = head.count(value), any(each != value and each.startswith(value) for each in head)
    if found[0] > 1:
        return found
    assert table.stored
    scan = scans.scan(table.layout, [escape_glob(table.stored)], [column], in_view=True)
    try:
        query = resources.named_sql("files/look.occurrences", scan=scan, column=column, value=value)
        [(rows, longer)] = db.execute(query).fetchall()
    except scans.BAD_INPUT:  # only Python can read this file, so its first rows must do
        return found
    return rows, longer > 0
