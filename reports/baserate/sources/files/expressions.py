"""Chooses the SQL that turns a column, as one file holds it, into a time, a number or an id."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cache
from typing import Any

from baserate import resources
from baserate.count import zones
from baserate.sources.files import numbers
from baserate.sources.files.times import Clock
from baserate.sources.files.typed import UTC_TIMESTAMP

_WHOLE = re.compile(r"U?(TINY|SMALL|BIG|HUGE)INT|U?INTEGER")
_FRACTIONAL = re.compile(r"FLOAT|DOUBLE|DECIMAL\(\d+,\d+\)")


@dataclass(frozen=True)
class Value:
    """An expression and its type."""

    sql: str
    type: str = "VARCHAR"

    @property
    def is_whole(self) -> bool:
        return bool(_WHOLE.fullmatch(self.type))

    @property
    def is_number(self) -> bool:
        return self.is_whole or bool(_FRACTIONAL.fullmatch(self.type))

    @property
    def is_time(self) -> bool:
        return self.type.startswith("TIMESTAMP") or self.type in ("DATE", UTC_TIMESTAMP)


@cache
def _macros() -> Any:
    return resources.sql_environment().get_template("files/values.sql").make_module({"numbers": numbers})


def macro(name: str, *arguments: object) -> str:
    return re.sub(r"\n\s*", " ", str(getattr(_macros(), name)(*arguments)).strip())


def text(value: Value) -> str:
    return value.sql if value.type == "VARCHAR" else macro("text", value.sql, value.type)


def number(value: Value, mark: str | None, single: bool = False) -> str:
    """`mark` is the decimal mark. When unknown it is None, or "?" if 1.234 is as doubtful as 1,234."""
    if value.type == "FLOAT" and single:
        return value.sql
    if value.type == "FLOAT":  # by way of text 0.7 stays 0.7, where a cast gives 0.699999988
        return macro("double", text(value))
    if value.is_number or value.type == "BOOLEAN":
        return macro("double", value.sql)
    return macro("spelled_number", text(value), mark)


def identity(value: Value) -> str:
    if value.is_whole:
        return text(value)
    return (
        macro("float_id", value.sql, value.type)
        if value.type in ("FLOAT", "DOUBLE")
        else macro("id", text(value))
    )


def moments(value: Value, clock: Clock) -> tuple[str | None, str | None]:
    """The time on the local clock, and the time in UTC. A row has one of the two at most."""
    if value.is_time:
        timestamp = macro("timestamp", value.sql, value.type)
        is_zoned = "WITH TIME ZONE" in value.type or "TZ" in value.type or value.type == UTC_TIMESTAMP
        return (None, timestamp) if is_zoned else (timestamp, None)
    local, zoned = (_parsed(text(value), formats) for formats in (clock.local, clock.zoned))
    if clock.numbers or (value.is_number and not clock.local):
        figure = value.sql if value.type == "BIGINT" else macro("double", value.sql)
        figure = figure if value.is_number else macro("from_text", text(value), "double")
        local.append(macro("numbered_time", figure, clock.serial))
        zoned.append(macro("epoch_time", figure))
    return first(local) if local or not zoned else None, first(zoned) if zoned else None


def shifted(moment: str, timezone: str, years: range, to_local: bool) -> str:
    """Between UTC and the local clock. Within `years`, by offsets, which is five times as fast as by name."""
    if timezone == "UTC":
        return moment
    spans = zones.offset_spans(timezone, years[0], years[-1])
    ends = [start for start, _ in spans[1:]] + [datetime(years[-1], 12, 31)]
    steps = [
        (end, offset) if to_local else (end + timedelta(seconds=offset), -offset)
        for end, (_, offset) in zip(ends, spans, strict=True)
    ]
    return macro("shifted", moment, timezone, datetime(years[0], 1, 2), steps, to_local)


def first(times: Iterable[str | None]) -> str:
    """The first of these times that a row has."""
    given = list(filter(None, times)) or [macro("no_time")]
    return f"coalesce({', '.join(given)})" if given[1:] else given[0]


def _parsed(spelled: str, formats: tuple[str, ...]) -> list[str]:
    """One call for each run of formats that give the same type."""
    kinds: dict[tuple[bool, bool], list[str]] = {}
    for each in formats:
        kinds.setdefault(("%n" in each, "%z" in each.lower()), []).append(each)
    return [macro("parsed_time", spelled, own, *kind) for kind, own in kinds.items()]
