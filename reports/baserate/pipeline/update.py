"""Brings one source's stored counts up to date. Files, databases and DataFrames all take this path."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date
from itertools import chain
from typing import TYPE_CHECKING

import duckdb

from baserate import formatting as fmt
from baserate.config.classes import ClassSettings
from baserate.count.plan import Plan, Threshold
from baserate.count.reading import LabelMatch, Rejected
from baserate.errors import SourceError
from baserate.pipeline.updated import Updated
from baserate.sources.location import Batch, Changes, Locations, Progress, Request
from baserate.sources.registry import open_locations
from baserate.store import checks, holds, rejected, views
from baserate.store.file import WorkingCopy
from baserate.store.ingest import Ingest
from baserate.store.state import (
    StoredDay,
    counting_settings,
    fingerprint,
    load_cursors,
    load_state,
    save_cursors,
    stored_days,
)

if TYPE_CHECKING:
    import pandas as pd

# A backfill is saved at a checkpoint once it has this many rows. With fewer, the checks on a first count and
# the choice of the positive class would rest on too little.
SAVED_EVERY_ROWS = 10_000


def update(
    store: WorkingCopy,
    plan: Plan,
    classes: ClassSettings,
    request: Request,
    run: int = 1,
    frame: "pd.DataFrame | None" = None,
) -> Updated:
    """Counts what has changed in a source, or all of `frame`, and writes the days that are safe to write.

    If it raises, the store is as it was before, or as it was at a backfill's last checkpoint.
    """
    plan, progress = resumed(store, plan, request)
    try:
        with open_locations(plan, request, progress, store.db, store.scratch, frame) as locations:
            return _Update(store, plan, classes, request, progress, locations, run).apply()
    except (duckdb.OutOfMemoryException, duckdb.DataError, duckdb.InvalidInputException) as error:
        # The locations explain the errors that they foresee. Any other still fails only its own source.
        raise SourceError(f"the log could not be counted: {str(error).splitlines()[0]}") from None


def resumed(store: WorkingCopy, plan: Plan, request: Request) -> tuple[Plan, Progress]:
    """What a source is opened with: the plan with its past thresholds, and how far it has been read."""
    stored, settings = stored_days(store, plan.name), counting_settings(plan)
    plan = replace(plan, past_thresholds=_past_thresholds(plan, stored, request))
    return plan, Progress(
        days=frozenset(stored),
        outdated=frozenset(day for day, each in stored.items() if each.settings != settings),
        settings_changed=load_state(store, plan.name).counted_under not in ("", _all_settings(plan)),
        cursors=load_cursors(store, plan.name),
    )


class _Update:
    """Writes a source's batches in transactions, each of which is kept only if its counts pass the checks."""

    def __init__(
        self,
        store: WorkingCopy,
        plan: Plan,
        classes: ClassSettings,
        request: Request,
        progress: Progress,
        locations: Locations,
        run: int,
    ) -> None:
        self.store, self.plan, self.classes, self.request, self.run = store, plan, classes, request, run
        self.progress, self.locations = progress, locations
        self.rows_read = 0
        self.notes: list[str] = []
        self.rejected: Sequence[Rejected] = ()

    def apply(self) -> Updated:
        changes = [location.changes() for location in self.locations.by_role.values()]
        for each in changes:
            self.notes += each.notes
            if each.match:
                checks.check_label_match(each.match, is_first=not self.progress.days)
                self.notes += _unmatched_note(each.match)
        batches = self.locations.log.count({day for each in changes for day in each.days})
        # A transaction's first batch is counted outside it, since a reader may recover from a failed query.
        for first in batches:
            last = self._transaction(changes, chain([first], batches))
            changes = []
            if last.is_checkpoint:
                self._save_backfill()
        self._publish_rows()
        return Updated(self.rows_read, self.notes, self.rejected, self.progress.settings_changed)

    def _transaction(self, changes: Sequence[Changes], batches: Iterator[Batch]) -> Batch:
        """Writes batches up to a checkpoint or the end, with the cursors. Returns the last batch written."""
        store, plan = self.store, self.plan
        stored = stored_days(store, plan.name)
        state = replace(load_state(store, plan.name), counted_under=_all_settings(plan))
        with store.transaction():
            ingest = Ingest(store, self.classes, plan, state, stored)
            for each in changes:
                ingest.follow(each)
            for batch in batches:
                self._write(ingest, batch, stored)
                if batch.is_checkpoint and sum(ingest.rows.values()) >= SAVED_EVERY_ROWS:
                    break
            self._check(ingest, batch, stored)
            self._save_cursors()
        self.rows_read += sum(ingest.rows.values())
        return batch

    def _write(self, ingest: Ingest, batch: Batch, stored: Mapping[date, StoredDay]) -> None:
        """Replaces, keeps or holds each of a batch's days."""
        self.notes += batch.counted.notes
        replaced: dict[date, int] = {}
        if batch.days or batch.parts:
            ingest.stage(batch.counted, batch.parts)
            for day, evidence in self._evidence(ingest, batch, stored).items():
                has_new_settings = day in self.progress.outdated and day >= (self.plan.log.start or day)
                match holds.decide(evidence, has_new_settings, self.request.forces(day)):
                    case "replace":
                        replaced[day] = evidence[0].counted
                    case holds.Hold() as hold:
                        ingest.hold(day, hold, self.request.date)
            if replaced:
                ingest.replace(replaced)
        for location in self.locations.by_role.values():
            location.advance(batch, replaced)

    def _evidence(
        self, ingest: Ingest, batch: Batch, stored: Mapping[date, StoredDay]
    ) -> dict[date, list[holds.Evidence]]:
        rows, integrity = batch.counted.rows_by_day(), self.locations.log.integrity(batch)
        found = {
            day: [holds.Evidence(integrity[day], stored[day].rows if day in stored else 0, rows.get(day, 0))]
            for day in sorted(batch.days)
        }
        if self.locations.labels:
            labelled, integrity = ingest.labelled(batch.days), self.locations.labels.integrity(batch)
            for day, evidence in found.items():
                evidence.append(holds.Evidence(integrity[day], *labelled.get(day, (0, 0))))
        return found

    def _check(self, ingest: Ingest, last: Batch, stored: Mapping[date, StoredDay]) -> None:
        """Raises if the new counts show a mistake. Otherwise records the rejected rows and restated days."""
        vocabulary = ingest.check_labels()
        if last.parts and ingest.has_rejected():
            meanings = vocabulary.meanings()
            self.rejected = self.locations.log.rejected(
                [text for text, meaning in meanings.items() if meaning.refused],
                [text for text, meaning in meanings.items() if meaning.name is None],
            )
            rejected.keep_listed(self.store, self.plan.name, self.rejected, last.parts)
        # The rows with no day come last, from the whole log, so they are weighed against all that was read.
        read_before = sum(day.rows for day in stored.values()) if last.ends_backfill else self.rows_read
        ingest.check_rejected(vocabulary, self.rejected, read_before if last.parts else 0)
        ingest.record_restatements(self.run, self.request.date)

    def _save_cursors(self) -> None:
        cursors = {role: location.cursor.saved() for role, location in self.locations.by_role.items()}
        save_cursors(self.store, self.plan.name, cursors)

    def _save_backfill(self) -> None:
        """Makes what has been counted so far outlast a kill."""
        from baserate.pipeline.analyse import publish_views

        if self.store.path:
            publish_views(self.store)
            self.store.save()
            self.store.open()

    def _publish_rows(self) -> None:
        log, read_all = self.locations.log, self.progress.settings_changed or self.request.since is not None
        if self.store.path and (read_all or not log.rows_view_is_current()):
            views.publish_rows(self.store, self.plan.name, log.rows_view())
            self._save_cursors()


def _all_settings(plan: Plan) -> str:
    """A fingerprint of the settings that decide which days are counted, and how."""
    return fingerprint(counting_settings(plan), plan.log.start)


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


def _unmatched_note(match: LabelMatch) -> Iterator[str]:
    if unmatched := match.labels - match.matched:
        yield (
            f"{fmt.count(unmatched)} of the {fmt.plural(match.labels, 'label')} read tonight "
            "match no row: their rows may have left the log, or not reached it yet."
        )
