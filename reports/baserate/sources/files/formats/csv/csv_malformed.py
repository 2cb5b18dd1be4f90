"""Finds the malformed lines of a CSV file with DuckDB's `store_rejects`, so that a scan may skip them.

Around a quote that spans lines, a DuckDB that skips errors can drop good rows or invent some, and not say so.
It is therefore trusted only when its rows and its rejects add up to the lines of the file.
"""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

import duckdb

from baserate import resources
from baserate.count.limits import LONGEST_LINE
from baserate.sources.files.content.compression import read_chunks
from baserate.sources.files.content.copies import write_temporary
from baserate.sources.files.content.text import emptied
from baserate.sources.files.formats import scans
from baserate.sources.files.formats.csv.csv_records import read_records
from baserate.sources.files.formats.grid.header import Body, Record
from baserate.sources.files.formats.table import Table
from baserate.sources.files.log_file import escape_glob

_MOST_ERRORS = 100_000  # DuckDB holds one in memory for each missing field, even past its `rejects_limit`
_MOST_UNCLOSED_QUOTES = 3  # each costs more scans


def skip_malformed(db: duckdb.DuckDBPyConnection, table: Table, scratch: Path) -> Table | None:
    """The table with its malformed lines counted and skipped; None if only a rewrite can read it rightly."""
    text, layout = table.text, table.layout
    assert text
    unclosed: list[Record] = []
    while len(unclosed) <= _MOST_UNCLOSED_QUOTES and (found := _rejects(db, table)):
        unread, rejects = found
        line = next((line for line, content in rejects if content is None), None)
        if line is None:
            return _tolerant(table, rejects, unclosed) if len(rejects) == unread else None
        if next(read_records(islice(text.lines(), line - 1, None), layout.delimiter), None) != (1, None):
            return None
        unclosed.append((line, None))
        table = _with_blank_line(table, line, scratch)
    return None


def _rejects(db: duckdb.DuckDBPyConnection, table: Table) -> tuple[int, list[tuple[Any, ...]]] | None:
    """How many lines a tolerant scan leaves unread, and the rejects; None if too many, or DuckDB gives up."""
    assert table.stored
    values = {"layout": table.layout, "paths": [escape_glob(table.stored)], "longest": LONGEST_LINE}
    try:
        with closing(db.cursor()) as cursor:  # closing it drops the tables of rejects
            [(lines, records, rows)] = cursor.execute(
                resources.named_sql("files/csv.sizes", **values)
            ).fetchall()
            if (records - rows) * len(table.layout.columns) > _MOST_ERRORS:
                return None
            cursor.execute(resources.named_sql("files/csv.store_rejects", **values)).fetchall()
            return lines - rows, cursor.execute(resources.named_sql("files/csv.rejects")).fetchall()
    except scans.BAD_INPUT:
        return None


def _tolerant(table: Table, rejects: list[tuple[Any, ...]], unclosed: list[Record]) -> Table | None:
    """The `csv` module reads each reject again, since some are only blank, and some hold a good row."""
    layout = table.layout
    records = [next(read_records([content], layout.delimiter, line)) for line, content in rejects]
    body = Body(column.name for column in layout.columns)
    if any(body.rows(sorted(records + unclosed, key=lambda record: record[0]))) or body.order:
        return None
    return replace(table, layout=replace(layout, is_tolerant=True), skipped=body.malformed)


def _with_blank_line(table: Table, line: int, scratch: Path) -> Table:
    """The table as a byte-for-byte copy, but for one line that is emptied."""

    def chunks(path: Path) -> Iterator[bytes]:
        first = 1
        for chunk in read_chunks(path):
            following = first + chunk.count(b"\n")
            if first <= line <= following:
                lines = chunk.split(b"\n")
                lines[line - first] = emptied(lines[line - first])
                chunk = b"\n".join(lines)
            first = following
            yield chunk

    assert table.stored
    copy = write_temporary(scratch, chunks(table.stored))
    return replace(table, stored=copy, layout=replace(table.layout, compression=None))
