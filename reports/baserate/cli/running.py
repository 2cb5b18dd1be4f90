"""`baserate run` and `baserate demo`."""

import sys
from contextlib import nullcontext
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

from baserate.cli import terminal
from baserate.cli.terminal import say
from baserate.judge.finding import SEVERITY
from baserate.pipeline import nightly

if TYPE_CHECKING:
    from baserate.pipeline.concluding import Night


def run_nightly(
    config: Path,
    tonight: date | None,
    since: date | None,
    send: bool,
    resend: bool,
    fail_on: str | None,
    quiet: bool,
) -> int:
    interactive = sys.stdout.isatty()
    with nullcontext() if quiet else terminal.progress() if interactive else terminal.logging_lines():
        night = nightly.run_night(config, tonight, since, send, resend)
        if not quiet and not interactive:
            terminal.log_summary(night.report)
    if interactive and not quiet:
        terminal.summarise(night.report, [night.page])
    return _exit_code(night, fail_on)


def run_demo(folder: Path) -> int:
    from baserate.pipeline.demo import write_demo

    with terminal.progress():
        night = nightly.run_night(write_demo(folder), send=False)
    terminal.summarise(night.report, [night.page.with_name("email.eml"), night.page])
    return _exit_code(night, None)


def show_sql(config: Path, tonight: date | None, since: date | None) -> None:
    for source, statement in nightly.statements(config, tonight, since):
        for line in f"-- Source: {source}\n{statement};\n".split("\n"):
            say(line)


def _exit_code(night: "Night", fail_on: str | None) -> int:
    for error in night.errors:
        say(f"error: {error}", error=True)
    if night.errors:
        return 1
    if fail_on and SEVERITY.get(night.report.level, 0) >= SEVERITY[fail_on]:
        say(f"--fail-on {fail_on}: {night.report.headline}", error=True)
        return 3
    return 0
