"""How messages name a file, and the errors for one that cannot be read."""

import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import duckdb

from baserate import formatting as fmt
from baserate import urls
from baserate.count.limits import LONGEST_LINE
from baserate.errors import BaserateError, OutOfMemory, SourceError, is_failed_spill, temporary_folder_error
from baserate.sources.files.log_file import original

IF_DAMAGED = "If it is still being written, run again later; else restore it or move it away."


def display_path(path: Path) -> str:
    """A path as the user would type it in the current folder."""
    return fmt.one_line(short_name(path, Path.cwd()))


def short_name(path: Path, folder: Path) -> str:
    """A file's own path or URL. It is relative to `folder` where it can be, so that the folder can move."""
    path = original(path)
    return path_text(urls.as_text(path.relative_to(folder) if path.is_relative_to(folder) else path))


def path_text(path: Path | str) -> str:
    """A path as text that can be stored and printed. A byte that is not UTF-8 is spelled out, as in \\xe9."""
    return str(path).encode(errors="surrogateescape").decode(errors="backslashreplace")


def unreadable(path: Path, error: Exception) -> SourceError:
    """The error for a file that cannot be opened or decompressed."""
    if isinstance(error, OSError) and error.strerror:
        return SourceError(
            f"{display_path(path)} cannot be read: {error.strerror}. "
            "Check that it is there, and its permissions."
        )
    return SourceError(
        f"{display_path(path)} is damaged or cut short ({fmt.name(str(error), 200)}). {IF_DAMAGED}"
    )


def line_too_long(path: Path, line: int) -> SourceError:
    """The error for a line that is past the limit."""
    return SourceError(
        f"{display_path(path)}, line {line:,}, is longer than {fmt.count(LONGEST_LINE)} characters, the most "
        "for one row. Check that the file is a log, or leave its longest fields out."
    )


@contextmanager
def explaining_errors(paths: Mapping[Path, Path]) -> Iterator[None]:
    """Turns DuckDB's errors into the user's. `paths` gives the user's file for each one that DuckDB reads."""
    try:
        yield
    except duckdb.InterruptException:
        raise KeyboardInterrupt from None
    except duckdb.Error as error:
        raise _query_failed(error, paths) from None


def _query_failed(error: duckdb.Error, paths: Mapping[Path, Path]) -> BaserateError:
    text = str(error)
    cause = text.partition("\n")[0]
    for path in paths.values():
        cause = cause.replace(str(path), urls.as_text(original(path)))
    cause = fmt.name(cause, 300)
    if is_failed_spill(text):
        return temporary_folder_error(Path(tempfile.gettempdir()), cause)
    if isinstance(error, duckdb.OutOfMemoryException) or "No space left" in text:
        return OutOfMemory(
            f"counting ran out of memory or disk ({cause}). Free some, or count fewer files or segments."
        )
    named = [path for stored, path in paths.items() if str(stored) in text] or list(paths.values())
    return SourceError(
        f"{fmt.listing(map(display_path, named), last='or') or 'the DataFrame'} cannot be read ({cause}). "
        "If it is still being written, run again later; else save it again or move it away."
    )
