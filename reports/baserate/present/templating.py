"""The Jinja environments. HTML is always escaped, which Jinja would not do for a name ending in .j2."""

import re
from functools import cache

import jinja2
from markupsafe import Markup, escape

from baserate import formatting as fmt
from baserate import resources

# As in account_access, account.access or AccountAccess.
_BETWEEN_WORDS = re.compile(r"(?<=[_./:])(?=[^\W\d])|(?<=[a-z]{2})(?=[A-Z][a-z])")
_SHORT_NAME, _LONGEST_WORD = 12, 24


@cache
def _environment(html: bool) -> jinja2.Environment:
    """The environment for HTML or for plain text, with the formatting filters."""
    found = resources.environment("templates", escape=html)
    shown = (fmt.percent, fmt.count, fmt.day, fmt.name, fmt.label, fmt.plural)
    found.filters.update({function.__name__: function for function in (*shown, with_code, breakable)})
    found.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    return found


def render(template: str, /, **values: object) -> str:
    """Fills in a file of `templates/`."""
    return _environment(".html" in template).get_template(template).render(values)


def with_code(sentence: str) -> Markup:
    """A finding's sentence, escaped, with each `setting` in it set as code."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(sentence))))


def breakable(name: str) -> Markup:
    """A name for a table, escaped. It may wrap between its words, but within one only if it is very long."""
    if len(name) <= _SHORT_NAME:
        return escape(name)
    pieces: list[str] = []
    for word in _BETWEEN_WORDS.split(name):
        is_long = any(len(each) > _LONGEST_WORD for each in re.split(r"[\s-]", word))
        pieces += re.findall(f".{{1,{_SHORT_NAME}}}", word) if is_long else [word]
    return Markup("<wbr>").join(pieces)
