"""Writes the FROM clause that reads files of one layout."""

from collections.abc import Sequence
from typing import Any

import duckdb

from baserate import resources
from baserate.count.limits import LONGEST_LINE
from baserate.sources.files.formats.table import Column, Layout, Table
from baserate.sources.files.log_file import escape_glob

FRAME = "given_frame"

# What a scan raises for a malformed line, a damaged archive or a file that it cannot split between threads.
BAD_INPUT = (duckdb.InvalidInputException, duckdb.IOException, duckdb.NotImplementedException)


def scan(
    layout: Layout,
    paths: Sequence[str],
    columns: Sequence[Column],
    numbered: bool = False,
    in_view: bool = False,
) -> str:
    """A scan that has at least these columns, each as its `Column.sql`.

    With `numbered`, a scan of one file also has `line`. Where that is only the row's number,
    `opener.line_numbers` gives the line. A scan `in_view` skips malformed lines without counting them.
    """
    columns = columns or layout.columns[:1]
    values = {"layout": layout, "paths": list(paths), "columns": columns, "longest": LONGEST_LINE}
    keys = _json_keys(columns) if layout.is_json else {}
    return resources.sql("files/scan", frame=FRAME, keys=keys, numbered=numbered, in_view=in_view, **values)


def scan_table(table: Table, columns: Sequence[Column], numbered: bool = False) -> str:
    """The scan of one table."""
    return scan(table.layout, [escape_glob(table.stored)] if table.stored else [], columns, numbered)


def _json_keys(columns: Sequence[Column]) -> dict[str, tuple[str, str]]:
    """The key and the type of each outermost field, by its name in the scan."""
    keys = {}
    for position in sorted({column.position for column in columns}):
        paths = [column.path for column in columns if column.position == position]
        tree: dict[str, Any] = {}
        for path in paths:
            branch = tree
            for name in path[1:]:
                branch = branch.setdefault(name, {})
        keys[f"c{position}"] = (paths[0][0], _json_type(tree))
    return keys


def _json_type(tree: dict[str, Any]) -> str:
    fields = [f"{resources.identifier(name)} {_json_type(inner)}" for name, inner in tree.items()]
    return f"struct({', '.join(fields)})" if fields else "varchar"
