"""Compares a location's files with its cursor: which are new, renamed or gone, and which days they hold."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from datetime import date
from functools import cache
from pathlib import PurePath

from baserate.sources.files.changes.cursor import FileCursor, KnownFile, Share
from baserate.sources.files.changes.fingerprints import Sighting, key_of
from baserate.sources.files.changes.recognition import RecountedDay
from baserate.sources.files.content.compression import compression_of, first_bytes, read_chunks
from baserate.sources.files.content.signatures import PARQUET
from baserate.sources.files.log_file import LogFile
from baserate.sources.location import Integrity

# Finds the rows that have the keys of some fingerprints, on some days.
Search = Callable[[Collection[str], Collection[date]], Sequence[Sighting]]

_READ_AGAIN = -1  # in place of a file's time, so that it counts as changed


class Ledger:
    """The listed files, against the cursor, which it keeps up to date.

    Each is `present` unless it is `set_aside`. A known file that is not listed is `gone`.
    """

    def __init__(
        self,
        listed: Mapping[str, LogFile],
        cursor: FileCursor,
        set_aside: Collection[str],
        has_new_settings: bool,
    ) -> None:
        present = {path: file for path, file in listed.items() if path not in set_aside}
        self.set_aside = {path: file for path, file in listed.items() if path in set_aside}
        self.present, self.cursor, self._has_new_settings = present, cursor, has_new_settings
        self._first_bytes = cache(lambda path: first_bytes(present[path].path))
        self._is_whole = cache(self._find_whole)
        self.renamed = self._renames()
        cursor.files = {self.renamed.get(path, path): known for path, known in cursor.files.items()}
        self._move_shares(self.renamed)
        self.read_again(self.set_aside)
        self.changed = [path for path in present if not self._is_unchanged(path)]  # new files too
        self.gone = [path for path in cursor.files if path not in listed]
        self.days = {path: known.days for path, known in cursor.files.items()}

    def files(self, paths: Iterable[str] | None = None) -> list[LogFile]:
        """The present files at these paths, or all of them."""
        return [self.present[path] for path in (self.present if paths is None else paths)]

    def repaired(self) -> list[LogFile]:
        """The present files that had to be repaired when they were read."""
        known = self.cursor.files
        return self.files(path for path in self.present if path in known and known[path].is_repaired)

    def holding(self, days: Collection[date]) -> list[str]:
        """The present files that are known to hold any of these days."""
        return [path for path in self.present if not self.days.get(path, frozenset()).isdisjoint(days)]

    def days_of(self, paths: Iterable[str]) -> frozenset[date]:
        """The days that these files are known to hold."""
        return frozenset(day for path in paths for day in self.days.get(path, ()))

    def integrity(
        self,
        days: Collection[date],
        counted: Mapping[date, list[Share]],
        touched: Collection[date],
        search: Search,
    ) -> dict[date, Integrity]:
        """Compares each day's stored shares with the `counted`. Tonight's changes bear on the `touched`."""
        stored, changed = self.cursor.shares, set(self.changed)
        displaced = {
            day: [each for each in stored.get(day, ()) if each.is_outdated or not self._is_whole(each.path)]
            for day in days
        }
        # A table rewrites its files as it likes, so as in a database only a day's size can hold it back.
        if self.present and all(file.table_columns for file in self.present.values()):
            is_intact = {day: day in stored and not displaced[day] for day in days}
            return {day: Integrity.INTACT if is_intact[day] else Integrity.UNKNOWN for day in days}
        wanted = {each for own in displaced.values() for share in own for each in share.fingerprints.split()}
        sightings = defaultdict(list)
        for each in search(wanted, [day for day in days if displaced[day]]):
            sightings[key_of(each.fingerprint)].append(each)

        def of(day: date) -> Integrity:
            keys = {key_of(each) for share in displaced[day] for each in share.fingerprints.split()}
            seen = [each for key in keys for each in sightings[key] if each.day in (day, None)]
            return RecountedDay(
                stored.get(day, []),
                counted.get(day, []),
                displaced[day],
                seen,
                changed,
                day in touched,
                self._has_new_settings,
            ).integrity()

        return {day: of(day) for day in days}

    def record_days(
        self, shares: Mapping[date, list[Share]], recounted: Collection[date], replaced: Collection[date]
    ) -> None:
        """Notes which files the replaced days came from, and that the other recounted days fell behind."""
        stored, changed = self.cursor.shares, set(self.changed)
        for day in recounted:
            if day in replaced:
                stored[day] = shares.get(day, [])
            elif day in stored:
                stored[day] = [
                    share._replace(is_outdated=True) if share.path in changed else share
                    for share in stored[day]
                ]

    def record_files(
        self, read: Iterable[str], unfinished: Collection[LogFile], repaired: Collection[LogFile]
    ) -> None:
        """Notes these files as read, with their `days`, and forgets the files that are gone."""
        known = self.cursor.files
        for path in read:
            file = self.present[path]
            is_same = self._is_unchanged(path)
            if is_same:
                head = known[path].head
            else:
                head = None if file.is_versioned else _head(self._first_bytes(path))
            is_repaired = file in repaired or (is_same and known[path].is_repaired)
            days = self.days_of([path])
            known[path] = KnownFile(file.size, file.modified, file.inode, days, head, is_repaired)
        self.read_again(path for path, file in self.present.items() if file in unfinished)
        for path in self.gone:
            known.pop(path, None)

    def read_again(self, paths: Iterable[str]) -> None:
        """Has the next run read these files, even if they do not change."""
        known = self.cursor.files
        known |= {path: known[path]._replace(modified=_READ_AGAIN) for path in paths if path in known}

    def _is_unchanged(self, path: str) -> bool:
        file, known = self.present.get(path), self.cursor.files.get(path)
        if not (file and known) or (file.is_versioned and file.inode != known.inode):
            return False
        return (file.size, file.modified) == (known.size, known.modified)

    def _find_whole(self, path: str) -> bool:
        """Whether a known file is as it was, or has only grown.

        New settings may change its rows' fingerprints, so then it is followed by its bytes to a new name.
        """
        known = self.cursor.files.get(path)
        if known is None or self._is_unchanged(path):
            return known is not None
        candidates = ({path} & self.present.keys()).union(self.changed if self._has_new_settings else ())
        return any(self._continues(each, known) for each in candidates)

    def _continues(self, path: str, known: KnownFile) -> bool:
        """Whether a file starts as the known one did, and is no shorter."""
        file = self.present[path]
        if file.is_versioned:
            return (file.size, file.inode) == (known.size, known.inode)
        if known.head is None:
            return (file.size, file.modified) == (known.size, known.modified)
        if _head(self._first_bytes(path)[: int(known.head.partition(":")[0])]) != known.head:
            return False
        was_compressed = self.cursor.files.get(path) != known and compression_of(file.path)
        return (sum(map(len, read_chunks(file.path))) if was_compressed else file.size) >= known.size

    def _renames(self) -> dict[str, str]:
        """Finds the files that only changed their name, so that they are not read again."""

        def identity(path: str, file: LogFile | KnownFile) -> tuple[object, ...]:
            # The folder counts, since its name may give a column.
            return file.size, file.modified, file.inode, PurePath(path).parent

        known = self.cursor.files
        moved = {identity(path, file): path for path, file in known.items() if not self._is_unchanged(path)}
        renamed = {
            moved[key]: path for path, file in self.present.items() if (key := identity(path, file)) in moved
        }
        # In a rotation, the oldest file is deleted and the next takes its name.
        return renamed | {path: f"{path} (gone)" for path in renamed.values() if path not in renamed}

    def _move_shares(self, new_paths: Mapping[str, str]) -> None:
        if new_paths:
            self.cursor.shares = {
                day: [share._replace(path=new_paths.get(share.path, share.path)) for share in shares]
                for day, shares in self.cursor.shares.items()
            }


def days_by_file(shares: Mapping[date, list[Share]]) -> dict[str, frozenset[date]]:
    """The days in which each file has a share."""
    days = defaultdict(set)
    for day, own in shares.items():
        for share in own:
            days[share.path].add(day)
    return {path: frozenset(own) for path, own in days.items()}


def _head(start: bytes) -> str | None:
    """None for a file of one line, since every other file starts with the same header."""
    has_rows = b"\n" in start.strip() or start.startswith(PARQUET)
    return f"{len(start)}:{hashlib.sha256(start).hexdigest()[:16]}" if has_rows else None
