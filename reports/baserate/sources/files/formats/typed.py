"""Parquet files and DataFrames: their columns have types, and DuckDB reads them as they are."""

import json
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import duckdb

from baserate import resources
from baserate.sources.files.formats import scans
from baserate.sources.files.formats.table import (
    HEAD_ROWS,
    UTC_TIMESTAMP,
    Column,
    Layout,
    Table,
    head_of,
    named_columns,
)
from baserate.sources.files.log_file import escape_glob
from baserate.sources.files.messages import explaining_errors

if TYPE_CHECKING:
    import pandas as pd


def open_parquet(
    db: duckdb.DuckDBPyConnection, stored: dict[Path, Path], wanted: Collection[str]
) -> dict[Path, Table]:
    """The table of each Parquet file. `stored` gives the path at which DuckDB can read each.

    One query reads every file's schema, and the first rows are read from only one file of each schema.
    """
    query = resources.sql("files/parquet_schemas", paths=list(map(escape_glob, stored.values())))
    first: dict[str, Table] = {}
    tables = {}
    with explaining_errors({place: path for path, place in stored.items()}):
        schemas = {Path(name): rest for name, *rest in db.execute(query).fetchall()}
        for path, place in stored.items():
            schema, utc_columns, rows = schemas[place]
            bare = Table(path, place, Layout("parquet", ()), is_empty=True)
            if not rows:
                tables[path] = bare
                continue
            if schema not in first:
                relation = db.sql(f"from {scans.scan_table(bare, [])}")
                columns = _columns(relation.columns, relation.types, utc_columns or [])
                first[schema] = _with_head(db, Table(path, place, Layout("parquet", columns)), wanted)
            tables[path] = replace(first[schema], path=path, stored=place)
    return tables


def open_frame(db: duckdb.DuckDBPyConnection, frame: "pd.DataFrame", wanted: Collection[str]) -> Table:
    """The table of a DataFrame. Only the wanted columns are handed to DuckDB."""
    import pandas as pd

    series = [(str(name).strip(), frame.iloc[:, place]) for place, name in enumerate(frame.columns)]
    taken = {name for name, _ in series}
    for level, name in enumerate(frame.index.names):
        if name is not None and str(name) not in taken:
            series.append((str(name), frame.index.get_level_values(level).to_series()))
    bare = Table(None, None, Layout("frame", named_columns(name for name, _ in series)))
    entered = {column for name in wanted if bare.inner_path(name) for column in bare.columns_for(name)}
    given = {}
    for column in bare.columns_among(wanted):
        values = series[column.position][1].reset_index(drop=True)
        given[column.sql] = _readable(_with_json(values) if column in entered else values)
    db.register(scans.FRAME, pd.DataFrame(given or {"none": pd.Series()}, copy=False))
    types = dict(zip(given, map(str, db.table(scans.FRAME).types), strict=False))
    columns = tuple(Column((name,), i, types.get(f"c{i}", "VARCHAR")) for i, (name, _) in enumerate(series))
    table = Table(None, None, Layout("frame", columns), is_empty=not len(frame))
    return _with_head(db, table, wanted)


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


def _with_json(values: "pd.Series[Any]") -> "pd.Series[Any]":
    """Lists, dicts and arrays as JSON text. Their own text would be rounded, and cut short if long."""

    def as_json(cell: object) -> object:
        plain = _plain(cell)
        return json.dumps(plain, default=str) if isinstance(plain, list | dict) else cell

    return values.astype(object).map(as_json, na_action="ignore") if values.dtype.kind == "O" else values


def _plain(value: Any) -> object:
    """A value in Python's own types. A 32-bit float goes by way of its text, so that 0.7 stays 0.7."""
    import numpy as np

    if isinstance(value, str | float | int | None):
        return value
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, np.generic):
        return float(str(value)) if isinstance(value, np.floating) else value.item()
    if isinstance(value, np.ndarray) and not value.ndim:
        return _plain(value[()])
    return list(map(_plain, value)) if isinstance(value, list | tuple | np.ndarray) else value


def _columns(names: list[str], types: list[Any], utc_columns: list[str]) -> tuple[Column, ...]:
    def fields(path: tuple[str, ...], kind: Any, position: int) -> Iterator[Column]:
        if kind.id == "struct":
            for name, inner in kind.children:
                yield from fields((*path, name), inner, position)
        else:
            yield Column(path, position, UTC_TIMESTAMP if path[-1] in utc_columns else str(kind))

    return tuple(
        column
        for position, (name, kind) in enumerate(zip(names, types, strict=True))
        for column in fields((name,), kind, position)
    )


def _with_head(db: duckdb.DuckDBPyConnection, table: Table, wanted: Collection[str]) -> Table:
    columns = table.columns_among(wanted)
    if not columns:
        return table
    query = resources.sql(
        "files/first_rows", scan=scans.scan_table(table, columns), columns=columns, most=HEAD_ROWS
    )
    return replace(table, head=head_of(columns, db.execute(query).fetchall()))
