"""The parameters that several commands share."""

from datetime import date
from pathlib import Path
from typing import Annotated

from typer import Option

from baserate import formatting as fmt
from baserate.config.options import parse_day
from baserate.errors import UsageError

ConfigFile = Annotated[Path, Option("-c", "--config", metavar="FILE", help="The config.")]
PageFile = Annotated[Path | None, Option("-o", "--output", metavar="FILE", help="Write the page here.")]
JsonFile = Annotated[
    Path | None, Option("--json", metavar="FILE", help="Write the figures here; - for standard output.")
]
DEFAULT_CONFIG = Path("config.yaml")
STANDARD_STREAM = Path("-")  # in place of a file: standard input or output


def parse_period(first: str | None, last: str | None) -> tuple[date | None, date | None]:
    """The days of `--from` and `--to`."""
    start, end = parse_day(first, "--from"), parse_day(last, "--to")
    if start and end and start > end:
        raise UsageError(f"--from {start} is after --to {end}. Swap them.")
    return start, end


def pairs(items: list[str], flag: str) -> dict[str, str]:
    """The values of a repeated flag, each written as a=b."""
    for item in items:
        if "=" not in item:
            raise UsageError(f"{flag}: {fmt.quoted(item)} has no = in it. Write it as a=b.")
    return dict(item.split("=", 1) for item in items)


def nested_pairs(items: list[str], flag: str) -> dict[str, dict[str, str]]:
    """The values of a repeated flag, each written as a.b=c. Only `a` may hold a dot."""
    found: dict[str, dict[str, str]] = {}
    for key, value in pairs(items, flag).items():
        outer, _, inner = key.rpartition(".")
        if not outer:
            what, example = (
                ("tag", "toxic.score=p") if flag == "--targets" else ("segment", "region.recall=0.8")
            )
            raise UsageError(f"{flag}: {fmt.quoted(key)} names no {what}. Write it as {example}.")
        found.setdefault(outer, {})[inner] = value
    return found
