"""Reads as much of the user's SQL as every engine writes alike: its quotes, comments and names."""

import re
from collections.abc import Iterable

_NAME_PART = re.compile(r'"((?:[^"]|"")+)"|`([^`]+)`|([^.]+)')
_QUOTED_OR_COMMENT = re.compile(r"""('[^']*'|"[^"]*"|`[^`]*`)|--[^\n]*|/\*.*?\*/""", re.DOTALL)
_NAME = re.compile(r"""'[^']*'|"([^"]*)"|`([^`]*)`|(?<!\.)\b(\w+)\b(?!\s*\()""")


def name_parts(table: str) -> list[str]:
    """The parts of a name such as `schema."table"`, without their quotes."""
    return [double.replace('""', '"') or back or bare for double, back, bare in _NAME_PART.findall(table)]


def statement(pasted: str) -> str:
    """The SQL without the semicolon and comments that a SQL client leaves after it."""
    return pasted[: len(_without_comments(pasted).rstrip("; \t\r\n"))]


def mentioned(sql: str, names: Iterable[str]) -> list[str]:
    """Those of the names that stand in the SQL, in any case, and not as text or as a function."""
    found = {"".join(each).casefold() for each in _NAME.findall(_without_comments(sql))}
    return [name for name in names if name.casefold() in found]


def _without_comments(sql: str) -> str:
    return _QUOTED_OR_COMMENT.sub(lambda found: found[1] or " " * len(found[0]), sql)
