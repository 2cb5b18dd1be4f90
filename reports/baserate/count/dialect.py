"""The macros of one SQL dialect, from `sql/dialects/`, laid over those that it starts from."""

from functools import cache
from types import SimpleNamespace

from baserate import resources
from baserate.count import tags
from baserate.count.values import EMPTY_VALUES

_STARTS_FROM = {"mariadb": ["mysql"]}


@cache
def macros(dialect: str) -> SimpleNamespace:
    """A dialect's macros, which templates know as `d`."""
    d = SimpleNamespace()
    known = {"d": d, "tags": tags, "empty_values": EMPTY_VALUES}
    for name in dict.fromkeys(["standard", *_STARTS_FROM.get(dialect, []), dialect]):
        module = resources.sql_environment().get_template(f"dialects/{name}.sql").make_module(known)
        vars(d).update({key: value for key, value in vars(module).items() if not key.startswith("_")})
    return d
