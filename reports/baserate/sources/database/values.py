"""Values in a statement. A template writes a token that holds the value, and the driver gets it bound.

A token can be repeated or moved like any other text, which a positional placeholder cannot.
"""

import json
import re
from collections.abc import Callable

_TOKEN = re.compile("\0([0-9a-f]+)\0")
_PLACEHOLDERS = {
    "qmark": "?",
    "format": "%s",
    "pyformat": "%(v{})s",
    "named": ":v{}",
    "numeric": ":{}",
    "numeric_dollar": "${}",
}

Parameters = tuple[object, ...] | dict[str, object]


def bind(value: object) -> str:
    """The token for a text or a number."""
    return f"\0{json.dumps(value).encode().hex()}\0"


def bound(statement: str, style: str) -> tuple[str, Parameters]:
    """The statement and its values as a driver takes them. `style` is the driver's DB-API paramstyle."""
    values: list[object] = []

    def placeholder(token: re.Match[str]) -> str:
        values.append(_value(token))
        return _PLACEHOLDERS[style].format(len(values))

    if style in ("format", "pyformat") and _TOKEN.search(statement):
        statement = statement.replace("%", "%%")
    statement = _TOKEN.sub(placeholder, statement)
    if style in ("pyformat", "named"):
        return statement, {f"v{number}": value for number, value in enumerate(values, 1)}
    return statement, tuple(values)


def written_out(statement: str, quoted: Callable[[str], str]) -> str:
    """The statement with its values in place, to be pasted into a SQL client."""

    def literal(token: re.Match[str]) -> str:
        value = _value(token)
        return quoted(value) if isinstance(value, str) else repr(value)

    return _TOKEN.sub(literal, statement)


def _value(token: re.Match[str]) -> object:
    return json.loads(bytes.fromhex(token[1]))
