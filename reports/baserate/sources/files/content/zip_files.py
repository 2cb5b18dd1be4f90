"""Treats a zip archive as a folder. A file in it has a path such as `logs.zip/march.csv`.

Such a path is only a name: the content is always read through `zipfile`, and nothing is written there.
"""

import os
import re
import zipfile
from contextlib import suppress
from functools import lru_cache
from itertools import count
from pathlib import Path
from typing import IO, NamedTuple

from baserate.errors import SourceError
from baserate.sources.files.log_file import copy_folder
from baserate.sources.files.messages import IF_DAMAGED, display_path

SIGNATURES = (b"PK\x03\x04", b"PK\x05\x06")  # the second starts an empty archive
_OF_WORKBOOKS = {"[Content_Types].xml", "xl/workbook.xml", "mimetype"}
_ENCRYPTED = 0x1
_DAMAGED = (zipfile.BadZipFile, NotImplementedError, ValueError)


class _Archive(NamedTuple):
    zipped: zipfile.ZipFile
    members: dict[Path, zipfile.ZipInfo]


def members(path: Path) -> list[Path]:
    """The files in a zip archive. Any other file has none, nor has a workbook or a damaged archive."""
    with suppress(OSError, *_DAMAGED):
        if path.is_file():
            with path.open("rb") as file:
                is_zip = file.read(4) in SIGNATURES
            return list(_open(path).members) if is_zip and not _is_workbook(_open(path).zipped) else []
    return []


def check_is_workbook(path: Path, stored: Path) -> None:
    """Refuses an archive that was not listed as a folder, unless it is a workbook. `stored` has its bytes."""
    try:
        with zipfile.ZipFile(stored) as zipped:
            if _is_workbook(zipped):
                return
    except (OSError, *_DAMAGED):
        raise SourceError(
            f"{display_path(path)} is a zip archive or a workbook that is damaged or cut short. {IF_DAMAGED}"
        ) from None
    if copy_folder(path):
        raise SourceError(f"{display_path(path)} is a zip archive, which is not read in a bucket. Use gzip.")
    if stored != path:
        raise SourceError(f"{display_path(path)} is a zip archive inside another archive. Unpack it.")
    raise SourceError(f"{display_path(path)} is a zip archive with no log in it. Name one that has some.")


def on_disk(path: Path) -> Path:
    """The archive that holds this path, or else the path itself."""
    if os.path.lexists(path):
        return path
    return next(filter(os.path.isfile, path.parents), path)


def is_member(path: Path) -> bool:
    """Whether the path leads into an archive."""
    return on_disk(path) != path


def size_of(path: Path) -> int:
    """A member's size once unpacked."""
    return _find(path)[1].file_size


def open_member(path: Path) -> IO[bytes]:
    """Opens a member for reading."""
    zipped, info = _find(path)
    if info.flag_bits & _ENCRYPTED:
        raise SourceError(f"{display_path(path)} is encrypted. Unpack the zip archive with its password.")
    try:
        return zipped.open(info)
    except NotImplementedError:
        raise SourceError(
            f"{display_path(path)} is compressed by a method that cannot be read, such as Deflate64. "
            "Unpack the zip archive, and name the files in it."
        ) from None


def _find(path: Path) -> tuple[zipfile.ZipFile, zipfile.ZipInfo]:
    with suppress(KeyError, *_DAMAGED):
        archive = _open(on_disk(path))
        return archive.zipped, archive.members[path]
    raise SourceError(f"{display_path(path)} is no longer in its zip archive. Run again.")


def _is_workbook(zipped: zipfile.ZipFile) -> bool:
    return not _OF_WORKBOOKS.isdisjoint(zipped.namelist())


def _open(path: Path) -> _Archive:
    status = path.stat()
    return _read_directory(path, (status.st_size, status.st_mtime_ns, status.st_ino))


@lru_cache(maxsize=1)
def _read_directory(path: Path, _version: object) -> _Archive:
    """The last archive stays open, or its directory would be parsed again for each member."""
    archive = _Archive(zipfile.ZipFile(path), {})
    for info in archive.zipped.infolist():
        parts = [part for part in re.split(r"[/\\]", info.filename) if part not in ("", ".", "..")]
        if parts and not info.filename.endswith(("/", "\\")):
            # Appending to an archive can give it two members of one name.
            names = (Path(f"{path}/{'/'.join(parts)}{f' ({n})' if n > 1 else ''}") for n in count(1))
            archive.members[next(name for name in names if name not in archive.members)] = info
    return archive
