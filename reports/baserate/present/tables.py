"""Rows as a table, CSV or JSON. In CSV, a user's text stays text in a spreadsheet."""

import csv
import io
import json
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from typing import TYPE_CHECKING

from baserate import formatting as fmt
from baserate.count.reading import REASONS
from baserate.own_files import REJECTED_COLUMNS

if TYPE_CHECKING:
    from baserate.present.contents.report import ReportContents

Row = Sequence[object]
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def aligned_lines(names: Sequence[str], rows: Sequence[Row]) -> Iterator[str]:
    """A plain table with the numbers to the right. Nothing is cut short, however narrow the terminal."""
    # rich.Table would take most of a second for a thousand rows.
    from rich.cells import cell_len

    columns = []
    for i, name in enumerate(names):
        values = [row[i] for row in rows]
        texts = [fmt.one_line(name), *_shown(values)]
        width = max(map(cell_len, texts))
        right = any(
            isinstance(value, int | float | Decimal) and not isinstance(value, bool) for value in values
        )
        gaps = [" " * (width - cell_len(text)) for text in texts]
        padded = [gap + text if right else text + gap for gap, text in zip(gaps, texts, strict=True)]
        columns.append([padded[0], "-" * width, *padded[1:]])
    for line in zip(*columns, strict=True):
        yield "  ".join(line).rstrip() + "\n"


def csv_lines(rows: Iterable[Row]) -> Iterator[str]:
    """Rows as CSV. Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    for row in rows:
        line = io.StringIO()
        # The writer quotes a field only for the characters of its own line end, so give it both CR and LF.
        csv.writer(line, lineterminator="\r\n").writerow(map(_cell, row))
        yield line.getvalue()[:-2] + "\n"


def escape_controls(text: str) -> str:
    """Spells out the characters that could drive a terminal, as Python would. Tabs and line feeds stay."""
    return _CONTROL.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def is_formula(value: object) -> bool:
    """Whether a spreadsheet would run this value."""
    return isinstance(value, str) and value.lstrip(" ").startswith(_FORMULA_STARTS)


def json_lines(names: Sequence[str], rows: Iterable[Row]) -> Iterator[str]:
    """A list of objects. A repeated column name gets a number, so that no value is lost."""
    keys = [
        name if name not in names[:i] else f"{name}_{names[:i].count(name)}" for i, name in enumerate(names)
    ]
    yield "["
    for i, row in enumerate(rows):
        yield (
            ("," if i else "")
            + "\n"
            + json.dumps(dict(zip(keys, map(_plain, row), strict=True)), default=str)
        )
    yield "\n]\n"


def rejected_csv(report: "ReportContents") -> str:
    """The text of `rejected.csv`; empty when no row was rejected. A database's rows are given by reason."""
    rows: list[Row] = []
    for section in report.sections:
        rows += [(section.name, r.file, r.line, r.reason, r.value, 1) for r in section.rejected]
        if section.figures and not section.rejected:
            reasons = section.figures.row_totals.reasons
            rows += [(section.name, None, None, REASONS[why], None, n) for why, n in reasons.items()]
    return "".join(csv_lines([REJECTED_COLUMNS, *rows])) if rows else ""


def _shown(values: list[object]) -> list[str]:
    def one(value: object) -> str:
        if not isinstance(value, float):
            return (
                "NULL"
                if value is None
                else fmt.one_line(str(value).lower() if isinstance(value, bool) else str(value))
            )
        # Four decimal places, so that the column lines up; more if those would round the figure to 0 or 1.
        return repr(value) if value not in (0, 1) and round(value, 4) in (0, 1) else f"{value:.4f}"

    return [one(value) for value in values]


def _cell(value: object) -> object:
    if is_formula(value):
        return f"'{value}"
    return str(value).lower() if isinstance(value, bool) else value


def _plain(value: object) -> object:
    if isinstance(value, Decimal):
        return float(value)
    if isinstance(value, list | tuple):
        return [_plain(each) for each in value]
    if isinstance(value, dict):
        return {str(key): _plain(each) for key, each in value.items()}
    return None if isinstance(value, float) and not math.isfinite(value) else value
