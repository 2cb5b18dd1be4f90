"""Writes the SQL that follows a path into a cell: by type while there is one, and then as JSON."""

from collections.abc import Sequence

import duckdb
from duckdb.sqltypes import DuckDBPyType

from baserate import resources
from baserate.sources.files.columns import expressions
from baserate.sources.files.columns.expressions import Expression
from baserate.sources.paths import Step, json_pointer

_NOTHING = Expression("cast(null as varchar)")


def follow(value: Expression, steps: Sequence[Step]) -> Expression:
    """What the steps lead to from a value; null where there is nothing."""
    if not steps:
        return value
    if value.is_nested:
        return follow(_item(value.sql, duckdb.sqltype(value.type), steps[0]), steps[1:])
    pointers = [json_pointer([step]) for step in steps]
    return Expression(_sql("in_text", text=_text(value), pointers=pointers))


def as_json(value: Expression) -> str:
    """A value as JSON text where it can be read so, and otherwise as its own text."""
    return _sql("shown", text=f"to_json({value.sql})" if value.is_nested else _text(value))


def of_dense_vector(item: Expression, vector_type: Expression) -> Expression:
    """An item of a Spark vector's `values`. In a sparse vector its position would mean another."""
    return Expression(_sql("dense", item=item.sql, type=expressions.text(vector_type)), item.type)


def _item(value: str, kind: DuckDBPyType, step: Step) -> Expression:
    inner = dict(kind.children)
    if kind.id == "map":
        return Expression(_sql("in_map", map=value, key=str(step), type=inner["key"]), str(inner["value"]))
    if kind.id == "struct" and isinstance(step, str) and step in inner:
        return Expression(f"({value})[{resources.literal(step)}]", str(inner[step]))
    if kind.id in ("list", "array") and isinstance(step, int):
        return Expression(f"({value})[{step + 1}]", str(inner["child"]))
    return _NOTHING


def _text(value: Expression) -> str:
    return _sql("unquoted", json=value.sql) if value.type in ("JSON", "VARIANT") else expressions.text(value)


def _sql(name: str, **values: object) -> str:
    return resources.named_sql(f"files/cells.{name}", **values).strip()
