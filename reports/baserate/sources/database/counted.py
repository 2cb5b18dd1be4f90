"""Moves a counting query's result into the DuckDB table `counted`, spelled as it would be for files."""

from collections.abc import Sequence
from datetime import date
from typing import Any

import duckdb
import numpy as np
import pandas as pd

from baserate import resources
from baserate.count.counted import COLUMN_TYPES
from baserate.sources.database.connection import Result


def add_to_counted(
    db: duckdb.DuckDBPyConnection, result: Result, first: date | None, last: date | None
) -> None:
    """Adds the groups of the days from `first` to `last`, or without those, the groups that have no day."""
    if not result.rows:
        return
    # Some engines answer with the names in capitals.
    names = [name.lower() for name in result.names]
    columns = zip(names, zip(*result.rows, strict=True), strict=True)
    db.register("fetched", pd.DataFrame({name: _series(name, values) for name, values in columns}))
    try:
        db.execute(resources.sql("database/add_counts", first=first, last=last))
    finally:
        db.unregister("fetched")


def text(value: object) -> str | None:
    """A value as DuckDB would cast it."""
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, bytes | bytearray | memoryview):
        return bytes(value).decode(errors="replace")
    return str(value).lower() if isinstance(value, bool) else str(value)


def _series(name: str, values: Sequence[Any]) -> "pd.Series[Any]":
    if COLUMN_TYPES.get(name) in ("bigint", "integer", "double"):
        # None becomes NaN here, and null again in DuckDB.
        return pd.Series(np.array(values, dtype=float))
    is_text = set(map(type, values)) <= {str, type(None)}
    return pd.Series(values if is_text else list(map(text, values)), dtype="string")
