"""The list of commands."""

from typing import Annotated

import typer

from baserate.commands.backtest import backtest
from baserate.commands.check import check
from baserate.commands.demo import demo
from baserate.commands.forget import forget
from baserate.commands.init import init
from baserate.commands.report import report
from baserate.commands.review import review
from baserate.commands.run import run
from baserate.commands.sample import sample
from baserate.commands.sql import sql
from baserate.version import __version__

app = typer.Typer(
    name="baserate",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (report, run, sql, init, check, backtest, review, sample, forget, demo):
    app.command()(command)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"baserate {__version__}")
        raise typer.Exit


@app.callback()
def _baserate(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version.")
    ] = False,
) -> None:
    """Says whether a classifier is as good as its accuracy claims, and if not, where."""
