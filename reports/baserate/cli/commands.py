"""The commands and their options."""

import datetime
from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

from baserate import formatting as fmt
from baserate.errors import UsageError
from baserate.version import __version__

app = typer.Typer(
    name="baserate",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)

ConfigFile = Annotated[Path, Option("-c", "--config", metavar="FILE", help="The config.")]
CONFIG = Path("config.yaml")


def _column(text: str) -> typer.models.OptionInfo:
    option: typer.models.OptionInfo = Option(metavar="COLUMN", help=text)
    return option


def _date(text: str) -> typer.models.OptionInfo:
    option: typer.models.OptionInfo = Option(metavar="YYYY-MM-DD", help=text)
    return option


def _day(text: str | None, flag: str) -> datetime.date | None:
    try:
        day = None if text is None else datetime.date.fromisoformat(text)
    except ValueError:
        day = datetime.date.min
    if day and not 1900 <= day.year < 2300:
        raise UsageError(f"{flag}: {fmt.quoted(text)} is not a date. Write it as YYYY-MM-DD.")
    return day


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"baserate {__version__}")
        raise typer.Exit


@app.callback()
def _baserate(
    version: Annotated[bool, Option("--version", callback=_print_version, help="Show the version.")] = False,
) -> None:
    """Says whether a classifier is as good as its accuracy claims, and if not, where."""


@app.command()
def report(
    context: typer.Context,
    files: Annotated[
        list[Path], Argument(metavar="FILE...", help="Files, globs or folders; - for standard input.")
    ],
    actual: Annotated[str | None, _column("The true label.")] = None,
    predicted: Annotated[
        list[str] | None, _column("The model's answer. Repeat it for one model a column.")
    ] = None,
    score: Annotated[list[str] | None, _column("The positive class's score. Repeat it likewise.")] = None,
    threshold: Annotated[
        float | None, Option(help="Scores from this one up are positive. [default: 0.5]")
    ] = None,
    model: Annotated[str | None, _column("The model's name.")] = None,
    time: Annotated[str | None, _column("When the prediction was made.")] = None,
    segment: Annotated[list[str] | None, _column("A column to slice by. May be repeated.")] = None,
    separate_segment: Annotated[list[str] | None, _column("The same, for one with many values.")] = None,
    count: Annotated[str | None, _column("How many rows each line stands for.")] = None,
    weight: Annotated[str | None, _column("Each row's weight, in a sampled log.")] = None,
    positive: Annotated[str | None, Option(metavar="LABEL", help="The class to find.")] = None,
    classes: Annotated[
        list[str] | None, Option(metavar="LABEL", help="A class; repeat it. Others are rejected.")
    ] = None,
    label_map: Annotated[
        list[str] | None, Option(metavar="OLD=NEW", help="Read one label as another.")
    ] = None,
    case_sensitive: Annotated[bool, Option("--case-sensitive", help="Tell Spam from spam.")] = False,
    max_rejected: Annotated[
        float | None, Option(help="The share of rows that may be unusable. [default: 0.05]")
    ] = None,
    beta: Annotated[
        float | None, Option(help="Also give F-beta: recall counts this many times as much.")
    ] = None,
    where: Annotated[str | None, Option(metavar="SQL", help="Count only the rows that meet this.")] = None,
    timezone: Annotated[str | None, Option(metavar="ZONE", help="Where days are cut. [default: UTC]")] = None,
    date_format: Annotated[
        str | None, Option(metavar="FORMAT", help="How times are written, as %d/%m/%Y.")
    ] = None,
    sheet: Annotated[str | None, Option(metavar="NAME", help="The workbook's sheet.")] = None,
    output: Annotated[
        Path | None, Option("-o", "--output", metavar="FILE", help="Write the page here.")
    ] = None,
    json: Annotated[
        Path | None, Option(metavar="FILE", help="Write the figures here; - for standard output.")
    ] = None,
) -> None:
    """Report once on every row of some files, with no config."""
    from baserate.cli.reporting import report_once

    options = {
        name: value for name, value in context.params.items() if name not in ("files", "output", "json")
    }
    report_once(files, options, output, json)


@app.command()
def run(
    config: ConfigFile = CONFIG,
    date: Annotated[str | None, _date("The day to report on. [default: yesterday]")] = None,
    since: Annotated[str | None, _date("Recount from this day, whatever is stored.")] = None,
    no_send: Annotated[bool, Option("--no-send", help="Write the email, but do not send it.")] = False,
    resend: Annotated[bool, Option("--resend", help="Send the email even if it has gone before.")] = False,
    fail_on: Annotated[
        Literal["warning", "alert"] | None, Option(help="Exit with 3 on such a finding.")
    ] = None,
    show_sql: Annotated[bool, Option("--show-sql", help="Print the counting SQL, and stop.")] = False,
    quiet: Annotated[bool, Option("--quiet", "-q", help="Print nothing unless something fails.")] = False,
) -> None:
    """Run the nightly job: count, store, judge, write and send."""
    from baserate.cli import running

    tonight, first = _day(date, "--date"), _day(since, "--since")
    if show_sql:
        running.show_sql(config, tonight, first)
    else:
        raise typer.Exit(running.run_nightly(config, tonight, first, not no_send, resend, fail_on, quiet))


@app.command()
def sql(
    query: Annotated[str | None, Argument(metavar="[QUERY]", help="SQL, or a saved query's name.")] = None,
    config: ConfigFile = CONFIG,
    format: Annotated[Literal["table", "csv", "json"], Option(help="How to print the rows.")] = "table",
    list_saved: Annotated[bool, Option("--list", help="List the saved queries.")] = False,
    values: Annotated[
        list[str] | None, Option("--set", metavar="NAME=VALUE", help="Fill in a saved query's slot.")
    ] = None,
) -> None:
    """Query the store. With no query, open a shell."""
    from baserate.cli.querying import explore

    explore(config, query, format, list_saved, values or [])


@app.command()
def init(
    places: Annotated[
        list[str], Argument(metavar="FILE|URL", help="A log's file, glob or folder, or a database.")
    ],
    config: ConfigFile = CONFIG,
    table: Annotated[str | None, Option(metavar="NAME", help="The database's table.")] = None,
) -> None:
    """Write a commented config from a look at the data."""
    from baserate.cli.terminal import say
    from baserate.pipeline.setup import write_config

    if len(places) > 1:
        raise UsageError(
            "give one place. Put a glob in quotes, so that the config also finds tomorrow's files."
        )
    for line in write_config(places[0], config, table):
        say(line)
    say(f"Wrote {config}. Next: `baserate check`, then `baserate run`.")


@app.command()
def check(config: ConfigFile = CONFIG) -> None:
    """Try the config, each source and the mail server. Changes nothing."""
    from baserate.cli.reporting import check_all

    raise typer.Exit(check_all(config))


@app.command()
def backtest(
    config: ConfigFile = CONFIG,
    json: Annotated[
        Path | None, Option(metavar="FILE", help="Write the findings here; - for standard output.")
    ] = None,
) -> None:
    """List the findings that each stored night would have had."""
    from baserate.cli.reporting import replay

    replay(config, json)


@app.command()
def demo(folder: Annotated[Path, Argument(metavar="[DIR]", help="Where to put it.")] = Path("demo")) -> None:
    """Generate a log and a config, and run the job on them."""
    from baserate.cli.running import run_demo

    raise typer.Exit(run_demo(folder))
