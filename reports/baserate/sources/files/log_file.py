"""A listed file. One that is not on this machine is read from a copy, whose path holds its own name."""

import hashlib
import os
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

from baserate import urls

COPIES = "fetched"  # in the cache's folder
_COPY = re.compile(rf".*?[/\\]{COPIES}[/\\]([0-9a-f]{{32}})[/\\](\w+)[/\\](.*)", re.DOTALL)
# As in 2026-03-13, 20260313, 2026/03/13 and year=2026/month=03/day=13.
_DATE = re.compile(r"(?<!\d)(20\d\d)(?:[-_/\\](?:month=)?)?([01]\d)(?:[-_/\\](?:day=)?)?([0-3]\d)")


@dataclass(frozen=True)
class LogFile:
    """A file as it was when it was listed. One in a zip archive has the archive's time and inode."""

    path: Path
    size: int
    modified: int  # nanoseconds since 1970
    # Tells it from another file of the same size and time. If it `is_versioned`, this is a `version_number`.
    inode: int = 0
    # For a copy: writes its content to a given file. `fetch_copies` calls it when it is first needed.
    write_copy: Callable[[Path], None] | None = field(default=None, compare=False)
    # For a part of a table: all the table's columns. Those that the file lacks are null in its rows.
    table_columns: tuple[str, ...] = field(default=(), compare=False)

    @property
    def is_versioned(self) -> bool:
        """Whether its listing tells each change of its content. It cannot change while it is being read."""
        return bool(self.write_copy or self.table_columns)


def digest(*values: object) -> str:
    """A name for whatever these values describe."""
    return hashlib.sha256(ascii(values).encode()).hexdigest()[:32]


def version_number(*values: object) -> int:
    """The same as a number, for `LogFile.inode`."""
    return int(digest(*values)[:12], 16)


def copy_path(cache: Path, name: Path, *version: object) -> Path:
    """Where one version of a file is copied to. Its `key=value` folders are kept, since they are columns."""
    kind = urls.scheme(name) or ("file" if name.is_absolute() else "part")
    parts = name.parts if kind == "part" else name.parts[1:]
    return cache.joinpath(COPIES, digest(name.parts, *version), kind, *map(_short_enough, parts))


def _short_enough(name: str) -> str:
    """A bucket allows longer names than a disk does."""
    return name if len(os.fsencode(name)) <= 255 else f"{name[:25]}~{digest(name)}~{name[-25:]}"


def original(path: Path) -> Path:
    """The name that was given to `copy_path`. Any other path stays as it is."""
    if not (found := _COPY.fullmatch(str(path))):
        return path
    return Path({"file": path.anchor, "part": ""}.get(found[2], f"{found[2]}:"), found[3])


def copy_folder(path: Path) -> str:
    """The name of the folder in `COPIES` that holds this copy alone. Empty for any other path."""
    found = _COPY.fullmatch(str(path))
    return found[1] if found else ""


def date_in(name: str) -> date | None:
    """The last date in a file's path."""
    for year, month, day in reversed(_DATE.findall(name)):
        with suppress(ValueError):
            return date(int(year), int(month), int(day))
    return None


def escape_glob(path: Path) -> str:
    """A path that matches only itself, since DuckDB takes every path for a glob."""
    return re.sub(r"[*?\[]", r"[\g<0>]", str(path))
