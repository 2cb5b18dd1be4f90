"""The copies of a source's objects on this machine: fetched when they are needed, and kept while they fit.

Any of it may be deleted between runs. It is then fetched again.
"""

import os
import shutil
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from typing import Self

from baserate.count.plan import Plan
from baserate.errors import FetchError
from baserate.sources.files.log_file import COPIES, LogFile, copy_folder
from baserate.sources.location import Request

_AT_ONCE = 8  # downloads


@dataclass(frozen=True)
class Cache:
    """One source's folder of copies. Those of its log are held to `most_bytes`, unless a count needs more."""

    folder: Path
    most_bytes: int

    @classmethod
    def of(cls, plan: Plan, request: Request, scratch: Path) -> Self:
        """The nightly job's own cache. Any other command gets a temporary one, which links to its files."""
        own, folder = request.cache and request.cache / plan.name, temporary_cache(scratch)
        if own and request.holds_lock:
            folder = own
        elif own and not request.is_trial:
            with suppress(OSError):  # what is not linked will be fetched
                shutil.copytree(own, folder, copy_function=os.symlink, dirs_exist_ok=True)
        return cls(folder, int(plan.log.cache_mb * 1_000_000))

    def fitting(self, files: Sequence[LogFile], at_least: int = 0) -> int:
        """How many of the first files to read together: half the cache, so that the group before stays too.

        Files on this machine take no room, so they are always one group.
        """
        room = max(self.most_bytes // 2, at_least)
        return max(sum(total <= room for total in accumulate(map(bytes_to_fetch, files))), 1)

    def trim(self, needed: Sequence[LogFile], others: Iterable[LogFile], exempt: Collection[LogFile]) -> bool:
        """Leaves room for the `needed`, and keeps the first `others` that fit. Says if it deleted any."""
        there = entries_of(self.folder / COPIES)
        kept = {copy_folder(file.path) for file in (*needed, *exempt)}
        room = self.most_bytes - sum(map(bytes_to_fetch, needed))
        for file in others if there else ():
            if (name := copy_folder(file.path)) in there and name not in kept and file.size <= room:
                kept.add(name)
                room -= file.size
        for name in there - kept:
            shutil.rmtree(self.folder / COPIES / name, ignore_errors=True)
        return bool(there - kept)


def temporary_cache(scratch: Path) -> Path:
    """The cache's folder for a command that keeps nothing."""
    return scratch / "cache"


def bytes_to_fetch(file: LogFile) -> int:
    """The room that a file takes in the cache."""
    return file.size if file.write_copy else 0


def entries_of(folder: Path) -> set[str]:
    """What a folder of the cache holds. It is made only when something is written to it."""
    return {each.name for each in folder.iterdir()} if folder.is_dir() else set()


def fetch_copies(files: Iterable[LogFile]) -> None:
    """Makes the copies that are not there yet."""
    if wanted := {file.path: file for file in files if file.write_copy and not file.path.exists()}:
        pool = ThreadPoolExecutor(_AT_ONCE)
        try:
            list(pool.map(_fetch_copy, wanted.values()))
        finally:
            pool.shutdown(cancel_futures=True)


def _fetch_copy(file: LogFile) -> None:
    assert file.write_copy
    write_whole(file.path, file.write_copy, file.modified)


def write_whole(path: Path, write: Callable[[Path], None], modified: int) -> None:
    """Makes a copy that appears whole or not at all, with this time."""
    unfinished = path.with_name(".part")
    with writing_cache(path):
        unfinished.parent.mkdir(parents=True, exist_ok=True)
        unfinished.unlink(missing_ok=True)  # it may be a link into another run's cache
        try:
            write(unfinished)
            os.utime(unfinished, ns=(modified, modified))
            unfinished.replace(path)
        finally:
            unfinished.unlink(missing_ok=True)


@contextmanager
def writing_cache(path: Path) -> Iterator[None]:
    """Explains any OSError in the block as a failure to write at this place in the cache."""
    try:
        yield
    except OSError as error:
        raise FetchError(
            f"{path} cannot be written: {error.strerror or error}. "
            "Check that the place is writable and has room, or lower `cache_mb`."
        ) from None
