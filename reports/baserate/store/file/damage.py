"""Finds damage in the store's file, tells it from other failures, and words the error for each."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb

from baserate import resources
from baserate.errors import BaserateError, DamagedStore
from baserate.store.connection import Store


def check_intact(store: Store) -> None:
    """Reads every table, since DuckDB verifies a block's checksum only when it reads that block."""
    assert store.path
    try:
        for table in store.rows("state.tables"):
            name = ".".join(map(resources.identifier, table))
            store.db.execute(resources.named_sql("files/look.every_value", rows=f"from {name}")).fetchall()
    except (duckdb.InterruptException, duckdb.OutOfMemoryException):
        raise
    except duckdb.Error as error:
        raise damaged(store.path, error) from None


@contextmanager
def explaining_damage(store: Store) -> Iterator[None]:
    """If a query in the block fails on a damaged part of the store, raises `DamagedStore` in its place."""
    try:
        yield
    except DamagedStore:
        raise
    except (duckdb.Error, BaserateError) as error:
        if store.path and shows_damage(error):
            raise damaged(store.path, error) from None
        raise


def cause_of(error: Exception) -> str:
    """The first line of the system's or DuckDB's own words."""
    return (getattr(error, "strerror", None) or str(error)).partition("\n")[0].rstrip(".")


def damaged(path: Path, error: Exception) -> DamagedStore:
    """The error for a store that DuckDB cannot read."""
    return DamagedStore(
        f"{path}: the store is damaged ({cause_of(error)}). It is untouched. Restore it from a backup."
    )


def shows_damage(error: Exception) -> bool:
    """Whether an error tells of a block with a wrong checksum, or of one that is past the file's end."""
    return bool(re.search("Corrupt database file|Could not read (all|enough) bytes from file", str(error)))


def not_written(path: Path | None, error: Exception) -> BaserateError:
    """The error for a store that could not be saved."""
    return BaserateError(
        f"{path}: the store could not be written: {cause_of(error)}. The last good store is untouched. "
        "Check that its folder is writable and has room for a second copy; on Windows, also that no client "
        "has it open."
    )


def not_a_store(path: Path) -> DamagedStore:
    """The error for a file that is something else."""
    return DamagedStore(
        f"{path}: this is not a baserate store, or it is damaged. It is untouched. "
        "Restore it from a backup, or point `store` at another file."
    )
