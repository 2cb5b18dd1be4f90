"""Finds `sql/` and `templates/`, in a wheel or a checkout, and renders the SQL."""

import re
from datetime import date
from functools import cache
from pathlib import Path

import jinja2


def folder(name: str) -> Path:
    package = Path(__file__).parent
    bundled = package / "_bundled" / name
    checkout = package.parents[1]
    return checkout / name if package.parent.name == "reports" and not bundled.is_dir() else bundled


def environment(name: str, *, escape: bool) -> jinja2.Environment:
    return jinja2.Environment(
        loader=jinja2.FileSystemLoader(folder(name)),
        autoescape=escape,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )


def identifier(name: str) -> str:
    """A name, quoted for DuckDB."""
    return '"' + name.replace('"', '""') + '"'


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


@cache
def sql_environment() -> jinja2.Environment:
    found = environment("sql", escape=False)
    found.filters.update(identifier=identifier, literal=literal)
    return found


def sql(name: str, /, **values: object) -> str:
    """The statement in `sql/<name>.sql`, with its slots filled."""
    return sql_environment().get_template(f"{name}.sql").render(values).strip()


def named_sql(name: str, /, **values: object) -> str:
    """`named_sql("store/read.held")` is what follows the line `-- name: held` in `sql/store/read.sql`."""
    file, _, part = name.rpartition(".")
    text = _parts(file)[part]
    # Compiling a template takes longer than most of these statements take to run.
    return _compiled(text).render(values) if "{{" in text or "{%" in text else text


@cache
def _parts(file: str) -> dict[str, str]:
    text = (folder("sql") / f"{file}.sql").read_text(encoding="utf-8")
    pieces = re.split(r"^-- name: (\w+)\n", text, flags=re.MULTILINE)
    return dict(zip(pieces[1::2], pieces[2::2], strict=True))


@cache
def _compiled(text: str) -> jinja2.Template:
    return sql_environment().from_string(text)
