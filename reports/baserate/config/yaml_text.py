"""Reads YAML with every value kept as the text that was typed, so `no` and `07` stay labels."""

import json
import logging
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from baserate import formatting as fmt
from baserate.decoding import REPLACEMENT, detect_encoding
from baserate.errors import UsageError

log = logging.getLogger("baserate")

MOST_BYTES = 1_000_000
MOST_VALUES = 200_000  # aliases can make a small file huge

VARIABLE = re.compile(r"\$(\$)?\{([A-Za-z_][A-Za-z0-9_]*)\}")  # ${NAME}, or $${NAME} for that text itself
_PLAIN = re.compile(r"(?!null$)-?[A-Za-z_0-9][\w./*-]*", re.IGNORECASE)


@dataclass
class Document:
    """A YAML file's values, and the line of each."""

    values: dict[str, Any] = field(default_factory=dict)
    lines: dict[tuple[str, ...], int] = field(default_factory=dict)  # where each key was written
    size: int = 0  # the values read, with those under an alias counted at each use


def scalar(text: str) -> str:
    """A text as a config would have it. YAML takes JSON's strings, whatever they hold."""
    return text if _PLAIN.fullmatch(text) else json.dumps(text, ensure_ascii=not text.isprintable())


def flow_map(entries: Mapping[str, str]) -> str:
    """A map as a config would have it, on one line."""
    return "{" + ", ".join(f"{scalar(key)}: {scalar(value)}" for key, value in entries.items()) + "}"


def read_yaml(path: Path) -> Document:
    """Parses a file whose top level is a mapping. Any fault is a UsageError that names the line."""
    document = Document()
    try:
        root = yaml.compose(_text(path), yaml.BaseLoader)
        if not isinstance(root, yaml.MappingNode):
            raise UsageError(f"{path}: there are no settings in it. `baserate init FILE` writes a config.")
        document.values = _mapping(root, (), document, path)
    except yaml.MarkedYAMLError as error:
        # The error's own text quotes the line, which may hold a password. So may an alias's or a tag's name.
        problem = re.sub(r"(undefined (alias|tag handle)) .*", r"\1", error.problem or "")
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise UsageError(
            f"{path}:{line}: this is not valid YAML: {problem}. Use plain spaces, and put a value "
            "in single quotes if it holds any of : # % * { } or a backslash."
        ) from None
    except yaml.YAMLError:
        raise UsageError(f"{path}: it holds control characters. Save it as plain UTF-8 text.") from None
    except RecursionError:
        raise UsageError(f"{path}: it is nested too deeply, or an alias holds itself. Flatten it.") from None
    return document


def _text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            content = file.read(MOST_BYTES + 1)
    except FileNotFoundError:
        raise UsageError(
            f"{path}: there is no such file. Name the config with -c, or write one with `baserate init FILE`."
        ) from None
    except OSError as error:
        raise UsageError(
            f"{path}: it cannot be read: {error.strerror}. Name a readable file with -c."
        ) from None
    if len(content) > MOST_BYTES:
        raise UsageError(f"{path}: a config may be {MOST_BYTES:,} bytes at most. Is this the right file?")
    encoding = detect_encoding(content[:4096], [content])
    if encoding.example:
        log.warning(
            "%s is not UTF-8, and was read as Windows-1252. If %s is misspelt, save the file as UTF-8.",
            path,
            fmt.quoted(encoding.example),
        )
    return content.decode(encoding.name, errors="replace")


def _scalar(node: yaml.Node, path: Path) -> str:
    """A key's or a value's text. Bytes that could not be decoded are harmless only in a comment."""
    if REPLACEMENT in node.value:
        raise UsageError(
            f"{path}:{node.start_mark.line + 1}: this is not UTF-8, and its encoding cannot be told. "
            "Save the file as UTF-8."
        )
    return str(node.value)


def _value(node: yaml.Node, keys: tuple[str, ...], document: Document, path: Path) -> object:
    document.lines.setdefault(keys, node.start_mark.line + 1)
    document.size += 1
    if document.size > MOST_VALUES:
        raise UsageError(f"{path}: its aliases expand to over {MOST_VALUES:,} values. Use fewer.")
    if isinstance(node, yaml.MappingNode):
        return _mapping(node, keys, document, path)
    if isinstance(node, yaml.SequenceNode):
        return [_value(each, (*keys, str(i)), document, path) for i, each in enumerate(node.value)]
    return None if _is_null(node) else _scalar(node, path)


def _mapping(node: yaml.MappingNode, keys: tuple[str, ...], document: Document, path: Path) -> dict[str, Any]:
    inherited: dict[str, Any] = {}
    own: dict[str, Any] = {}
    for key, value in node.value:
        place = f"{path}:{key.start_mark.line + 1}"
        if not isinstance(key, yaml.ScalarNode):
            raise UsageError(f"{place}: a key must be one word. If this is ${{NAME}}, put it in quotes.")
        if _scalar(key, path) in own:
            raise UsageError(f"{place}: the key {fmt.quoted(key.value)} is written twice. Remove one.")
        document.lines[*keys, key.value] = key.start_mark.line + 1
        read = _value(value, (*keys, key.value), document, path)
        if key.value == "<<":
            for parent in read if isinstance(read, list) else [read]:
                inherited = (parent if isinstance(parent, dict) else {}) | inherited
        else:
            own[key.value] = read
    return inherited | own


def _is_null(node: yaml.Node) -> bool:
    return getattr(node, "style", None) is None and node.value in ("", "~", "null")
