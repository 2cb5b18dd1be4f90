"""What the commands print: plain timestamped lines for a log file, colour and progress for a person."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from baserate import formatting as fmt
from baserate.errors import UsageError
from baserate.redaction import redact

if TYPE_CHECKING:
    from baserate.present.report import Report

log = logging.getLogger("baserate")


def say(line: str, error: bool = False) -> None:
    print(fmt.one_line(redact(line)), file=sys.stderr if error else sys.stdout)


def summarise(report: "Report", written: list[Path]) -> None:
    from baserate.present.text import print_summary

    print_summary(report)
    for path in written:
        say(f"Wrote {path}")


def log_summary(report: "Report") -> None:
    from baserate.present.text import log_lines

    for line in log_lines(report):
        log.info("%s", line)


def pairs(items: list[str], flag: str) -> dict[str, str]:
    for item in items:
        if "=" not in item:
            raise UsageError(f"{flag}: {fmt.quoted(item)} has no = in it. Write it as a=b.")
    return dict(item.split("=", 1) for item in items)


class _Stamped(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return f"{self.formatTime(record, '%Y-%m-%dT%H:%M:%S%z')} {fmt.one_line(redact(record.getMessage()))}"


@contextmanager
def logging_lines() -> Iterator[None]:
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
    from baserate.cli.progress import Bar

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
