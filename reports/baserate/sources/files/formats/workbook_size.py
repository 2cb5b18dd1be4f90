"""Refuses a sheet with a cell far from the others, before calamine allocates every cell up to that one."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import IO
from xml.etree import ElementTree

from baserate import formatting as fmt
from baserate.errors import SourceError
from baserate.sources.files.messages import display_path

_MOST_EMPTY_CELLS = 20_000_000  # each takes 32 bytes
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c\s[^>]*?\br="([A-Z]+)(\d+)"[^>]*(?<!/)>(?!</)')


def check_extent(path: Path, stored: Path, sheet: str | None) -> None:
    """Checks the named sheet of an .xlsx file, or else each one. Any other fault is left to calamine."""
    faults = (zipfile.BadZipFile, zlib.error, ElementTree.ParseError, KeyError, EOFError, RuntimeError)
    with suppress(*faults), zipfile.ZipFile(stored) as book:
        for name, member in _sheets(book):
            if sheet not in (None, name):
                continue
            with book.open(member) as file:
                filled, column, row = _extent(file)
            width = sum((letter - 64) * 26**place for place, letter in enumerate(reversed(column)))
            if width * row - filled > max(_MOST_EMPTY_CELLS, 10 * filled):
                raise SourceError(
                    f"{display_path(path)}, sheet {fmt.quoted(name)}, reaches to column {column.decode()} "
                    f"and row {row:,}, and is nearly all empty. Delete the cells that lie far from the table."
                )


def _sheets(book: zipfile.ZipFile) -> Iterator[tuple[str, str]]:
    """Each sheet's name, and its file in the archive."""
    links = ElementTree.fromstring(book.read("xl/_rels/workbook.xml.rels"))
    targets = {link.attrib["Id"]: link.attrib["Target"] for link in links}
    for sheet in ElementTree.fromstring(book.read("xl/workbook.xml")).iterfind("{*}sheets/{*}sheet"):
        attributes = {key.rpartition("}")[2]: value for key, value in sheet.items()}
        yield attributes["name"], str(PurePosixPath("xl", targets[attributes["id"]])).lstrip("/")


def _extent(file: IO[bytes]) -> tuple[int, bytes, int]:
    """How many cells have a value, and their last column and row. A sheet's `dimension` counts styles too."""
    filled, column, row, rest = 0, b"A", 0, b""
    while chunk := file.read(1 << 20):
        # Cut at the last closing tag, so that no cell's opening tag is split.
        text, end, rest = (rest + chunk).rpartition(b"</")
        if cells := _FILLED_CELL.findall(text + end):
            filled += len(cells)
            column = max(column, *{letters for letters, _ in cells}, key=lambda each: (len(each), each))
            row = max(row, int(cells[-1][1]))
    return filled, column, row
