"""Tells a quoted value with line breaks from rows that lie between two stray quotes.

A log that is written without quoting may have `"Great phone` in one row and `6"` in a later one. That is
valid CSV for one long value, so only its content shows the fault: its lines look like the file's other rows.
"""

import re
from collections.abc import Iterable, Iterator
from contextlib import closing
from typing import Literal

import duckdb

from baserate import formatting as fmt
from baserate import resources
from baserate.errors import SourceError
from baserate.sources.files.formats import scans
from baserate.sources.files.formats.grid.header import Record
from baserate.sources.files.formats.table import Table

Verdict = Literal["value", "rows", "unclear"]

_MOST_PATTERNS = 20  # a column with more in its first rows is free text, and says nothing about a line
_WIDTH_SUFFICES = 10  # prose does not have just the header's number of delimiters on this many lines
_FEWEST_TO_REFUSE = 4  # lines
_DIGITS = "<digits>"


class StrayQuotes:
    """Judges the records of one file that span lines, and splits those that hold rows."""

    def __init__(self, table: Table) -> None:
        self._table, self._delimiter = table, table.layout.delimiter
        self._width = len(table.layout.columns)
        patterns = [set(map(_pattern, table.head.get(column, ()))) for column in table.layout.columns]
        self._patterns = {place: own for place, own in enumerate(patterns) if len(own) <= _MOST_PATTERNS}
        self._first: tuple[int, int] | None = None  # the lines of the first pair of stray quotes
        self._pairs = 0

    @property
    def notes(self) -> list[str]:
        """A note for the report, if any record was split."""
        if not self._first:
            return []
        more = f" The same goes for {fmt.plural(self._pairs - 1, 'more pair')}." if self._pairs > 1 else ""
        return [
            f"In {self._table.name}, the quote on line {self._first[0]:,} and the one on line "
            f"{self._first[1]:,} were taken for strays, and each line between them was read as a row.{more}"
        ]

    def split(self, records: Iterable[Record]) -> Iterator[Record]:
        """The records, with the rows that were inside stray quotes as records of their own."""
        for line, fields in records:
            verdict = self.verdict(fields) if fields and "\n" in "".join(fields) else "value"
            if not fields or verdict == "value":
                yield line, fields
                continue
            lines = self._lines(fields)
            last = line + len(lines) - 1
            if verdict == "unclear":
                raise SourceError(
                    f"{self._table.name}, line {line:,}, opens a quote that closes on line {last:,}, and the "
                    "lines between look like rows. If they are, remove the quote. If they are one value, "
                    "save the log as Parquet or JSON Lines."
                )
            self._first, self._pairs = self._first or (line, last), self._pairs + 1
            yield from enumerate(lines, line)

    def verdict(self, fields: list[str]) -> Verdict:
        """What a record with line breaks holds."""
        lines = [line for line in self._lines(fields) if "".join(line).strip()]
        wide = [line for line in lines if self._is_wide(line)]
        if len(wide) < 2 or 2 * len(wide) <= len(lines):
            return "value"
        if not self._is_wide(fields):  # the quotes are in different columns, so it cannot be one row
            return "rows"
        known = self._known(fields)
        alike = sum(2 * sum(_pattern(line[i]) in known[i] for i in known) > len(known) for line in wide)
        enough = 2 if self._delimiter == "\t" else _WIDTH_SUFFICES  # prose has no tabs
        like_rows = 2 * alike > len(lines) or len(wide) >= max(enough, 0.9 * len(lines))
        if like_rows and self._is_wide(lines[0]) and self._is_wide(lines[-1]):
            return "rows"
        return "unclear" if (like_rows or not known) and len(wide) >= _FEWEST_TO_REFUSE else "value"

    def _known(self, fields: list[str]) -> dict[int, set[str]]:
        """The patterns to expect in each regular column, from the first rows and from this record."""
        known = {i: own | {_pattern(fields[i])} for i, own in self._patterns.items() if "\n" not in fields[i]}
        # A class that the first rows have only as a prediction may come later as the truth.
        words = {each for own in known.values() for each in own if _DIGITS not in each}
        return {i: own | words for i, own in known.items()}

    def _lines(self, fields: list[str]) -> list[list[str]]:
        """The fields of each of a record's lines, if the quotes that span lines mean nothing."""
        lines: list[list[str]] = [[]]
        for field in fields:
            if "\n" not in field:
                lines[-1].append(field)
                continue
            # Between the quotes, an empty field that was written "" has been read as one quote.
            first, *others = (
                ["" if part == '"' else part for part in text.split(self._delimiter)]
                for text in field.replace("\r\n", "\n").split("\n")
            )
            lines[-1] += first
            lines += others
        return lines

    def _is_wide(self, fields: list[str]) -> bool:
        return len(fields) >= self._width and not any(fields[self._width :])


def may_hide_rows(db: duckdb.DuckDBPyConnection, table: Table) -> bool:
    """Whether DuckDB reads any record of this file that may hold rows. Raises as a scan of it would."""
    layout, strays = table.layout, StrayQuotes(table)
    query = resources.named_sql("files/csv.spanning", scan=scans.scan_table(table, []), layout=layout)
    with closing(db.cursor()) as cursor:
        cursor.execute(query)
        while records := cursor.fetchmany(100):
            if any(strays.verdict([field or "" for field in record]) != "value" for record in records):
                return True
    return False


def _pattern(value: str) -> str:
    """A value as it is compared. Times, ids and other long values with digits are all alike."""
    return re.sub(r"\S.*", _DIGITS, value) if len(value) > 3 and re.search(r"\d", value) else value
