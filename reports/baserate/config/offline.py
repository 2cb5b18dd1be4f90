"""What a command can do without if it reads no log and sends nothing. That is all that may hold a secret."""

from baserate.config.model import Config
from baserate.config.yaml_text import Document

_NEEDED = frozenset({"store", "timezone", "window_days", "sources"})
_ABOUT_THE_LOG = frozenset({"path", "url", "table", "query", "where", "derived", "missing_where"})


def without_delivery(document: Document) -> Document:
    """The config without the keys that say where reports go."""
    unused = Config.model_fields.keys() - _NEEDED
    values = {key: value for key, value in document.values.items() if key not in unused}
    if isinstance(sources := values.get("sources"), dict):
        values["sources"] = {name: _without_readers(each) for name, each in sources.items()}
    return Document(values, document.lines)


def is_about_the_log(keys: tuple[str, ...]) -> bool:
    """Whether only reading a log, or its labels, needs the value under these keys."""
    own = keys[3:] if keys[2:3] == ("labels",) else keys[2:]
    return keys[:1] == ("sources",) and not _ABOUT_THE_LOG.isdisjoint(own[:1])


def _without_readers(source: object) -> object:
    return {key: each for key, each in source.items() if key != "to"} if isinstance(source, dict) else source
