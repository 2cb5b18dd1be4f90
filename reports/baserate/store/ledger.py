"""Which files have been read, and which of them each stored day came from."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import astuple, dataclass, field
from datetime import date
from pathlib import PurePath

from baserate.store.connection import Store
from baserate.store.ingest import MOST_LOST


@dataclass(frozen=True)
class Seen:
    """A file as it was when it was read. A rename keeps all three; a write changes the first two."""

    size: int
    modified: int
    inode: str = field(compare=False)


@dataclass(frozen=True)
class Share:
    """What one file gave to one day: its rows, or the rows that it labelled."""

    role: str
    path: str
    day: date
    n: int
    earliest: str | None
    outdated: bool = field(default=False, compare=False)  # the file has changed since, but not the day


class Ledger:
    """The files of one role, log or labels, by their path from the config's folder."""

    def __init__(
        self,
        store: Store,
        source: str,
        role: str,
        present: Mapping[str, Seen],
        first_bytes: Callable[[str], bytes],
    ) -> None:
        self.store, self.source, self.role, self.present = store, source, role, present
        self._load()
        self._follow_renames()
        self.fresh = [path for path, seen in present.items() if self.known.get(path) != seen]
        self.gone = [path for path in self.known if path not in present]
        self._starts = {path: first_bytes(path) for path in self.fresh}
        if role == "labels":
            self._follow_contents()

    def holding(self, days: Collection[date]) -> list[str]:
        return [path for path in self.present if not self.days.get(path, set()).isdisjoint(days)]

    def days_of(self, paths: Iterable[str]) -> set[date]:
        return {day for path in paths for day in self.days.get(path, ())}

    def is_whole(self, path: str) -> bool:
        """Whether the file is as it was, or has only grown."""
        if path not in self.present or path not in self.known:
            return False
        grown = self.present[path].size >= self.known[path].size
        return path not in self._starts or (grown and self._starts_as(path, path))

    def record(self, read: Collection[str]) -> None:
        """Notes these files as read, with their `days`, and forgets the files that are gone."""
        self.store.run("ledger.forget_files", source=self.source, role=self.role, paths=[*read, *self.gone])
        if self.gone:
            self.store.run("ledger.forget_rejected", source=self.source, paths=self.gone)
        rows = []
        for path in read:
            seen, days = self.present[path], sorted(self.days.get(path, ()))
            head = _head(self._starts[path]) if path in self._starts else self._heads[path]
            rows.append((self.source, self.role, path, *astuple(seen), days, head))
        self.store.insert("files", rows)

    def _load(self) -> None:
        rows = [row[1:] for row in self.store.rows("ledger.files", source=self.source) if row[0] == self.role]
        self.known = {path: Seen(*seen) for path, *seen, _, _ in rows}
        self.days: dict[str, set[date]] = {path: set(days) for path, *_, days, _ in rows}
        self._heads: dict[str, str | None] = {path: head for path, *_, head in rows}

    def _starts_as(self, path: str, earlier: str) -> bool:
        head = self._heads.get(earlier)
        return head is not None and _head(self._starts[path][: int(head.partition(":")[0])]) == head

    def _follow_contents(self) -> None:
        """Finds the new file that starts as a vanished one did: it was compressed, or grew and was renamed.

        Label files need this. Later labels take rows from them, so their share of a day cannot identify them.
        """
        heirs = {}
        for old in filter(self._heads.get, [*self.gone, *self.fresh]):
            alike = [path for path in self.fresh if self._starts_as(path, old)]
            if alike and old not in alike:
                heirs[old] = alike[0]
        self.days |= {new: self.days_of([old, new]) for old, new in heirs.items()}
        if heirs:
            paths = {"old": list(heirs), "new": list(heirs.values())}
            self.store.run("ledger.hand_over", source=self.source, role=self.role, **paths)

    def _follow_renames(self) -> None:
        """A file that only changed its name is not read again. Its folder counts, as it may give a column."""

        def identity(path: str, seen: Seen) -> tuple[object, ...]:
            return seen, seen.inode, PurePath(path).parent

        moved = {
            identity(path, seen): path for path, seen in self.known.items() if self.present.get(path) != seen
        }
        renames = {
            moved[identity(path, seen)]: path
            for path, seen in self.present.items()
            if identity(path, seen) in moved
        }
        if renames:
            taken = [path for path in renames.values() if path not in renames]
            with self.store.transaction():
                self.store.run("ledger.set_aside", source=self.source, paths=taken)
                self.store.run(
                    "ledger.rename", source=self.source, old=list(renames), new=list(renames.values())
                )
            self._load()


def stored_shares(store: Store, source: str, days: Collection[date]) -> dict[date, list[Share]]:
    return by_day(Share(*row) for row in store.rows("ledger.day_files", source=source, days=list(days)))


def staged_shares(store: Store, paths: Mapping[str, list[str]]) -> list[Share]:
    """`paths` lists, by role, the files that were just counted."""
    rows = store.rows("ingest.rows_by_file")
    return [Share(role, paths[role][file], day, n, earliest) for role, file, day, n, earliest in rows]


def replace_shares(store: Store, source: str, days: Collection[date], shares: Iterable[Share]) -> None:
    store.run("ledger.forget_day_files", source=source, days=list(days))
    store.insert("day_files", [(source, *astuple(share)) for share in shares if share.day in days])


def by_day(shares: Iterable[Share]) -> dict[date, list[Share]]:
    grouped = defaultdict(list)
    for share in shares:
        grouped[share.day].append(share)
    return grouped


def loss(
    before: list[Share], after: list[Share], label_files: Collection[str]
) -> tuple[str, int, int] | None:
    """Why recounting a day would lose rows or labels, with their number before and after; else None."""
    for role in ("log", "labels"):
        old, new = ([share for share in shares if share.role == role] for shares in (before, after))
        had, has = sum(share.n for share in old), sum(share.n for share in new)
        # A label file that is still there may rightly give nothing, once later labels have overruled it.
        remaining = label_files if role == "labels" else {share.path for share in new}
        gone = [share for share in old if share.path not in remaining]
        # A compressed or merged file starts the day with the same id or time as the files that it came from.
        start = min((share.earliest or "" for share in gone), default=None)
        carried = has >= had and any((share.earliest or "") == start for share in new if share not in old)
        if gone and not carried:
            return "gone", had, has
        if has < (1 - MOST_LOST) * had:
            return "shrunk", had, has
    return None


def _head(start: bytes) -> str | None:
    """None for a file of one line, since every other file starts with the same header."""
    return f"{len(start)}:{hashlib.sha256(start).hexdigest()[:16]}" if b"\n" in start.strip() else None
