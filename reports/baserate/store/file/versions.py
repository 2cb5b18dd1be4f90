"""The store's formats. Format N is what the first N scripts in `sql/store/migrations/` make."""

from pathlib import Path

import duckdb

from baserate import resources
from baserate.errors import BaserateError
from baserate.store.connection import Store
from baserate.store.file.damage import not_a_store


def newest_format() -> int:
    """The format that this version writes: the number of its last migration."""
    return len(list(migration(1).parent.glob("*.sql")))


def migration(version: int) -> Path:
    """The script that brings the format before this one up to it."""
    return resources.folder("sql") / "store" / "migrations" / f"{version}.sql"


def format_of(store: Store, path: Path) -> int:
    """The format of an open store. Refuses another database, and a format from a later version."""
    try:
        [(found,)] = store.rows("state.format")
    except (duckdb.CatalogException, duckdb.BinderException, ValueError):
        raise not_a_store(path) from None
    if found > newest_format():
        raise BaserateError(
            f"{path}: a newer baserate wrote this store (format {found}; this one reads up to "
            f"{newest_format()}). It is untouched. Upgrade baserate."
        )
    return int(found)


def check_signature(path: Path) -> None:
    """Refuses a file that is absent or not DuckDB's."""
    try:
        with path.open("rb") as file:
            start = file.read(12)
    except FileNotFoundError:
        raise BaserateError(f"{path}: there is no store yet. `baserate run` makes it.") from None
    except OSError as error:
        raise BaserateError(f"{path}: the store cannot be read: {error.strerror}. Check `store`.") from None
    if start[8:] != b"DUCK":
        raise not_a_store(path)
