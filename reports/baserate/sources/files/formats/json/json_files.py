"""Opens JSON: one object a line, an array of objects, or objects one after another."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any, Literal

from baserate import formatting as fmt
from baserate.count.limits import LONGEST_LINE
from baserate.errors import SourceError
from baserate.sources.files.content.compression import compression_of
from baserate.sources.files.content.text import TextFile
from baserate.sources.files.formats.table import HEAD_ROWS, Column, Layout, Table, fold, head_of
from baserate.sources.files.messages import display_path

# "spread" is objects that do not keep to one line each.
Shape = Literal["lines", "array", "spread"]

LINE_PADDING = " \t\n,\x1a\x1e"  # what may stand around the object on a line

_FILLER = r"\s+|//[^\n]*\n|```\w*"
_START = re.compile(rf'(?:{_FILLER})*+(?:(?P<object>\{{\s*["}}])|(?P<array>\[\s*(?:\{{|\]|$)))')
_LEADING = re.compile(rf"(?:{_FILLER})++")
_ARRAYS = re.compile(r"\[\s*\[")
_SEPARATOR = re.compile(rf"(?:{_FILLER}|[,\[\]])*+")
_DEEPEST = 8
DECODER = json.JSONDecoder(strict=False)
_encoder = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"))


def is_json(start: str) -> bool:
    """Whether a text starts as JSON does. A log that was rotated by size may start in mid-line."""
    return bool(_START.match(start)) or (start.partition("\n")[2][:2] == '{"' and "}\n" in start)


def without_filler(text: str) -> str:
    """The text without the comments and the Markdown fence before its JSON, or the fence after it."""
    found = _LEADING.match(text)
    return text[found.end() if found else 0 :].rstrip(f"{LINE_PADDING}`")


def is_array_of_arrays(start: str) -> bool:
    """Whether a text starts as pandas' orient="values" does."""
    return bool(_ARRAYS.match(start))


def shape_of(text: TextFile) -> Shape:
    """How the records are laid out."""
    start = next(text.chunks(), "")
    if (found := _START.match(start)) and found["array"]:
        return "array"
    lines = [line.strip() for line in start.split("\n") if line.strip()][:5]
    return "spread" if "{" in lines or (len(lines) == 1 and re.search(r'\}\s*\{"', start)) else "lines"


def peek(text: TextFile) -> Table:
    """The table as the first records show it. A key that first occurs later is not among its columns."""
    shape = shape_of(text)
    values = list(islice(_line_values(text) if shape == "lines" else _document_values(text), HEAD_ROWS))
    records = [flatten(value) for value in values if isinstance(value, dict)]
    paths = {tuple(map(fold, path)): path for fields in reversed(records) for path in fields}
    parents = {key[:depth] for key in paths for depth in range(1, len(key))}
    positions = {top: position for position, top in enumerate(sorted({key[0] for key in paths}))}
    columns = tuple(Column(paths[key], positions[key[0]]) for key in sorted(paths) if key not in parents)
    return Table(
        text.path,
        text.stored,
        Layout("json_array" if shape == "array" else "json_lines", columns, compression_of(text.stored)),
        head_of(columns, ([_as_text(record.get(column.path)) for column in columns] for record in records)),
        is_empty=not values and shape != "lines",
        text=text,
        is_irregular=shape == "spread" or not columns,
    )


def as_lines(text: TextFile, within: int = 0) -> Iterator[bytes]:
    """An array, or spread objects, as JSON Lines, so that each record's line is its number.

    `within` is the position of the first record of an inner array, which is then all that is read.
    """
    return map(as_line, _document_values(text, within))


def as_line(record: object) -> bytes:
    """One record as a line of JSON Lines."""
    return _encoder.encode(record).encode(errors="replace") + b"\n"


def row_lines(table: Table) -> Iterator[int]:
    """The line of each row that DuckDB's `read_json` reads from JSON Lines."""
    assert table.text
    cut = {number for number, _ in table.skipped.first}
    return (
        number for number, line in enumerate(table.text.lines(), 1) if not (line.isspace() or number in cut)
    )


def flatten(record: dict[str, Any], parents: tuple[str, ...] = ()) -> dict[tuple[str, ...], Any]:
    """A record's values, by the keys that lead to each."""
    fields: dict[tuple[str, ...], Any] = {}
    for key, value in record.items():
        if isinstance(value, dict) and len(parents) < _DEEPEST:
            fields |= flatten(value, (*parents, _without_surrogates(key)))
        elif key:
            fields[(*parents, _without_surrogates(key))] = value
    return fields


def is_valid(line: str) -> bool:
    """Whether a line is one JSON value, if control characters in its strings are let through."""
    try:
        DECODER.decode(line)
    except (ValueError, RecursionError):
        return False
    return True


def parse_error(line: str) -> str:
    """Why a line is not a JSON object."""
    try:
        json.loads(line)
    except (ValueError, RecursionError) as error:
        return f"not JSON: {getattr(error, 'msg', 'too large')}"
    return "not a JSON object"


def _line_values(text: TextFile) -> Iterator[object]:
    for line in text.lines():
        with suppress(ValueError, RecursionError):
            yield DECODER.decode(line.strip(LINE_PADDING))


def _document_values(text: TextFile, within: int = 0) -> Iterator[object]:
    """The records wherever the lines break, in bounded memory."""
    chunks = text.chunks()
    buffer, position, number = next(chunks, ""), within, 1
    while (gap := _SEPARATOR.match(buffer, position)) and not (within and "]" in gap[0]):
        try:
            value, position = DECODER.raw_decode(buffer, gap.end())
        except (ValueError, RecursionError) as error:
            more = next(chunks, "")
            if not more and gap.end() == len(buffer):
                return
            if not more or len(buffer) - position > LONGEST_LINE:
                raise SourceError(
                    f"{display_path(text.path)}, record {number:,}, is not JSON, is cut short or is over "
                    f"{fmt.count(LONGEST_LINE)} characters ({getattr(error, 'msg', 'too large')}). Fix it, "
                    "or write one object a line, so that a bad record spoils no other."
                ) from None
            buffer, position = buffer[position:] + more, 0
        else:
            number += 1
            yield value


def _as_text(value: object) -> str | None:
    """A value as DuckDB spells it when it reads it as text."""
    if value is None:
        return None
    return _without_surrogates(value if isinstance(value, str) else _encoder.encode(value))


def _without_surrogates(text: str) -> str:
    """JSON can escape half of a surrogate pair, which UTF-8 cannot hold."""
    return text if text.isascii() else text.encode(errors="replace").decode()
