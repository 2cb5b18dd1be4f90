"""A read-only connection to any engine: it bounds each result, retries a drop, and explains a failure."""

import logging
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any, TypeVar

from baserate import formatting as fmt
from baserate import resources
from baserate.count.dialect import macros
from baserate.errors import SourceError
from baserate.redaction import redact
from baserate.sources.database.values import bind

RETRY_WAITS = (0.5, 3, 10)  # seconds before each new try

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


class Database(ABC):
    """A subclass speaks to the driver, and lets its exceptions through."""

    dialect: str  # a file of sql/dialects/; final once connected

    def __init__(self, name: str, timeout_seconds: int) -> None:
        self.name = name
        self.timeout_seconds = timeout_seconds

    @property
    def d(self) -> SimpleNamespace:
        """The dialect's macros, under the name that the SQL templates use."""
        return macros(self.dialect)

    def sql(self, name: str, /, **values: object) -> str:
        """The statement in `sql/database/<name>.sql`, in this dialect."""
        return resources.sql(f"database/{name}", d=self.d, bind=bind, **values)

    def connect(self) -> None:
        """Opens the connection, or explains why it cannot be opened."""
        try:
            self._open()
        except Exception as error:
            raise SourceError(
                f"cannot connect to {self.name}: {_reason(error)} "
                "Check the URL, the login, and that the database is up and lets this machine in.",
                key="url",
            ) from None

    def fetch(self, statement: str, most: int, key: str | None = None) -> Result:
        """The first `most` rows of a SELECT. `key` is the setting to blame if the database refuses it."""
        return self._attempt(lambda: self._run(f"{statement}\n{self.d.limit(most)}"), key)

    def tables(self) -> list[str]:
        """The tables and views of the default schema."""
        return sorted(self._attempt(self._tables, "url"))

    def close(self) -> None:
        """Closes the connection, whatever state it is in."""
        with suppress(Exception):  # it may be closed because it broke
            self._close()

    def _attempt(self, action: Callable[[], T], key: str | None) -> T:
        waits = iter(RETRY_WAITS)
        connected = True
        while True:
            started = time.monotonic()
            try:
                if not connected:
                    self._open()
                    connected = True
                return action()
            except Exception as error:
                # Each engine words a timeout differently, and a driver's own looks like a drop.
                if connected and time.monotonic() - started >= self.timeout_seconds:
                    raise self._too_slow() from None
                if connected and not self._dropped(error):
                    raise Refused(
                        f"{self.name} refused a query: {_reason(error)} "
                        "Check the source's settings; `baserate run --show-sql` prints the counting query.",
                        key=key,
                    ) from None
                self._wait(next(waits, None), error)
                connected = False

    def _wait(self, seconds: float | None, error: Exception) -> None:
        self.close()
        if seconds is None:
            raise SourceError(
                f"the connection to {self.name} was lost, and {len(RETRY_WAITS)} more tries failed: "
                f"{_reason(error)} The next run goes on from the stored counts.",
                key="url",
            ) from None
        log.warning("The connection to %s was lost. Trying again in %g s.", redact(self.name), seconds)
        time.sleep(seconds)

    def _too_slow(self) -> SourceError:
        return SourceError(
            f"{self.name} did not answer a query within {self.timeout_seconds} s. "
            "Index the time column, lower `chunk_days`, or raise `timeout_seconds`.",
            key="timeout_seconds",
        )

    def _settings(self, macro: Callable[[int], str]) -> list[str]:
        return [line for line in macro(self.timeout_seconds).splitlines() if line.strip()]

    @contextmanager
    def _interrupting(self, interrupt: Callable[[], object]) -> Iterator[None]:
        """The timeout of an engine that runs in this process."""
        timer = threading.Timer(self.timeout_seconds, interrupt)
        timer.start()
        try:
            yield
        finally:
            timer.cancel()

    def _dropped(self, error: Exception) -> bool:
        return False

    @abstractmethod
    def _open(self) -> None: ...

    @abstractmethod
    def _run(self, statement: str) -> Result: ...

    @abstractmethod
    def _tables(self) -> list[str]: ...

    @abstractmethod
    def _close(self) -> None: ...


def _reason(error: BaseException) -> str:
    """The driver's own words, without the statement that it or SQLAlchemy appends."""
    error = getattr(error, "orig", None) or error
    numbered = len(error.args) == 2 and isinstance(error.args[0], int)
    text = str(getattr(error, "message", None) or (error.args[1] if numbered else error))
    # Scrubbed before it is cut, or half a password could be left.
    text = " ".join(redact(text).split("\nLINE ")[0].split()) or type(error).__name__
    return fmt.name(text, longest=400).rstrip(".") + "."
