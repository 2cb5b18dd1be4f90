"""`baserate sql`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option

from baserate.commands.parameters import DEFAULT_CONFIG, ConfigFile, pairs
from baserate.commands.terminal import say

if TYPE_CHECKING:
    from baserate.config.model import StoreSettings


def sql(
    query: Annotated[str | None, Argument(metavar="[QUERY]", help="SQL, or a saved query's name.")] = None,
    config: ConfigFile = DEFAULT_CONFIG,
    format: Annotated[Literal["table", "csv", "json"], Option(help="How to print the rows.")] = "table",
    list_saved: Annotated[bool, Option("--list", help="List the saved queries.")] = False,
    values: Annotated[
        list[str] | None, Option("--set", metavar="NAME=VALUE", help="Fill in a saved query's slot.")
    ] = None,
) -> None:
    """Query the store. With no query, open a shell."""
    from baserate.commands.sql_session import Session, saved_lines
    from baserate.config.load import source_names
    from baserate.store.file.opening import for_reading
    from baserate.store.queries.explore import saved_queries, view_columns

    settings = _store_settings(config, needs_store=not list_saved)
    has_config = config.suffix != ".duckdb" and config.exists()
    saved = saved_queries(settings.queries)
    if list_saved:
        for line in saved_lines(saved):
            say(line)
        if settings.store.exists():
            with for_reading(settings.store) as store:
                say(f"Views: {', '.join(view_columns(store))}")
        return
    with for_reading(settings.store) as store:
        session = Session(store, saved, format, source_names(config) if has_config else [])
        if query is None and sys.stdin.isatty():
            from baserate.commands.sql_shell import shell

            shell(session, settings.store)
        else:
            session.answer(sys.stdin.read() if query is None else query, pairs(values or [], "--set"))


def _store_settings(config: Path, needs_store: bool) -> "StoreSettings":
    """An analyst may have been handed only the store, with no config."""
    from baserate.config.load import load_store_settings
    from baserate.config.model import StoreSettings

    if config.suffix == ".duckdb":
        return StoreSettings(store=config)
    if (
        config == DEFAULT_CONFIG
        and not config.exists()
        and (not needs_store or StoreSettings().store.exists())
    ):
        return StoreSettings()
    return load_store_settings(config)
