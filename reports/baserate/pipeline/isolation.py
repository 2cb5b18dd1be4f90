"""Keeps a fault that nobody foresaw within the source that met it."""

import tempfile
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb

from baserate import formatting as fmt
from baserate.errors import BaserateError, SourceError, is_failed_spill, temporary_folder_error
from baserate.redaction import redact
from baserate.store.file.damage import cause_of


@contextmanager
def failing_alone() -> Iterator[None]:
    """Turns any error into a `BaserateError`, unless it ends the run: an interrupt, or a broken store."""
    try:
        yield
    except (BaserateError, duckdb.InterruptException, duckdb.FatalException):
        raise
    except (MemoryError, duckdb.OutOfMemoryException):
        raise SourceError("it ran out of memory. Give the job more, or use fewer segments.") from None
    except OSError as error:
        # The errors of a log and of the store are explained where they arise, so this is a temporary file's.
        raise temporary_folder_error(Path(tempfile.gettempdir()), error.strerror or str(error)) from None
    except Exception as error:
        if str(error) == "Query interrupted":  # how DuckDB passes on a signal
            raise
        if is_failed_spill(str(error)):
            raise temporary_folder_error(Path(tempfile.gettempdir()), cause_of(error)) from None
        place = traceback.extract_tb(error.__traceback__)[-1]
        cause = fmt.name(redact(str(error)).partition("\n")[0], 300)
        raise SourceError(
            f"baserate met an unexpected fault ({type(error).__name__} in {Path(place.filename).name}, line "
            f"{place.lineno}: {cause}). Please report it."
        ) from None
