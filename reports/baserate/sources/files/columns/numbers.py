"""Tells a decimal comma from a decimal point. Only a number like 1,234 or 1.234 needs the answer."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from baserate import formatting as fmt
from baserate.errors import SourceError
from baserate.sources.files.columns.conventions import Conventions, DecimalMark
from baserate.sources.files.formats.decimals import AMBIGUOUS, DECORATIONS, WITH_COMMA, WITH_POINT
from baserate.sources.files.formats.table import Table

_AMBIGUOUS, _WITH_POINT, _WITH_COMMA = map(re.compile, (AMBIGUOUS, WITH_POINT, WITH_COMMA))
_DECORATIONS = re.compile(DECORATIONS)
_NUMBER = re.compile(rf"[-+]?\d+\.?([eE][-+]?\d+)?|{WITH_POINT}|{WITH_COMMA}")


def is_number(value: str) -> bool:
    """Whether text is a number, with either decimal mark."""
    return bool(_NUMBER.fullmatch(_DECORATIONS.sub("", value)))


def _proven_marks(values: Iterable[str]) -> set[str]:
    """The decimal marks that the values prove."""
    found = set()
    for value in values:
        bare = _DECORATIONS.sub("", value) if "." in value or "," in value else ""
        if bare and not _AMBIGUOUS.fullmatch(bare):
            found |= {"."} if _WITH_POINT.fullmatch(bare) else {","} if _WITH_COMMA.fullmatch(bare) else set()
    return found


def first_mark(
    table: Table, column: str, values: Mapping[str, list[str]], conventions: Conventions, is_count: bool
) -> str | None:
    """The mark that a column's first values show, or else those of the file's other columns of numbers.

    `values` has the first values of each. Other columns are no evidence: 1.5 may be a version, and 1,2 a
    list. An unknown mark is None, and 1.234 is then read with a point. In a file with semicolons, which
    suggest decimal commas, it is "?" instead.
    """
    found = _proven_marks(values[column][:50])
    if not found and is_count:  # a count is whole, so the point in 1.234 separates thousands
        grouped = [value for value in values[column] if _AMBIGUOUS.fullmatch(value) and value[-3:] != "000"]
        found = {"," if "." in value else "." for value in grouped}
    if not found and table.layout.format == "csv" and not table.inner_path(column):
        found = _proven_marks(value for other in values for value in table.values(other)[:50])
        # A sheet's numeric cells are copied with a point, whatever mark its text cells use.
        found -= {"."} if table.is_workbook else set()
    _remember(conventions, table, column, found)
    return found.pop() if len(found) == 1 else "?" if table.layout.delimiter == ";" else None


def infer_marks(
    tables: Sequence[Table],
    seen: Mapping[str, list[tuple[Any, ...]]],
    keys: Mapping[str, str],
    conventions: Conventions,
) -> dict[tuple[int, str], str]:
    """The mark of each file and column with ambiguous numbers. `seen` is what `look.numbers` found."""
    proven = {
        (row[0], column): _proven_marks(filter(None, row[3:]))
        for column, rows in seen.items()
        for row in rows
    }
    for (number, column), found in proven.items():
        _remember(conventions, tables[number], column, found)
    inferred = {}
    for column, rows in seen.items():
        for number, ambiguous, has_whole, *_ in rows:
            table = tables[number]
            if ambiguous is None or ("." in ambiguous and table.layout.delimiter != ";"):
                continue
            # JSON in a cell has a point, whatever the file around it has.
            alike = [
                other for other in seen if bool(table.inner_path(other)) == bool(table.inner_path(column))
            ]
            beside = {mark for other in alike for mark in proven.get((number, other), ())}
            is_csv = table.layout.format == "csv" and not table.is_workbook
            before = _remembered(conventions, table, column)
            found = proven[number, column] or (beside if is_csv else set()) or before
            is_count = keys.get(column) == "columns.count" and (has_whole or not ambiguous.endswith("000"))
            if not found and (is_count or (has_whole and table.layout.delimiter == ",")):
                found = {"." if "," in ambiguous else ","}  # among whole numbers, it separates thousands
            if len(found) != 1:
                raise SourceError(
                    f"{table.name} has {fmt.quoted(ambiguous)} in the column {fmt.quoted(column)}, and "
                    "no other number shows whether that is a fraction or over a thousand. Save it with "
                    "commas between the fields, a decimal point, and nothing between the thousands.",
                    key=keys.get(column, "where"),
                )
            inferred[number, column] = min(found)
    return inferred


def _remembered(conventions: Conventions, table: Table, column: str) -> set[str]:
    marks = conventions.decimal_marks
    return {mark for mark in ".," if DecimalMark(table.layout.delimiter, column, mark) in marks}


def _remember(conventions: Conventions, table: Table, column: str, found: set[str]) -> None:
    conventions.decimal_marks |= {DecimalMark(table.layout.delimiter, column, mark) for mark in found}
