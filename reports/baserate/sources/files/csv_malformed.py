"""Finds the malformed lines of a CSV file with DuckDB's `store_rejects`, so that a scan may skip them."""

import io
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from itertools import islice
from pathlib import Path

import duckdb

from baserate import resources
from baserate.count.limits import LONGEST_LINE
from baserate.sources.files import scans
from baserate.sources.files.compression import read_chunks
from baserate.sources.files.csv_records import read_records
from baserate.sources.files.header import Body, Record
from baserate.sources.files.table import Table
from baserate.sources.files.text import write_temporary

# DuckDB holds one error in memory for each missing field, even past its `rejects_limit`.
_MOST_ERRORS = 100_000
_LONGEST_REJECT = 10_000  # bytes of a rejected record that DuckDB keeps
_MOST_STRAY_QUOTES = 3  # each costs another scan


def skip_malformed(db: duckdb.DuckDBPyConnection, table: Table, scratch: Path) -> Table | None:
    """The table with its malformed lines counted and skipped; None if only a rewrite can read it rightly.

    The `csv` module reads each rejected line again, since DuckDB also rejects some that hold a good row.
    """
    assert table.text
    delimiter = table.layout.delimiter
    stray: list[Record] = []
    while len(stray) <= _MOST_STRAY_QUOTES and (rejects := _rejects(db, table)) is not None:
        parsed = [list(read_records(io.StringIO(text), delimiter, line)) for line, text in rejects]
        # After a stray quote, DuckDB takes the lines up to the next quote for one record.
        line = next((records[0][0] for records in parsed if len(records) > 1), None)
        if line is None:
            is_whole = all(len(text.encode()) < _LONGEST_REJECT - 10 for _, text in rejects)
            return _tolerant(table, [*stray, *(records[0] for records in parsed)]) if is_whole else None
        assert table.text
        if next(read_records(islice(table.text.lines(), line - 1, None), delimiter))[1] is not None:
            return None
        stray.append((line, None))
        table = _with_blank_line(table, line, scratch)
    return None


def _tolerant(table: Table, rejected: list[Record]) -> Table | None:
    if not rejected:
        return table
    body = Body(column.name for column in table.layout.columns)
    if any(body.rows(sorted(rejected, key=lambda record: record[0]))) or body.order:
        return None
    return replace(table, layout=replace(table.layout, is_tolerant=True), malformed=body.malformed)


def _rejects(db: duckdb.DuckDBPyConnection, table: Table) -> list[tuple[int, str]] | None:
    """The line and text of each record that DuckDB rejects; None if there are too many, or it gives up."""
    assert table.stored
    paths = [scans.escape_glob(table.stored)]
    values = {"layout": table.layout, "paths": paths, "longest": LONGEST_LINE, "kept": _LONGEST_REJECT}
    try:
        with closing(db.cursor()) as cursor:  # the tables of rejects go with it
            [(estimate,)] = cursor.execute(
                resources.named_sql("files/csv.estimate_rejects", **values)
            ).fetchall()
            if estimate * len(table.layout.columns) > _MOST_ERRORS:
                return None
            cursor.execute(resources.named_sql("files/csv.store_rejects", **values)).fetchall()
            found = cursor.execute(resources.named_sql("files/csv.rejects")).fetchall()
    except (duckdb.InvalidInputException, duckdb.IOException):
        return None
    lines = _lines_at(table.stored, (offset for offset, _ in found))
    return [(line, text) for line, (_, text) in zip(lines, found, strict=False)]


def _lines_at(path: Path, offsets: Iterable[int]) -> Iterator[int]:
    """The line at each of these ascending byte offsets. DuckDB's own numbers omit quoted line breaks."""
    chunks = read_chunks(path)
    chunk, start, counted, line = b"", 0, 0, 1
    for offset in offsets:
        while offset >= start + len(chunk) and (following := next(chunks, b"")):
            line += chunk.count(b"\n", counted)
            chunk, start, counted = following, start + len(chunk), 0
        line += chunk.count(b"\n", counted, offset - start)
        counted = offset - start
        yield line


def _with_blank_line(table: Table, line: int, scratch: Path) -> Table:
    """The table as a byte-for-byte copy, but for one line that is emptied."""

    def chunks(path: Path) -> Iterator[bytes]:
        first = 1
        for chunk in read_chunks(path):
            following = first + chunk.count(b"\n")
            if first <= line <= following:
                lines = chunk.split(b"\n")
                lines[line - first] = b"\r" if lines[line - first].endswith(b"\r") else b""
                chunk = b"\n".join(lines)
            first = following
            yield chunk

    assert table.stored
    copy = write_temporary(scratch, chunks(table.stored))
    return replace(table, stored=copy, layout=replace(table.layout, compression=None))
