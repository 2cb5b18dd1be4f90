"""A table's first rows, for `baserate init`."""

from pathlib import Path
from typing import Any

from baserate import formatting as fmt
from baserate.errors import UsageError
from baserate.sources.database.connect import open_database
from baserate.sources.database.relation import Relation

SAMPLED_ROWS = 20_000
_TIMEOUT_SECONDS = 120


def sample(url: str, table: str) -> tuple[list[str], list[tuple[Any, ...]]]:
    """The names of the columns, and the first rows."""
    with open_database(url, Path(), _TIMEOUT_SECONDS) as database:
        relation = Relation(database, table, None)
        found = database.fetch(database.sql("sample", relation=relation.sql), SAMPLED_ROWS, "table")
        return found.names, found.rows


def only_table(url: str) -> str:
    """The name of the database's one table."""
    with open_database(url, Path(), _TIMEOUT_SECONDS) as database:
        tables = database.tables()
    if len(tables) == 1:
        return tables[0]
    held = fmt.listing(map(fmt.quoted, tables), most=30)
    found = f"has the tables {held}" if tables else "shows this login no tables"
    raise UsageError(f"{database.name} {found}. Name the log's table with --table.", key="table")
