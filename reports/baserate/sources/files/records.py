"""JSON: one object a line, an array of objects, or objects one after another."""

import json
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any

from baserate import formatting as fmt
from baserate.count.limits import LONGEST_LINE, MOST_COLUMNS
from baserate.errors import SourceError
from baserate.sources.files import packing
from baserate.sources.files.table import HEAD_ROWS, Column, Layout, Table, fold

Fields = dict[tuple[str, ...], Any]

_NOISE = r"\s+|//[^\n]*\n|```\w*"
_START = re.compile(rf'(?:{_NOISE})*+(?:(?P<object>\{{\s*["}}])|(?P<array>\[\s*(?:\{{|\]|$)))')
_WRAPPER = re.compile(r'\s*\{\s*"(?:data|rows|records|items|results|predictions)"\s*:\s*\[\s*(?=\{)')
_BETWEEN = re.compile(rf"(?:{_NOISE}|[,\[\]])*+")
_DEEPEST = 8
_decoder = json.JSONDecoder(strict=False)
_encoder = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"))


def is_json(start: str) -> bool:
    # A log that was rotated by size may start in the middle of a line.
    return bool(_START.match(start)) or (start.partition("\n")[2][:2] == '{"' and "}\n" in start)


def peek(path: Path) -> Table:
    """Reads only the first records, so a key that comes later is not among the columns."""
    text = packing.Text(path)
    shape = _shape(text)
    table = Table(path, path, Layout("json_lines", ()))
    records = [fields for _, fields in islice(_records(text, shape, table), HEAD_ROWS)]
    paths = {tuple(map(fold, path)): path for fields in reversed(records) for path in fields}
    inner = {key[:depth] for key in paths for depth in range(1, len(key))}
    tops = {top: place for place, top in enumerate(sorted({key[0] for key in paths}))}
    columns = {key: Column(paths[key], tops[key[0]]) for key in sorted(paths) if key not in inner}
    kind = "json_array" if shape == "array" else "json_lines"
    table.layout = Layout(kind, tuple(columns.values()), packing.compression(path))  # type: ignore[arg-type]
    table.keep_head(
        table.layout.columns, ([_text(row.get(paths[key])) for key in columns] for row in records)
    )
    table.is_empty = not records and not table.malformed
    table.is_foreign = shape not in ("lines", "array") or text.encoding != "utf-8" or text.is_windows
    return table


def copy(path: Path, target: Path) -> Table:
    """Writes each sound record flat, under the keys c0, c1, ..., and with its line number."""
    text = packing.Text(path)
    table = Table(path, target, Layout("json_lines", ()))
    columns: dict[str, Column] = {}

    @lru_cache(maxsize=MOST_COLUMNS)
    def place(name: tuple[str, ...]) -> tuple[str, list[str]]:
        """A field's key in the copy, and its first values. Spellings of one name share both."""
        dotted = ".".join(name).strip()
        if fold(dotted) not in columns and len(columns) == MOST_COLUMNS:
            return "unread", []
        column = columns.setdefault(fold(dotted), Column((dotted,), len(columns)))
        return column.sql, table.head.setdefault(column, [])

    with target.open("w", encoding="utf-8", errors="replace", newline="") as file:
        for line, fields in _records(text, _shape(text), table):
            row: dict[str, object] = {"line": line}
            for name, value in fields.items():
                key, head = place(name)
                if value is not None:
                    row[key] = value
                    if len(head) < HEAD_ROWS and (spelled := (_text(value) or "").strip()):
                        head.append(spelled)
            file.write(_encoder.encode(row) + "\n")
    if table.malformed and not columns:
        raise SourceError(
            f"{table.name} holds no JSON object that can be read (line {table.faults[0][0]:,}: "
            f"{table.faults[0][1]}). Write one object a line, or one array of objects."
        )
    table.layout = Layout("json_lines", tuple(columns.values()), is_copy=True)
    table.is_empty = not columns
    table.is_foreign = text.is_windows or text.encoding != "utf-8"
    if text.is_windows:
        table.notes.append(f"{table.name} is not UTF-8, and was read as Windows-1252.")
    return table


def _shape(text: packing.Text) -> str:
    start = next(text.chunks(), "")
    if (found := _START.match(start)) and found["array"]:
        return "array"
    if _WRAPPER.match(start) and '\n{"' not in start:
        return "wrapped"
    lines = [line.strip() for line in start.split("\n") if line.strip()][:5]
    spread = "{" in lines or (len(lines) == 1 and re.search(r'\}\s*\{"', start))
    return "spread" if spread else "lines"


def _records(text: packing.Text, shape: str, table: Table) -> Iterator[tuple[int, Fields]]:
    for line, value in _by_line(text, table) if shape == "lines" else _by_value(text, shape == "wrapped"):
        if not isinstance(value, dict):
            table.add_fault(line, "not a JSON object")
        elif value:
            yield line, _flat(value, ())


def _by_line(text: packing.Text, table: Table) -> Iterator[tuple[int, object]]:
    for number, line in text.lines():
        line = line.strip(" \t,\x1a\x1e")
        if line and not line.startswith(("//", "```")):
            try:
                yield number, _decoder.decode(line)
            except (ValueError, RecursionError) as error:
                table.add_fault(number, f"not JSON: {getattr(error, 'msg', 'too large')}")


def _by_value(text: packing.Text, wrapped: bool) -> Iterator[tuple[int, object]]:
    """Values wherever the lines break, numbered from 1, without holding the whole file."""
    chunks = text.chunks()
    held = next(chunks, "")
    at = found.end() if wrapped and (found := _WRAPPER.match(held)) else 0
    number = 0
    while True:
        gap = _BETWEEN.match(held, at)
        assert gap
        if wrapped and "]" in gap[0]:
            return
        try:
            value, at = _decoder.raw_decode(held, gap.end())
        except (ValueError, RecursionError) as error:
            if len(held) - at <= LONGEST_LINE and (more := next(chunks, "")):
                held, at = held[at:] + more, 0
                continue
            if gap.end() == len(held) and not next(chunks, ""):
                return
            raise SourceError(
                f"{packing.shown(text.path)}, record {number + 1:,}, is not JSON, is cut short or is over "
                f"{fmt.count(LONGEST_LINE)} characters ({getattr(error, 'msg', 'too large')}). Mend it, or "
                "write one object a line, so that a bad record spoils no other."
            ) from None
        number += 1
        yield number, value


def _flat(record: dict[str, Any], above: tuple[str, ...]) -> Fields:
    fields: Fields = {}
    for key, value in record.items():
        if isinstance(value, dict) and len(above) < _DEEPEST:
            fields |= _flat(value, (*above, _whole(key)))
        elif key:
            fields[(*above, _whole(key))] = value
    return fields


def _text(value: object) -> str | None:
    """As DuckDB spells a JSON value that is read as text."""
    if value is None or isinstance(value, str):
        return value and _whole(value)
    return repr(value) if type(value) in (int, float) else _encoder.encode(value)


def _whole(text: str) -> str:
    """JSON can spell half a character, which is not UTF-8."""
    return text if text.isascii() else text.encode(errors="replace").decode()
