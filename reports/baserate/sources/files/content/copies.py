"""Temporary copies of files, in a form that DuckDB reads."""

import hashlib
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path

from baserate.errors import writing_temporary
from baserate.sources.files.content import zip_files
from baserate.sources.files.content.compression import compression_of, read_chunks
from baserate.sources.files.messages import unreadable


def copy_once(scratch: Path, path: Path, form: str, write: Callable[[Path], None]) -> Path:
    """The copy of a file in the named form. Unless this run has made it already, `write` does."""
    try:
        status = zip_files.on_disk(path).stat()
    except OSError as error:
        raise unreadable(path, error) from None
    key = ascii((path, status.st_size, status.st_mtime_ns, status.st_ino, form))
    copy = scratch / f"copy-{hashlib.sha256(key.encode()).hexdigest()[:32]}"
    with writing_temporary(scratch):
        if not copy.exists():
            scratch.mkdir(parents=True, exist_ok=True)
            write(unfinished := copy.with_suffix(".part"))
            unfinished.replace(copy)
    return copy


def temporary_path(scratch: Path) -> Path:
    """A new, empty file in the scratch folder."""
    with writing_temporary(scratch):
        scratch.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(prefix="copy-", dir=scratch, delete=False) as file:
            return Path(file.name)


def write_temporary(scratch: Path, chunks: Iterable[bytes]) -> Path:
    """A new file in the scratch folder, with this content."""
    path = temporary_path(scratch)
    with writing_temporary(scratch):
        write_chunks(path, chunks)
    return path


def write_chunks(target: Path, chunks: Iterable[bytes]) -> None:
    """Writes a file from its pieces."""
    with target.open("wb") as file:
        file.writelines(chunks)


def unpacked(scratch: Path, path: Path) -> Path:
    """The file itself if any library can open it as it is; else a copy that is not compressed."""
    if duckdb_can_open(path) and not compression_of(path):
        return path
    return copy_once(scratch, path, "unpacked", lambda target: write_chunks(target, read_chunks(path)))


def duckdb_can_open(path: Path) -> bool:
    """DuckDB knows only gzip and zstd, takes a backslash for a separator, and needs a name in UTF-8."""
    has_odd_name = any("\\" in part or not part.isprintable() for part in path.parts[1:])
    return compression_of(path) in (None, "gz", "zst") and not has_odd_name and not zip_files.is_member(path)
