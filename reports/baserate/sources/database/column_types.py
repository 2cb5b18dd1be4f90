"""The few kinds of column that counting tells apart, from a driver's type code or from a value."""

from datetime import date, datetime
from decimal import Decimal
from typing import Literal
from uuid import UUID

ColumnType = Literal[
    "boolean",
    "integer",
    "decimal",
    "single",  # a 32-bit float
    "double",
    "text",
    "date",
    "timestamp",  # without a zone: already local
    "instant",
    "opaque",  # a UUID or bytes: compared as it is
    "other",  # read through its text; also MySQL's TEXT, which cannot be indexed whole
    "json",
    "list",  # on an engine that cannot cast one to text
    "money",
    "unknown",  # the driver does not say
]
NUMBERS = ("integer", "decimal", "single", "double")
# Types that the dialect's macro `readable` converts, and the type that each then has.
CONVERTED: dict[ColumnType, ColumnType] = {"json": "other", "list": "other", "money": "decimal"}

_Codes = dict[ColumnType, tuple[object, ...]]
# pg_type's oids.
_POSTGRESQL: _Codes = {
    "boolean": (16,),
    "integer": (20, 21, 23),
    "decimal": (1700,),
    "single": (700,),
    "double": (701,),
    "text": (25, 1042, 1043),
    "date": (1082,),
    "timestamp": (1114,),
    "instant": (1184,),
    "opaque": (17, 2950),
    "json": (114, 3802),
    "money": (790,),
}
# The protocol's field types.
_MYSQL: _Codes = {
    "boolean": (16,),
    "integer": (1, 2, 3, 8, 9, 13),
    "decimal": (0, 246),
    "single": (4,),
    "double": (5,),
    "text": (15, 253, 254),
    "date": (10, 14),
    "timestamp": (12,),
    "instant": (7,),
    "json": (245,),
}
# DuckDB and Trino give the type's name.
_NAMED: _Codes = {
    "boolean": ("boolean",),
    "integer": tuple(
        sign + size for sign in ("", "u") for size in ("tinyint", "smallint", "integer", "bigint", "hugeint")
    ),
    "decimal": ("decimal",),
    "single": ("float", "real"),
    "double": ("double",),
    "text": ("varchar",),
    "date": ("date",),
    "timestamp": ("timestamp", "timestamp_s", "timestamp_ms", "timestamp_ns"),
    "opaque": ("uuid", "blob", "varbinary"),
    "json": ("json",),
    "list": ("array",),
}
_BY_DIALECT = {
    "postgresql": _POSTGRESQL,
    "mysql": _MYSQL,
    "mariadb": _MYSQL,
    "duckdb": _NAMED,
    "trino": _NAMED,
}
# A bool is an int, and a datetime a date, so the order matters.
_BY_CLASS: dict[type, ColumnType] = {
    bool: "boolean",
    int: "integer",
    Decimal: "decimal",
    float: "double",
    str: "text",
    datetime: "timestamp",
    date: "date",
    UUID: "opaque",
    bytes: "opaque",
}


def declared(dialect: str, code: object) -> ColumnType:
    """The type that a driver's type code stands for."""
    if dialect not in _BY_DIALECT:
        return "unknown"
    if isinstance(code, str):
        name = code.lower()
        if name.endswith("]"):  # a list
            return "other"
        if name.startswith("timestamptz") or (
            name.startswith("timestamp") and name.endswith("with time zone")
        ):
            return "instant"
        code = name.partition("(")[0]
    return next((kind for kind, codes in _BY_DIALECT[dialect].items() if code in codes), "other")


def of_value(value: object) -> ColumnType:
    """The type of a value that a driver returned."""
    if isinstance(value, datetime) and value.tzinfo:
        return "instant"
    return next((kind for cls, kind in _BY_CLASS.items() if isinstance(value, cls)), "other")
