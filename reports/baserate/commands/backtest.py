"""`baserate backtest`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Option

from baserate.commands import terminal
from baserate.commands.parameters import DEFAULT_CONFIG, STANDARD_STREAM, ConfigFile, parse_period


def backtest(
    config: ConfigFile = DEFAULT_CONFIG,
    first: Annotated[str | None, Option("--from", metavar="DATE", help="The first night to list.")] = None,
    last: Annotated[str | None, Option("--to", metavar="DATE", help="The last night to list.")] = None,
    json: Annotated[
        Path | None, Option(metavar="FILE", help="Write the findings here; - for standard output.")
    ] = None,
) -> None:
    """List the findings that each stored night would have had."""
    from json import dumps

    from baserate.deliver.files import Outputs
    from baserate.pipeline import job_config
    from baserate.pipeline.backtest import backtest as replay
    from baserate.present.lines import backtest_lines

    days = parse_period(first, last)
    outputs = Outputs(job_config.inputs(job_config.load(config, offline=True), config) if json else [])
    if json and json != STANDARD_STREAM:
        outputs.check(json)
    with terminal.progress():
        nights, emails = replay(config, *days)
    if json:
        rows = [{"date": str(day), **finding.to_dict()} for day, own in nights.items() for finding in own]
        text = dumps(rows, allow_nan=False) + "\n"
        if json == STANDARD_STREAM:
            sys.stdout.write(text)
            return
        outputs.write(json, text)
    for line in backtest_lines(nights, emails):
        terminal.say(line)
