"""Excel and OpenDocument workbooks. DuckDB reads a CSV copy of one sheet."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import count, islice
from pathlib import Path

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook

from baserate import formatting as fmt
from baserate.errors import SourceError, UsageError, suggest
from baserate.sources.files.content.copies import unpacked
from baserate.sources.files.formats import decimals
from baserate.sources.files.formats.csv import csv_files
from baserate.sources.files.formats.grid.header import SEARCHED_ROWS, Body, Header, Row, find_header
from baserate.sources.files.formats.grid.headerless import check_header
from baserate.sources.files.formats.table import HEAD_ROWS, Layout, Table, empty_table, head_of, named_columns
from baserate.sources.files.formats.workbook_size import check_extent
from baserate.sources.files.messages import display_path, unreadable


def open_workbook(
    path: Path, scratch: Path, wanted: Collection[str], sheet: str | None, sheet_key: str
) -> Table:
    """The table of the named sheet, or else of the one that has the wanted columns."""
    stored = unpacked(scratch, path)
    try:
        check_extent(path, stored, sheet)
        with stored.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            names = book.sheet_names
            if sheet is not None and sheet not in names:
                hint = suggest(sheet, names, "sheets")
                raise UsageError(f"{display_path(path)} has no sheet {fmt.quoted(sheet)}. {hint}", sheet_key)
            named = (name for name in names if sheet in (None, name))
            sheets = [book.get_sheet_by_name(name, load_merged_cells=False) for name in named]
    except OSError as error:
        raise unreadable(path, error) from None
    except CalamineError as error:
        raise SourceError(
            f"{display_path(path)} cannot be read as a workbook ({error}). If it has a password or is "
            "damaged, save it again; if it has a cell far from the table, delete that."
        ) from None
    chosen = _choose(path, sheets, wanted, sheet_key)
    if chosen is None:
        return empty_table(path)
    cells, header = chosen
    columns = named_columns(header.names)

    def records() -> Iterator[Row]:
        return (row for row in _rows(path, cells, len(columns)) if row[0] > header.line)

    head = head_of(columns, [fields for _, fields in islice(Body(header.names).rows(records()), HEAD_ROWS)])
    below = [fields for _, fields in islice(records(), HEAD_ROWS)]
    notes = check_header(display_path(path), header.line, header.names, below, wanted)
    layout = Layout("csv", columns, skip=header.line - 1)
    table = Table(path, path, layout, head, is_workbook=True, notes=notes)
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
    tops = [(sheet, list(islice(_rows(path, sheet), SEARCHED_ROWS))) for sheet in sheets]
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


def _rows(path: Path, sheet: CalamineSheet, width: int | None = None) -> Iterator[Row]:
    rows = sheet.iter_rows() if sheet.start is not None else iter(())
    for line in count(1):
        try:
            cells = next(rows, None)
        except BaseException as error:
            # A panic in calamine is no Exception, and its class cannot be imported.
            if type(error).__name__ not in ("OverflowError", "PanicException"):
                raise
            raise SourceError(
                f"{display_path(path)}, sheet {fmt.quoted(sheet.name)}, row {line:,}, has a number that is "
                "too large for the date or duration that it is formatted as. Format that cell as a number."
            ) from None
        if cells is None:
            return
        yield line, [_text(cell) for cell in cells[:width]]


def _text(cell: object) -> str:
    if isinstance(cell, bool):
        return str(cell).lower()
    # A sheet holds every number as a float. From 1e15 on it has lost digits, which the exponent shows.
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell)) if abs(cell) < 1e15 else f"{cell:.15e}"
    if isinstance(cell, float) and re.fullmatch(decimals.AMBIGUOUS, str(cell)):
        return f"{cell}0"  # 1.234 might be read as 1234, and 1.2340 cannot
    return str(cell).replace("\r\n", "\n").replace("\r", "\n")
