"""Reads JSON line by line with DuckDB's JSON functions, where its `read_json` stops or misses a key."""

import json
from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path

import duckdb

from baserate import resources
from baserate.count.limits import LONGEST_LINE, MOST_COLUMNS
from baserate.count.reading import MOST_LISTED
from baserate.errors import SourceError
from baserate.sources.files.content.compression import compression_of
from baserate.sources.files.content.copies import write_temporary
from baserate.sources.files.formats import scans
from baserate.sources.files.formats.json import json_files
from baserate.sources.files.formats.table import HEAD_ROWS, Column, Layout, MalformedLines, Table, fold
from baserate.sources.files.log_file import escape_glob
from baserate.sources.files.messages import line_too_long
from baserate.sources.paths import json_pointer, possible_columns


def skip_malformed(
    db: duckdb.DuckDBPyConnection, table: Table, wanted: Collection[str], scratch: Path
) -> Table:
    """The table with its malformed lines counted and skipped, and with every key of every record."""
    assert table.text
    shape = json_files.shape_of(table.text)
    stored = table.text.stored
    if shape != "lines":
        stored = write_temporary(scratch, json_files.as_lines(table.text))
    elif compression_of(stored):  # Python reads some archives that DuckDB does not, such as padded ones
        stored = write_temporary(scratch, map(str.encode, table.text.chunks()))
    layout = Layout("json_lines", (), is_tolerant=True)
    lines = {"layout": layout, "paths": [escape_glob(stored)], "longest": LONGEST_LINE}

    found = db.execute(resources.named_sql("files/json.malformed", most=MOST_LISTED, **lines)).fetchall()
    if too_long := [line for line, length, _, _ in found if length > LONGEST_LINE]:
        raise line_too_long(table.text.path, too_long[0])
    causes = [(line, json_files.parse_error(text) if text else "not JSON") for line, _, text, _ in found]
    columns = _columns(db.execute(resources.named_sql("files/json.structures", **lines)), wanted)
    if causes and not columns:
        raise SourceError(
            f"{table.name} holds no JSON object that can be read (line {causes[0][0]:,}: {causes[0][1]}). "
            "Write one object a line, or one array of objects."
        )
    table = replace(
        table,
        stored=stored,
        layout=replace(layout, columns=columns),
        is_empty=not columns,
        is_irregular=shape == "spread",
        skipped=MalformedLines(found[0][3] if found else 0, causes),
    )
    return replace(table, head={each: _first_values(db, table, each) for each in table.columns_among(wanted)})


def _columns(structures: duckdb.DuckDBPyConnection, wanted: Collection[str]) -> tuple[Column, ...]:
    """One column for all the spellings of a name, nested or dotted."""
    spellings: dict[str, set[tuple[str, ...]]] = {}
    wanted = possible_columns(wanted)
    for path in _paths(structures):
        name = fold(".".join(path))
        if name in spellings or name in wanted or len(spellings) < MOST_COLUMNS:
            spellings.setdefault(name, set()).add(path)
    return tuple(
        Column((".".join(min(paths)).strip(),), position, pointers=tuple(map(json_pointer, sorted(paths))))
        for position, (_, paths) in enumerate(sorted(spellings.items()))
    )


def _paths(structures: duckdb.DuckDBPyConnection) -> Iterator[tuple[str, ...]]:
    while rows := structures.fetchmany(1000):
        for (structure,) in rows:
            yield from json_files.flatten(json.loads(structure))


def _first_values(db: duckdb.DuckDBPyConnection, table: Table, column: Column) -> list[str]:
    scan = scans.scan_table(table, [column])
    query = resources.named_sql("files/look.first_values", scan=scan, column=column.sql, most=HEAD_ROWS)
    return [value for (value,) in db.execute(query).fetchall()]
