"""From a URL to an open `Database`. SQLAlchemy is imported no sooner, since files never need it."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from baserate.sources.database.connection import Database
from baserate.sources.database.duckdb_file import DuckDBFile


@contextmanager
def open_database(url: str, folder: Path, timeout_seconds: int) -> Iterator[Database]:
    """`folder` is where a relative path in the URL starts."""
    from baserate.sources.database import address, alchemy

    parsed = address.parse(url, folder)
    database = (
        DuckDBFile(str(parsed.database), timeout_seconds)
        if parsed.get_backend_name() == "duckdb"
        else alchemy.AlchemyDatabase(parsed, timeout_seconds)
    )
    with closing(database):
        database.connect()
        yield database
