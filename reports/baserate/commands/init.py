"""`baserate init`."""

from typing import Annotated

from typer import Argument, Option

from baserate.commands.parameters import DEFAULT_CONFIG, ConfigFile
from baserate.commands.terminal import say
from baserate.config.options import OPTIONS
from baserate.errors import UsageError


def init(
    places: Annotated[
        list[str], Argument(metavar="FILE|URL", help="A log's file, glob or folder, or a database.")
    ],
    config: ConfigFile = DEFAULT_CONFIG,
    table: Annotated[str | None, Option(metavar="NAME", help="The database's table.")] = None,
    encoding: Annotated[str | None, Option(metavar="NAME", help=OPTIONS["encoding"].help)] = None,
) -> None:
    """Write a commented config from a look at the data."""
    from baserate.pipeline.setup import write_config

    if len(places) > 1:
        raise UsageError(
            "give one place. Put a glob in quotes, so that the config also finds tomorrow's files."
        )
    for line in write_config(places[0], config, table, encoding):
        say(line)
    first = "fill in what it marks, " if "FILL IN" in config.read_text(encoding="utf-8") else ""
    say(f"Wrote {config}. Next: {first}`baserate check`, then `baserate run`.")
