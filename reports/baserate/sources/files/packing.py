"""From a file's bytes to its lines: compression, encoding and line ends, all told by content."""

import codecs
import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, cast

from baserate import formatting as fmt
from baserate.count.limits import LONGEST_LINE
from baserate.errors import SourceError

CHUNK = 1 << 20
DUCKDB_UNPACKS = ("none", "gzip", "zstd")

_MAGIC = {b"\x1f\x8b": "gzip", b"\x28\xb5\x2f\xfd": "zstd", b"\xfd7zXZ\0": "xz"}
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}


def shown(path: Path) -> str:
    """A path as the user would type it from here."""
    here = Path.cwd()
    short = path.relative_to(here) if path.is_relative_to(here) else path
    return fmt.one_line(str(short).encode(errors="surrogateescape").decode(errors="replace"))


def unreadable(path: Path, error: Exception) -> SourceError:
    if isinstance(error, OSError) and error.strerror:
        return SourceError(
            f"{shown(path)} cannot be read: {error.strerror}. Check that it is there, and its permissions."
        )
    return SourceError(
        f"{shown(path)} is damaged or cut short ({fmt.name(str(error), 200)}). "
        "If it is still being written, run again later; else restore it or move it away."
    )


def compression(path: Path) -> str:
    try:
        with path.open("rb") as file:
            start = file.read(10)
    except OSError as error:
        raise unreadable(path, error) from None
    if start[:3] == b"BZh" and start[4:] == b"1AY&SY":
        return "bzip2"
    return next((name for magic, name in _MAGIC.items() if start.startswith(magic)), "none")


@contextmanager
def open_bytes(path: Path) -> Iterator[io.BufferedReader]:
    """The unpacked bytes. Any failure to read them is a SourceError."""
    kind = compression(path)
    try:
        with path.open("rb") as file:
            yield file if kind == "none" else io.BufferedReader(_Unpacked(path, _unpack(file, kind)))
    except OSError as error:
        if error.filename not in (None, str(path)) or error.errno == 28:  # the copy's fault, not the log's
            raise
        raise unreadable(path, error) from None


class _Unpacked(io.RawIOBase):
    """Pieces of bytes as a file."""

    def __init__(self, path: Path, pieces: Iterator[bytes]) -> None:
        self._path, self._pieces, self._piece = path, filter(None, pieces), io.BytesIO()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: "memoryview") -> int:  # type: ignore[override]
        if size := self._piece.readinto(buffer):
            return size
        try:
            self._piece = io.BytesIO(next(self._pieces, b""))
        except Exception as error:  # each library has errors of its own
            raise unreadable(self._path, error) from None
        return self._piece.readinto(buffer)


def _unpack(file: IO[bytes], kind: str) -> Iterator[bytes]:
    if kind == "zstd":
        yield from _unpack_zstd(file)
        return
    import bz2
    import lzma

    opener = {"gzip": gzip.open, "bzip2": bz2.open, "xz": lzma.open}[kind]
    with cast(IO[bytes], opener(file)) as stream:  # type: ignore[operator]
        yield from iter(partial(stream.read, 1 << 16), b"")


def _unpack_zstd(file: IO[bytes]) -> Iterator[bytes]:
    """Frame by frame, because the library's own reader takes a file that is cut short for a whole one."""
    import zstandard

    frame = zstandard.ZstdDecompressor().decompressobj()
    for packed in iter(partial(file.read, 2048), b""):
        while packed:
            if frame.eof:
                frame = zstandard.ZstdDecompressor().decompressobj()
            yield frame.decompress(packed)
            packed = frame.unused_data if frame.eof else b""
    if not frame.eof:
        raise zlib.error("it ends in the middle of a frame")


def same_content(one: Path, other: Path) -> bool:
    with open_bytes(one) as first, open_bytes(other) as second:
        while (chunk := first.read(CHUNK)) == second.read(CHUNK):
            if not chunk:
                return True
    return False


def first_bytes(path: Path) -> bytes:
    with open_bytes(path) as file:
        return file.read(4096)


def encoding(start: bytes) -> str:
    """By the byte-order mark, or the zeros in UTF-16. What is not UTF-8 after all is met line by line."""
    if marked := next((name for mark, name in _MARKS.items() if start.startswith(mark)), None):
        return marked
    even, odd = start[0:200:2].count(0), start[1:200:2].count(0)
    if max(even, odd) > len(start[:200]) / 4 > 4 * min(even, odd):
        return "utf-16-be" if even > odd else "utf-16-le"
    return "utf-8"


class Text:
    """A file as text, with every kind of line end turned into a line feed."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.encoding = encoding(first_bytes(path))
        self.is_windows = False  # whether some of what was read so far was Windows-1252

    def lines(self) -> Iterator[tuple[int, str]]:
        """Each line with its number, and without its end."""
        with self._open() as file:
            for number, line in enumerate(iter(partial(file.readline, LONGEST_LINE + 1), ""), 1):
                if len(line) > LONGEST_LINE:
                    raise self.too_long(f"line {number:,}")
                plain = line.isascii() and "\0" not in line
                yield number, (line if plain else self._mended(line)).rstrip("\n")

    def chunks(self) -> Iterator[str]:
        with self._open() as file:
            yield from map(self._mended, iter(partial(file.read, 1 << 16), ""))

    def too_long(self, place: str) -> SourceError:
        return SourceError(
            f"{shown(self.path)}, {place}, is longer than {fmt.count(LONGEST_LINE)} characters, the most "
            "for one row. Check that the file is a log, or leave its longest fields out."
        )

    @contextmanager
    def _open(self) -> Iterator[IO[str]]:
        errors = "surrogateescape" if self.encoding == "utf-8" else "replace"
        with open_bytes(self.path) as file:
            yield io.TextIOWrapper(file, self.encoding, errors)

    def _mended(self, text: str) -> str:
        try:
            text.encode()
        except UnicodeEncodeError:
            self.is_windows = True
            raw = text.lstrip("\ufeff").encode(errors="surrogateescape")
            text = raw.decode("cp1252", errors="replace")
        # Files that were joined have a byte-order mark each; fixed-width exports pad with zeros.
        return text.replace("\ufeff", "").replace("\0", "")


def plain_ending(path: Path) -> bytes | None:
    """The last bytes of a file that is all UTF-8 with one kind of line end; None for any other.

    This reads the whole file, at a small fraction of the cost of parsing it. With mixed line ends DuckDB
    can return no rows and no error, and it does not notice that a compressed file is cut short.
    """
    decoder = codecs.getincrementaldecoder("utf-8")()
    ends: set[str] = set()
    tail = b""
    with open_bytes(path) as file:
        if file.peek(3).startswith(codecs.BOM_UTF8):
            file.read(3)
        while chunk := file.read(CHUNK):
            chunk += file.read(1) if chunk.endswith(b"\r") else b""
            ends |= _line_ends(chunk)
            if b"\0" in chunk or len(ends) > 1 or "other" in ends or not _is_utf8(chunk, decoder):
                return None
            tail = (tail + chunk[-4096:])[-4096:]
    return None if decoder.getstate()[0] else tail


def _line_ends(chunk: bytes) -> set[str]:
    if b"\r" not in chunk:
        return {"unix"} if b"\n" in chunk else set()
    return {"windows" if chunk.count(b"\r") == chunk.count(b"\r\n") == chunk.count(b"\n") else "other"}


def _is_utf8(chunk: bytes, decoder: codecs.IncrementalDecoder) -> bool:
    if chunk.isascii() and not decoder.getstate()[0]:
        return True
    try:
        return "\ufeff" not in decoder.decode(chunk)
    except UnicodeDecodeError:
        return False
