"""Writes the FROM clause that reads tables of one layout."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from baserate import resources
from baserate.count.limits import LONGEST_LINE
from baserate.sources.files.table import Column, Layout, Table

FRAME = "given_frame"


def exactly(path: Path) -> str:
    """DuckDB takes every path for a glob."""
    return re.sub(r"[*?\[]", r"[\g<0>]", str(path))


def scan(tables: Sequence[Table], used: Iterable[Column]) -> str:
    return scan_paths(tables[0].layout, [exactly(table.stored) for table in tables if table.stored], used)


def scan_paths(layout: Layout, paths: list[str], used: Iterable[Column], lenient: bool = False) -> str:
    """A strict scan stops at a malformed line, so that the file gets copied; a lenient one skips it."""
    if layout.format == "frame":
        return FRAME
    if layout.format.startswith("json"):
        keys = _json_keys(layout, list(used) or layout.columns[:1])
    else:
        keys = {f"c{column.position}": (f"c{column.position}", "varchar") for column in layout.columns}
    if layout.is_copy:
        keys = {"line": ("line", "bigint"), **keys}
    longest = 8 * LONGEST_LINE if layout.is_copy else LONGEST_LINE
    return resources.sql(
        "files/scan", layout=layout, paths=paths, keys=keys, lenient=lenient, longest=longest
    )


def first_rows(table: Table, columns: Sequence[Column], most: int) -> str:
    return resources.sql("files/first_rows", scan=scan([table], columns), columns=columns, most=most)


def _json_keys(layout: Layout, used: Sequence[Column]) -> dict[str, tuple[str, str]]:
    """The key and the type of each outermost field, by its name in the scan."""
    keys = {}
    for position in sorted({column.position for column in used}):
        paths = [column.path for column in used if column.position == position]
        tree: dict[str, Any] = {}
        for path in paths:
            branch = tree
            for name in path[1:]:
                branch = branch.setdefault(name, {})
        keys[f"c{position}"] = (f"c{position}" if layout.is_copy else paths[0][0], _json_type(tree))
    return keys


def _json_type(tree: dict[str, Any]) -> str:
    fields = [f"{resources.identifier(name)} {_json_type(inner)}" for name, inner in tree.items()]
    return f"struct({', '.join(fields)})" if fields else "varchar"
