"""Finds the logs that a path or a glob reaches on this machine, in folders and in zip archives."""

import glob
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path

from baserate.errors import SourceError
from baserate.own_files import is_own_output, starts_as_own_output
from baserate.sources.files.content import zip_files
from baserate.sources.files.content.compression import first_bytes
from baserate.sources.files.listing import table_formats
from baserate.sources.files.messages import display_path

# Hidden files, what Spark and Hadoop leave beside their output, editors' locks, downloads and notes.
NOT_A_LOG = re.compile(
    r"\..*|~\$.*|.*~|#.*#|.*\.(swp|tmp|part|crdownload|crc|_COPYING_)|Thumbs\.db|desktop\.ini|__MACOSX"
    r"|_(SUCCESS|DONE|FAILED|temporary|metadata|common_metadata|spark_metadata|delta_log)|_(started|committed)_.*"
    r"|(README|LICEN[CS]E|NOTICE)(\.(md|txt|rst))?",
    re.IGNORECASE | re.DOTALL,
)


def names_in(folder: Path) -> list[str] | None:
    """The names in a folder; None if there is no such folder."""
    with suppress(OSError):
        return os.listdir(folder)  # noqa: PTH208
    return [] if os.path.isdir(folder) else None  # noqa: PTH112


def absolute(path: Path) -> Path:
    """The absolute path without `..`. Links are not resolved, since a link may outlast its target."""
    return Path(os.path.normpath(path.absolute()))


def split_glob(pattern: Path) -> tuple[Path, str]:
    """The longest start of a pattern that exists as written, and the glob that follows it."""
    root = next(each for each in (pattern, *pattern.parents) if os.path.lexists(each))
    return root, "" if root == pattern else str(pattern.relative_to(root))


def expand(pattern: Path, ignore: Sequence[Path] = ()) -> Iterator[Path]:
    """The paths that an absolute pattern reaches, without those in `ignore` and those that are no logs."""
    root, rest = split_glob(pattern)
    ignored = tuple(f"{form}{os.sep}" for path in ignore for form in (absolute(path), path.resolve()))
    if not root.is_dir():
        logs = _zipped_logs(root, rest)
        yield from (path for path in logs if not f"{path}{os.sep}".startswith(ignored))
        yield from [] if logs or rest else [root]
        return
    # Path.glob would follow other rules for `**` and hidden files in each Python version.
    for match in glob.glob(rest, root_dir=root, recursive=True) if rest else [""]:  # noqa: PTH207
        if not any(map(NOT_A_LOG.fullmatch, Path(match).parts)):
            wanted = (path for path in _walk(root / match) if not f"{path}{os.sep}".startswith(ignored))
            yield from (path for path in wanted if not is_own_output(path))


def _walk(path: Path, ancestors: tuple[Path, ...] = ()) -> Iterator[Path]:
    if not path.is_dir():
        yield from _zipped_logs(path) or [path]
    elif (real := path.resolve()) not in ancestors:
        for child in path.iterdir():
            if not NOT_A_LOG.fullmatch(child.name):
                yield from _walk(child, (*ancestors, real))


def _zipped_logs(archive: Path, pattern: str = "") -> list[Path]:
    """The logs in a zip archive that a name, a folder or a glob leads to."""
    places = [path.relative_to(archive) for path in zip_files.members(archive)]
    places = [each for each in places if each == Path(pattern)] or [
        each
        for each in places
        if not pattern or any(fnmatchcase(str(part), pattern) for part in (each, *each.parents[:-1]))
    ]
    if any(map(table_formats.is_metadata, places)):
        raise SourceError(
            f"{display_path(archive)} holds a Delta, Iceberg or Hudi table, whose files also have rows that "
            "were replaced or deleted. Unpack it, and name the table's folder."
        )
    logs = [archive / each for each in places if not any(map(NOT_A_LOG.fullmatch, each.parts))]
    return [path for path in logs if not _is_zipped_output(path)]


def _is_zipped_output(path: Path) -> bool:
    with suppress(SourceError):  # the count will come upon it too
        return starts_as_own_output(first_bytes(path))
    return False
