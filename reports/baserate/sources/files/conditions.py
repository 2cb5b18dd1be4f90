"""Reads `where` and `missing_where`, so that a column of text can be given the type that its use implies."""

import json
import re
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import duckdb

from baserate import formatting as fmt
from baserate import resources
from baserate.count.values import is_empty
from baserate.errors import UsageError
from baserate.sources.files import numbers, times

Node = dict[str, Any]

_SELECT = "select "
_KEYWORDS = {"current_date", "current_timestamp", "localtimestamp"}
_TEXT_FUNCTION = re.compile(
    r"!?~~.*|\|\||lower|upper|len(gth)?|[lr]?trim|left|right|substr(ing)?|.*_with|regexp_.*"
)
_BOOLEANS = {"true", "false", "t", "f", "yes", "no", "y", "n"}
_LONG_INTEGER = re.compile(r"-?\d{16,}")


@dataclass(frozen=True)
class ColumnUse:
    """One mention of a column in a condition."""

    column: str
    start: int  # in bytes
    end: int
    implied: (
        str | None
    )  # text, number or boolean; "ordered" beside a string in < or >; None if nothing is implied

    def type(self, values: list[str]) -> str:
        """Text, number, whole, boolean or time, by the use and else by the column's first values."""
        kind = self._general_type(values)
        # A double cannot hold so many digits.
        return "whole" if kind == "number" and any(map(_LONG_INTEGER.fullmatch, values)) else kind

    def _general_type(self, values: list[str]) -> str:
        if self.implied in ("text", "number", "boolean"):
            return self.implied
        values = [value for value in values if not is_empty(value)]
        if values and all(map(times.is_iso, values)):
            return "time"
        if values and all(map(numbers.is_number, values)):
            return "number"
        is_boolean = (
            values and not self.implied and all(value.lower() in ("true", "false") for value in values)
        )
        return "boolean" if is_boolean else "text"

    def check(self, values: list[str], place: str, key: str) -> None:
        """Refuses a column with no value of the implied type, which would silently match no row."""
        values = [value for value in values if not is_empty(value)]
        fitting = any(value.lower() in _BOOLEANS or numbers.is_number(value) for value in values)
        if self.implied in ("number", "boolean") and values and not fitting:
            raise UsageError(
                f"the condition takes {fmt.quoted(self.column)} for a {self.implied}, but in {place} "
                f"it holds {fmt.quoted(values[0])}. Compare it with text in single quotes.",
                key=key,
            )


@dataclass(frozen=True)
class Condition:
    """An SQL condition from the setting `key`, and the columns that it mentions."""

    text: str
    key: str
    uses: tuple[ColumnUse, ...]

    def sql(self, columns: Mapping[ColumnUse, str]) -> str:
        """The condition with each column replaced by its expression."""
        text = self.text.encode()
        for use in reversed(self.uses):
            text = text[: use.start] + f"({columns[use]})".encode() + text[use.end :]
        return text.decode()

    def refusal(self, cause: str) -> UsageError:
        """The error for this condition, given DuckDB's."""
        return UsageError(
            f"the condition {fmt.quoted(self.text)} cannot be used: "
            f"{fmt.name(cause.splitlines()[0], 200)}. "
            "Write it as in SQL, with text in single quotes: env = 'prod' and amount > 100.",
            key=self.key,
        )


def parse_condition(db: duckdb.DuckDBPyConnection, text: str, key: str) -> Condition:
    """Parses a condition with DuckDB's own parser, and refuses anything but one expression."""
    text = unicodedata.normalize("NFC", text.strip().rstrip(";"))  # as the columns' text will be
    found = db.execute(f"select json_serialize_sql({resources.literal(_SELECT + text)})").fetchall()
    tree = json.loads(found[0][0])
    if tree.get("error_type") == "parser":
        raise Condition(text, key, ()).refusal(tree["error_message"])
    selected = [
        node for statement in tree.get("statements", ()) for node in statement["node"].get("select_list", [])
    ]
    if len(selected) != 1 or selected[0].get("alias"):
        raise Condition(text, key, ()).refusal("it is not one expression")
    uses = {use.start: use for use in _uses(selected[0], "boolean")}
    return Condition(text, key, tuple(uses[start] for start in sorted(uses)))


def _uses(node: Node, implied: str | None) -> Iterator[ColumnUse]:
    if node["class"] == "COLUMN_REF":
        name, start = ".".join(node["column_names"]), node["query_location"] - len(_SELECT)
        if name.lower() not in _KEYWORDS:
            yield ColumnUse(name, start, start + node["query_location_length"], implied)
    elif node["class"] != "LAMBDA":
        children = list(_children({key: value for key, value in node.items() if key != "subquery"}))
        for child in children:
            yield from _uses(child, _implied(node, children))


def _children(value: object) -> Iterator[Node]:
    for each in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from [each] if isinstance(each, dict) and "class" in each else _children(each)


def _implied(node: Node, children: list[Node]) -> str | None:
    """What a node expects of the columns directly under it."""
    function = node.get("function_name", "")
    if node["class"] == "CONJUNCTION" or node["type"] == "OPERATOR_NOT":
        return "boolean"
    if node["class"] == "CAST" or _TEXT_FUNCTION.fullmatch(function):
        return "text"
    if function in ("*", "/", "//", "%", "abs", "round", "floor", "ceil"):
        return "number"
    if not (node["type"].startswith("COMPARE") or node["type"] == "OPERATOR_COALESCE"):
        return None
    kinds = {child["literal"]["kind"] for child in children if child["class"] == "CONSTANT"}
    if "STRING" in kinds:
        return "ordered" if re.search("THAN|BETWEEN", node["type"]) else "text"
    return "boolean" if "BOOLEAN" in kinds else "number" if kinds & {"INTEGER", "NUMERIC"} else None
