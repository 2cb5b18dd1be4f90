"""Reads a file as text, and makes a UTF-8 copy of one that DuckDB would misread."""

import codecs
import io
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple, TextIO

from baserate import formatting as fmt
from baserate.count.limits import LONGEST_LINE
from baserate.decoding import ISO_2022, REPLACEMENT, Encoding, detect_encoding
from baserate.errors import writing_temporary
from baserate.sources.files.content.compression import CHUNK, first_bytes, last_bytes, open_bytes, read_chunks
from baserate.sources.files.content.copies import duckdb_can_open, unpacked, write_temporary
from baserate.sources.files.messages import display_path, line_too_long

_BOM = codecs.BOM_UTF8.decode()
_HALF_A_CHARACTER = re.compile(rb"(?:[\xc2-\xdf]|[\xe0-\xef][\x80-\xbf]?|[\xf0-\xf4][\x80-\xbf]{0,2})\Z")


def all_bytes_but(kept: bytes) -> bytes:
    """What `bytes.translate` must delete to leave only these."""
    return bytes(set(range(256)) - set(kept))


def emptied(line: bytes) -> bytes:
    """A line, split off at its line feed, without its content. DuckDB misreads mixed line ends."""
    return b"\r" if line.endswith(b"\r") else b""


_ALL_BUT_QUOTES_AND_BREAKS = all_bytes_but(b'"\n')


class CutLine(NamedTuple):
    """A last line that was cut short. It *waits* if its file may still be growing."""

    number: int
    waits: bool


@dataclass(frozen=True)
class TextFile:
    """A file of text. It is *plain* if it is valid UTF-8 with one kind of line end, which DuckDB can read."""

    path: Path
    stored: Path  # the file itself, or its plain copy
    encoding: Encoding  # of the file itself
    is_plain: bool  # whether the file itself is, as far as it has been read
    is_lossy: bool  # whether some bytes could not be decoded
    tail: str | None = None  # the last few thousand characters; None until the whole file has been read
    has_open_quotes: bool = False  # whether some line has an odd number of quotes; known with `tail`
    cut_line: CutLine | None = None  # one that `stored` leaves out
    own_notes: tuple[str, ...] = ()  # on how `stored` was made

    @property
    def notes(self) -> list[str]:
        """Notes for the report: on an encoding that is only a guess, and on a last line that waits."""
        notes = list(self.own_notes)
        if self.encoding.example:
            notes.append(
                f"{display_path(self.path)} is not UTF-8, and was read as Windows-1252. "
                f"If {fmt.quoted(self.encoding.example)} is misspelt, set `encoding`."
            )
        if self.cut_line and self.cut_line.waits:
            notes.append(
                f"Line {self.cut_line.number:,}, the last of {display_path(self.path)}, looks unfinished and "
                "was left out for now. If it is complete, end it with a line break."
            )
        return notes

    @property
    def ends_in_mid_character(self) -> bool:
        """Whether the last bytes could not be decoded. Only a plain copy shows it."""
        return self.is_lossy and last_bytes(self.stored, 3) == REPLACEMENT.encode()

    def lines(self) -> Iterator[str]:
        """The lines, each ending in a line feed if it has an end."""
        with self._open() as file:
            for number, line in enumerate(iter(partial(file.readline, LONGEST_LINE + 1), ""), 1):
                if len(line) > LONGEST_LINE:
                    raise line_too_long(self.path, number)
                yield _without_padding(line)

    def chunks(self) -> Iterator[str]:
        """The text in pieces of bounded size."""
        with self._open() as file:
            yield from map(_without_padding, iter(partial(file.read, CHUNK), ""))

    @contextmanager
    def _open(self) -> Iterator[TextIO]:
        encoding = self.encoding.name if self.stored == self.path else "utf-8"
        with open_bytes(self.stored) as file:
            yield io.TextIOWrapper(file, encoding, errors="replace")


def peek_text(path: Path, given: str | None) -> TextFile:
    """A text file as its start shows it. `given` is the `encoding` setting."""
    start = next(read_chunks(path), b"")
    if _survey([start]).is_plain:
        return TextFile(path, path, Encoding("utf-8"), is_plain=True, is_lossy=False)
    encoding = _encoding(start[:4096], [start], given)
    return TextFile(path, path, encoding, is_plain=False, is_lossy=_is_lossy([start], encoding))


def make_plain(text: TextFile, given: str | None, scratch: Path) -> TextFile:
    """Reads the whole file, at a fraction of the cost of parsing it, and copies it unless it is plain.

    DuckDB cannot be left to find the faults: with mixed line ends it can return no rows and no error, and
    it does not notice that a compressed file is cut short.
    """
    if text.tail is not None:
        return text
    path = text.path
    if text.is_plain:
        stored = path if duckdb_can_open(path) else unpacked(scratch, path)
        if (found := _survey(read_chunks(stored))).is_plain:
            text = replace(text, stored=stored, is_plain=stored == path)
            return replace(text, tail=_decoded(found.tail), has_open_quotes=found.has_open_quotes)
    encoding = _encoding(first_bytes(path), read_chunks(path), given)
    text = TextFile(path, path, encoding, is_plain=False, is_lossy=_is_lossy(read_chunks(path), encoding))
    copy = write_temporary(scratch, (chunk.encode(errors="replace") for chunk in text.chunks()))
    has_open_quotes = any(map(_has_open_quotes, read_chunks(copy)))
    return replace(text, stored=copy, tail=_decoded(last_bytes(copy, 4096)), has_open_quotes=has_open_quotes)


def without_last_line(text: TextFile, waits: bool, scratch: Path) -> TextFile:
    """A plain text as a copy that lacks its last line, which was cut short."""
    copy = write_temporary(scratch, read_chunks(text.stored))
    cut = last_bytes(copy, 4 * LONGEST_LINE).rpartition(b"\n")[2]
    with writing_temporary(scratch):
        os.truncate(copy, copy.stat().st_size - len(cut))
    number = 1 + sum(chunk.count(b"\n") for chunk in read_chunks(copy))
    return replace(text, stored=copy, tail=_decoded(last_bytes(copy, 4096)), cut_line=CutLine(number, waits))


class _Survey(NamedTuple):
    is_plain: bool
    tail: bytes = b""
    has_open_quotes: bool = False


def _survey(chunks: Iterable[bytes]) -> _Survey:
    """Whether a text is plain; and if it is, its last bytes and whether it has open quotes."""
    decoder = codecs.getincrementaldecoder("utf-8-sig")()
    line_ends: set[str] = set()
    tail, has_open_quotes = b"", False
    for chunk in chunks:
        if b"\r" in chunk:
            is_crlf = chunk.count(b"\r") == chunk.count(b"\r\n") == chunk.count(b"\n")
            line_ends |= {"\r\n"} if is_crlf else {"\r", "\n"}  # DuckDB is not trusted with a bare CR
        elif b"\n" in chunk:
            line_ends.add("\n")
        if len(line_ends) > 1 or b"\0" in chunk or (b"\x1b" in chunk and ISO_2022 in chunk):
            return _Survey(is_plain=False)
        try:
            is_ascii = tail and chunk.isascii() and not decoder.getstate()[0]  # far quicker than to decode
            if not is_ascii and _BOM in decoder.decode(chunk):
                return _Survey(is_plain=False)
        except UnicodeDecodeError:
            return _Survey(is_plain=False)
        tail = (tail + chunk[-4096:])[-4096:]
        has_open_quotes = has_open_quotes or _has_open_quotes(chunk)
    return _Survey(not decoder.getstate()[0], tail, has_open_quotes)


def _has_open_quotes(lines: bytes) -> bool:
    if b'"' not in lines:
        return False
    marks = lines.translate(None, _ALL_BUT_QUOTES_AND_BREAKS)
    return 2 * marks.count(b'""') != marks.count(b'"')


def _encoding(start: bytes, chunks: Iterable[bytes], given: str | None) -> Encoding:
    """Half a character at the very end is no sign of another encoding."""
    return detect_encoding(
        start, (chunk[:-3] + _HALF_A_CHARACTER.sub(b"", chunk[-3:]) for chunk in chunks), given
    )


def _is_lossy(chunks: Iterable[bytes], encoding: Encoding) -> bool:
    try:
        for _ in codecs.iterdecode(chunks, encoding.name):
            pass
    except UnicodeError:
        return True
    return False


def _decoded(tail: bytes) -> str:
    return tail.decode(errors="replace").replace("\r\n", "\n")


def _without_padding(text: str) -> str:
    """Files that were concatenated have a byte-order mark each, and fixed-width exports pad with NULs."""
    return text.replace(_BOM, "").replace("\0", "")
