"""The views of a log's own files: `<source>_rows` as they are logged, and `<source>_cases` as counted."""

from collections.abc import Collection
from contextlib import suppress
from datetime import date, timedelta

import duckdb

from baserate import resources
from baserate.count.plan import Plan
from baserate.sources.files.changes.cursor import FileCursor
from baserate.sources.location import RowViews
from baserate.store import set_aside
from baserate.store.connection import Store
from baserate.store.spelling import spelling_slots
from baserate.store.state import load_cursors, stored_days

ROW_VIEWS = ("_rows", "_cases")


def publish(store: Store, plan: Plan, selects: RowViews) -> None:
    """Makes the views, and drops each for which there is no SELECT."""
    drop(store, plan.name)
    values = {"plan": plan, "listing": selects.cases, **spelling_slots(plan)}
    cases = resources.sql("store/cases", **values) if selects.cases else None
    for ending, select in zip(ROW_VIEWS, (selects.rows, cases), strict=True):
        # The views are a convenience: a file that has just rotated away must not fail the night.
        with suppress(duckdb.Error):
            if select:
                store.db.execute(f"create view {resources.identifier(plan.name + ending)} as {select}")


def drop(store: Store, source: str, endings: Collection[str] = ROW_VIEWS) -> None:
    """Drops the views, or those with these endings."""
    store.run("definitions.drop_views", views=[source + ending for ending in endings])


def unlisted_days(store: Store, plan: Plan) -> set[date]:
    """The stored days whose files no longer hold what was counted, as when one has rotated away."""
    saved, stored = load_cursors(store, plan.name), stored_days(store, plan.name)
    log, labels = (FileCursor.load(saved.get(role)) for role in ("log", "labels"))
    left_out = set_aside.load(store, plan.name)
    intact = log.intact_days(left_out)
    of_log = {day for day, each in stored.items() if intact.get(day) != each.rows} | log.uncounted_days()
    # A duplicate counts again once the later row that replaced it has gone.
    retried = {day - timedelta(back) for day in of_log for back in range(plan.retry_reach.days + 1)}
    of_labels = labels.shares.keys() - labels.intact_days(left_out).keys()
    held = {day for day, *_ in store.rows("read.held", source=plan.name)}
    return stored.keys() & (retried | of_labels | held)
