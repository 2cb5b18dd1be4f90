"""What the commands print: plain timestamped lines for a log file, colour and progress for a person."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from baserate import formatting as fmt

if TYPE_CHECKING:
    from baserate.present.report import Report

log = logging.getLogger("baserate")


def say(line: str, error: bool = False) -> None:
    """Prints one line, with no control character."""
    print(fmt.one_line(line), file=sys.stderr if error else sys.stdout)


def summarise(report: "Report", written: list[Path]) -> None:
    """Prints a report's summary for a person, and the files that were written."""
    from baserate.present.text import print_summary

    print_summary(report)
    for path in written:
        say(f"Wrote {path}")


def log_summary(report: "Report", notes: list[str]) -> None:
    """Logs a report's summary as plain lines, after the notes on its run."""
    from baserate.present.lines import log_lines

    for line in (*notes, *log_lines(report)):
        log.info("%s", line)


class _Stamped(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return f"{self.formatTime(record, '%Y-%m-%dT%H:%M:%S%z')} {fmt.one_line(record.getMessage())}"


@contextmanager
def logging_lines() -> Iterator[None]:
    """Prints each log line with its time, for a log file."""
    handler = logging.StreamHandler(sys.stdout)
    handler.setLevel(logging.INFO)
    handler.setFormatter(_Stamped())
    with _listening(handler):
        yield


@contextmanager
def progress() -> Iterator[None]:
    """On a terminal, a bar that names the current step, and follows DuckDB through a long count."""
    if not sys.stderr.isatty():
        yield
        return
    from baserate.commands.progress import Bar

    with Bar() as bar, _listening(bar):
        yield


@contextmanager
def _listening(handler: logging.Handler) -> Iterator[None]:
    log.addHandler(handler)
    log.setLevel(logging.DEBUG)
    try:
        yield
    finally:
        log.removeHandler(handler)
