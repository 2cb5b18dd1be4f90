"""Finds `sql/` and `templates/`, in a wheel or a checkout, and renders the SQL."""

import os
import re
import sys
from contextlib import suppress
from datetime import date
from functools import cache
from pathlib import Path

import jinja2
from jinja2.bccache import Bucket


def folder(name: str) -> Path:
    """The folder `sql` or `templates`."""
    package = Path(__file__).parent
    bundled = package / "_bundled" / name
    return bundled if bundled.is_dir() else package.parents[1] / name


def environment(name: str, *, escape: bool) -> jinja2.Environment:
    """Serves the files of a folder, and as `file.sql#part` the named parts of its SQL files."""
    return jinja2.Environment(
        loader=jinja2.ChoiceLoader([jinja2.FunctionLoader(_part), jinja2.FileSystemLoader(folder(name))]),
        autoescape=escape,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        bytecode_cache=_compiled(f"baserate-{jinja2.__version__}-{escape}-%s"),
    )


def identifier(name: str) -> str:
    """A name, quoted for DuckDB."""
    return '"' + name.replace('"', '""') + '"'


def is_mysql(url: str) -> bool:
    """Whether a database's URL is that of MySQL or MariaDB."""
    return url.startswith(("mysql", "mariadb"))


def identifier_in(url: str, name: str) -> str:
    """A name, quoted for the database at a URL; with an empty one, for files."""
    return "`" + name.replace("`", "``") + "`" if is_mysql(url) else identifier(name)


def literal(value: object) -> str:
    """A value written out for DuckDB, where it cannot be bound: in a view, or in SQL shown to the user."""
    match value:
        case None:
            return "null"
        case bool() | int():
            return str(value).lower()
        case float():
            return f"cast('{float(value)!r}' as double)"
        case date():
            return f"date '{value}'"
        case list() | tuple():
            return f"[{', '.join(map(literal, value))}]"
    return "'" + str(value).replace("'", "''").replace("\0", "' || chr(0) || '") + "'"


def shown_text(text: str) -> str:
    """Text for SQL that a person copies. A control character is written by its code, so that it survives."""
    return re.sub(
        r"[^ -~]", lambda c: c[0] if c[0].isprintable() else f"' || chr({ord(c[0])}) || '", literal(text)
    )


@cache
def sql_environment() -> jinja2.Environment:
    """The Jinja environment for `sql/`, with the filters that quote names and values."""
    found = environment("sql", escape=False)
    found.filters.update(identifier=identifier, literal=literal, shown_text=shown_text)
    return found


def sql(name: str, /, **values: object) -> str:
    """The statement in `sql/<name>.sql`, with its slots filled."""
    return sql_environment().get_template(f"{name}.sql").render(values).strip()


def named_sql(name: str, /, **values: object) -> str:
    """`named_sql("store/read.held")` is what follows the line `-- name: held` in `sql/store/read.sql`."""
    file, _, part = name.rpartition(".")
    text = _parts(f"{file}.sql")[part]
    if "{{" not in text and "{%" not in text:
        return text
    return sql_environment().get_template(f"{file}.sql#{part}").render(values)


def _part(name: str) -> str | None:
    file, _, part = name.partition("#")
    return _parts(file)[part] if part else None


@cache
def _parts(file: str) -> dict[str, str]:
    text = (folder("sql") / file).read_text(encoding="utf-8")
    pieces = re.split(r"^-- name: (\w+)\n", text, flags=re.MULTILINE)
    return dict(zip(pieces[1::2], pieces[2::2], strict=True))


class _BestEffort(jinja2.FileSystemBytecodeCache):
    """A cache that cannot be read or written costs time, never the run."""

    def load_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError, EOFError):
            super().load_bytecode(bucket)

    def dump_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):
            super().dump_bytecode(bucket)


def _compiled(pattern: str) -> jinja2.BytecodeCache | None:
    """Compiling the templates takes longer than counting ten million rows, so they are kept compiled, in the
    user's cache folder. They hold none of a user's data."""
    try:
        kept = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "baserate", "templates")
        kept.mkdir(mode=0o700, parents=True, exist_ok=True)
        # They are code, so they are not taken from another user, as under sudo they could be.
        is_own = sys.platform == "win32" or kept.stat().st_uid == os.geteuid()
    except (OSError, RuntimeError):
        return None
    return _BestEffort(str(kept), pattern) if is_own else None
