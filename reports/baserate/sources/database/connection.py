"""A read-only connection to any engine. Each call has a deadline, is retried, and explains its failure."""

import logging
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any, TypeVar

from baserate import resources
from baserate.count.dialect import macros
from baserate.errors import BaserateError, SourceError
from baserate.sources.database import failures
from baserate.sources.database.values import bind
from baserate.sources.database.worker import CallFailed, Overdue, Worker

RETRY_WAITS = (0.5, 3, 10)  # seconds before each new try
_CLOSE_SECONDS = 2  # for cancelling a query, and again for closing the connection

log = logging.getLogger("baserate")
T = TypeVar("T")


@dataclass(frozen=True)
class Result:
    """A query's column names and rows."""

    names: list[str]
    type_codes: list[object]  # the driver's own, from `cursor.description`
    rows: list[tuple[Any, ...]]


class Undecodable(str):
    """A value whose bytes are not UTF-8. It can be shown, but two that differ may look alike."""


def decode(raw: bytes) -> str:
    """A value's bytes as text, which is `Undecodable` if they are not UTF-8."""
    try:
        return raw.decode()
    except UnicodeDecodeError:
        return Undecodable(raw.decode(errors="replace"))


class Refused(SourceError):
    """The database was reached, and would not run a statement."""

    reason = ""  # in the database's own words


class Database(ABC):
    """A subclass speaks to the driver, on the worker's thread, and lets its exceptions through."""

    dialect: str  # a file of sql/dialects/; final once connected

    def __init__(self, name: str, timeout_seconds: int) -> None:
        self.name = name
        self.timeout_seconds = timeout_seconds
        self._worker = Worker()
        self._is_open = self._was_open = False

    @property
    def d(self) -> SimpleNamespace:
        """The dialect's macros, under the name that the SQL templates use."""
        return macros(self.dialect)

    def sql(self, name: str, /, **values: object) -> str:
        """The statement in `sql/database/<name>.sql`, in this dialect."""
        return resources.sql(f"database/{name}", d=self.d, bind=bind, **values)

    def connect(self) -> None:
        """Opens the connection, or explains why it cannot be opened."""
        self._attempt(lambda: None, "url")

    def fetch(self, statement: str, most: int, key: str | None = None) -> Result:
        """The first `most` rows of a SELECT. `key` is the setting to blame if the database refuses it."""
        return self._attempt(lambda: self._run(f"{statement}\n{self.d.limit(most)}"), key)

    def tables(self) -> list[str]:
        """The tables and views of the default schema."""
        return sorted(self._attempt(self._tables, "url"))

    def close(self) -> None:
        """Closes the connection, whatever state it is in."""
        with closing(self._worker):
            self._disconnect()

    def _attempt(self, action: Callable[[], T], key: str | None) -> T:
        """Connects if need be and runs the action. After a temporary failure it does both again."""
        waits = iter(RETRY_WAITS)
        while True:
            try:
                if not self._is_open:
                    self._call(self._open)
                    self._is_open = self._was_open = True
                return self._call(action)
            except CallFailed as failed:
                error = failed.error
                if not self._may_pass(error):
                    raise self._failed(error, key) from None
                self._wait(next(waits, None), error)

    def _call(self, action: Callable[[], T]) -> T:
        """Waits for the driver until the deadline. Cancels the query then, or on Ctrl-C or SIGTERM."""
        started = time.monotonic()
        try:
            return self._worker.call(action, self.timeout_seconds)
        except Overdue:
            self._cancel()
            raise self._too_slow() from None
        except CallFailed:
            # The server has the same limit, and each engine words it differently.
            if time.monotonic() - started >= self.timeout_seconds:
                raise self._too_slow() from None
            raise
        except BaseException:
            self._cancel()
            raise

    def _cancel(self) -> None:
        # The usual worker is busy with the query, and a request to cancel can hang too.
        with suppress(CallFailed, Overdue), closing(Worker()) as other:
            other.call(self._interrupt, _CLOSE_SECONDS)

    def _disconnect(self) -> None:
        self._is_open = False
        with suppress(CallFailed, Overdue):  # it may be closed because it broke
            self._worker.call(self._close, _CLOSE_SECONDS)

    def _may_pass(self, error: BaseException) -> bool:
        if failures.is_temporary(error):
            return True
        # Once the URL and the login have worked, any failure to connect may be a restart.
        return failures.is_disconnection(error) if self._is_open else self._was_open

    def _wait(self, seconds: float | None, error: BaseException) -> None:
        self._disconnect()
        if seconds is None:
            raise SourceError(
                f"{self.name} is unavailable, and {len(RETRY_WAITS)} more tries failed: "
                f"{failures.reason(error)} The next run goes on from the stored counts.",
                key="url",
            ) from None
        log.warning("%s is unavailable: %s Trying again in %g s.", self.name, failures.reason(error), seconds)
        time.sleep(seconds)

    def _failed(self, error: BaseException, key: str | None) -> BaserateError:
        if isinstance(error, BaserateError):
            return error
        if self._is_open:
            reason = failures.reason(error)
            refused = Refused(f"{self.name} refused a query: {reason} {failures.advice(error)}", key)
            refused.reason = reason
            return refused
        return SourceError(
            f"cannot connect to {self.name}: {failures.reason(error)} "
            "Check the URL, the login, and that the database is up and lets this machine in.",
            key="url",
        )

    def _too_slow(self) -> SourceError:
        if self._is_open:
            return SourceError(
                f"{self.name} did not answer a query within {self.timeout_seconds} s. If the database is up, "
                "index the time column, lower `chunk_days`, or raise `timeout_seconds`.",
                key="timeout_seconds",
            )
        return SourceError(
            f"cannot connect to {self.name}: it did not answer within {self.timeout_seconds} s. "
            "Check that the database is up and lets this machine in, or raise `timeout_seconds`.",
            key="url",
        )

    def _settings(self, macro: Callable[[int], str]) -> list[str]:
        return [line for line in macro(self.timeout_seconds).splitlines() if line.strip()]

    @abstractmethod
    def _interrupt(self) -> None:
        """Stops the running query, if the driver can. It alone is called from another thread."""

    @abstractmethod
    def _open(self) -> None: ...

    @abstractmethod
    def _run(self, statement: str) -> Result: ...

    @abstractmethod
    def _tables(self) -> list[str]: ...

    @abstractmethod
    def _close(self) -> None: ...
