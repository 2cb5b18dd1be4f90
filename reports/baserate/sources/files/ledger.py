"""Compares a location's files with its cursor: which are new, renamed or gone, and which days they hold."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import date
from functools import cache
from pathlib import PurePath

from baserate.count.counted import FileRows
from baserate.sources.files import LogFile, first_bytes
from baserate.sources.files.cursor import FileCursor, KnownFile, Share


class Ledger:
    """The files that are `present`, against the cursor, which it keeps up to date."""

    def __init__(self, present: Mapping[str, LogFile], cursor: FileCursor) -> None:
        self.present, self._cursor = present, cursor
        self._first_bytes = cache(lambda path: first_bytes(present[path].path))
        self.renamed = self._renames()
        cursor.files = {self.renamed.get(path, path): known for path, known in cursor.files.items()}
        self._move_shares(self.renamed)
        self.changed = [path for path in present if not self._is_unchanged(path)]  # new files too
        self.gone = [path for path in cursor.files if path not in present]
        self.days = {path: known.days for path, known in cursor.files.items()}

    def holding(self, days: Collection[date]) -> list[str]:
        """The present files that are known to hold any of these days."""
        return [path for path in self.present if not self.days.get(path, frozenset()).isdisjoint(days)]

    def days_of(self, paths: Iterable[str]) -> frozenset[date]:
        """The days that these files are known to hold."""
        return frozenset(day for path in paths for day in self.days.get(path, ()))

    def is_intact(self, day: date) -> bool:
        """Whether each file that a stored day came from is as it was then, or has only grown."""
        shares = self._cursor.shares.get(day, ())
        return all(not share.is_outdated and self._is_whole(share.path) for share in shares)

    def has_lost(self, day: date, shares: Sequence[Share], remaining: Collection[str]) -> bool:
        """Whether a stored day came from a file that is not `remaining`, and that no other stands in for.

        `shares` are the day's in the new count. A compressed or merged file stands in for those that it was
        made from: it starts the day with the same id or time, and the day has no fewer rows.
        """
        old = self._cursor.shares.get(day, [])
        lost = [share for share in old if share.path not in remaining]
        if not lost:
            return False
        start = min(share.earliest or "" for share in lost)
        same = [share._replace(is_outdated=False) for share in old]
        has_successor = any((share.earliest or "") == start for share in shares if share not in same)
        return not has_successor or sum(share.n for share in shares) < sum(share.n for share in old)

    def follow_contents(self) -> None:
        """Passes a vanished file's days on to the new file that starts as it did.

        Such a file was compressed, or grew and was renamed. Label files need this: later labels take rows
        from them, so their share of a day cannot identify them.
        """
        successors = {}
        for old in (*self.gone, *self.changed):
            alike = [path for path in self.changed if self._starts_as(path, old)]
            if alike and old not in alike:
                successors[old] = alike[0]
        self.days |= {new: self.days_of([old, new]) for old, new in successors.items()}
        self._move_shares(successors)

    def record_days(
        self, shares: Mapping[date, list[Share]], recounted: Collection[date], replaced: Collection[date]
    ) -> None:
        """Notes which files the replaced days came from, and that the other recounted days fell behind."""
        stored, changed = self._cursor.shares, set(self.changed)
        for day in recounted:
            if day in replaced:
                stored[day] = shares.get(day, [])
            elif day in stored:
                stored[day] = [
                    share._replace(is_outdated=True) if share.path in changed else share
                    for share in stored[day]
                ]

    def record_files(self, read: Iterable[str]) -> None:
        """Notes these files as read, with their `days`, and forgets the files that are gone."""
        known = self._cursor.files
        for path in read:
            file = self.present[path]
            head = known[path].head if self._is_unchanged(path) else _head(self._first_bytes(path))
            known[path] = KnownFile(file.size, file.modified, file.inode, self.days_of([path]), head)
        for path in self.gone:
            known.pop(path, None)

    def _is_unchanged(self, path: str) -> bool:
        file, known = self.present.get(path), self._cursor.files.get(path)
        return bool(file and known and (file.size, file.modified) == (known.size, known.modified))

    def _is_whole(self, path: str) -> bool:
        file, known = self.present.get(path), self._cursor.files.get(path)
        if file is None or known is None:
            return False
        return self._is_unchanged(path) or (file.size >= known.size and self._starts_as(path, path))

    def _starts_as(self, path: str, earlier: str) -> bool:
        known = self._cursor.files.get(earlier)
        if known is None or known.head is None:
            return False
        return _head(self._first_bytes(path)[: int(known.head.partition(":")[0])]) == known.head

    def _renames(self) -> dict[str, str]:
        """Finds the files that only changed their name, so that they are not read again."""

        def identity(path: str, file: LogFile | KnownFile) -> tuple[object, ...]:
            # The folder counts, since its name may give a column.
            return file.size, file.modified, file.inode, PurePath(path).parent

        known = self._cursor.files
        moved = {identity(path, file): path for path, file in known.items() if not self._is_unchanged(path)}
        renamed = {
            moved[key]: path for path, file in self.present.items() if (key := identity(path, file)) in moved
        }
        # In a rotation, the oldest file is deleted and the next takes its name.
        return renamed | {path: f"{path} (gone)" for path in renamed.values() if path not in renamed}

    def _move_shares(self, new_paths: Mapping[str, str]) -> None:
        if new_paths:
            self._cursor.shares = {
                day: [share._replace(path=new_paths.get(share.path, share.path)) for share in shares]
                for day, shares in self._cursor.shares.items()
            }


def shares_by_day(found: Iterable[FileRows], paths: Sequence[str]) -> dict[date, list[Share]]:
    """A count's rows by file, as each day's shares. `paths` are the files in the order of their numbers."""
    shares = defaultdict(list)
    for each in found:
        shares[each.day].append(Share(paths[each.file], each.n, each.earliest))
    return dict(shares)


def days_by_file(shares: Mapping[date, list[Share]]) -> dict[str, frozenset[date]]:
    """The days in which each file has a share."""
    days = defaultdict(set)
    for day, own in shares.items():
        for share in own:
            days[share.path].add(day)
    return {path: frozenset(own) for path, own in days.items()}


def _head(start: bytes) -> str | None:
    """None for a file of one line, since every other file starts with the same header."""
    return f"{len(start)}:{hashlib.sha256(start).hexdigest()[:16]}" if b"\n" in start.strip() else None
