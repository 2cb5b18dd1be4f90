"""What is remembered of a set of files. Each goes by its path from the config's folder."""

from collections.abc import Collection
from datetime import date
from typing import ClassVar, NamedTuple

from pydantic import Field

from baserate.sources.cursor import Cursor
from baserate.sources.files.columns.conventions import Conventions


class KnownFile(NamedTuple):
    """A file as it was when it was last read. A rename keeps its size, time and inode."""

    size: int
    modified: int
    inode: int  # or a version's number, as in `LogFile`
    days: frozenset[date]  # those that it has rows or labels for
    head: str | None  # the length and hash of its first bytes, decompressed
    is_repaired: bool = False  # to count it took more than a view could do: see `FileSet.is_repaired`


class Share(NamedTuple):
    """What one file gave to one stored day: its rows, or the rows that it labelled."""

    path: str
    n: int
    fingerprints: str  # of a few of the rows, with spaces between them: see `fingerprints.py`
    retries: int = 0  # those of the rows that are duplicates
    checksum: int | None = None  # of its confusion counts. Those of several shares add up.
    is_outdated: bool = False  # the file has changed since, but the day was not recounted


class FileCursor(Cursor):
    """The files that have been read, and which of them each stored day came from."""

    kind: ClassVar[str] = "files"

    files: dict[str, KnownFile] = Field(default_factory=dict)
    shares: dict[date, list[Share]] = Field(default_factory=dict)  # these outlast their files
    conventions: Conventions = Field(default_factory=Conventions)
    # The size and time of each file that is left out, since it lacks a column that the config names now.
    lacking_columns: dict[str, tuple[int, int]] = Field(default_factory=dict)

    def intact_days(self, set_aside: Collection[str]) -> dict[date, int]:
        """The days whose files are all still as they were counted and needed no repair, with their rows."""

        def is_intact(day: date, share: Share) -> bool:
            file = self.files.get(share.path)
            is_there = file and day in file.days and not file.is_repaired and share.path not in set_aside
            # A share loses its checksum when some of its rows are forgotten.
            return bool(is_there) and not share.is_outdated and share.checksum is not None

        return {
            day: sum(share.n for share in own)
            for day, own in self.shares.items()
            if all(is_intact(day, share) for share in own)
        }

    def uncounted_days(self) -> set[date]:
        """The days that some file holds rows of, and has no share in."""
        counted = {(share.path, day) for day, own in self.shares.items() for share in own}
        return {day for path, known in self.files.items() for day in known.days if (path, day) not in counted}
