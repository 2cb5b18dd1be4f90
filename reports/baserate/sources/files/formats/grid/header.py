"""Finds the header among the first rows of a text file or a sheet, and tells data from what surrounds it."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from baserate.sources.files.formats.grid.column_values import NUMERIC
from baserate.sources.files.formats.grid.headerless import has_row_names, is_numbered
from baserate.sources.files.formats.table import MalformedLines, fold
from baserate.sources.paths import possible_columns

Row = tuple[int, list[str]]  # a line's number, and its fields
Record = tuple[int, list[str] | None]  # the same, with None for a line whose quote is not closed

MOST_TITLE_ROWS = 60
SEARCHED_ROWS = MOST_TITLE_ROWS + 20  # some rows below the header show how wide the data is
_BLANK = " \t\n\xa0\x1a`"  # Ctrl-Z ends a DOS file, and backticks fence a table that was pasted from a chat


class Fit(NamedTuple):
    """How convincing a header is. Fits are compared field by field, to choose a delimiter or a sheet."""

    wanted_names: int
    looks_like_names: bool
    rows_as_wide: int


@dataclass(frozen=True)
class Header:
    """The row that names the columns."""

    line: int
    names: list[str]
    fit: Fit
    has_row_names: bool = False  # the first name was added: R leaves it out


def find_header(rows: Sequence[Row], wanted: Collection[str]) -> Header | None:
    """The first row with the most wanted names; failing that, the first that is as full as the data."""
    rows = [row for row in rows if _filled(row[1])]
    if not rows:
        return None
    widths = Counter(len(fields) for _, fields in rows)
    width = max(widths, key=lambda each: (widths[each], each))
    if is_short := has_row_names([fields for _, fields in rows], width):
        rows[0] = rows[0][0], ["", *rows[0][1]]
    fullest = max(_filled(fields) for _, fields in rows if len(fields) == width)
    followed = {line for (line, _), (after, _) in pairwise(rows) if after == line + 1}
    wanted = possible_columns(wanted)

    def rank(row: Row) -> tuple[int, bool, bool, bool]:
        line, fields = row
        # pandas leaves its index unnamed, so the first field may be empty.
        is_full = _filled(fields) >= max(2, fullest - (not fields[0].strip()))
        known = len({fold(field) for field in fields}.intersection(wanted))
        is_words = not any(NUMERIC.fullmatch(field.strip()) for field in fields)
        like_names = 2 * _filled(fields) > fullest and is_words
        matches = known if known > 1 or (is_full and is_words) else 0
        return matches, like_names, is_full and like_names, like_names and line in followed

    is_first = is_short or rank(rows[0])[0] == len(wanted) > 0
    best = rows[0] if is_first else max(rows[:MOST_TITLE_ROWS], key=rank)
    if is_numbered(rows[0][1]) and len(rows[0][1]) == width and rank(best)[0] < 2:
        best = rows[0]
    # The header may be repeated further down, and rank higher there.
    line, names = next(row for row in rows if sorted(map(fold, row[1])) == sorted(map(fold, best[1])))
    below = [fields for number, fields in rows if number > line]
    as_wide = sum(len(fields) == len(names) for fields in below) if len(names) > 1 else -1
    used = max(_last_filled(fields[: len(names)]) for fields in [names, *below])
    fit = Fit(rank(best)[0], rank(best)[1] and len(names) > 1, as_wide)
    return Header(line, names[:used], fit, is_short)


class Body:
    """Picks the data out of the records under a header, and counts the malformed ones."""

    def __init__(self, names: Iterable[str]) -> None:
        self.malformed = MalformedLines()
        self.order: list[int] | None = None  # set by a repeated header whose columns are in another order
        self._names = [fold(name) for name in names]
        self._longest_word = max((word for name in self._names for word in name.split()), key=len, default="")
        # Under pandas' header 0,1 the rows 0,1 and 1,0 are data.
        self._can_repeat = not all(name.isdigit() for name in self._names if name)

    def rows(self, records: Iterable[Record]) -> Iterator[Row]:
        """The data, as wide as the header and in its order. Blank rows and repeated headers are left out."""
        width = len(self._names)
        for line, fields in records:
            if fields is None:
                self.malformed.add(line, "a quote is not closed")
                continue
            text = "".join(fields)
            if not text.strip(_BLANK) or (self._may_be_header(text) and self._take_header(fields)):
                continue
            if len(fields) < width or (len(fields) > width and _filled(fields[width:])):
                self.malformed.add(line, f"fields: {len(fields)}, in the header: {width}")
            else:
                yield line, fields[:width] if self.order is None else [fields[i] for i in self.order]

    def _may_be_header(self, text: str) -> bool:
        return self._can_repeat and self._longest_word in (text.lower() if text.isascii() else fold(text))

    def _take_header(self, fields: list[str]) -> bool:
        """If these fields repeat the header, adopts their order and returns True."""
        names = [fold(field) for field in fields[: len(self._names)]]
        if sorted(names) != sorted(self._names):
            return False
        self.order = None if names == self._names else [names.index(name) for name in self._names]
        return True


def _filled(fields: Sequence[str]) -> int:
    return len([field for field in fields if field.strip(_BLANK)])


def _last_filled(fields: Sequence[str]) -> int:
    return max((place for place, field in enumerate(fields, 1) if field.strip()), default=0)
