"""The Python API."""

import datetime
import inspect
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Unpack, get_type_hints

import pandas as pd

from baserate.config.options import OPTIONS, PathLike, ReportOptions, parse_day
from baserate.errors import BaserateError, UsageError
from baserate.pipeline.nightly import run_night
from baserate.pipeline.one_off.report import report_on
from baserate.present.report import Report


def evaluate(data: pd.DataFrame | PathLike | Sequence[PathLike], **options: Unpack[ReportOptions]) -> Report:
    """Reports on every row of a DataFrame or of files. The options are those of `baserate report`."""
    if unknown := [name for name in options if name not in OPTIONS]:
        raise TypeError(f"evaluate() got an unexpected keyword argument {unknown[0]!r}")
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
    config: PathLike = "config.yaml",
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
    result = run_night(Path(config), parse_day(date, "date"), parse_day(since, "since"), send, resend)
    if result.errors:
        raise BaserateError("\n".join(result.errors))
    return result.report


def _with_options(signature: inspect.Signature) -> inspect.Signature:
    """The signature with each option in place of `**options`, for `help` and notebooks."""
    options = [
        inspect.Parameter(
            name, inspect.Parameter.KEYWORD_ONLY, default=OPTIONS[name].default, annotation=hint
        )
        for name, hint in get_type_hints(ReportOptions).items()
    ]
    return signature.replace(parameters=[signature.parameters["data"], *options])


evaluate.__signature__ = _with_options(inspect.signature(evaluate))  # type: ignore[attr-defined]
