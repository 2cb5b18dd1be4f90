"""The Python API."""

import datetime
import os
from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from baserate.errors import BaserateError, UsageError
from baserate.pipeline.nightly import run_night
from baserate.pipeline.one_off import report_on
from baserate.present.report import Report

Location = str | os.PathLike[str]
Columns = str | Sequence[str] | Mapping[str, str]
Label = str | int | float | bool


def evaluate(
    data: pd.DataFrame | Location | Sequence[Location],
    *,
    actual: str | None = None,
    predicted: Columns | None = None,
    score: Columns | None = None,
    threshold: float | Mapping[str, float] | None = None,
    model: str | None = None,
    time: str | None = None,
    segment: Columns | None = None,
    separate_segment: Columns | None = None,
    count: str | None = None,
    weight: str | None = None,
    positive: Label | None = None,
    classes: Sequence[Label] | None = None,
    label_map: Mapping[Label, Label] | None = None,
    case_sensitive: bool = False,
    max_rejected: float | None = None,
    beta: float | None = None,
    where: str | None = None,
    timezone: str | None = None,
    date_format: str | None = None,
    sheet: str | None = None,
) -> Report:
    """Reports on every row of a DataFrame or of files. The options are those of `baserate report`."""
    options = {name: value for name, value in locals().items() if name != "data"}
    if isinstance(data, pd.DataFrame):
        return report_on(data, options)
    paths = [data] if isinstance(data, str | os.PathLike) else data
    if (
        not isinstance(paths, Sequence)
        or not paths
        or not all(isinstance(p, str | os.PathLike) for p in paths)
    ):
        raise UsageError("data: give a pandas DataFrame, a path or a list of paths.")
    return report_on([Path(path) for path in paths], options)


def run(
    config: Location = "config.yaml",
    date: datetime.date | str | None = None,
    *,
    since: datetime.date | str | None = None,
    send: bool = True,
    resend: bool = False,
) -> Report:
    """Runs the nightly job.

    Where `baserate run` would exit with 1, this raises BaserateError, so that a scheduler sees the failure.
    By then the other sources have been reported, the files written and the email sent.
    """
    night = run_night(Path(config), _day(date, "date"), _day(since, "since"), send, resend)
    if night.errors:
        raise BaserateError("\n".join(night.errors))
    return night.report


def _day(given: datetime.date | str | None, name: str) -> datetime.date | None:
    if isinstance(given, datetime.datetime):
        return given.date()
    try:
        return datetime.date.fromisoformat(given) if isinstance(given, str) else given
    except ValueError:
        raise UsageError(f"{name}: {given!r} is not a date. Write it as YYYY-MM-DD.") from None
