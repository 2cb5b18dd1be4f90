"""The ways in which a log writes a list of tags."""

import json
import re
from collections.abc import Collection
from contextlib import suppress

from baserate.count.spellings import BLANKS, BOOLEAN_KEYS, tidy

SEPARATORS = "|;,"
_BRACKETED = re.compile(
    r"(?:array\(|(?:frozen)?set\()?(\[.*\]|\{.*\}|\(.*\))(?:, *dtype=.*)?\)?|set\(\)", re.DOTALL
)
_QUOTED = r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'"""
# NumPy puts no comma between items, and may wrap each in its type.
_ITEM = re.compile(rf"(?:np\.\w+\()?({_QUOTED})\)?(?=[\s,;|]|$)|np\.\w+\(([^()]*)\)|([^\s,][^,]*)", re.DOTALL)
_NUMBERS = re.compile(r"[-\d.\s]+")
_NULLS = ("NULL", "None", "nan")  # without quotes
_FEWEST_PHRASES = 10


def bracketed(text: str) -> list[object] | None:
    """The items of a list as JSON, Python, NumPy, DuckDB or PostgreSQL writes one; else None."""
    if not (found := _BRACKETED.fullmatch(text)):
        return None
    inner = (found[1] or "()")[1:-1]
    with suppress(ValueError, RecursionError):
        parsed = json.loads(found[1] or "")
        return (
            [each for each in parsed if each is not None]
            if isinstance(parsed, list) or not parsed
            else [parsed]
        )
    if re.match(r"[^\[({'\"]*[\])}]", inner):  # the first bracket closes early, as in (a) or (b)
        return None
    if _NUMBERS.fullmatch(inner):
        return list(inner.split())
    if re.match(rf"\s*(?:[\[{{(]|(?:{_QUOTED})\s*:)", inner):
        return [{}]
    items = ((quoted, (number or bare).strip()) for quoted, number, bare in _ITEM.findall(inner))
    return [re.sub(r"\\(.)", r"\1", quoted[1:-1]) or bare for quoted, bare in items if bare not in _NULLS]


def split(text: str, separator: str | None) -> list[str]:
    """The parts of a text that has no brackets. Without a separator it is one tag."""
    parts = [text] if separator is None else text.split(separator.strip() or None)
    return [_unquoted(part.strip(BLANKS)) for part in parts]


def is_multi_hot(items: list[str]) -> bool:
    """Whether a list is a 1 or a 0 for every tag, and not the names of some."""
    return len(set(items)) < len(items) and all(tidy(each).casefold() in BOOLEAN_KEYS for each in items)


def may_be_spaced(texts: Collection[str]) -> str | None:
    """A text that looks like several tags with spaces between them, if any does.

    Its words all occur alone too; or else few words make many different texts.
    """
    phrases = sorted(text for text in texts if " " in text)
    words = {word for text in phrases for word in text.split()}
    of_tags = (text for text in phrases if all(word in texts for word in text.split()))
    return next(of_tags, phrases[0] if len(phrases) > max(len(words), _FEWEST_PHRASES) else None)


def _unquoted(part: str) -> str:
    return part[1:-1] if len(part) > 1 and part[0] == part[-1] and part[0] in "'\"" else part
