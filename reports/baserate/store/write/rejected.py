"""The rejected rows that the counts cannot hold: those with no day, and the first few one by one.

Both are kept by the part of the log that they came from, such as a file.
"""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from datetime import date

from baserate.count.reading import Rejected
from baserate.store.connection import Store
from baserate.store.write.rejection_limit import Tally


def rename_parts(store: Store, source: str, renamed: Mapping[str, str]) -> None:
    """Follows parts to their new names."""
    if renamed:
        store.run("rejected.rename", source=source, old=list(renamed), new=list(renamed.values()))


def forget_parts(store: Store, source: str, parts: Collection[str]) -> Counter[str]:
    """Deletes what is kept for these parts. Returns the rows with no day that they had, by reason."""
    if not parts:
        return Counter()
    had = Counter(dict(store.rows("rejected.undated_in", source=source, paths=list(parts))))
    store.run("rejected.forget", source=source, paths=list(parts))
    return had


def keep_undated(store: Store, source: str, parts: Mapping[str, date | None]) -> dict[str, Tally]:
    """Keeps the staged rows that have no day, and returns them for each part that has any.

    `parts` has the last day of each, in the order of the staged column `file`.
    """
    paths, found = list(parts), dict[str, Tally]()
    for file, read, reason, n in store.rows("rejected.staged_undated") if parts else ():
        found.setdefault(paths[file or 0], Tally(read, Counter())).rejected[reason] = n
    rows = [(source, path, *each, parts[path]) for path in found for each in found[path].rejected.items()]
    store.insert("undated", rows)
    return found


def keep_listed(
    store: Store, source: str, rows: Sequence[Rejected], parts: Mapping[str, date | None]
) -> None:
    """Keeps rejected rows for `rejected.csv`, so that a night which does not read them still lists them."""
    store.insert(
        "rejected", [(source, r.file, r.line, r.day, r.reason, r.value, parts.get(r.file)) for r in rows]
    )


def has_undated(store: Store, source: str) -> bool:
    """Whether any of the source's rows has no day."""
    return bool(store.rows("rejected.undated", source=source, first=date.min))
