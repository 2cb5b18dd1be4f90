"""Writes one table of test rows to any engine, or to a Parquet file, in each one's own types."""

import json
import sqlite3
from contextlib import closing
from dataclasses import dataclass
from datetime import UTC, date, datetime
from itertools import count

import duckdb
import sqlalchemy

STANDARD = {
    "boolean": "boolean",
    "integer": "bigint",
    "decimal": "decimal(18, 2)",
    "single": "real",
    "double": "double precision",
    "text": "varchar(80)",
    "long_text": "text",
    "date": "date",
    "timestamp": "timestamp(6)",
    "instant": "timestamp(6) with time zone",
    "uuid": "uuid",
    "json": "json",
    "list": "text[]",
}
MYSQL = {"single": "float", "timestamp": "datetime(6)", "instant": "timestamp(6) null", "uuid": "char(36)"}
MYSQL |= {"list": "json"}
OWN_TYPES = {
    "duckdb": {"instant": "timestamptz", "text": "varchar collate nocase"},
    "sqlite": {
        "text": "text collate nocase",
        "uuid": "text",
        "instant": "text",
        "json": "text",
        "list": "text",
    },
    "mysql": MYSQL,
    "mariadb": MYSQL,
    "trino": {"long_text": "varchar", "list": "array(varchar)"},
}
LACKING = {
    "sqlite": {"boolean": "integer", "single": "double"},
    "mysql": {"boolean": "integer"},
    "mariadb": {"boolean": "integer"},
    "unlisted": {"single": "double"},  # nothing tells the two apart there
}
_numbers = count()


@dataclass(frozen=True)
class Table:
    columns: dict[str, str]  # each one's type, as a key of STANDARD
    rows: list[tuple]

    def as_held_by(self, engine):
        """With the types that the engine has in place of those that it lacks."""
        stand_ins = LACKING.get(engine, {})
        return Table({name: stand_ins.get(kind, kind) for name, kind in self.columns.items()}, self.rows)


@dataclass(frozen=True)
class Engine:
    name: str
    url: str

    def execute(self, *statements):
        """Runs the statements as the database's owner, and returns the last one's rows."""
        if self.name in ("sqlite", "duckdb"):
            connect = sqlite3.connect if self.name == "sqlite" else duckdb.connect
            with closing(connect(self.url.partition(":///")[2])) as db:
                rows = [db.execute(statement).fetchall() for statement in statements][-1]
                db.commit()
                return rows
        with sqlalchemy.create_engine(self.url, poolclass=sqlalchemy.NullPool).begin() as connection:
            if self.name in ("mysql", "mariadb"):
                connection.exec_driver_sql("set time_zone = '+00:00'")
            for statement in statements:
                result = connection.exec_driver_sql(statement, execution_options={"no_parameters": True})
                rows = [tuple(row) for row in result] if result.returns_rows else []
            return rows

    def create(self, table, name=None):
        """Makes the table, and returns its name: a new one unless given, since tests share a server."""
        name = name or f"log_{next(_numbers)}"
        columns = ", ".join(f"{self.quoted(c)} {self._type(kind)}" for c, kind in table.columns.items())
        self.execute(f"create table {self.quoted(name)} ({columns})")
        self.append(name, table)
        return name

    def append(self, name, table):
        kinds = list(table.columns.values())
        rows = [f"({', '.join(map(self._literal, row, kinds))})" for row in table.rows]
        if rows:
            self.execute(f"insert into {self.quoted(name)} values {', '.join(rows)}")

    def quoted(self, name):
        mark = "`" if self.name in ("mysql", "mariadb") else '"'
        return mark + name.replace(mark, mark * 2) + mark

    def _type(self, kind):
        return (STANDARD | OWN_TYPES.get(self.name, {}))[kind]

    def _literal(self, value, kind):
        mysql = self.name in ("mysql", "mariadb")
        if isinstance(value, float) and value - value != 0 and (mysql or self.name == "sqlite"):
            value = None  # they have no NaN
        if value is None:
            return "null"
        if isinstance(value, list):
            return self._list(value)
        if isinstance(value, datetime) and value.tzinfo and mysql:
            value = value.astimezone(UTC).replace(tzinfo=None)
        if isinstance(value, bool | int):
            return str(value)
        text = json.dumps(value) if isinstance(value, float) else str(value)
        text = "'" + (text.replace("\\", "\\\\") if mysql else text).replace("'", "''") + "'"
        if self.name == "trino" and kind in ("json", "single", "double"):
            return f"{self._type(kind)} {text}"
        if self.name == "trino" and (isinstance(value, date | float) or kind == "uuid"):
            return f"cast({text} as {self._type(kind)})"
        return repr(value) if self.name == "sqlite" and isinstance(value, float) else text

    def _list(self, items):
        if self._type("list") in ("json", "text"):
            return self._literal(json.dumps(items), "json")
        return (
            f"cast(array[{', '.join(self._literal(item, 'text') for item in items)}] as {self._type('list')})"
        )


def write_parquet(table, stem):
    path = f"{stem}.parquet"
    scratch = Engine("duckdb", f"duckdb:///{path}.duckdb")
    scratch.execute(f"copy {scratch.create(table)} to '{path}'")
    return path
