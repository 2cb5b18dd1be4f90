"""A report on every row of some files or a DataFrame: the same five steps, with a store in memory."""

import re
from collections.abc import Mapping, Sequence
from datetime import date
from pathlib import Path
from typing import Any

import pandas as pd
from pydantic import ValidationError

from baserate import formatting as fmt
from baserate.config.columns import VIEW_COLUMNS, Columns
from baserate.config.load import explain
from baserate.config.model import Config
from baserate.count.plan import Plan
from baserate.errors import BaserateError, SourceError, UsageError
from baserate.pipeline import analyse, from_files, sources
from baserate.pipeline.job import Job
from baserate.pipeline.updated import Updated
from baserate.present.report import Report
from baserate.sources.files import column_names, find_files
from baserate.sources.guess import usual_columns
from baserate.store.file import WorkingCopy, in_memory

# Options whose name is not that of the config's key.
_OPTIONS = {"segments": "segment", "separate_segments": "separate_segment", "path": ""}


def report_on(
    data: Sequence[Path] | pd.DataFrame, options: Mapping[str, Any], as_flags: bool = False
) -> Report:
    """`options` are those of `baserate report`. An error names the one at fault, as a flag or an argument."""
    given = {key: value for key, value in options.items() if value is not None and not _is_empty(value)}
    try:
        with in_memory() as store:
            return _report(store, data, given)
    except BaserateError as error:
        key = (error.key or "").rpartition(".")[2]
        option = _OPTIONS.get(key, key)
        place = f"--{option.replace('_', '-')}" if as_flags else option
        raise type(error)(f"{place}: {error}" if option else str(error)) from None


def _report(store: WorkingCopy, data: Sequence[Path] | pd.DataFrame, options: dict[str, Any]) -> Report:
    is_frame = isinstance(data, pd.DataFrame)
    paths = (
        [Path("DataFrame")]
        if isinstance(data, pd.DataFrame)
        else [path.expanduser().absolute() for path in data]
    )
    _add_usual_columns(store, data if isinstance(data, pd.DataFrame) else paths, options)
    name = _source_name(paths) if not is_frame else "model"
    config = _config(name, paths, options)
    job = Job(
        store,
        config.sources[name],
        Plan.of(name, config.sources[name], config.timezone),
        date.max,
        Path.cwd(),
    )
    if isinstance(data, pd.DataFrame):
        from_files.update_from_frame(job, data)
    else:
        sources.update(job)
    names = fmt.listing(fmt.name(path.name) for path in paths)
    if not job.stored:
        fix = "Check the condition." if "where" in options else "Check that this is the right file."
        raise SourceError(f"{names} has no rows to count. {fix}", key="where" if "where" in options else None)
    return analyse.one_off_report(store, job.plan, job.source, Updated(notes=job.notes), names)


def _add_usual_columns(store: WorkingCopy, data: list[Path] | pd.DataFrame, options: dict[str, Any]) -> None:
    """Fills in the columns that have a usual name, where there is no doubt. Once the user has named the truth
    and the prediction, nothing is guessed."""
    answered = "predicted" in options or "score" in options
    if "actual" in options and answered:
        return
    files = data if isinstance(data, pd.DataFrame) else find_files(data)[0]
    if isinstance(files, list) and not files:
        patterns = fmt.listing(fmt.name(str(path), 300) for path in data)
        raise UsageError(f"no file matches {patterns}. Check the path.")
    names = column_names(store.db, files, store.scratch, options.get("sheet"))
    taken = {
        str(each) for value in options.values() for each in (value if isinstance(value, list) else [value])
    }
    usual = {
        role: [name for name in found if name not in taken] for role, found in usual_columns(names).items()
    }
    for role in ("actual", "model", "time", *(() if answered else ("predicted", "score"))):
        if role not in options and len(usual.get(role, ())) == 1:
            options[role] = usual[role][0]
    for role, what in (("actual", "the true label"), ("predicted", "the model's answer")):
        by_score = role == "predicted" and "score" in options and (answered or not usual.get(role))
        if role not in options and not by_score:
            candidates = fmt.listing(map(fmt.quoted, usual.get(role) or names), most=30, last="or")
            raise UsageError(f"it is not clear which column holds {what}. Name it: {candidates}.", key=role)


def _config(name: str, paths: list[Path], options: dict[str, Any]) -> Config:
    rest = dict(options)
    columns = {key: rest.pop(key) for key in Columns.model_fields if key in rest}
    for key, option in _OPTIONS.items():
        if option in rest:
            columns[key] = _free_names(rest.pop(option))
    for key in ("predicted", "score"):
        if isinstance(columns.get(key), list | tuple):
            columns[key] = (
                columns[key][0] if len(columns[key]) == 1 else {each: each for each in columns[key]}
            )
    if isinstance(columns.get("predicted"), dict) and isinstance(columns.get("score"), dict):
        # Given in the same order, they belong to the same models.
        scores = columns["score"]
        if len(scores) == len(columns["predicted"]) and not scores.keys() & columns["predicted"].keys():
            columns["score"] = dict(zip(columns["predicted"], scores.values(), strict=True))
    values = {
        "timezone": rest.pop("timezone", "UTC"),
        "sources": {name: {"path": paths, "columns": columns, **rest}},
    }
    try:
        return Config.model_validate(values)
    except ValidationError as error:
        keys, text = next(iter(explain(error, Config, values).items()))
        at_fault = next((key for key in keys if key in options or key in _OPTIONS), None)
        raise UsageError(text, key=at_fault) from None


def _free_names(segments: Any) -> Any:
    """With no config to rename it in, a segment named like a column of the views is renamed here."""
    if isinstance(segments, dict):
        return segments
    columns = [segments] if isinstance(segments, str) else segments
    return {
        f"{column} (log)" if str(column).casefold() in VIEW_COLUMNS else str(column): column
        for column in columns
    }


def _source_name(paths: list[Path]) -> str:
    stem = re.sub(r"\W+", "_", paths[0].name.partition(".")[0], flags=re.ASCII).strip("_")
    return stem if len(paths) == 1 and paths[0].is_file() and stem.isidentifier() else "model"


def _is_empty(value: object) -> bool:
    return isinstance(value, list | tuple | dict) and not value
