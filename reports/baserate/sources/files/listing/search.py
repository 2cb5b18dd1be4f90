"""Turns paths, globs and URLs into a list of logs."""

import os
import stat
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from functools import cache
from itertools import takewhile
from pathlib import Path

from baserate import formatting as fmt
from baserate import urls
from baserate.errors import SourceError
from baserate.sources.files.content import zip_files
from baserate.sources.files.content.compression import SUFFIXES, same_content
from baserate.sources.files.listing import folders
from baserate.sources.files.listing.bucket import Bucket
from baserate.sources.files.listing.cache import fetch_copies
from baserate.sources.files.listing.delta import DeltaTable
from baserate.sources.files.listing.table_formats import TableFolder, TableFolders
from baserate.sources.files.log_file import LogFile, original
from baserate.sources.files.messages import display_path, unreadable


def find_files(
    patterns: Sequence[Path], cache_folder: Path, ignore: Sequence[Path] = ()
) -> tuple[list[LogFile], list[str]]:
    """Each file that the patterns reach, once and in order, and notes on what was left out.

    Those that must be read from a copy are given a path in `cache_folder`, and are not fetched yet.
    """
    volume = cache(lambda bucket: _Volume(bucket and Bucket(bucket, cache_folder), cache_folder))
    named: dict[Path, LogFile] = {}
    try:
        for pattern in patterns:
            named |= volume(Path(*pattern.parts[:2]) if urls.scheme(pattern) else None).files(pattern, ignore)
        found: dict[object, LogFile] = {}
        for file in map(named.__getitem__, sorted(named)):
            found.setdefault(_identity(file), file)
    except OSError as error:
        raise unreadable(Path(error.filename or patterns[0]), error) from None
    ignored = set(ignore)
    return _without_compressed_copies([file for file in found.values() if file.path not in ignored])


def has_wildcard(pattern: Path | str) -> bool:
    """Whether a pattern may be a glob."""
    return bool(set("*?[") & set(str(pattern)))


def has_moved(file: LogFile) -> bool:
    """Whether a listed file has since been removed, cut back or replaced by another. It may have grown."""
    if file.is_versioned:
        return False
    try:
        now = zip_files.on_disk(file.path).stat()
    except OSError as error:
        return isinstance(error, FileNotFoundError)
    if zip_files.is_member(file.path):
        return now.st_mtime_ns != file.modified
    return now.st_size < file.size or (now.st_ino != file.inode and now.st_mtime_ns != file.modified)


class _Volume:
    """This machine, or one bucket."""

    def __init__(self, bucket: Bucket | None, cache_folder: Path) -> None:
        self._bucket = bucket
        self._tables = TableFolders(bucket.names_in if bucket else folders.names_in)
        self._current = cache(lambda folder: DeltaTable(folder, bucket, cache_folder).files())

    def files(self, pattern: Path, ignore: Sequence[Path]) -> dict[Path, LogFile]:
        """What a pattern reaches, by path or URL. In a Delta table, that is only its current files."""
        if self._bucket:
            root = Path(*takewhile(lambda part: not has_wildcard(part), pattern.parts))
            glob = pattern.parts[len(root.parts) :]
            stored = _matching(self._bucket.objects(root), root, glob)
            stored = {url: file for url, file in stored.items() if _may_be_log(url, root)}
        else:
            root, rest = folders.split_glob(pattern := folders.absolute(pattern))
            glob, stored = Path(rest).parts, dict(_on_this_machine(folders.expand(pattern, ignore)))
            self._check_links(stored)
        tables = {path: self._tables.around(path.parent) for path in stored}
        owners = {path: table for path, table in tables.items() if table and table.owns(path, root)}
        found = {path: file for path, file in stored.items() if path not in owners}
        # A table's log says which files it has, even if none of them is there.
        around = None if stored or glob else self._tables.around(root)
        for table in sorted({*owners.values(), *([around] if around else [])}):
            found |= self._of_table(table, root, glob)
        return found

    def _check_links(self, paths: Iterable[Path]) -> None:
        """Refuses a link to a part of a table, through which the table itself would not be seen."""
        real_folder = cache(Path.resolve)
        for path in paths:
            real = path.resolve() if path.is_symlink() else real_folder(path.parent) / path.name
            table = self._tables.around(real.parent)
            if table and table.owns(real, real) and not self._tables.around(path.parent):
                raise SourceError(
                    f"{display_path(path)} is a link into the {table.format} table "
                    f"{display_path(table.path)}, whose files also hold deleted rows. Name the table itself."
                )

    def _of_table(self, table: TableFolder, root: Path, glob: Sequence[str]) -> dict[Path, LogFile]:
        if table.format != "Delta":
            raise table.refusal()
        if not (current := self._current(table.path)):
            raise SourceError(
                f"{display_path(table.path)} is a Delta table with no rows. Run again once it has some."
            )
        return {root: current[root]} if root in current and not glob else _matching(current, root, glob)


def _on_this_machine(paths: Iterable[Path]) -> Iterator[tuple[Path, LogFile]]:
    for path in paths:
        status = _status(stored := zip_files.on_disk(path))
        if status and stat.S_ISREG(status.st_mode):
            size = status.st_size if stored == path else zip_files.size_of(path)
            yield path, LogFile(path, size, status.st_mtime_ns, status.st_ino)


def _identity(file: LogFile) -> object:
    """What a file and the links to it have in common."""
    if file.is_versioned:
        return file.path
    status = _status(stored := zip_files.on_disk(file.path))
    return (status.st_dev, file.inode, file.path.relative_to(stored)) if status and file.inode else file.path


def _matching(files: Mapping[Path, LogFile], root: Path, glob: Sequence[str]) -> dict[Path, LogFile]:
    start, depth = root.parts, len(root.parts)
    return {
        path: file
        for path, file in files.items()
        if path.parts[:depth] == start and _matches(glob, path.parts[depth:])
    }


def _matches(glob: Sequence[str], parts: Sequence[str]) -> bool:
    """As on this machine: `**` stands for any folders, and a folder that matches brings all that it holds."""
    if not glob:
        return True
    if glob[0] == "**":
        return any(_matches(glob[1:], parts[skipped:]) for skipped in range(len(parts)))
    is_named = bool(parts) and (parts[0] == glob[0] or fnmatchcase(parts[0], glob[0]))
    return is_named and _matches(glob[1:], parts[1:])


def _may_be_log(url: Path, root: Path) -> bool:
    return not any(map(folders.NOT_A_LOG.fullmatch, url.parts[len(root.parts) :]))


def _status(path: Path) -> os.stat_result | None:
    try:
        return path.stat()
    except FileNotFoundError:  # a dead link, or a log that was rotated a moment ago
        return None


def _without_compressed_copies(files: list[LogFile]) -> tuple[list[LogFile], list[str]]:
    """`gzip --keep`, `unzip` and a rotation that is half done leave the same rows under two names."""
    by_path = {original(file.path): file for file in files}
    copies = [
        file.path
        for path, file in sorted(by_path.items())
        if path.suffix[1:].lower() in SUFFIXES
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
    fetch_copies([compressed, plain])
    try:
        return same_content(compressed.path, plain.path)
    except SourceError:  # it may still be being written
        return compressed.modified >= plain.modified and not has_moved(plain)
