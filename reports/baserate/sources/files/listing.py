"""Turns files, globs, folders and zip archives into a list of logs."""

import glob
import os
import re
import stat
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from baserate import formatting as fmt
from baserate.errors import SourceError
from baserate.own_files import is_own_output, starts_as_own_output
from baserate.sources.files import zip_files
from baserate.sources.files.compression import first_bytes, same_content
from baserate.sources.files.messages import display_path, unreadable

# Hidden files, what Spark and Hadoop leave beside their output, editors' locks, downloads and notes.
_NOT_A_LOG = re.compile(
    r"\..*|~\$.*|.*~|#.*#|.*\.(swp|tmp|part|crdownload|crc|_COPYING_)|Thumbs\.db|desktop\.ini|__MACOSX"
    r"|_(SUCCESS|DONE|FAILED|temporary|metadata|common_metadata|spark_metadata|delta_log)|_(started|committed)_.*"
    r"|(README|LICEN[CS]E|NOTICE)(\.(md|txt|rst))?",
    re.IGNORECASE | re.DOTALL,
)
_COMPRESSED_SUFFIXES = {".gz", ".zst", ".bz2", ".xz"}


@dataclass(frozen=True)
class LogFile:
    """A file as it was when it was listed. One in a zip archive has the archive's time and inode."""

    path: Path
    size: int
    modified: int  # nanoseconds since 1970
    inode: int = 0


def find_files(patterns: list[Path], ignore: Sequence[Path] = ()) -> tuple[list[LogFile], list[str]]:
    """Each real file that the patterns reach, once and in order, and notes on what was left out."""
    found: dict[object, LogFile] = {}
    try:
        for path in sorted({path for pattern in patterns for path in _expand(absolute(pattern), ignore)}):
            status = _status(stored := zip_files.on_disk(path))
            if status and stat.S_ISREG(status.st_mode):
                place = path.relative_to(stored)
                identity = (status.st_dev, status.st_ino, place) if status.st_ino else path
                size = status.st_size if stored == path else zip_files.size_of(path)
                found.setdefault(identity, LogFile(path, size, status.st_mtime_ns, status.st_ino))
    except OSError as error:
        raise unreadable(Path(error.filename or patterns[0]), error) from None
    return _without_compressed_copies(list(found.values()))


def has_moved(file: LogFile) -> bool:
    """Whether a listed file has since been removed, cut back or replaced by another. It may have grown."""
    try:
        now = zip_files.on_disk(file.path).stat()
    except OSError as error:
        return isinstance(error, FileNotFoundError)
    if zip_files.is_member(file.path):
        return now.st_mtime_ns != file.modified
    return now.st_size < file.size or (now.st_ino != file.inode and now.st_mtime_ns != file.modified)


def absolute(path: Path) -> Path:
    """The absolute path without `..`. Links are not resolved, since a link may outlast its target."""
    return Path(os.path.normpath(path.absolute()))


def split_glob(pattern: Path) -> tuple[Path, str]:
    """The longest start of a pattern that exists as written, and the glob that follows it."""
    root = next(each for each in (pattern, *pattern.parents) if os.path.lexists(each))
    return root, "" if root == pattern else str(pattern.relative_to(root))


def _expand(pattern: Path, ignore: Sequence[Path]) -> Iterator[Path]:
    root, rest = split_glob(pattern)
    ignored = tuple(f"{form}{os.sep}" for path in ignore for form in (absolute(path), path.resolve()))
    if not root.is_dir():
        logs = _zipped_logs(root, rest)
        yield from (path for path in logs if not f"{path}{os.sep}".startswith(ignored))
        yield from [] if logs or rest else [root]
        return
    # Path.glob would follow other rules for `**` and hidden files in each Python version.
    for match in glob.glob(rest, root_dir=root, recursive=True) if rest else [""]:  # noqa: PTH207
        if not any(map(_NOT_A_LOG.fullmatch, Path(match).parts)):
            wanted = (path for path in _walk(root / match) if not f"{path}{os.sep}".startswith(ignored))
            yield from (path for path in wanted if not is_own_output(path))


def _walk(path: Path, ancestors: tuple[Path, ...] = ()) -> Iterator[Path]:
    if not path.is_dir():
        yield from _zipped_logs(path) or [path]
    elif (real := path.resolve()) not in ancestors:
        if (path / "_delta_log").is_dir():
            raise _is_delta(path)
        for child in path.iterdir():
            if not _NOT_A_LOG.fullmatch(child.name):
                yield from _walk(child, (*ancestors, real))


def _zipped_logs(archive: Path, pattern: str = "") -> list[Path]:
    """The logs in a zip archive that a name, a folder or a glob leads to."""
    places = [path.relative_to(archive) for path in zip_files.members(archive)]
    places = [each for each in places if each == Path(pattern)] or [
        each
        for each in places
        if not pattern or any(fnmatchcase(str(part), pattern) for part in (each, *each.parents[:-1]))
    ]
    if any("_delta_log" in each.parts for each in places):
        raise _is_delta(archive)
    logs = [archive / each for each in places if not any(map(_NOT_A_LOG.fullmatch, each.parts))]
    return [path for path in logs if not _is_zipped_output(path)]


def _is_zipped_output(path: Path) -> bool:
    with suppress(SourceError):  # the count will come upon it too
        return starts_as_own_output(first_bytes(path))
    return False


def _is_delta(path: Path) -> SourceError:
    return SourceError(
        f"{display_path(path)} is a Delta table, whose files also hold rows that were replaced or "
        "deleted. Export it as plain Parquet, or query it through a database."
    )


def _status(path: Path) -> os.stat_result | None:
    try:
        return path.stat()
    except FileNotFoundError:  # a dead link, or a log that was rotated a moment ago
        return None


def _without_compressed_copies(files: list[LogFile]) -> tuple[list[LogFile], list[str]]:
    """`gzip --keep`, `unzip` and a rotation that is half done leave the same rows under two names."""
    by_path = {file.path: file for file in files}
    copies = [
        path
        for path, file in sorted(by_path.items())
        if path.suffix.lower() in _COMPRESSED_SUFFIXES
        and (plain := by_path.get(path.with_suffix("")))
        and _is_copy(file, plain)
    ]
    copies += _unpacked_members(files)
    notes = [
        f"Left out {fmt.listing(map(display_path, copies))}: the same rows are there without compression."
    ]
    return [file for file in files if file.path not in copies], notes if copies else []


def _unpacked_members(files: list[LogFile]) -> list[Path]:
    """The members of zip archives that are also listed outside them, with the same name and content."""
    alike = defaultdict(list)
    for file in files:
        alike[file.path.name, file.size].append(file)
    found = []
    for group in (group for group in alike.values() if len(group) > 1):
        zipped = [file for file in group if zip_files.is_member(file.path)]
        plain = set(group).difference(zipped)
        found += [file.path for file in zipped if any(_is_copy(file, other) for other in plain)]
    return found


def _is_copy(compressed: LogFile, plain: LogFile) -> bool:
    try:
        return same_content(compressed.path, plain.path)
    except SourceError:  # it may still be being written
        return compressed.modified >= plain.modified and not has_moved(plain)
