"""The rejected rows that the counts cannot hold: those with no day, and the first few one by one.

Both are kept by the part of the log that they came from, such as a file.
"""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from datetime import date

from baserate.count.reading import Rejected
from baserate.store.connection import Store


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


def keep_undated(store: Store, source: str, parts: Mapping[str, date | None]) -> Counter[str]:
    """Keeps the staged rows that have no day, and returns their number by reason.

    `parts` has the last day of each, in the order of the staged column `file`.
    """
    paths = list(parts)
    found = [(paths[file or 0], reason, n) for file, reason, n in store.rows("rejected.staged_undated")]
    store.insert("undated", [(source, path, reason, n, parts[path]) for path, reason, n in found])
    return sum((Counter({reason: n}) for _, reason, n in found), Counter[str]())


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
