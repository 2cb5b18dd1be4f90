"""Parquet files and DataFrames: their columns have types, and DuckDB reads them as they are."""

from collections.abc import Collection, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import duckdb

from baserate import resources
from baserate.sources.files import scans
from baserate.sources.files.table import HEAD_ROWS, Column, Layout, Table, fold

if TYPE_CHECKING:
    import pandas as pd

# Spark's and Hive's old timestamps are moments in UTC, though nothing in the file says so.
UTC_TIMESTAMP = "INT96"


def open_parquet(
    db: duckdb.DuckDBPyConnection, stored: dict[Path, Path], wanted: Collection[str]
) -> dict[Path, Table]:
    """One query reads every file's schema; then only one file of each schema is looked at."""
    listed = resources.sql("files/parquet_schemas", paths=[scans.exactly(path) for path in stored.values()])
    facts = {Path(name): rest for name, *rest in db.execute(listed).fetchall()}
    first: dict[str, Table] = {}
    tables = {}
    for path, place in stored.items():
        schema, old_times, rows = facts[place]
        if not rows:
            tables[path] = Table(path, place, Layout("parquet", ()), is_empty=True)
            continue
        if schema not in first:
            relation = db.sql(
                f"from read_parquet({resources.literal(scans.exactly(place))}, hive_partitioning = false)"
            )
            columns = _columns(relation.columns, relation.types, old_times or [])
            first[schema] = _with_head(db, Table(path, place, Layout("parquet", columns)), wanted)
        tables[path] = Table(path, place, first[schema].layout, first[schema].head)
    return tables


def open_frame(db: duckdb.DuckDBPyConnection, frame: "pd.DataFrame", wanted: Collection[str] | None) -> Table:
    """Hands DuckDB the wanted columns, or all of them."""
    import pandas as pd

    series = [(str(name).strip(), frame.iloc[:, place]) for place, name in enumerate(frame.columns)]
    taken = {name for name, _ in series}
    for level, name in enumerate(frame.index.names):
        if name is not None and str(name) not in taken:
            series.append((str(name), frame.index.get_level_values(level).to_series()))
    given = {
        f"c{place}": _readable(values).reset_index(drop=True)
        for place, (name, values) in enumerate(series)
        if wanted is None or fold(name) in wanted
    }
    db.register(scans.FRAME, pd.DataFrame(given or {"none": pd.Series()}, copy=False))
    types = dict(zip(given, map(str, db.table(scans.FRAME).types), strict=False))
    columns = tuple(Column((name,), i, types.get(f"c{i}", "VARCHAR")) for i, (name, _) in enumerate(series))
    table = Table(None, None, Layout("frame", columns), is_empty=not len(frame))
    return _with_head(db, table, wanted or ())


def _readable(values: "pd.Series[Any]") -> "pd.Series[Any]":
    """DuckDB guesses the type of Python objects from a few of them, and knows no periods or intervals."""
    import pandas as pd

    if isinstance(values.dtype, pd.CategoricalDtype):
        kind = values.cat.categories.dtype
        if not isinstance(kind, pd.StringDtype) or not len(values.cat.categories):
            return _readable(values.astype(object if values.hasnans else kind))
        return values
    if isinstance(values.dtype, pd.SparseDtype):
        return _readable(pd.Series(values.to_numpy()))
    if str(values.dtype) == "float16":
        return values.astype("float32")
    return (
        values
        if values.dtype.kind in "biufM" or isinstance(values.dtype, pd.StringDtype)
        else values.astype("str")
    )


def _columns(names: list[str], types: list[Any], old_times: list[str]) -> tuple[Column, ...]:
    def fields(path: tuple[str, ...], kind: Any, position: int) -> Iterator[Column]:
        if kind.id == "struct":
            for name, inner in kind.children:
                yield from fields((*path, name), inner, position)
        else:
            yield Column(path, position, UTC_TIMESTAMP if path[-1] in old_times else str(kind))

    return tuple(
        column
        for position, (name, kind) in enumerate(zip(names, types, strict=True))
        for column in fields((name,), kind, position)
    )


def _with_head(db: duckdb.DuckDBPyConnection, table: Table, wanted: Collection[str]) -> Table:
    if columns := [column for column in table.layout.columns if fold(column.name) in wanted]:
        table.keep_head(columns, db.execute(scans.first_rows(table, columns, HEAD_ROWS)).fetchall())
    return table
