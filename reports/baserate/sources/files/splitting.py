"""Splits delimited lines into fields as DuckDB does, and goes on after a line that DuckDB would stop at."""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from functools import cache

from baserate.count.limits import LONGEST_LINE

_MOST_LINES = 2000  # in one quoted field; past that, its quote is taken for a stray one
_DOUBLED = r'(?:[^"]++|"")*+'
_ESCAPED = r'(?:[^"\\]++|\\.)*+'  # Spark writes \" where the standard has ""


class Splitter:
    def __init__(self, delimiter: str) -> None:
        self.delimiter = delimiter
        self._mark = mark = re.escape(delimiter)
        self._bare = bare = rf'(?! *")[^{mark}\n]*+'
        self._field = field = rf'(?: *"{_DOUBLED}" *|{bare})'
        self._unclosed = re.compile(rf'(?:{field}{mark})*+ *"{_DOUBLED}')
        self._quotings = [
            (
                re.compile(rf'(?:(?: *"{inside}" *|{bare}){mark})++'),
                re.compile(rf'(?: *"({inside})" *|({bare})){mark}'),
                re.compile(escape),
            )
            for inside, escape in [(_DOUBLED, '"(")'), (_ESCAPED, r'\\(["\\])')]
        ]

    def is_sound(self, line: str) -> bool:
        return bool(self._quotings[0][0].fullmatch(line + self.delimiter))

    def sound_line(self, width: int) -> re.Pattern[str]:
        """Matches a line of so many fields that needs no mending."""
        return re.compile(rf"(?:{self._field}{self._mark}){{{width - 1}}}{self._field}")

    def records(self, lines: Iterable[tuple[int, str]]) -> Iterator[tuple[int, str]]:
        """The lines, with those joined that a quoted field runs across."""
        source = iter(lines)
        ahead: deque[tuple[int, str]] = deque()
        while line := (ahead.popleft() if ahead else next(source, None)):
            if '"' in line[1] and self._unclosed.fullmatch(line[1]):
                line = line[0], self._joined(line[1], ahead, source)
            yield line

    def fields(self, text: str) -> list[str] | None:
        """None when the quotes make no sense."""
        if '"' not in text:
            return text.split(self.delimiter)
        if (found := self._quoted_fields(text)) is not None:
            return found
        # Writers of tab-separated text seldom quote, so a quote there is part of the value.
        return text.split(self.delimiter) if self.delimiter == "\t" or text.count('"') % 2 == 0 else None

    def _quoted_fields(self, text: str) -> list[str] | None:
        ended = text + self.delimiter
        for record, field, escape in self._quotings:
            if record.fullmatch(ended):
                return [
                    bare or (escape.sub(r"\1", quoted) if '"' in quoted else quoted)
                    for quoted, bare in field.findall(ended)
                ]
        return None

    def _joined(self, first: str, ahead: deque[tuple[int, str]], source: Iterator[tuple[int, str]]) -> str:
        """The record that starts with `first`; or that line alone, leaving the others in `ahead`."""
        if self._quoted_fields(first) is not None:
            return first
        text = first
        for taken in range(_MOST_LINES):
            if taken == len(ahead):
                if (line := next(source, None)) is None:
                    break
                ahead.append(line)
            text += "\n" + ahead[taken][1]
            if len(text) > LONGEST_LINE:
                break
            if '"' in ahead[taken][1] and not self._unclosed.fullmatch(text):
                if self._quoted_fields(text) is None:
                    break
                for _ in range(taken + 1):
                    ahead.popleft()
                return text
        return first


@cache
def splitter(delimiter: str) -> Splitter:
    return Splitter(delimiter)


def joined(fields: Iterable[str], delimiter: str) -> str:
    return delimiter.join('"' + field.replace('"', '""') + '"' for field in fields)
