"""Reads delimited lines with the `csv` module, and carries on after a line whose quotes it refuses."""

import csv
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice, tee

from baserate.count.limits import LONGEST_LINE
from baserate.sources.files.formats.grid.header import Record

_reader = partial(csv.reader, strict=True, skipinitialspace=True)


def read_records(lines: Iterable[str], delimiter: str, first_line: int = 1) -> Iterator[Record]:
    """Each record, with the number of its first line. An unclosed quote spoils only its own line."""
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_LINE))
    unread, number = iter(lines), first_line
    while True:
        unread, ahead = tee(unread)  # `unread` stays at the start of the record that is being read
        reader, first = _reader(ahead, delimiter=delimiter), number
        with suppress(csv.Error):
            for fields in reader:
                yield number, fields
                while number < first + reader.line_num:
                    next(unread)
                    number += 1
            return
        unread, ahead = tee(unread)
        repaired, length = _read_nonstandard(ahead, delimiter)
        yield number, repaired
        number += len(list(islice(unread, length)))


def is_standard(line: str, delimiter: str) -> bool:
    """Whether a line is one whole record, quoted as RFC 4180 has it."""
    try:
        return bool(list(_reader([line], delimiter=delimiter)))
    except csv.Error:
        return False


def _read_nonstandard(lines: Iterator[str], delimiter: str) -> tuple[list[str] | None, int]:
    """The fields of the first record, whose quoting is not standard, and how many lines it takes."""
    lines, ahead = tee(lines)
    reader = _reader((_standardised(line, delimiter) for line in ahead), delimiter=delimiter)
    with suppress(csv.Error):
        return next(reader), reader.line_num
    line = next(lines).rstrip("\n")
    # Writers of tab-separated text seldom quote, so a quote there is part of the value.
    return line.split(delimiter) if delimiter == "\t" or line.count('"') % 2 == 0 else None, 1


def _standardised(line: str, delimiter: str) -> str:
    """Without Spark's backslash escapes, and without spaces after a closing quote."""
    unescaped = re.sub(r'\\(["\\])', lambda match: '""' if match[1] == '"' else "\\", line)
    return re.sub(rf'" +(?={re.escape(delimiter)}|$)', '"', unescaped)
