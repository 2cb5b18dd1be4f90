"""Finds the header among the first rows of a text file or a sheet, and tells data from what surrounds it."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from baserate.sources.files.table import Table, fold

Row = tuple[int, list[str]]  # a line's number, and its fields

MOST_TITLE_ROWS = 60
TOTAL = re.compile(r"(grand )?(totals?|sum|summe|gesamt):?", re.IGNORECASE)
_FIGURE = re.compile(r"[-+]?\d[\d.,:/ -]*")


@dataclass(frozen=True)
class Header:
    line: int
    names: list[str]
    merit: tuple[int, bool, int]  # to choose between delimiters, or sheets


def find_header(rows: Sequence[Row], wanted: Collection[str]) -> Header | None:
    """The first row with the most wanted names; failing that, the first that is as full as the data."""
    rows = [row for row in rows if _filled(row[1])]
    if not rows:
        return None
    widths = Counter(len(fields) for _, fields in rows)
    width = max(widths, key=lambda each: (widths[each], each))
    fullest = max(_filled(fields) for _, fields in rows if len(fields) == width)
    followed = {line for (line, _), (after, _) in pairwise(rows) if after == line + 1}

    def rank(row: Row) -> tuple[int, bool, bool, bool]:
        line, fields = row
        # pandas leaves its index unnamed.
        full = _filled(fields) >= max(2, fullest - (not fields[0].strip()))
        known = len({fold(field) for field in fields}.intersection(wanted))
        wordy = not any(_FIGURE.fullmatch(field.strip()) for field in fields)
        most = 2 * _filled(fields) > fullest and wordy
        return known if known > 1 or (full and wordy) else 0, most, full and most, most and line in followed

    is_first = rank(rows[0])[0] == len(wanted) > 0
    best = rows[0] if is_first else max(rows[:MOST_TITLE_ROWS], key=rank)
    # The header may be repeated further down, and rank higher there.
    line, names = next(row for row in rows if sorted(map(fold, row[1])) == sorted(map(fold, best[1])))
    below = [fields for number, fields in rows if number > line]
    alike = sum(len(fields) == len(names) for fields in below) if len(names) > 1 else -1
    used = max(_last_filled(fields[: len(names)]) for fields in [names, *below])
    return Header(line, names[:used], (rank(best)[0], rank(best)[1] and len(names) > 1, alike))


class Body:
    """The rows under a header: each as wide as the header, and in its order."""

    def __init__(self, header: Header, table: Table) -> None:
        self._names = [fold(name) for name in header.names]
        self._table = table
        self._longest = max(self._names, key=len)
        self.order: list[int] | None = None  # set by a repeated header whose columns are in another order

    def rows(self, rows: Iterable[Row]) -> Iterator[Row]:
        for line, fields in rows:
            if (kept := self.row(line, fields)) is not None:
                yield line, kept

    def row(self, line: int, fields: list[str]) -> list[str] | None:
        """None for what is no row: a blank, the header again, or a malformed line, which the table counts."""
        width = len(self._names)
        if not _filled(fields) or self._is_header(fields):
            return None
        if len(fields) < width or _filled(fields[width:]):
            self._table.add_fault(line, f"fields: {len(fields)}, in the header: {width}")
            return None
        return fields[:width] if self.order is None else [fields[place] for place in self.order]

    def _is_header(self, fields: list[str]) -> bool:
        if self._longest not in fold(" ".join(fields)):
            return False
        names = [fold(field) for field in fields[: len(self._names)]]
        if sorted(names) != sorted(self._names):
            return False
        self.order = None if names == self._names else [names.index(name) for name in self._names]
        return True


def note_titles(table: Table, header: Header) -> None:
    if header.line > 1:
        table.notes.append(
            f"The header of {table.name} is on line {header.line}. What is above it was left out."
        )


def is_total(fields: Sequence[str], above: Sequence[str]) -> bool:
    """Whether a last row sums the others. A value called "total" has more of its kind, or a full row."""
    first = next((field.strip() for field in fields if field.strip()), "")
    figures = all(_FIGURE.fullmatch(field.strip()) for field in fields if field.strip() not in ("", first))
    return bool(TOTAL.fullmatch(first)) and figures and first not in above and len(fields) > 2


def _filled(fields: Sequence[str]) -> int:
    # Ctrl-Z ends a DOS file, and backticks fence a table that was pasted from a chat.
    return len([field for field in fields if field.strip(" \t\n\xa0\x1a`")])


def _last_filled(fields: Sequence[str]) -> int:
    return max((place for place, field in enumerate(fields, 1) if field.strip()), default=0)
