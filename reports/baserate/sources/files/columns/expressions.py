"""Chooses the SQL that turns a column, as one file holds it, into a time, a number or an id."""

import re
from calendar import timegm
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import timedelta
from functools import cache
from itertools import pairwise
from typing import Any

from baserate import resources
from baserate.count import values, zones
from baserate.count.dialect import macros
from baserate.sources.files.columns.times import TimeFormats
from baserate.sources.files.formats import decimals
from baserate.sources.files.formats.table import UTC_TIMESTAMP

_WHOLE = re.compile(r"U?(TINY|SMALL|BIG|HUGE)INT|U?INTEGER")
_FRACTIONAL = re.compile(r"FLOAT|DOUBLE|DECIMAL\(\d+,\d+\)")
_ZONE_YEARS = range(1970, 2061)  # before and after these, the nearest offset holds
_BEFORE_ALL = -(10**10)  # in Unix seconds


@dataclass(frozen=True)
class Expression:
    """An SQL expression and its DuckDB type."""

    sql: str
    type: str = "VARCHAR"

    @property
    def is_whole(self) -> bool:
        """Whether it is an integer."""
        return bool(_WHOLE.fullmatch(self.type))

    @property
    def is_number(self) -> bool:
        """Whether it has any numeric type."""
        return self.is_whole or bool(_FRACTIONAL.fullmatch(self.type))

    @property
    def is_nested(self) -> bool:
        """Whether it is a list, a struct or a map."""
        return self.type.endswith("]") or self.type.startswith(("STRUCT(", "MAP("))

    @property
    def is_time(self) -> bool:
        """Whether it is a date or a timestamp."""
        return self.type.startswith("TIMESTAMP") or self.type in ("DATE", UTC_TIMESTAMP)


@cache
def _macros() -> Any:
    known = {"decimals": decimals, "definitions": values}
    return resources.sql_environment().get_template("files/values.sql").make_module(known)


def macro(name: str, *arguments: object) -> str:
    """Calls a macro in `sql/files/values.sql`, and gives its SQL on one line."""
    return re.sub(r"\n\s*", " ", str(getattr(_macros(), name)(*arguments)).strip())


def text(value: Expression) -> str:
    """The value as text."""
    return value.sql if value.type == "VARCHAR" else macro("text", value.sql, value.type)


def number(value: Expression, mark: str | None, single: bool = False) -> str:
    """The value as a double, or with `single` as the 32-bit float that it is.

    `mark` is the decimal mark. When unknown it is None, or "?" if 1.234 is as ambiguous as 1,234.
    """
    if value.type == "FLOAT" and single:
        return value.sql
    if value.type == "FLOAT":  # by way of text 0.7 stays 0.7, where a cast gives 0.699999988
        return macro("double", text(value))
    if value.is_number or value.type == "BOOLEAN":
        return macro("double", value.sql)
    return macro("parsed_number", text(value), mark)


def tag_digit(value: Expression) -> str:
    """Whether the value says that a tag applies, as one of the digits in `count/tags.py`."""
    kind = "boolean" if value.type == "BOOLEAN" else "double" if value.is_number else "text"
    return str(macros("duckdb").tag_digit(value.sql if kind != "text" else text(value), kind))


def canonical_id(value: Expression) -> str:
    """An id as text, in the one form that the log and its labels share; null if it is empty."""
    if value.is_whole:
        return text(value)
    if value.type in ("FLOAT", "DOUBLE"):
        return macro("float_id", value.sql)
    return macro("id", text(value))


def local_and_utc(value: Expression, formats: TimeFormats) -> tuple[str | None, str | None]:
    """The local time, and the time in UTC. A row has one of the two at most."""
    if value.is_time:
        timestamp = macro("timestamp", value.sql, value.type)
        is_zoned = "WITH TIME ZONE" in value.type or "TZ" in value.type or value.type == UTC_TIMESTAMP
        return (None, timestamp) if is_zoned else (timestamp, None)
    local, zoned = (_parsed(text(value), each) for each in (formats.local, formats.zoned))
    if formats.numbers or (value.is_number and not formats.local):
        numeric = value.sql if value.type == "BIGINT" else macro("double", value.sql)
        numeric = numeric if value.is_number else macro("from_text", text(value), "double")
        local.append(macro("numbered_time", numeric, formats.serial))
        zoned.append(macro("epoch_time", numeric))
    return first_time(local) if local or not zoned else None, first_time(zoned) if zoned else None


@cache
def convert_zone(moment: str, timezone: str, years: range, to_local: bool) -> str:
    """Converts between UTC and local time, fastest within `years`.

    It adds offsets, since DuckDB's own zone rules are of another date than those that Python uses.
    """
    if timezone == "UTC":
        return moment
    by_year = [_offset_steps(timezone, year, year, to_local) for year in _ZONE_YEARS]
    steps = _offset_steps(timezone, years[0], years[-1], to_local)
    return macro("convert_zone", moment, years, steps, _ZONE_YEARS, by_year)


def _offset_steps(timezone: str, first_year: int, last_year: int, to_local: bool) -> list[list[int]]:
    """[start, seconds to add from then on] for each offset in these years. A start is in Unix seconds."""
    spans = zones.offset_spans(timezone, _ZONE_YEARS[0], _ZONE_YEARS[-1])
    steps = [[_BEFORE_ALL, spans[0][1] if to_local else -spans[0][1]]]
    for (_, before), (change, offset) in pairwise(spans):
        start = change if to_local else change + timedelta(seconds=before)
        seconds = offset if to_local else -offset
        if start.year < first_year:
            steps[0][1] = seconds
        elif start.year <= last_year:
            steps.append([timegm(start.timetuple()), seconds])
    return steps


def first_time(times: Iterable[str | None]) -> str:
    """The first of these times that a row has."""
    given = list(filter(None, times)) or [macro("no_time")]
    return f"coalesce({', '.join(given)})" if given[1:] else given[0]


def _parsed(as_text: str, formats: tuple[str, ...]) -> list[str]:
    """One call for each run of formats that give the same type."""
    kinds: dict[tuple[bool, bool], list[str]] = {}
    for each in formats:
        kinds.setdefault(("%n" in each, "%z" in each.lower()), []).append(each)
    return [macro("parsed_time", as_text, own, *kind) for kind, own in kinds.items()]
