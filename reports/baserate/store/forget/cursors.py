"""Brings a source's file cursors in line with its erased counts, and takes a name out of their paths."""

import re
from collections.abc import Callable, Collection, Mapping
from datetime import date
from os.path import commonprefix

from baserate.sources.files.changes.cursor import FileCursor, Share
from baserate.store.connection import Store
from baserate.store.forget.counts import DayRows
from baserate.store.forget.mentions import Mentions
from baserate.store.state import load_cursors, save_cursors, stored_days

_ERASED_PATH = "(forgotten)"

Naming = Callable[[str], bool]  # whether a text names what is forgotten


def file_cursors(store: Store, source: str) -> dict[str, FileCursor]:
    """The source's cursors of files, by role."""
    saved = load_cursors(store, source)
    return {role: FileCursor.load(each) for role, each in saved.items() if each.kind == FileCursor.kind}


def path_naming(store: Store, source: str, mentions: Mentions) -> Naming:
    """Finds `mentions` in paths, apart from the start that all of a log's files share.

    In `fraud/*.csv` the word names the log, and not its model "fraud".
    """
    cursors = file_cursors(store, source) if stored_days(store, source) else {}
    starts = [_shared_words(_paths(cursor)) for cursor in cursors.values()]
    shared = [start for start in starts if mentions.are_in(start)]

    def is_named(text: str) -> bool:
        for start in shared:
            text = text.replace(start, "/")
        return mentions.are_in(text)

    return is_named


def amend_cursors(store: Store, source: str, erased: Mapping[date, DayRows], is_named: Naming) -> list[str]:
    """Takes the erased rows and names out of the cursors, and returns the log's paths that were erased.

    The next run takes such a file for a new one. Other files keep their days, so that a day which is counted
    again is counted whole.
    """
    cursors, left = file_cursors(store, source), stored_days(store, source)
    named = [path for path in cursors["log"].files if is_named(path)] if "log" in cursors else []
    for role, cursor in cursors.items():
        by_day = {day: own for day, own in cursor.shares.items() if day in left or day not in erased}
        paths = set(filter(is_named, _paths(cursor)))
        for day, shares in by_day.items():
            if role != "log":
                shares = [share for share in shares if share.path not in paths]
            elif day in erased:
                shares = _less(shares, erased[day], paths)
            by_day[day] = [
                each._replace(path=_ERASED_PATH) if each.path in paths else each for each in shares
            ]
        cursor.shares = by_day
        _erase_names(cursor, is_named)
    save_cursors(
        store, source, load_cursors(store, source) | {r: each.saved() for r, each in cursors.items()}
    )
    return named


def renew_rows_view(store: Store, source: str) -> None:
    """Has the next run that reads a file make the views of the log's rows again."""
    if cursor := file_cursors(store, source).get("log"):
        cursor.conventions.view_fingerprint = None
        save_cursors(store, source, load_cursors(store, source) | {"log": cursor.saved()})


def _less(shares: list[Share], rows: DayRows, named: Collection[str]) -> list[Share]:
    """A day's shares without the erased rows, so that a recount does not miss them.

    The store does not know which file a row was in. Files that are named after the rows are taken to have
    held them, or else the one file of just that size, or else every file in proportion.
    """
    own = [share for share in shares if share.path in named]
    if not own and len(fitting := [each for each in shares if rows.erased <= each.n <= rows.at_most]) == 1:
        own = fitting
    taken = min(rows.at_most, sum(share.n for share in own))
    rest = [share for share in shares if share not in own]
    return [*_reduced(own, taken), *_reduced(rest, rows.at_most - taken if taken < rows.erased else 0)]


def _reduced(shares: list[Share], by: int) -> list[Share]:
    total = sum(share.n for share in shares)
    if not by:
        return shares
    # The fingerprints may be those of erased rows, which a cleaned log no longer has.
    unknown = [share._replace(fingerprints="", checksum=None) for share in shares if by < total]
    return [share._replace(n=share.n * (total - by) // total) for share in unknown]


def _erase_names(cursor: FileCursor, is_named: Naming) -> None:
    cursor.files = {path: each for path, each in cursor.files.items() if not is_named(path)}
    cursor.lacking_columns = {
        path: each for path, each in cursor.lacking_columns.items() if not is_named(path)
    }
    conventions = cursor.conventions
    if is_named(conventions.unviewable_file or ""):
        conventions.unviewable_file = None
    # With one column per model, the column is often named after it.
    conventions.seen_columns = {name for name in conventions.seen_columns if not is_named(name)}
    conventions.decimal_marks = {each for each in conventions.decimal_marks if not is_named(each.column)}


def _paths(cursor: FileCursor) -> list[str]:
    return sorted({*cursor.files, *(share.path for own in cursor.shares.values() for share in own)})


def _shared_words(paths: list[str]) -> str:
    """The start that all the paths share, without the part of a word that it may end in."""
    return re.sub(r"[^\W_]+$", "", commonprefix(paths))  # noqa: RUF071 - a file's name counts too
