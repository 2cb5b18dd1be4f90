"""Recognises a first row that is data and no header, and a header that leaves out R's row names."""

from collections.abc import Collection, Sequence

from baserate import formatting as fmt
from baserate.errors import SourceError
from baserate.sources.files.formats.grid.column_values import describe, is_number
from baserate.sources.files.formats.table import fold
from baserate.sources.guess.names import Name, Strength

_WORDS_OF_IDS = {"id", "index", "idx", "row", "uuid"}


def check_header(
    file: str, line: int, names: Sequence[str], below: Sequence[Sequence[str]], wanted: Collection[str]
) -> list[str]:
    """Raises if these names are a row of data. If the user has named the columns by them, gives a note."""
    if not _is_data(names, below, wanted):
        return []
    shown = fmt.listing((fmt.quoted(name.strip()) for name in names), 4)
    if is_numbered(names) and len(set(map(fold, names)).intersection(wanted)) >= min(len(wanted), 2) > 0:
        return [f"Line {line:,} of {file} was taken for the header: {shown}. If it is a row, add a header."]
    fix = f"Line {line:,} has {shown}, like the rows below. Add a first line that names the columns."
    if is_numbered(names):
        fix += " If these numbers are the names, give the columns by them, as in --actual 0."
    raise no_header(file, fix)


def no_header(file: str, fix: str) -> SourceError:
    """The error for a file that does not name its columns."""
    return SourceError(f"{file} has no header. {fix}")


def is_numbered(names: Sequence[str]) -> bool:
    """Whether these are the names that pandas gives by default: 0, 1, 2, perhaps after an unnamed index."""
    numbers = [name.strip() for name in names[0 if names and names[0].strip() else 1 :]]
    return len(numbers) > 1 and numbers == list(map(str, range(len(numbers))))


def has_row_names(rows: Sequence[Sequence[str]], width: int) -> bool:
    """Whether the first row names all of `width` columns but the first, as R's `write.table` has it."""
    names, body = rows[0], [fields for fields in rows[1:] if len(fields) == width]
    return (
        len(names) == width - 1 > 1
        and 2 * len(body) >= len(rows)
        and len({fields[0] for fields in body}) == len(body)
        and any(fields[-1].strip() for fields in body)  # and not a separator at the end of each row
        and not _names_first_field(names[0], body)
        and _is_data(body[0], body[1:], ())  # and not the header, under a title
        and not _is_data(["", *names], body, ())
    )


def _names_first_field(name: str, body: Sequence[Sequence[str]]) -> bool:
    """An id or a time is unique, as row names are. It is the second field only if that could be one too."""
    is_id = not name.strip() or bool(Name(name).words & _WORDS_OF_IDS)
    if not is_id and Name(name).points_to("time") <= Strength.NONE:
        return False
    second = describe(body, 2)[1]
    could_be_second = second.has_digits and (not second.is_classes or max(map(len, second.seen)) >= 8)
    return not (could_be_second and all(fields[0].isdigit() and len(fields[0]) < 8 for fields in body))


def _is_data(cells: Sequence[str], below: Sequence[Sequence[str]], wanted: Collection[str]) -> bool:
    """Whether more of the cells are like those below them than unlike, and none is plainly a name."""
    cells = [cell.strip() for cell in cells]
    if is_numbered(cells):
        pairs = zip(cells, describe(below, len(cells)), strict=True)
        return bool(cells[0]) and all(
            column.could_hold(cell) and not column.has_fractions for cell, column in pairs
        )
    if len({fold(cell) for cell in cells if not is_number(cell)}.intersection(wanted)) > 1:
        return False
    # A header may be repeated.
    rows = [row for row in below if sorted(map(fold, row)) != sorted(map(fold, cells))]
    columns = describe(rows, len(cells))
    values = {value for column in columns for value in column.seen}
    balance = 0
    for cell, column in zip(cells, columns, strict=True):
        if is_number(cell):
            balance += 1 if column.is_numeric or not column.seen else -1
        elif cell in values:
            balance += 1
        elif cell and (column.is_numeric or fold(cell) in wanted):
            return False
        elif cell and column.is_classes:
            balance -= 1
    return balance > 0
