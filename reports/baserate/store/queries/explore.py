"""Ad-hoc and saved queries on a store that is open for reading."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import duckdb
import jinja2

from baserate import formatting as fmt
from baserate import resources
from baserate.decoding import REPLACEMENT, detect_encoding
from baserate.errors import BaserateError, UsageError, suggest
from baserate.store.connection import Store
from baserate.store.state import stored_sources

# The store is attached read-only, but these could still write over its file.
_WRITERS = ("COPY", "COPY_DATABASE", "ATTACH", "DETACH", "EXPORT")
_BATCH = 10_000


@dataclass(frozen=True)
class Result:
    """A query's column names, and its rows as they come."""

    names: list[str]
    rows: Iterator[tuple[Any, ...]]


def saved_queries(own_folder: Path | None) -> dict[str, str]:
    """Each query's text by its name. One of the user's takes the place of a built-in one of that name."""
    if own_folder and not own_folder.is_dir():
        raise UsageError(
            f"queries: there is no folder {own_folder}. Make it, or remove the key from the config."
        )
    folders = [resources.folder("sql") / "queries", *([own_folder] if own_folder else [])]
    files = [file for folder in folders for file in sorted(folder.glob("*.sql"))]
    return {file.stem: _decoded(file.read_bytes()) for file in files}


def description(query: str) -> str:
    """A saved query's first line, if that is a comment."""
    first = query.lstrip().partition("\n")[0]
    return first.removeprefix("--").strip() if first.startswith("--") else ""


def needs_source(name: str, query: str) -> bool:
    """Whether a saved query has the slot `source`."""
    return "source" in _slots(name, query)


def fill(store: Store, name: str, query: str, values: Mapping[str, str]) -> str:
    """A saved query with its slots filled, from `values` or else from what the store holds."""
    if any(REPLACEMENT in line for line in query.splitlines() if not line.lstrip().startswith("--")):
        raise UsageError(f"{name}.sql is not UTF-8, and its encoding cannot be told. Save it as UTF-8.")
    slots = _slots(name, query)
    if unknown := sorted(values.keys() - slots):
        hint = suggest(unknown[0], sorted(slots - {"size", "keys"}), "slots") if slots else "It has none."
        raise UsageError(f"--set: {name} has no slot {fmt.quoted(unknown[0])}. {hint}")
    if not values.get("days", "1").isdecimal():
        raise UsageError("--set: days should be a whole number.")
    filled = {
        "days": 28,
        "model": None,
        **(_source_slots(store, values) if "source" in slots else {}),
        **values,
    }
    if empty := sorted(slots - filled.keys()):
        raise UsageError(f"{name} needs a value for {empty[0]}. Add --set {empty[0]}=VALUE.")
    with _explaining(name):
        return resources.sql_environment().from_string(query).render(filled)


def execute(store: Store, query: str) -> Result:
    """Runs a user's SQL. A statement that could write a file is refused."""
    try:
        for statement in store.db.extract_statements(query):
            if statement.type.name in _WRITERS:
                raise UsageError(
                    "`baserate sql` only reads. To save rows, use --format csv and redirect them."
                )
        cursor = store.db.execute(query)
        return Result([column[0] for column in cursor.description or ()], _rows(cursor))
    except duckdb.Error as error:
        if "read-only" in str(error):
            raise UsageError("`baserate sql` only reads: the store is the job's to change.") from None
        raise UsageError(f"{error}\n`baserate sql --list` shows the views and the saved queries.") from None


def view_columns(store: Store) -> dict[str, list[str]]:
    """Each public view's columns, in order."""
    found = defaultdict(list)
    for view, column in store.rows("state.view_columns"):
        found[view].append(column)
    return dict(found)


def _slots(name: str, query: str) -> set[str]:
    from jinja2.meta import find_undeclared_variables

    with _explaining(name):
        return find_undeclared_variables(resources.sql_environment().parse(query))


@contextmanager
def _explaining(name: str) -> Iterator[None]:
    try:
        yield
    except jinja2.TemplateError as error:
        raise UsageError(f"{name}.sql: {error}. Fix its {{{{ }}}} slots.") from None


def _decoded(content: bytes) -> str:
    """Only Unicode is read, since nothing would show the user that a guess was wrong."""
    encoding = detect_encoding(content[:4096], [content], given="utf-8")
    return content.decode(encoding.name, errors="replace").removeprefix("\ufeff")


def _rows(cursor: duckdb.DuckDBPyConnection) -> Iterator[tuple[Any, ...]]:
    try:
        while cursor.description and (batch := cursor.fetchmany(_BATCH)):
            yield from batch
    except duckdb.Error as error:
        raise BaserateError(str(error)) from None


def _source_slots(store: Store, values: Mapping[str, str]) -> dict[str, str]:
    sources = stored_sources(store)
    source = values.get("source") or (sources[0] if len(sources) == 1 else "")
    if source not in sources:
        raise UsageError(f"say which source, with --set source=NAME. {suggest(source, sources, 'sources')}")
    models = [name for (name,) in store.rows("state.models", source=source)]
    if "model" in values and values["model"] not in models:
        raise UsageError(f"--set: {source} has no such model. {suggest(values['model'], models, 'models')}")
    views = view_columns(store)
    columns = views.get(f"{source}_counts", ["day", "model", "actual"])
    keys = ["model", "target"] if "target" in views.get(f"{source}_segment_counts", ()) else ["model"]
    segments = columns[columns.index(keys[-1]) + 1 : columns.index("actual")]
    crossed = dict(zip(("first", "second"), segments, strict=False))
    return {
        "source": source,
        "keys": ", ".join(keys),
        "size": "weight" if "weight" in columns else "n",
        **crossed,
    }
