"""Tells whether a cell is like the others in its column: the test of a header, and of a summary row."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import zip_longest

NUMERIC = re.compile(r"[-+]?\d[\d.,:/ -]*")  # a number, a date or a time
_NUMBER = re.compile(r"[-+]?\.?\d[\d.,:/ -]*(?:[eE][-+]?\d+|%|T\d[\d.:+-]*Z?)?")
_FRACTION = re.compile(r"\.\d*[1-9]")
_MOST_CLASSES = 20


def is_number(cell: str) -> bool:
    """Whether a trimmed cell is a number, a percentage, a date or a time."""
    return bool(_NUMBER.fullmatch(cell))


@dataclass(frozen=True)
class ColumnValues:
    """What some rows hold in one column."""

    seen: frozenset[str]
    has_blanks: bool
    is_numeric: bool  # mostly
    has_digits: bool  # mostly, as ids and dates have too
    has_fractions: bool
    is_classes: bool  # a few values, which recur

    @classmethod
    def of(cls, cells: Iterable[str]) -> "ColumnValues":
        """Describes these cells."""
        trimmed = [cell.strip() for cell in cells]
        filled = list(filter(None, trimmed))
        seen = frozenset(filled)
        return cls(
            seen,
            len(filled) < len(trimmed),
            2 * sum(map(is_number, filled)) > len(filled),
            2 * sum(any(map(str.isdigit, cell)) for cell in filled) > len(filled),
            any(map(_FRACTION.search, seen)),
            len(seen) <= min(_MOST_CLASSES, len(filled) / 2),
        )

    def could_hold(self, cell: str) -> bool:
        """Whether a filled cell is of this column's kind. A new word may be a rare class; a number not."""
        if cell in self.seen:
            return True
        if not is_number(cell):
            return bool(self.seen) and not self.is_numeric
        if cell.endswith("%"):
            return any(value.endswith("%") for value in self.seen)
        if self.has_fractions:
            return self.is_numeric
        return self.is_numeric and not self.is_classes and not _FRACTION.search(cell)


def describe(rows: Sequence[Sequence[str]], width: int) -> list[ColumnValues]:
    """The first `width` columns of these rows."""
    columns = list(zip_longest(*rows, fillvalue=""))[:width]
    return [ColumnValues.of(cells) for cells in columns + [()] * (width - len(columns))]
