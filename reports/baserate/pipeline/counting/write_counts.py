"""One try at updating a source: counts its changes, and writes the days that are safe to write."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date
from itertools import chain

from baserate import formatting as fmt
from baserate.config.classes import ClassSettings
from baserate.count.faults import FEWEST_REJECTED, Fault
from baserate.count.plan import Plan
from baserate.count.reading import MOST_LISTED, LabelMatch, Rejected
from baserate.pipeline.counting.shortfalls import Shortfalls
from baserate.pipeline.updated import Updated
from baserate.sources.location import Batch, Changes, Locations, Progress, Request
from baserate.store import set_aside
from baserate.store.file.opening import WorkingCopy
from baserate.store.queries import row_views
from baserate.store.settings import fingerprint, record_settings
from baserate.store.state import StoredDay, load_state, save_cursors, save_state, stored_days
from baserate.store.write import checks, holds, rejected
from baserate.store.write.ingest import Ingest
from baserate.store.write.rejection_limit import RejectionLimit
from baserate.version import __version__

# A backfill is saved at a checkpoint once it has this many rows. With fewer, the checks on a first count
# would rest on too little.
SAVED_EVERY_ROWS = 10_000


def save_counts(store: WorkingCopy) -> None:
    """Makes what has been counted so far outlast a kill."""
    from baserate.pipeline.analysis.analyse import publish_views

    if store.path:
        publish_views(store)
        store.save()
        store.open()


class CountWriter:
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
        self._rows: dict[date, int] = {}  # as last counted, since two batches may both have a day
        self.notes: list[str] = []
        self.rejected: Sequence[Rejected] = ()

    @property
    def rows_read(self) -> int:
        """The rows of the days that have been written."""
        return sum(self._rows.values())

    def apply(self, faults: Mapping[str, Fault], earlier: Mapping[str, Fault]) -> Updated:
        """Counts all but the `faults`. Those that the last run set aside, the `earlier`, are tried again."""
        changes = [location.changes() for location in self.locations.by_role.values()]
        for each in changes:
            self.notes += each.notes
            if each.match:
                checks.check_label_match(each.match, is_first=not self.progress.days)
                self.notes += _unmatched_note(each.match)
        self.shortfalls = Shortfalls(self.store, self.plan.name, faults, earlier, changes)
        has_unmatched = any(each.match and each.match.unmatched for each in changes)
        batches = self.locations.log.count(self.shortfalls.days.union(*(each.days for each in changes)))
        # A transaction's first batch is counted outside it, since a reader may recover from a failed query.
        for first in batches:
            last = self._transaction(changes, chain([first], batches))
            changes = []
            if last.is_checkpoint:
                save_counts(self.store)
        self.shortfalls.hold_unread(self.request)
        if has_unmatched:
            self._hold_expired()
        self._publish_rows()
        self.store.run("ingest.finish")
        left_out = self.shortfalls.faults()
        notes = list(dict.fromkeys(self.notes))
        return Updated(self.rows_read, notes, self.rejected, self.progress.settings_changed, left_out)

    def _transaction(self, changes: Sequence[Changes], batches: Iterator[Batch]) -> Batch:
        """Writes batches up to a checkpoint or the end, with the cursors. Returns the last batch written."""
        store, plan = self.store, self.plan
        stored = stored_days(store, plan.name)
        with store.transaction():
            state = record_settings(store, plan)
            if not stored and (plan.label_delay_days or plan.assumes_labels):
                state.mature_through = date.min  # until the days are judged
            pinned = state.pinned
            ingest = Ingest(store, self.classes, plan, state, stored)
            for each in changes:
                ingest.follow(each)
            for batch in batches:
                self._write(ingest, batch, stored)
                # The rejected rows of files can be listed only until the next batch is counted.
                if batch.is_checkpoint and (batch.parts or sum(ingest.rows.values()) >= SAVED_EVERY_ROWS):
                    break
            self._check(ingest, batch, stored)
            if batch.is_checkpoint:  # the oldest days alone must not settle the positive class
                save_state(store, plan.name, replace(state, pinned=pinned))
            set_aside.save(store, plan.name, self.shortfalls.faults())
            self._save_cursors()
        self._rows |= ingest.rows
        return batch

    def _write(self, ingest: Ingest, batch: Batch, stored: Mapping[date, StoredDay]) -> None:
        """Replaces, keeps or holds each of a batch's days."""
        replaced: dict[date, int] = {}
        if batch.days or batch.parts:
            ingest.stage(batch.counted, batch.parts)
            for day, evidence in self._evidence(ingest, batch, stored).items():
                if str(day) in self.progress.set_aside:
                    continue
                has_new_settings = day in self.progress.outdated and day >= (self.plan.log.start or day)
                match holds.decide(evidence, has_new_settings, self.request.forces(day)):
                    case "replace":
                        replaced[day] = evidence[0].counted
                    case holds.Hold() as hold:
                        holds.record(self.store, self.plan.name, day, hold, self.request.date)
                self.shortfalls.observe(day, evidence, day in replaced)
            if replaced:
                ingest.replace(replaced)
        self.notes += batch.counted.notes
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
        meanings = ingest.check_labels()
        if last.parts and ingest.has_rejected():
            listed = self.locations.log.rejected(
                {text for text, meaning in meanings.items() if meaning.refused} | ingest.refused_lists,
                {text for text, meaning in meanings.items() if meaning.answer is None} | ingest.refused_lists,
            )
            rejected.keep_listed(self.store, self.plan.name, listed, last.parts)
            of_earlier_batches = [row for row in self.rejected if row.file not in last.parts]
            self.rejected = [*listed, *of_earlier_batches][:MOST_LISTED]
        # The rows with no day come last, from the whole log, so they are weighed against all that was read.
        read_before = sum(day.rows for day in stored.values()) if last.ends_backfill else self.rows_read
        whole, days, files = ingest.new_rejections(read_before if last.parts else 0)
        refused = [text for text, meaning in meanings.items() if meaning.refused and meaning.answer_refused]
        limit = RejectionLimit(self.plan.max_rejected, self.rejected, refused, not self.plan.tasks.has_tags)
        # A first count of which nothing would be left has the wrong settings, and is refused whole.
        is_usable = bool(stored) or limit.spares_some(days, files)
        # A few bad rows in one group of files say nothing of the whole log.
        if not (last.is_checkpoint and last.parts and whole.rejected.total() < FEWEST_REJECTED):
            limit.check(whole, *((days, files) if self.request.sets_aside and is_usable else ({}, {})))
        ingest.record_restatements(self.run, self.request.date)

    def _hold_expired(self) -> None:
        """Holds the days that left the log while they awaited labels, since labels now match no row."""
        stored, tonight = stored_days(self.store, self.plan.name), self.request.date
        waiting = [day for day in stored if 0 <= (tonight - day).days < self.plan.label_delay_days]
        for day in self.locations.log.absent(waiting):
            holds.record(self.store, self.plan.name, day, holds.Hold("expired", stored[day].rows, 0), tonight)

    def _save_cursors(self) -> None:
        cursors = {role: location.cursor.saved() for role, location in self.locations.by_role.items()}
        save_cursors(self.store, self.plan.name, cursors)

    def _publish_rows(self) -> None:
        """Makes the views of the log's files again, if they may be outdated. They hold absolute paths."""
        store, plan, log = self.store, self.plan, self.locations.log
        if not store.path:
            return
        state = load_state(store, plan.name)
        made_for = fingerprint(__version__, store.path, plan.log.path, plan.labels and plan.labels.path)
        read_all = self.progress.settings_changed or self.request.since is not None
        if read_all or state.row_views_for != made_for or not log.row_views_are_current():
            row_views.publish(store, plan, log.row_views())
            save_state(store, plan.name, replace(state, row_views_for=made_for))
            self._save_cursors()


def _unmatched_note(match: LabelMatch) -> Iterator[str]:
    if unmatched := match.unmatched:
        yield (
            f"{fmt.count(unmatched)} of the {fmt.plural(match.labels, 'label')} read "
            "match no row: their rows may have left the log, or not reached it yet."
        )
