"""Reads a file's bytes, decompressed."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import zip_longest
from pathlib import Path
from typing import IO, Literal

from baserate.count.limits import LONGEST_LINE
from baserate.errors import BaserateError
from baserate.sources.files.content import zip_files
from baserate.sources.files.messages import unreadable

Compression = Literal["gz", "zst", "bz2", "xz"]

# DuckDB and xopen both go by a file's name unless they are told its compression.
_SIGNATURES: dict[Compression, bytes] = {
    "gz": rb"\x1f\x8b",
    "zst": rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18",  # a frame, or a skippable frame
    "bz2": rb"BZh\d1AY&SY",
    "xz": rb"\xfd7zXZ\0",
}
SUFFIXES = tuple(_SIGNATURES)  # of compressed files' names, without the dot
CHUNK = 1 << 16


def compression_of(path: Path) -> Compression | None:
    """How a file is compressed, by its content."""
    with _open_stored(path) as file:
        start = file.read(10)
    return next((name for name, signature in _SIGNATURES.items() if re.match(signature, start)), None)


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    """Opens a file for reading. Any error in the `with` block is blamed on the file, so only read in it."""
    compression = compression_of(path)
    with _open_stored(path) as stored:
        if compression:
            from xopen import xopen

            with xopen(stored, "rb", format=compression, threads=0) as file:
                yield file
        else:
            yield stored


@contextmanager
def _open_stored(path: Path) -> Iterator[IO[bytes]]:
    try:
        with zip_files.open_member(path) if zip_files.is_member(path) else path.open("rb") as file:
            yield file
    except BaserateError:
        raise
    except Exception as error:  # each decompressor has error classes of its own
        raise unreadable(path, error) from None


def first_bytes(path: Path) -> bytes:
    """The first 4,096 bytes. Stores hold hashes of them, to recognise a file that was renamed."""
    with open_bytes(path) as file:
        return file.read(4096)


def last_bytes(path: Path, most: int) -> bytes:
    """The end of a file that is not compressed."""
    with open_bytes(path) as file:
        file.seek(max(0, file.seek(0, io.SEEK_END) - most))
        return file.read(most)


def read_chunks(path: Path) -> Iterator[bytes]:
    """The content, in chunks that end at a line break, unless a line is many megabytes long."""
    with open_bytes(path) as file:
        while chunk := file.read(CHUNK):
            yield chunk + file.readline(4 * LONGEST_LINE)


def same_content(one: Path, other: Path) -> bool:
    """Whether two files are equal once decompressed."""
    return all(first == second for first, second in zip_longest(read_chunks(one), read_chunks(other)))
