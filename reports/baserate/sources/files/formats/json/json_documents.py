"""JSON that is one document with a table somewhere in it. DuckDB reads a copy with one record a line."""

import json
import re
from collections.abc import Collection
from dataclasses import replace
from itertools import accumulate
from pathlib import Path
from typing import Any

from baserate import formatting as fmt
from baserate.count.limits import LONGEST_LINE
from baserate.errors import SourceError
from baserate.sources.files.content.copies import copy_once, write_chunks
from baserate.sources.files.content.text import TextFile
from baserate.sources.files.formats.grid.headerless import no_header
from baserate.sources.files.formats.json import json_files
from baserate.sources.files.formats.json.json_tables import JsonTable, find_tables
from baserate.sources.files.formats.table import fold
from baserate.sources.files.messages import display_path
from baserate.sources.guess.names import Name, Strength
from baserate.sources.paths import possible_columns

LONGEST_DOCUMENT = 200_000_000  # characters. Parsed, each takes about ten bytes.
_RECORDS_FIRST = re.compile(r'\s*\{\s*"(?:data|rows|records|items|results|predictions)"\s*:\s*\[\s*(?=\{)')
_LONGEST_TOKEN = 12  # a cut such as `-Infinit` is reported at its start


def is_document(text: TextFile) -> bool:
    """Whether the text is one JSON object, or an array of arrays. For most logs, its first line tells."""
    read = ""
    for chunk in text.chunks():
        start = json_files.without_filler(read := read + chunk)
        if not start.startswith("{"):
            return json_files.is_array_of_arrays(start)
        try:
            _, end = json_files.DECODER.raw_decode(start)
        except json.JSONDecodeError as error:
            if error.pos < len(start) - _LONGEST_TOKEN and not error.msg.startswith("Unterminated"):
                return False
        except (ValueError, RecursionError):
            return False
        else:
            if end < len(start):
                return False
        if len(read) > LONGEST_LINE:
            break
    return bool(read)


def as_lines(text: TextFile, wanted: Collection[str], sheet: str | None, key: str, scratch: Path) -> TextFile:
    """The document's table as JSON Lines; or the text as it is, if it is a log of one record."""
    if any(length > LONGEST_DOCUMENT for length in accumulate(map(len, text.chunks()))):
        return _streamed(text, scratch)
    content = json_files.without_filler("".join(text.chunks()))
    document = _parse(text.path, content)
    tables = find_tables(document)
    if isinstance(document, list) and not _known(tables[0], wanted):
        raise no_header(display_path(text.path), 'Save it with its names: to_json(orient="records").')
    may_be_record = isinstance(document, dict) and len(content) <= LONGEST_LINE
    if not tables or (may_be_record and _is_record(document, tables, wanted)):
        return text
    table, others = _choose(text.path, tables, wanted, sheet, key)

    def write(target: Path) -> None:
        try:
            write_chunks(target, map(json_files.as_line, table.records()))
        except (ValueError, TypeError, RecursionError) as error:
            raise SourceError(
                f"{display_path(text.path)} has a table that cannot be read ({fmt.name(str(error), 200)}). "
                'Save it again, with to_json(orient="records").'
            ) from None

    copy = copy_once(scratch, text.path, repr((table.title, text.encoding)), write)
    note = f"Of {display_path(text.path)}, {table.title} was read, and not {_titles(others, 'or')}."
    return replace(text, stored=copy, is_plain=False, own_notes=(note,) if others else ())


def _streamed(text: TextFile, scratch: Path) -> TextFile:
    """A document that is too large to hold in memory can be read if it starts with its records."""
    if not (start := _RECORDS_FIRST.match(next(text.chunks()))):
        raise SourceError(
            f"{display_path(text.path)} is one JSON document of over {fmt.count(LONGEST_DOCUMENT)} "
            'characters, the limit. Write one object a line: to_json(orient="records", lines=True).'
        )
    lines = json_files.as_lines(text, within=start.end())
    copy = copy_once(scratch, text.path, repr(text.encoding), lambda target: write_chunks(target, lines))
    return replace(text, stored=copy, is_plain=False)


def _parse(path: Path, content: str) -> Any:
    try:
        return json_files.DECODER.decode(content)
    except (ValueError, RecursionError) as error:
        raise SourceError(
            f"{display_path(path)} is not JSON, or is cut short ({fmt.name(str(error), 200)}). Fix it, or "
            f"write one object a line, of at most {fmt.count(LONGEST_LINE)} characters."
        ) from None


def _is_record(document: dict[str, Any], tables: list[JsonTable], wanted: Collection[str]) -> bool:
    """Whether the object's own fields fit better than its tables. A model or a time may describe a table."""
    fields = {fold(".".join(path)): value for path, value in json_files.flatten(document).items()}
    own = [name for name in wanted if not isinstance(fields.get(name, []), list)]
    own += [name for name in wanted if "[" in name and name.partition("[")[0] in fields]
    telling = [
        name
        for name in own
        if all(Name(name).points_to(role) < Strength.USUAL for role in ("time", "model", "version", "count"))
    ]
    best = max(_known(table, wanted) for table in tables)
    return len(telling) > best or (len(own) == len(wanted) > best)


def _choose(
    path: Path, tables: list[JsonTable], wanted: Collection[str], sheet: str | None, key: str
) -> tuple[JsonTable, list[JsonTable]]:
    """The table that `sheet` names, or that has the most wanted columns; and the others that have some."""
    tables = [table for table in tables if sheet and table.place == sheet] or tables

    def fit(table: JsonTable) -> tuple[int, bool, bool]:
        return _known(table, wanted), table.rows > 0, table.rows > 1 and len(table.names) > 1

    best = max(tables, key=lambda table: (fit(table), table.rows))
    # A dict of dicts is a table both ways round. If the names do not tell, the longer side is the rows.
    others = [t for t in tables if t is not best and t.source is not best.source]
    if tied := [table for table in others if best.rows and fit(table) == fit(best)]:
        fix = "Name one with `sheet` (--sheet), or name the columns."
        if all(table.place == best.place for table in tied):
            fix = "Give the lists of the log the same length, or name the columns."
        raise SourceError(
            f"{display_path(path)} holds several tables that could be the log: "
            f"{_titles([best, *tied], 'and')}. {fix}",
            key=key,
        )
    return best, [table for table in others if _known(table, wanted)]


def _known(table: JsonTable, wanted: Collection[str]) -> int:
    return len(set(map(fold, table.names)).intersection(possible_columns(wanted)))


def _titles(tables: list[JsonTable], last: str) -> str:
    return fmt.listing((table.title for table in tables), last=last)
