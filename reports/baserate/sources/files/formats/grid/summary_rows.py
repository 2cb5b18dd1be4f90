"""Finds the summary under a table: totals, metrics or a classification report.

It starts at a row that has only a name such as "Total" or "accuracy" and numbers, and runs to the end. None
of its rows may fit the table's columns, and its name must be no value that the rows above have.
"""

import re
from collections import Counter, deque
from collections.abc import Collection, Iterable, Iterator, Sequence

from baserate.sources.files.formats.grid.column_values import ColumnValues, describe, is_number
from baserate.sources.files.formats.grid.header import Record
from baserate.sources.files.formats.table import HEAD_ROWS

LONGEST_SUMMARY = 1_000  # records
_NAMES = frozenset(
    re.findall(
        r"\w+",
        """total totals subtotal sum summe gesamt totaal totale mean average avg median std stdev sd min max
        count rows samples summary results metrics report accuracy acc precision recall sensitivity
        specificity f1 fscore auc auroc auprc roc mcc kappa loss logloss brier support confusion threshold
        tp fp fn tn tpr fpr fnr tnr ppv npv correct incorrect errors""",
    )
)
_OTHER_WORDS = frozenset(
    re.findall(
        r"\w+",
        """grand overall final test train training val validation eval set model macro micro weighted balanced
        top log pr f score rate error matrix classification predictions number of n is nan na""",
    )
)
_SPELLINGS = frozenset(spell(name) for name in _NAMES for spell in (str.lower, str.title, str.upper))
_NUMBERED_METRIC = re.compile(r"\bf1|_f1|top.?\d\b|@\d+")
_ID = re.compile(r"[^\W\d_][-_./#]*\d|\d[-_./#]*[^\W\d_]")  # a word that is joined to a number
_MOST_REPEATS = 3  # of a name, as under the heading of each of several models
_WORD = re.compile(r"f1|[^\W\d_]+")


class Summary:
    """Takes the summary off the end of a table's records, and remembers its lines."""

    def __init__(self, width: int) -> None:
        self.lines: list[int] = []
        self._width = width

    def left_out(self, records: Iterable[Record]) -> Iterator[Record]:
        """The records above the summary."""
        first: list[list[str]] = []
        last: deque[Record] = deque()
        classes: set[str] = set()
        for record in records:
            last.append(record)
            if len(last) > LONGEST_SUMMARY:
                yield (passed := last.popleft())
                if (fields := passed[1]) and len(fields) >= self._width:
                    if len(first) < HEAD_ROWS:
                        first.append(fields)
                    if not _SPELLINGS.isdisjoint(fields):
                        classes.update(_SPELLINGS.intersection(fields))
        filled = [(line, fields) for line, fields in last if fields and "".join(fields).strip()]
        start = find_start(first, [fields for _, fields in filled], self._width, classes)
        self.lines = [] if start is None else [line for line, _ in filled[start:]]
        left_out = set(self.lines)
        yield from (record for record in last if record[0] not in left_out)

    def notes(self, file: str) -> list[str]:
        """The note on what was left out."""
        if not self.lines:
            return []
        first, last = self.lines[0], self.lines[-1]
        if first == last:
            return [f"Line {first:,} of {file} holds a summary, and was left out."]
        return [f"From line {first:,} to line {last:,}, {file} holds a summary, which was left out."]


def is_mentioned(text: str) -> bool:
    """A quick test of whether a text may hold a summary."""
    return not _NAMES.isdisjoint(re.findall("f1|[a-z]+", text.lower()))


def find_start(
    first: Sequence[list[str]], last: Sequence[list[str]], width: int, classes: Collection[str] = ()
) -> int | None:
    """Where a summary starts among a table's `last` rows. `classes` are values of the rows between."""
    above = [*first]
    seen = {cell.strip() for fields in above for cell in fields}.union(classes)
    named = Counter(name_of(fields) for fields in last if len(fields) >= width)
    seen.update(name for name, times in named.items() if name and times > _MOST_REPEATS)
    for place, fields in enumerate(last):
        name, is_whole = name_of(fields), len(fields) >= width
        if name and above and not (is_whole and name in seen):
            columns = describe(above[: HEAD_ROWS // 2] + above[-HEAD_ROWS:], width)
            if not any(_fits(each, columns) for each in last[place:]):
                return place
        if is_whole:
            above.append(fields)
            seen.update(map(str.strip, fields))
    return None


def name_of(fields: Sequence[str]) -> str | None:
    """The cell that names a summary figure, in a row with no other kind of word.

    After a number, in a row that is full, such a word is more likely a model's answer.
    """
    cells = [cell.strip() for cell in fields]
    texts = [cell for cell in cells if cell and not is_number(cell)]
    if not texts or _NAMES.isdisjoint(_WORD.findall(texts[0].lower())):
        return None
    if _ID.search(_NUMBERED_METRIC.sub(" ", texts[0].lower())):
        return None
    is_all_known = all(
        word in _NAMES or word in _OTHER_WORDS for word in _WORD.findall(" ".join(texts).lower())
    )
    return texts[0] if is_all_known and (texts[0] == cells[0] or not all(cells)) else None


def _fits(fields: Sequence[str], columns: Sequence[ColumnValues]) -> bool:
    """Whether a row could be data. One with a summary's name must also fill what the others fill."""
    if len(fields) < len(columns) or "".join(fields[len(columns) :]).strip():
        return False
    name = name_of(fields)
    for cell, column in zip(map(str.strip, fields), columns, strict=False):
        if not (column.could_hold(cell) if cell else column.has_blanks or not name):
            return False
        if cell == name and column.has_digits and not (column.is_classes or any(map(str.isdigit, cell))):
            return False
    return True
