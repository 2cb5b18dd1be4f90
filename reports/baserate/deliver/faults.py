"""Lets each step at the end of a night fail alone."""

from collections.abc import Iterator
from contextlib import contextmanager

from baserate import formatting as fmt
from baserate.deliver.files import IF_NOT_WRITTEN, NotWritten
from baserate.errors import BaserateError
from baserate.redaction import redact


class Faults:
    """Collects an error line for each fault. Files that were not written for one cause share a line."""

    def __init__(self) -> None:
        self._lines: list[str] = []
        self._not_written: dict[str, NotWritten] = {}

    @property
    def lines(self) -> list[str]:
        """The error lines so far."""
        return [*map(str, self._not_written.values()), *dict.fromkeys(self._lines)]

    def add(self, *lines: str) -> None:
        """Adds error lines. One that repeats is shown once."""
        self._lines += lines

    @contextmanager
    def caught(self, failure: str) -> Iterator[None]:
        """Turns an exception into a line. `failure` leads it, unless the error names its own place."""
        try:
            yield
        except NotWritten as error:
            earlier = self._not_written.get(error.cause)
            paths = [*(earlier.paths if earlier else ()), *error.paths]
            self._not_written[error.cause] = NotWritten(paths, error.cause)
        except BaserateError as error:
            self.add(str(error))
        except Exception as error:
            self.add(f"{failure}: {explain(error)}")


def explain(error: Exception) -> str:
    """The cause and the fix of an error that has no message of ours."""
    if isinstance(error, OSError) and error.strerror:
        return f"{error.strerror}. {IF_NOT_WRITTEN}"
    cause = fmt.name(redact(f"{type(error).__name__}: {error}"), 300).rstrip(".: ")
    return f"{cause}. This is probably a bug in baserate. Please report it."
