"""A config for a command that reads no log and sends nothing, so that none of its secrets need be set."""

import os
import re

from baserate.config.model import Config
from baserate.config.yaml_text import VARIABLE, Document

_NEEDED = frozenset({"store", "timezone", "sources"})
# The keys of a source, or of its `labels`, that only reading the log needs. They may hold a secret.
ABOUT_THE_LOG = frozenset({"path", "url", "table", "query", "where", "derived", "missing_where"})


def without_secrets(document: Document) -> Document:
    """Leaves out the keys about delivery. In those `ABOUT_THE_LOG`, an unset ${NAME} will stay as text."""
    unused = Config.model_fields.keys() - _NEEDED
    values = {key: value for key, value in document.values.items() if key not in unused}
    if isinstance(sources := values.get("sources"), dict):
        values["sources"] = {name: _source(each) for name, each in sources.items()}
    return Document(values, document.lines)


def _source(source: object) -> object:
    if not isinstance(source, dict):
        return source
    return {
        key: _escaped(value) if key in ABOUT_THE_LOG else _source(value) if key == "labels" else value
        for key, value in source.items()
        if key != "to"
    }


def _escaped(value: object) -> object:
    def unless_set(found: re.Match[str]) -> str:
        return found[0] if found[1] or found[2] in os.environ else f"${found[0]}"

    if isinstance(value, dict):
        return {key: _escaped(each) for key, each in value.items()}
    if isinstance(value, list):
        return [_escaped(each) for each in value]
    return VARIABLE.sub(unless_set, value) if isinstance(value, str) else value
