"""Every database but DuckDB, through SQLAlchemy."""

import hashlib
import sqlite3
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any

import sqlalchemy
from sqlalchemy.exc import NoSuchModuleError

from baserate.errors import UsageError
from baserate.redaction import redact
from baserate.sources.database import address
from baserate.sources.database.connection import Database, Result, decode
from baserate.sources.database.values import bound

_DIALECTS = ("postgresql", "mysql", "mariadb", "sqlite", "trino")
_PACKAGES = {"psycopg": "psycopg[binary]", "psycopg2": "psycopg2-binary", "MySQLdb": "mysqlclient"}
_CONNECT_SECONDS = 30
# Trino is spoken to over HTTP, so there is no connection to lose: a request fails, or a worker does.
_TRINO_DROPS = {
    "TrinoConnectionError",
    "NO_NODES_AVAILABLE",
    "PAGE_TRANSPORT_TIMEOUT",
    "REMOTE_HOST_GONE",
    "REMOTE_TASK_ERROR",
    "REMOTE_TASK_MISMATCH",
    "SERVER_SHUTTING_DOWN",
    "SERVER_STARTING_UP",
    "TOO_MANY_REQUESTS_FAILED",
}


class AlchemyDatabase(Database):
    """A connection through SQLAlchemy, on which each statement is a read-only transaction."""

    def __init__(self, url: sqlalchemy.URL, timeout_seconds: int) -> None:
        super().__init__(address.shown(url), timeout_seconds)
        self._engine = _engine(url, timeout_seconds)
        self.dialect = self._engine.name if self._engine.name in _DIALECTS else "standard"

    def _open(self) -> None:
        self._connection = self._engine.connect()
        if getattr(self._engine.dialect, "is_mariadb", False):
            self.dialect = "mariadb"
        for setting in self._settings(self.d.on_connect):
            self._connection.exec_driver_sql(setting)
        self._connection.commit()

    def _run(self, statement: str) -> Result:
        # A transaction for each statement: a long backfill holds no lock or snapshot between its chunks.
        with self._connection.begin(), self._deadline():
            for setting in self._settings(self.d.on_begin):
                self._connection.exec_driver_sql(setting)
            text, values = bound(statement, self._engine.dialect.paramstyle)
            result = self._connection.exec_driver_sql(text, values or None, {"no_parameters": not values})
            columns = result.cursor.description
            return Result([c[0] for c in columns], [c[1] for c in columns], [tuple(row) for row in result])

    def _deadline(self) -> AbstractContextManager[None]:
        driver = self._connection.connection.driver_connection
        return (
            self._interrupting(driver.interrupt) if isinstance(driver, sqlite3.Connection) else nullcontext()
        )

    def _tables(self) -> list[str]:
        with self._connection.begin():
            inspector = sqlalchemy.inspect(self._connection)
            return list({*inspector.get_table_names(), *inspector.get_view_names()})

    def _dropped(self, error: Exception) -> bool:
        cause = getattr(error, "orig", None) or error
        names = {type(cause).__name__, getattr(cause, "error_name", None)}
        return getattr(error, "connection_invalidated", False) or bool(names & _TRINO_DROPS)

    def _close(self) -> None:
        self._connection.close()


def _engine(url: sqlalchemy.URL, timeout_seconds: int) -> sqlalchemy.Engine:
    backend = url.get_backend_name()
    try:
        options = _options(url, timeout_seconds)
        return sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool, hide_parameters=True, **options)
    except ImportError as error:
        problem = _not_installed(url, (error.name or url.get_driver_name()).partition(".")[0])
    except NoSuchModuleError:
        problem = (
            _not_installed(url, "trino")
            if backend == "trino"
            else f'SQLAlchemy knows no "{url.drivername}" database. Start the URL with postgresql://, '
            "mysql://, sqlite://, duckdb:// or trino://, or install the package that adds this dialect."
        )
    except Exception as error:
        problem = f"the driver cannot use this URL: {redact(str(error))}. Check its database and its options."
    raise UsageError(problem, key="url")


def _not_installed(url: sqlalchemy.URL, module: str) -> str:
    package = _PACKAGES.get(module, module)
    return f'the driver for {url.get_backend_name()} is not installed. Run: pip install "{package}"'


def _options(url: sqlalchemy.URL, timeout_seconds: int) -> dict[str, Any]:
    if url.get_backend_name() == "sqlite":
        return {"creator": lambda: _read_only_sqlite(Path(str(url.database)))}
    by_driver: dict[str, dict[str, object]] = {
        "psycopg": {"connect_timeout": _CONNECT_SECONDS, "fallback_application_name": "baserate"},
        "psycopg2": {"connect_timeout": _CONNECT_SECONDS, "fallback_application_name": "baserate"},
        # Without a read timeout, a server that vanishes leaves the job waiting for ever.
        "pymysql": {"connect_timeout": _CONNECT_SECONDS, "read_timeout": timeout_seconds + _CONNECT_SECONDS},
        "rest": {"timezone": "UTC"} if url.get_backend_name() == "trino" else {},
    }
    defaults = by_driver.get(url.get_driver_name(), {})
    return {"connect_args": {name: value for name, value in defaults.items() if name not in url.query}}


def _read_only_sqlite(path: Path) -> sqlite3.Connection:
    connection = sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True, timeout=_CONNECT_SECONDS)
    # SQLite stores whatever bytes it is given, and bad bytes in a time or an id must not stop the count.
    connection.text_factory = decode
    connection.create_function("sha256", 1, lambda raw: hashlib.sha256(raw or b"").hexdigest())
    return connection
