"""`baserate sql`: one query, the list of saved ones, or a shell."""

import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

from baserate import formatting as fmt
from baserate.cli import terminal
from baserate.cli.terminal import say
from baserate.config.load import load_store_settings
from baserate.config.model import StoreSettings
from baserate.errors import UsageError, suggest
from baserate.present import tables
from baserate.store import explore as queries
from baserate.store.connection import Store
from baserate.store.file import for_reading

_MOST_IN_A_TABLE = 1000


@dataclass
class Session:
    store: Store
    saved: Mapping[str, str]
    form: str

    def answer(self, query: str, values: Mapping[str, str]) -> None:
        name = query.strip().rstrip(";").strip()
        if name in self.saved:
            query = queries.fill(self.store, name, self.saved[name], values)
        elif name.isidentifier():
            raise UsageError(
                f"there is no saved query {fmt.quoted(name)}. {suggest(name, self.saved, 'queries')}"
            )
        elif values:
            raise UsageError("--set fills in a saved query. Write the value into your SQL instead.")
        result = queries.execute(self.store, query)
        if self.form == "json":
            sys.stdout.writelines(tables.json_lines(result.names, result.rows))
        elif self.form == "csv":
            sys.stdout.writelines(tables.csv_lines(chain([result.names], result.rows)))
        elif result.names:
            shown = list(islice(result.rows, _MOST_IN_A_TABLE))
            sys.stdout.writelines(tables.aligned_lines(result.names, shown))
            if next(result.rows, None) is not None:
                say(
                    f"These are the first {_MOST_IN_A_TABLE:,} rows. --format csv gives them all.", error=True
                )


def explore(config: Path, query: str | None, form: str, list_saved: bool, values: list[str]) -> None:
    places = _locations(config, needs_store=not list_saved)
    saved = queries.saved_queries(places.queries)
    if list_saved:
        for line in chain(saved_lines(saved), _view_lines(places.store)):
            say(line)
        return
    with for_reading(places.store) as store:
        session = Session(store, saved, form)
        if query is None and sys.stdin.isatty():
            from baserate.cli.shell import shell

            shell(session, places.store)
        else:
            session.answer(sys.stdin.read() if query is None else query, terminal.pairs(values, "--set"))


def saved_lines(saved: Mapping[str, str]) -> Iterator[str]:
    yield "Saved queries:"
    width = max(map(len, saved))
    for name, text in saved.items():
        yield f"  {name:{width}}  {queries.description(text)}"


def _view_lines(path: Path) -> Iterator[str]:
    if path.exists():
        with for_reading(path) as store:
            yield f"Views: {', '.join(queries.view_columns(store))}"


def _locations(config: Path, needs_store: bool) -> StoreSettings:
    """An analyst may have been handed only the store."""
    if config.suffix == ".duckdb":
        return StoreSettings(store=config)
    if (
        config == Path("config.yaml")
        and not config.exists()
        and (not needs_store or StoreSettings().store.exists())
    ):
        return StoreSettings()
    return load_store_settings(config)
