"""Excel and OpenDocument workbooks. DuckDB reads a CSV copy of one sheet."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook

from baserate import formatting as fmt
from baserate.errors import SourceError, UsageError, suggest
from baserate.sources.files import csv_files, numbers
from baserate.sources.files.header import SEARCHED_ROWS, Body, Header, Row, find_header
from baserate.sources.files.messages import display_path
from baserate.sources.files.table import HEAD_ROWS, Layout, Table, empty_table, head_of, named_columns


def open_workbook(
    path: Path, scratch: Path, wanted: Collection[str], sheet: str | None, sheet_key: str
) -> Table:
    """The table of the named sheet, or else of the one that has the wanted columns."""
    try:
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            names = book.sheet_names
            if sheet is not None and sheet not in names:
                hint = suggest(sheet, names, "sheets")
                raise UsageError(f"{display_path(path)} has no sheet {fmt.quoted(sheet)}. {hint}", sheet_key)
            sheets = [book.get_sheet_by_name(name) for name in names if sheet in (None, name)]
    except CalamineError as error:
        raise SourceError(
            f"{display_path(path)} cannot be read as a workbook ({error}). If it is a zip archive, "
            "unpack it; if it has a password or is damaged, save it again."
        ) from None
    chosen = _choose(path, sheets, wanted, sheet_key)
    if chosen is None:
        return empty_table(path)
    cells, header = chosen
    columns = named_columns(header.names)

    def records() -> Iterator[Row]:
        return ((line, row[: len(columns)]) for line, row in _rows(cells) if line > header.line)

    head = head_of(columns, [fields for _, fields in islice(Body(header.names).rows(records()), HEAD_ROWS)])
    table = Table(path, path, Layout("csv", columns, skip=header.line - 1), head, is_workbook=True)
    table = csv_files.write_rows(table, records(), scratch)
    if len(sheets) == 1:
        return table
    return replace(
        table, notes=[*table.notes, f"Of {table.name}, the sheet {fmt.quoted(cells.name)} was read."]
    )


def _choose(
    path: Path, sheets: list[CalamineSheet], wanted: Collection[str], key: str
) -> tuple[CalamineSheet, Header] | None:
    """The sheet that has the wanted columns."""
    tops = [(sheet, list(islice(_rows(sheet), SEARCHED_ROWS))) for sheet in sheets]
    found = [(sheet, header) for sheet, top in tops if (header := find_header(top, wanted))]
    if not found:
        return None
    best = max(found, key=lambda pair: pair[1].fit)
    known = best[1].fit.wanted_names
    candidates = [
        sheet.name
        for sheet, header in found
        if header.fit.wanted_names == known and header.fit.rows_as_wide > 0
    ]
    if known > 1 and len(candidates) > 1:
        raise SourceError(
            f"{display_path(path)} has these columns on several sheets: "
            f"{fmt.listing(map(fmt.quoted, candidates))}. Name one with `sheet`.",
            key=key,
        )
    return best


def _rows(sheet: CalamineSheet) -> Iterator[Row]:
    if sheet.start is not None:
        for line, cells in enumerate(sheet.iter_rows(), 1):
            yield line, [_text(cell) for cell in cells]


def _text(cell: object) -> str:
    if isinstance(cell, bool):
        return str(cell).lower()
    # A sheet holds every number as a float. From 1e15 on it has lost digits, which the exponent shows.
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell)) if abs(cell) < 1e15 else f"{cell:.15e}"
    if isinstance(cell, float) and re.fullmatch(numbers.AMBIGUOUS, str(cell)):
        return f"{cell}0"  # 1.234 might be read as 1234, and 1.2340 cannot
    return str(cell).replace("\r\n", "\n").replace("\r", "\n")
