"""The files that a run keeps beside the store."""

import shutil
from collections.abc import Collection
from pathlib import Path


def companions(path: Path) -> list[Path]:
    """The store's file, and the files that a run makes beside it."""
    copy = working_copy_of(path)
    return [path, lock_of(path), copy, write_ahead_log(copy), cache_of(path)]


def lock_of(path: Path) -> Path:
    """The file that a run locks."""
    return path.with_name(f"{path.name}.lock")


def working_copy_of(path: Path) -> Path:
    """The copy that a run writes to, and then renames into place."""
    return path.with_name(f"{path.name}.working")


def cache_of(path: Path) -> Path:
    """The folder beside the store in which each source keeps what it has fetched."""
    return path.with_name(f"{path.name}.cache")


def clear_cache(path: Path, except_sources: Collection[str] = ()) -> None:
    """Deletes what the sources of the store at `path` have fetched."""
    for folder in cache_of(path).glob("*"):
        if folder.name not in except_sources:
            shutil.rmtree(folder)


def write_ahead_log(path: Path) -> Path:
    """Where DuckDB keeps a file's write-ahead log."""
    return path.with_name(f"{path.name}.wal")
