"""The Jinja environments. HTML is always escaped, which Jinja would not do for a name ending in .j2."""

import re
from functools import cache

import jinja2
from markupsafe import Markup, escape

from baserate import formatting as fmt
from baserate import resources


@cache
def environment(html: bool = True) -> jinja2.Environment:
    """The environment for HTML or for plain text, with the formatting filters."""
    found = resources.environment("templates", escape=html)
    shown = (
        fmt.percent,
        fmt.count,
        fmt.points,
        fmt.decimal,
        fmt.day,
        fmt.name,
        fmt.label,
        fmt.plural,
    )
    found.filters.update({function.__name__: function for function in (*shown, with_code)})
    return found


def render(template: str, /, **values: object) -> str:
    """Fills in a file of `templates/`."""
    return environment(".html" in template).get_template(template).render(values)


def with_code(sentence: str) -> Markup:
    """A finding's sentence, escaped, with each `setting` in it set as code."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(sentence))))
