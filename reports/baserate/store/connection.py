"""An open store, and the few ways in which the other modules talk to it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import duckdb

from baserate import resources
from baserate.count.memory import beyond_budget

if TYPE_CHECKING:
    import pandas as pd


class Store:
    """An open store. A statement is named `file.part` within `sql/store/`.

    Values fill both its `$name` parameters and its Jinja slots.
    """

    def __init__(self, db: duckdb.DuckDBPyConnection, scratch: Path, path: Path | None = None) -> None:
        """`scratch` is a folder that lasts as long as the connection. A store in memory has no `path`."""
        self.db, self.scratch, self.path = db, scratch, path

    def run(self, name: str, /, **values: object) -> duckdb.DuckDBPyConnection:
        """Runs a named statement, and returns the connection with its result."""
        text = resources.named_sql(f"store/{name}", **values)
        for statement in self.db.extract_statements(text):
            self.db.execute(statement, {key: values[key] for key in statement.named_parameters})
        return self.db

    def rows(self, name: str, /, **values: object) -> list[tuple[Any, ...]]:
        """The rows that a named statement gives."""
        return self.run(name, **values).fetchall()

    def frame(self, name: str, /, **values: object) -> "pd.DataFrame":
        """The rows that a named statement gives, as a DataFrame."""
        return self.run(name, **values).fetchdf()

    def insert(self, table: str, rows: Sequence[Sequence[object]]) -> None:
        """Adds rows to a table of the schema `kept`, in the order of its columns."""
        if not rows:
            return
        with self.db.appender(f"store.kept.{table}") as appender:
            appender.append_rows(rows)

    def insert_frame(self, table: str, frame: "pd.DataFrame") -> None:
        """Adds a DataFrame's rows to a table of the schema `kept`, by column name."""
        self.db.register("incoming", frame)
        self.db.execute(f"insert into kept.{table} by name from incoming")
        self.db.unregister("incoming")

    def define(self, schema: str, statements: str) -> None:
        """Runs the statements that make a schema's views, unless they are the same as last time."""
        values = {"schema": schema, "statements": statements}
        if self.rows("definitions.is_current", **values) != [(True,)]:
            self.db.execute(statements)
            self.run("definitions.record", **values)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Keeps all that is done inside, or nothing if it raises."""
        self.db.begin()
        try:
            yield
        except BaseException:
            with suppress(duckdb.Error):
                self.db.rollback()
            raise
        with beyond_budget(self.db):  # a checkpoint that fails leaves the connection unusable
            self.db.commit()
