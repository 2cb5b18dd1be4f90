"""Brings one source's stored counts up to date. Files, databases and DataFrames all take this path."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import date
from typing import TYPE_CHECKING

import duckdb

from baserate.config.classes import ClassSettings
from baserate.count.faults import MOST_SET_ASIDE, CountFailed, Fault
from baserate.count.memory import within_budget
from baserate.count.plan import Plan, Threshold
from baserate.errors import SourceError
from baserate.pipeline.counting.write_counts import CountWriter
from baserate.pipeline.updated import Updated
from baserate.sources.location import Moved, Progress, Request
from baserate.sources.registry import open_locations
from baserate.store import set_aside
from baserate.store.file.opening import WorkingCopy
from baserate.store.settings import all_settings, counting_settings, origin
from baserate.store.state import StoredDay, load_cursors, load_state, stored_days

if TYPE_CHECKING:
    import pandas as pd

_MOST_TRIES = 4  # while files move during the count


def update(
    store: WorkingCopy,
    plan: Plan,
    classes: ClassSettings,
    request: Request,
    run: int = 1,
    frame: "pd.DataFrame | None" = None,
) -> Updated:
    """Counts what has changed in a source, or all of `frame`, and writes the days that are safe to write.

    If the request `sets_aside`, a try that fails for some files or days is followed by one without them.
    If it raises, the counts are as they were before, or as they were at a backfill's last checkpoint.
    """
    earlier, faults, moves = set_aside.load(store, plan.name), dict[str, Fault](), 0

    def attempt() -> Updated:
        resumed_plan, progress = resumed(store, plan, request)
        progress = replace(progress, set_aside=set(faults), suspects=set(earlier))
        with open_locations(resumed_plan, request, progress, store.db, store.scratch, frame) as locations:
            work = CountWriter(store, resumed_plan, classes, request, progress, locations, run)
            return work.apply(faults, earlier)

    while True:
        try:
            return within_budget(store.db, attempt)
        except CountFailed as error:
            new = {each.name: each for each in error.faults if each.name not in faults}
            if not (request.sets_aside and new) or len(faults | new) > MOST_SET_ASIDE:
                raise
            faults |= new
        except Moved:
            if (moves := moves + 1) == _MOST_TRIES:
                raise
        except (duckdb.OutOfMemoryException, duckdb.DataError, duckdb.InvalidInputException) as error:
            # The locations explain the errors that they foresee.
            raise SourceError(f"the log could not be counted: {str(error).splitlines()[0]}") from None


def resumed(store: WorkingCopy, plan: Plan, request: Request) -> tuple[Plan, Progress]:
    """What a source is opened with: the plan with its past thresholds, and how far it has been read."""
    state = load_state(store, plan.name)
    has_moved = state.read_from not in ("", origin(plan))
    stored, settings = stored_days(store, plan.name), counting_settings(plan)
    plan = replace(plan, past_thresholds=_past_thresholds(plan, stored, request))
    return plan, Progress(
        days=frozenset(stored),
        outdated=frozenset(day for day, each in stored.items() if has_moved or each.settings != settings),
        settings_changed=has_moved or state.counted_under not in ("", all_settings(plan)),
        cursors=load_cursors(store, plan.name),
    )


def _past_thresholds(
    plan: Plan, stored: Mapping[date, StoredDay], request: Request
) -> tuple[tuple[date, Threshold], ...]:
    """The thresholds that the stored days were counted with, each with the last day on which it applied."""
    current = plan.threshold
    spans: list[tuple[date, Threshold]] = []
    for day, counted in stored.items():
        if current is not None and not request.forces(day):
            threshold = current if counted.threshold is None else counted.threshold
            if spans and spans[-1][1] == threshold:
                spans.pop()
            spans.append((day, threshold))
    return tuple(spans[:-1] if spans and spans[-1][1] == current else spans)
