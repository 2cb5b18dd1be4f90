"""Finds the columns in a parsed SQL expression, and the type that each use implies for a column of text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

from baserate import formatting as fmt
from baserate.count.values import is_empty
from baserate.errors import UsageError
from baserate.sources.files.columns import numbers, times

Node = dict[str, Any]  # of DuckDB's syntax tree
Implied = Literal[
    "text",
    "number",
    "boolean",
    "ordered",  # beside a string in < or >
    "divided",  # by //, which DuckDB rounds only for integers
    "subscripted",
    "result",  # it may become the value of a derived column
]

SELECT = "select "  # what stands before the expression when it is parsed
_KEYWORDS = {"current_date", "current_timestamp", "localtimestamp"}
_TEXT_FUNCTION = re.compile(
    r"!?~~.*|\|\||lower|upper|len(gth)?|[lr]?trim|left|right|substr(ing)?|.*_with|regexp_.*"
    r"|concat(_ws)?|contains|replace|split_part|string_split|[lr]pad|(try_)?strptime|md5"
)
_BOOLEANS = {"true", "false", "t", "f", "yes", "no", "y", "n"}
_INTEGER, _LONG_INTEGER = re.compile(r"[-+]?\d+"), re.compile(r"-?\d{16,}")


@dataclass(frozen=True)
class ColumnUse:
    """One mention of a column in an expression."""

    column: str
    start: int  # in bytes
    end: int
    implied: Implied | None

    def type(self, values: list[str]) -> str:
        """Text, number, truncated, whole, boolean or time, by the use and else by the first values."""
        values = [value for value in values if not is_empty(value)]
        kind = self._general_type(values)
        if kind == "number" and any(map(_LONG_INTEGER.fullmatch, values)):
            return "whole"  # a double cannot hold so many digits
        return "truncated" if self.implied == "divided" and all(map(_INTEGER.fullmatch, values)) else kind

    def _general_type(self, values: list[str]) -> str:
        if self.implied and self.implied != "ordered":
            return {"number": "number", "divided": "number", "boolean": "boolean"}.get(self.implied, "text")
        if values and all(map(times.is_iso, values)):
            return "time"
        if values and all(map(numbers.is_number, values)):
            return "number"
        is_boolean = (
            values and not self.implied and all(value.lower() in ("true", "false") for value in values)
        )
        return "boolean" if is_boolean else "text"

    def check(self, values: list[str], is_text: bool, place: str, key: str) -> None:
        """Refuses a use that would silently give nothing, or one character in place of an item."""
        values = [value for value in values if not is_empty(value)]
        if not values:
            return
        name, held = fmt.quoted(self.column), f"in {place} it holds {fmt.quoted(values[0])}"
        kind = self._general_type(values)
        fitting = any(value.lower() in _BOOLEANS or numbers.is_number(value) for value in values)
        if kind in ("number", "boolean") and not fitting:
            raise UsageError(
                f"the SQL takes {name} for a {kind}, but {held}. Compare it with text in single quotes.",
                key=key,
            )
        if self.implied == "subscripted" and is_text and all(value[0] in "[{" for value in values):
            raise UsageError(
                f"SQL's brackets would take a character of {name}, since {held} as text. Put the whole path "
                f"in double quotes, as in {fmt.quoted(f'{self.column}[0]')}. Its positions count from 0.",
                key=key,
            )


def uses(node: Node, implied: Implied | None) -> Iterator[ColumnUse]:
    """The columns at or under a node, of which its parent expects `implied`."""
    if node["class"] == "COLUMN_REF":
        name, start = ".".join(node["column_names"]), node["query_location"] - len(SELECT)
        if name.lower() not in _KEYWORDS:
            yield ColumnUse(name, start, start + node["query_location_length"], implied)
    # JSON's arrow is parsed as a lambda with a constant body.
    elif node["class"] != "LAMBDA" or node["expr"]["class"] == "CONSTANT":
        children = list(_children({key: value for key, value in node.items() if key != "subquery"}))
        kept = _kept_as_written(node, children) if implied == "result" else []
        for child in children:
            yield from uses(child, "result" if child in kept else _implied(node, children, implied))


def _children(value: object) -> Iterator[Node]:
    for each in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from [each] if isinstance(each, dict) and "class" in each else _children(each)


def _branches(node: Node, children: list[Node]) -> list[Node]:
    """The children among which a node only chooses."""
    if node["class"] == "CASE":
        return [*(check["then_expr"] for check in node["case_checks"]), node["else_expr"]]
    if node["type"] == "OPERATOR_COALESCE" or node.get("function_name") in ("nullif", "ifnull"):
        return children
    return children[1:] if node.get("function_name") == "if" else []


def _kept_as_written(node: Node, children: list[Node]) -> list[Node]:
    """The branches, if all can be text. 007 then stays 007, and a word among numbers is not lost."""

    def can_be_text(branch: Node) -> bool:
        if branch["class"] == "CONSTANT":
            return branch["literal"]["kind"] not in ("BOOLEAN", "INTEGER", "NUMERIC")
        is_text = branch["class"] == "COLUMN_REF" or _TEXT_FUNCTION.fullmatch(branch.get("function_name", ""))
        return bool(is_text or _kept_as_written(branch, list(_children(branch))))

    branches = _branches(node, children)
    return branches if all(map(can_be_text, branches)) else []


def _implied(node: Node, children: list[Node], of_node: Implied | None) -> Implied | None:
    """What a node expects of the columns directly under it."""
    function = node.get("function_name", "")
    if node["class"] == "CONJUNCTION" or node["type"] == "OPERATOR_NOT":
        return "boolean"
    if node["class"] == "CAST" or _TEXT_FUNCTION.fullmatch(function):
        return "text"
    if node["type"] == "ARRAY_EXTRACT" and children[0]["class"] == "COLUMN_REF":
        return "subscripted"
    if function == "//" or (of_node == "divided" and function in ("+", "-")):
        return "divided"
    if function in ("*", "/", "%", "abs", "round", "floor", "ceil"):
        return "number"
    if not (node["type"].startswith("COMPARE") or node["type"] == "OPERATOR_COALESCE"):
        return None
    kinds = {child["literal"]["kind"] for child in children if child["class"] == "CONSTANT"}
    if "STRING" in kinds:
        return "ordered" if re.search("THAN|BETWEEN", node["type"]) else "text"
    return "boolean" if "BOOLEAN" in kinds else "number" if kinds & {"INTEGER", "NUMERIC"} else None
