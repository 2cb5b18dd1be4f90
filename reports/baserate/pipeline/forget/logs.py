"""Finds out whether a source's log still has the forgotten rows, and which setting would keep them out."""

import json
import logging
import re
from collections.abc import Collection
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from datetime import timedelta

import duckdb

from baserate import formatting as fmt
from baserate import resources
from baserate.count.plan import Plan
from baserate.errors import BaserateError
from baserate.sources.files.listing.search import find_files
from baserate.sources.location import Progress, Request
from baserate.sources.paths import readings
from baserate.sources.registry import open_locations
from baserate.store.file.opening import in_memory
from baserate.store.forget.target import Target
from baserate.store.state import State
from baserate.store.write import ingest

log = logging.getLogger("baserate")

_PLAIN_COLUMN = re.compile(r"[A-Za-z_]\w*(\.[A-Za-z_]\w*)*", re.ASCII)


@dataclass(frozen=True)
class Comeback:
    """A log that would bring forgotten rows back on a recount."""

    source: str
    remedy: str  # the change to the config that prevents it
    files: list[str] = field(default_factory=list)  # those with the rows, where they can be told
    error: str | None = None  # why the log could not be read, so that it only may have them


def comeback(plan: Plan, request: Request, target: Target, models: Collection[str]) -> Comeback | None:
    """Counts the log under today's settings until it finds a row of the target. None if there is none."""
    if target.is_whole_source:
        return Comeback(plan.name, _remedy(plan, target, models))
    names = {name.lower(): column for column, name in (plan.segments | plan.separate).items()}
    column = names.get((target.segment or "").lower())
    if target.segment and not column:
        return Comeback(
            plan.name, _remedy(plan, target, models), error="the config no longer has the segment."
        )
    log.debug("Looking for the rows in the log of %s", plan.name)
    try:
        files = _files_with_rows(plan, request, target, models, column)
    except (BaserateError, duckdb.Error) as error:
        return Comeback(plan.name, _remedy(plan, target, models), error=str(error).splitlines()[0])
    return None if files is None else Comeback(plan.name, _remedy(plan, target, models), files)


def _files_with_rows(
    plan: Plan, request: Request, target: Target, models: Collection[str], column: str | None
) -> list[str] | None:
    """None if the log has no such rows; empty if it is not known in which files they are."""
    if target.day:
        start = max(target.day, plan.log.start or target.day)
        plan = replace(plan, log=plan.log.model_copy(update={"start": start, "chunk_days": 1}))
    with in_memory() as store, ExitStack() as stack:
        if plan.log.path and not find_files(plan.log.path, store.scratch, request.own_files)[0]:
            return None
        found = stack.enter_context(open_locations(plan, request, Progress(), store.db, store.scratch))
        found.log.changes()
        for batch in found.log.count(()):
            ingest.tidy(store, batch.counted, State())
            rows = store.rows(
                "forget.files_with_rows",
                day=target.day,
                models=sorted(models),
                column=column,
                grouping=column if column in plan.separate else "cells",
                value=target.value,
                none=fmt.MISSING_VALUE,
            )
            if rows:
                paths = list(batch.parts) if plan.log.path else []
                return [paths[file] for (file,) in rows if paths and file is not None]
            if target.day and plan.log.url and any(day > target.day for day in batch.days):
                break
    return None


def _remedy(plan: Plan, target: Target, models: Collection[str]) -> str:
    columns = plan.columns
    if target.day:
        return f"set `start: {target.day + timedelta(1)}` (earlier days are then kept as they are)"
    if target.segment:
        by_name = {name.lower(): own for name, own in columns.all_segments.items()}
        return _where(plan, by_name.get(target.segment.lower(), target.segment), [target.value or ""])
    if target.model is not None and columns.model:
        return _where(plan, columns.model, sorted(models))
    if target.model is not None and len(columns.models) > 1:
        return "remove the model from `columns`"
    return "remove the source from the config"


def _where(plan: Plan, column: str, values: list[str]) -> str:
    if plan.log.url and readings(column)[1:]:
        return "leave those rows out with `where`, in the database's own SQL for JSON"
    name, is_mysql = _quoted(plan, column), resources.is_mysql(_url(plan))
    if fmt.MISSING_VALUE in values:
        text = "char" if is_mysql else "varchar"
        condition = f"trim(cast({name} as {text})) <> ''"
    else:
        escaped = [value.replace("\\", "\\\\") if is_mysql else value for value in values]
        condition = f"({name} is null or {name} not in ({', '.join(map(resources.literal, escaped))}))"
    # JSON's quoting is valid YAML.
    setting = json.dumps(condition.replace("${", "$${"), ensure_ascii=False)
    return f"add `and {condition}` to its `where`" if plan.log.where else f"set `where: {setting}`"


def _quoted(plan: Plan, column: str) -> str:
    """A column's name in quotes only if it needs them, since they make its letter case matter."""
    reserved = duckdb.execute(resources.named_sql("store/finding_query.keywords")).fetchall()
    if _PLAIN_COLUMN.fullmatch(column) and (column.lower(),) not in reserved:
        return column
    return resources.identifier_in(_url(plan), column)


def _url(plan: Plan) -> str:
    return plan.log.url.get_secret_value() if plan.log.url else ""
