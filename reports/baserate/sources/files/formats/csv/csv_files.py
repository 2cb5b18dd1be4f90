"""Opens delimited text, and rewrites what DuckDB cannot read in place."""

import csv
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from itertools import islice, takewhile
from pathlib import Path

from baserate.errors import writing_temporary
from baserate.sources.files.content.compression import compression_of
from baserate.sources.files.content.copies import temporary_path
from baserate.sources.files.content.text import TextFile
from baserate.sources.files.formats.csv.csv_records import is_standard, read_records
from baserate.sources.files.formats.csv.csv_strays import StrayQuotes
from baserate.sources.files.formats.grid import summary_rows
from baserate.sources.files.formats.grid.header import SEARCHED_ROWS, Body, Header, Record, find_header
from baserate.sources.files.formats.grid.headerless import check_header
from baserate.sources.files.formats.table import HEAD_ROWS, Layout, Table, empty_table, head_of, named_columns
from baserate.sources.files.messages import display_path

_DELIMITERS = "\t;|,"  # of two that fit equally well the first is taken, since commas also occur in numbers
_QUOTED_AND_SPACED = re.compile(r'"[^"]*" "')  # as R's `write.table` starts


def peek(text: TextFile, wanted: Collection[str]) -> Table:
    """The table as the first lines show it."""
    lines = list(islice(text.lines(), HEAD_ROWS))
    found = _find_dialect(lines[:SEARCHED_ROWS], wanted)
    if found is None:
        return replace(empty_table(text.path), text=text)
    delimiter, header = found
    columns = named_columns(header.names)
    records = list(islice(read_records(lines[header.line - 1 :], delimiter), 1, None))
    rows = [fields for _, fields in Body(header.names).rows(records)]
    below = [fields for _, fields in records if fields and len(fields) >= len(columns)]
    notes = check_header(display_path(text.path), header.line, header.names, below, wanted)
    if header.has_row_names:
        notes.append(
            f"The header of {display_path(text.path)} has one field fewer than its rows, so their first "
            "field was taken for R's row names. If it is another name that is missing, add it."
        )
    return Table(
        text.path,
        text.stored,
        Layout("csv", columns, compression_of(text.stored), delimiter, skip=header.line - 1),
        head_of(columns, rows),
        is_empty=len(lines) < HEAD_ROWS and not any(line.strip() for line in lines[header.line :]),
        text=text,
        # DuckDB skips the header unchecked, and if that has a stray quote, the whole file with it.
        is_irregular=not is_standard(lines[header.line - 1], delimiter),
        notes=notes,
    )


def has_titles_or_summary(table: Table) -> bool:
    """Whether there are lines above the header, or the last lines seem to be a summary."""
    tail = (table.text and table.text.tail) or ""
    if table.layout.skip or table.is_empty or not summary_rows.is_mentioned(tail.partition("\n")[2]):
        return bool(table.layout.skip)
    width = len(table.layout.columns)
    records = read_records(tail.split("\n")[1:], table.layout.delimiter)
    last = [fields for _, fields in records if fields and "".join(fields).strip()]
    first = (fields for _, fields in islice(_records(table), HEAD_ROWS) if fields and len(fields) >= width)
    above = list(takewhile(lambda fields: not summary_rows.name_of(fields), first))
    return summary_rows.find_start(above, last, width) is not None


def rewrite(table: Table, scratch: Path) -> Table:
    """Reads the whole file in Python, and makes a copy with only its well-formed rows."""
    strays = StrayQuotes(table)
    copy = write_rows(table, strays.split(_records(table)), scratch)
    return replace(
        copy, notes=[*strays.notes, *copy.notes], is_irregular=table.is_irregular or bool(strays.notes)
    )


def write_rows(table: Table, records: Iterable[Record], scratch: Path) -> Table:
    """The table as a new CSV file of the data among the records under its header, with their line numbers."""
    layout = table.layout
    body = Body(column.name for column in layout.columns)
    summary = summary_rows.Summary(len(layout.columns))
    copy = temporary_path(scratch)
    line = 0
    with writing_temporary(scratch), copy.open("w", encoding="utf-8", errors="replace", newline="") as file:
        writer = csv.writer(file, delimiter=layout.delimiter, lineterminator="\n")
        writer.writerow(["line"])
        for line, fields in body.rows(summary.left_out(records)):
            writer.writerow([line, *fields])
    notes = [*table.notes, *summary.notes(table.name)]
    if layout.skip:
        notes.append(
            f"The header of {table.name} is on line {layout.skip + 1}. What is above it was left out."
        )
    return replace(
        table,
        stored=copy,
        layout=Layout("csv", layout.columns, delimiter=layout.delimiter, is_rewritten=True),
        is_empty=not line and not body.malformed.count,
        skipped=body.malformed,
        notes=notes,
    )


def row_lines(table: Table) -> Iterator[int]:
    """The line on which each row starts that DuckDB reads from a file that was not rewritten."""
    width = len(table.layout.columns)
    for line, fields in _records(table):
        if fields and len(fields) >= width and not any(fields[width:]):
            yield line


def _records(table: Table) -> Iterator[Record]:
    """The records under the header."""
    assert table.text
    skip = table.layout.skip
    records = read_records(
        islice(table.text.lines(), skip, None), table.layout.delimiter, first_line=skip + 1
    )
    return islice(records, 1, None)


def _find_dialect(lines: list[str], wanted: Collection[str]) -> tuple[str, Header] | None:
    """The delimiter that gives the most convincing header, and that header."""
    found = []
    present = [each for each in _DELIMITERS if any(each in line for line in lines)]
    if not present or _QUOTED_AND_SPACED.match(lines[0]):
        present = [*(present or ","), " "]
    for delimiter in present:
        rows = [(line, fields) for line, fields in read_records(lines, delimiter) if fields]
        if header := find_header(rows, wanted):
            found.append((delimiter, header))
    return max(found, key=lambda pair: pair[1].fit, default=None)
