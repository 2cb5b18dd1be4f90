"""`baserate run`."""

import sys
from contextlib import nullcontext
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Exit, Option

from baserate.commands import terminal
from baserate.commands.parameters import DEFAULT_CONFIG, ConfigFile
from baserate.commands.terminal import say
from baserate.config.options import parse_day

if TYPE_CHECKING:
    from baserate.pipeline.nightly import RunResult


def run(
    config: ConfigFile = DEFAULT_CONFIG,
    date: Annotated[
        str | None, Option(metavar="YYYY-MM-DD", help="The day to report on. [default: yesterday]")
    ] = None,
    since: Annotated[
        str | None, Option(metavar="YYYY-MM-DD", help="Recount from this day, whatever is stored.")
    ] = None,
    no_send: Annotated[bool, Option("--no-send", help="Write each message, but send nothing.")] = False,
    resend: Annotated[bool, Option("--resend", help="Send each message even if it has gone before.")] = False,
    fail_on: Annotated[
        Literal["warning", "alert"] | None, Option(help="Exit with 3 on such a finding.")
    ] = None,
    show_sql: Annotated[bool, Option("--show-sql", help="Print the counting SQL, and stop.")] = False,
    quiet: Annotated[bool, Option("--quiet", "-q", help="Print nothing unless something fails.")] = False,
) -> None:
    """Run the nightly job: count, store, judge, write and send."""
    from baserate.pipeline import nightly

    night, first = parse_day(date, "--date"), parse_day(since, "--since")
    if show_sql:
        for source, statement in nightly.statements(config, night, first):
            for line in f"-- Source: {source}\n{statement};\n".split("\n"):
                say(line)
        return
    interactive = sys.stdout.isatty()
    with nullcontext() if quiet else terminal.progress() if interactive else terminal.logging_lines():
        result = nightly.run_night(config, night, first, not no_send, resend)
        if not quiet and not interactive:
            terminal.log_summary(result.report, result.notes)
    if interactive and not quiet:
        terminal.summarise(result.report, [result.page] if result.page else [])
        for note in result.notes:
            say(note)
    exit_on_failure(result, fail_on)


def exit_on_failure(result: "RunResult", fail_on: str | None = None) -> None:
    """Exits with 1 if a source or a delivery failed, or with 3 on a finding at `fail_on` or above."""
    from baserate.judge.finding import SEVERITY

    for error in result.errors:
        say(f"error: {error}", error=True)
    if result.errors:
        raise Exit(1)
    if fail_on and SEVERITY.get(result.report.level, 0) >= SEVERITY[fail_on]:
        say(f"--fail-on {fail_on}: {result.report.headline}", error=True)
        raise Exit(3)
