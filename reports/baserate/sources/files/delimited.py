"""Text with commas, semicolons, tabs or pipes."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from itertools import dropwhile, islice
from pathlib import Path

from baserate.sources.files import packing
from baserate.sources.files.header import (
    MOST_TITLE_ROWS,
    TOTAL,
    Body,
    Header,
    Row,
    find_header,
    is_total,
    note_titles,
)
from baserate.sources.files.splitting import joined, splitter
from baserate.sources.files.table import HEAD_ROWS, Layout, Table, fold, named_columns

_DELIMITERS = "\t;|,"  # of two that fit as well, the first: commas also occur in numbers


def peek(path: Path, wanted: Collection[str]) -> Table:
    """Reads only the first lines."""
    text = packing.Text(path)
    lines = list(islice(text.lines(), HEAD_ROWS))
    delimiter, header = _dialect(lines, wanted)
    if header is None:
        return Table(path, path, Layout("csv", ()), is_empty=True)
    layout = Layout("csv", named_columns(header.names), packing.compression(path), delimiter, header.line - 1)
    table = Table(path, path, layout, writer="text")
    below = [row for row in _rows(lines, delimiter) if row[0] > header.line]
    rows = [fields for _, fields in Body(header, Table(path, path, layout)).rows(below)]
    table.keep_head(layout.columns, rows)
    is_all = len(lines) < HEAD_ROWS
    table.is_empty = is_all and not any(line.strip() for number, line in lines if number > header.line)
    # DuckDB skips a header unchecked, and with a stray quote in it the whole file.
    is_sound = splitter(delimiter).is_sound(dict(lines)[header.line])
    table.is_foreign = text.encoding != "utf-8" or text.is_windows or not is_sound
    return table


def is_plain(table: Table, path: Path) -> bool:
    """Whether DuckDB will either read the whole file rightly or stop with an error."""
    ending = packing.plain_ending(path)
    table.is_foreign = ending is None
    if ending is None or table.layout.skip:
        return False
    bare = ' "' + table.layout.delimiter
    last = ending.decode(errors="replace").rstrip(bare + "\r\n").rpartition("\n")[2]
    return not TOTAL.match(last.lstrip(bare))


def copy(table: Table, path: Path, target: Path) -> Table:
    """Writes the sound rows in UTF-8, each after its line number, and counts the others."""
    layout = replace(table.layout, compression="none", skip=0, is_copy=True)
    tidy = Table(path, target, layout, table.head, is_foreign=table.is_foreign, writer=table.writer)
    text = packing.Text(path)
    header = Header(table.layout.skip + 1, [column.name for column in layout.columns], (0, False, 0))
    lines = dropwhile(lambda line: line[0] < header.line, text.lines())
    write_copy(tidy, target, _sound_records(tidy, header, lines))
    note_titles(tidy, header)
    if text.is_windows:
        tidy.notes.append(f"{tidy.name} is not UTF-8, and was read as Windows-1252.")
    return tidy


def write_copy(table: Table, target: Path, records: Iterable[tuple[int, str]]) -> None:
    """Writes the records, but for a last one that only sums the others."""
    delimiter = table.layout.delimiter
    line, text, above = 0, "", ""
    with target.open("w", encoding="utf-8", errors="replace", newline="") as file:
        file.write("line\n")
        for record in records:
            if line:
                file.write(f"{line}{delimiter}{text}\n")
            above, (line, text) = text, record
        split = splitter(delimiter).fields
        if above and is_total(split(text) or [], split(above) or []):
            table.notes.append(f"Line {line:,} of {table.name} holds totals, and was left out.")
        elif line:
            file.write(f"{line}{delimiter}{text}\n")
    table.is_empty = not line and not table.malformed


def _sound_records(
    table: Table, header: Header, lines: Iterable[tuple[int, str]]
) -> Iterator[tuple[int, str]]:
    delimiter, width = table.layout.delimiter, len(header.names)
    split = splitter(delimiter)
    is_sound = split.sound_line(width).fullmatch
    body = Body(header, table)
    telltale = max((word for name in header.names for word in fold(name).split()), key=len)
    blank = ' \t\n"\xa0' + delimiter
    for line, text in islice(split.records(lines), 1, None):
        # Most lines can pass as they are, which is several times as fast as splitting them.
        fits = is_sound(text) if '"' in text else text.count(delimiter) == width - 1
        if fits and body.order is None and text.strip(blank) and telltale not in text.casefold():
            yield line, text
        elif (fields := split.fields(text)) is None:
            table.add_fault(line, "a quote is not closed")
        elif (kept := body.row(line, fields)) is not None:
            yield line, joined(kept, delimiter)


def _dialect(lines: list[tuple[int, str]], wanted: Collection[str]) -> tuple[str, Header | None]:
    top = lines[: MOST_TITLE_ROWS + 20]
    used = [each for each in _DELIMITERS if any(each in line for _, line in top)] or [","]
    headers = [(each, find_header(_rows(top, each), wanted)) for each in used]
    return max(headers, key=lambda pair: pair[1].merit if pair[1] else (-1, False, 0))


def _rows(lines: list[tuple[int, str]], delimiter: str) -> list[Row]:
    split = splitter(delimiter)
    return [(line, fields) for line, text in split.records(lines) if (fields := split.fields(text))]
