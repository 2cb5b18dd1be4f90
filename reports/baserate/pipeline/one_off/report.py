"""A report on every row of some files or a DataFrame, with a store in memory."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Any

import pandas as pd

from baserate import formatting as fmt
from baserate import urls
from baserate.config.options import flag
from baserate.errors import BaserateError, SourceError
from baserate.pipeline.analysis import analyse
from baserate.pipeline.counting.update import update
from baserate.pipeline.one_off.columns import ColumnFinder
from baserate.pipeline.one_off.options import OPTION_BY_KEY, as_source, checked
from baserate.present.report import Report
from baserate.sources.location import Request
from baserate.store.file.opening import WorkingCopy, in_memory
from baserate.store.state import stored_days

_FILTERS = {"where": "Check the condition.", "from_": "Check the days.", "to": "Check the days."}


def report_on(
    data: Sequence[Path] | pd.DataFrame, options: Mapping[str, Any], as_flags: bool = False
) -> Report:
    """Reports on files or a DataFrame. An error names the option at fault, as a flag or as an argument."""
    try:
        with in_memory() as store:
            return _report(store, data, checked(options, isinstance(data, pd.DataFrame)))
    except BaserateError as error:
        keys = (error.key or "").split(".")
        option = OPTION_BY_KEY.get(keys[0]) or OPTION_BY_KEY.get(keys[-1])
        which = f", {'.'.join(keys[1:])}" if option == "derive" and keys[1:] else ""
        place = f"{flag(option) if as_flags else option}{which}: " if option else ""
        raise type(error)(f"{place}{error}") from None


def _report(store: WorkingCopy, data: Sequence[Path] | pd.DataFrame, options: dict[str, Any]) -> Report:
    if isinstance(data, pd.DataFrame):
        frame, paths = data, [Path("DataFrame")]
    else:
        frame, paths = None, [urls.anchored(path) for path in data]
    finder = ColumnFinder(store, paths if frame is None else frame, options)
    options = finder.with_guesses()
    plan, source = as_source(paths, options, is_frame=frame is not None)
    updated = update(store, plan, source, Request(date.max, Path.cwd()), frame=frame)
    names = fmt.listing(fmt.name(path.name) for path in paths)
    if not stored_days(store, plan.name):
        fixes = dict.fromkeys(fix for option, fix in _FILTERS.items() if option in options)
        raise SourceError(
            f"{names} has no rows to count. {' '.join(fixes) or 'Check that this is the right file.'}",
            key="where" if "where" in options else None,
        )
    updated = replace(updated, notes=[*finder.notes(), *updated.notes], unused_columns=finder.unused(plan))
    return analyse.one_off_report(store, plan, source, updated, names)
