"""Excel and OpenDocument workbooks. DuckDB reads a copy of one sheet, as text."""

import re
from collections.abc import Collection, Iterator
from itertools import islice
from pathlib import Path

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook

from baserate import formatting as fmt
from baserate.errors import SourceError, UsageError, suggest
from baserate.sources.files import delimited, numbers, packing
from baserate.sources.files.header import MOST_TITLE_ROWS, Body, Header, Row, find_header, note_titles
from baserate.sources.files.splitting import joined
from baserate.sources.files.table import HEAD_ROWS, Layout, Table, named_columns


def copy(path: Path, target: Path, wanted: Collection[str], sheet: str | None, sheet_key: str) -> Table:
    try:
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            names = book.sheet_names
            if sheet is not None and sheet not in names:
                hint = suggest(sheet, names, "sheets")
                raise UsageError(f"{packing.shown(path)} has no sheet {fmt.quoted(sheet)}. {hint}", sheet_key)
            sheets = [book.get_sheet_by_name(name) for name in names if sheet in (None, name)]
    except CalamineError as error:
        raise SourceError(
            f"{packing.shown(path)} cannot be read as a workbook ({error}). If it is a zip archive, "
            "unpack it; if it has a password or is damaged, save it again."
        ) from None
    chosen = _choose(path, sheets, wanted, sheet_key)
    if chosen is None:
        return Table(path, path, Layout("csv", ()), is_empty=True)
    cells, header = chosen
    table = Table(path, target, Layout("csv", named_columns(header.names), is_copy=True), writer="excel")

    def body() -> Iterator[Row]:
        width = len(header.names)
        return Body(header, table).rows(
            (line, row[:width]) for line, row in _rows(cells) if line > header.line
        )

    table.keep_head(table.layout.columns, [fields for _, fields in islice(body(), HEAD_ROWS)])
    delimited.write_copy(table, target, ((line, joined(fields, ",")) for line, fields in body()))
    note_titles(table, header)
    if len(sheets) > 1:
        table.notes.append(f"Of {table.name}, the sheet {fmt.quoted(cells.name)} was read.")
    return table


def _choose(
    path: Path, sheets: list[CalamineSheet], wanted: Collection[str], key: str
) -> tuple[CalamineSheet, Header] | None:
    """The sheet that has the wanted columns."""
    tops = [(sheet, list(islice(_rows(sheet), MOST_TITLE_ROWS + 20))) for sheet in sheets]
    found = [(sheet, header) for sheet, top in tops if (header := find_header(top, wanted))]
    if not found:
        return None
    best = max(found, key=lambda pair: pair[1].merit)
    known = best[1].merit[0]
    rivals = [sheet.name for sheet, header in found if header.merit[0] == known and header.merit[2] > 0]
    if known > 1 and len(rivals) > 1:
        raise SourceError(
            f"{packing.shown(path)} has these columns on several sheets: "
            f"{fmt.listing(map(fmt.quoted, rivals))}. Name one with `sheet`.",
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
    if isinstance(cell, float) and re.fullmatch(numbers.DOUBTFUL, str(cell)):
        return f"{cell}0"  # so that it is not taken for a thousand
    return str(cell).replace("\r\n", "\n").replace("\r", "\n")
