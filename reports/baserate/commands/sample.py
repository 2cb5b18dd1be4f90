"""`baserate sample`."""

import sys
from typing import Annotated

from typer import Option

from baserate.commands import terminal
from baserate.commands.parameters import DEFAULT_CONFIG, ConfigFile
from baserate.config.options import parse_day

MOST_ROWS = 1_000_000


def sample(
    size: Annotated[int, Option(metavar="N", min=1, max=MOST_ROWS, help="How many rows to list.")],
    config: ConfigFile = DEFAULT_CONFIG,
    date: Annotated[
        str | None, Option(metavar="YYYY-MM-DD", help="The last day to take rows from. [default: yesterday]")
    ] = None,
    source: Annotated[str | None, Option(metavar="NAME", help="The source, if there are several.")] = None,
) -> None:
    """List the rows most worth labelling, as CSV."""
    from baserate.pipeline.sample import COLUMNS
    from baserate.pipeline.sample import sample as choose
    from baserate.present.tables import csv_lines

    with terminal.progress():
        chosen = choose(config, size, parse_day(date, "--date"), source)
    sys.stdout.writelines(csv_lines([COLUMNS, *chosen.rows]))
    for note in chosen.notes:
        terminal.say(note, error=True)
