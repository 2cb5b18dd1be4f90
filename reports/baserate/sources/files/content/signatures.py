"""Tells a file's format by its first bytes, and names the formats that are not read."""

import re
from pathlib import Path

from baserate.errors import SourceError
from baserate.sources.files.content import zip_files
from baserate.sources.files.content.text import TextFile, peek_text
from baserate.sources.files.messages import display_path

PARQUET = b"PAR1"
WORKBOOKS = (*zip_files.SIGNATURES, b"\xd0\xcf\x11\xe0")
_OTHER_FORMATS = {
    rb"SQLite format 3": "an SQLite database. Give it as `url: sqlite:///...`, with a `table`",
    rb"Obj\x01": "an Avro file. Save it as Parquet",
    rb"%PDF": "a PDF document, not a log",
    rb"<!DOCTYPE|<!doctype": "a web page, not a log. Its download may have failed",
    rb"version https://git-lfs": "a Git LFS pointer, not the log itself. Run `git lfs pull`",
    rb"(?s).{257}ustar(\0|  \0)": "a tar archive. Unpack it, and name the files in it",
}


def as_text(path: Path, start: bytes, encoding: str | None) -> TextFile:
    """The file that begins with `start`, as text. Raises if it is anything else."""
    if what := next((what for pattern, what in _OTHER_FORMATS.items() if re.match(pattern, start)), None):
        raise SourceError(f"{display_path(path)} is {what}.")
    text = peek_text(path, encoding)
    decoded = start.decode(text.encoding.name, errors="replace")
    if len(re.findall("[\x01-\x08]", decoded)) > len(decoded) / 200:
        raise SourceError(
            f"{display_path(path)} is not CSV, JSON, Parquet, Feather or a workbook. "
            "Save it as one of these, or narrow the path."
        )
    return text
