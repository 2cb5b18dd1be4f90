"""One source's part in one run. A reader's module, `from_files` or `from_database`, decides what to count."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import date as Day
from importlib import import_module
from pathlib import Path
from threading import Thread

from baserate import formatting as fmt
from baserate.config.model import Source
from baserate.count.plan import Plan, Threshold
from baserate.count.reading import LabelMatch, Rejected
from baserate.dates import today_in as today_in
from baserate.store import checks
from baserate.store.connection import Store
from baserate.store.file import WorkingCopy
from baserate.store.ingest import MOST_LOST, Ingest, Lister
from baserate.store.state import StoredDay, counting_settings, fingerprint, load_state, stored_days

log = logging.getLogger("baserate")


@dataclass
class Job:
    store: Store
    source: Source
    plan: Plan
    date: Day
    folder: Path  # the config's
    since: Day | None = None
    run: int = 1
    own_files: Sequence[Path] = ()  # the store and the reports, which a glob must not pick up
    notes: list[str] = field(default_factory=list)  # about input that was skipped
    rejected: list[Rejected] = field(default_factory=list)
    rows_read: int = 0

    def __post_init__(self) -> None:
        self.state = load_state(self.store, self.plan.name)
        self.stored = stored_days(self.store, self.plan.name)
        self.plan = replace(self.plan, past_thresholds=self._past_thresholds(self.stored))
        self._scanning = fingerprint(counting_settings(self.plan), self.plan.log.start)
        # What is counted has changed since the last run, so every day that can be is to be recounted.
        self.rescan = self.state.counted_under not in ("", self._scanning)

    def is_forced(self, day: Day) -> bool:
        return self.since is not None and day >= self.since

    @contextmanager
    def transaction(self, lister: Lister | None = None) -> Iterator[Ingest]:
        """Everything inside is kept, with `state`, only if the new counts pass the checks on the way out."""
        with self.store.transaction():
            ingest = Ingest(self.store, self.source, self.plan, self.state, self.stored)
            yield ingest
            self.state.counted_under = self._scanning
            try:
                ingest.verify(self.run, self.date, lister)
            finally:
                self.rejected = ingest.rejected
        self.rows_read += sum(ingest.rows.values())
        self.stored = stored_days(self.store, self.plan.name)

    def replace_unless_shrunk(self, ingest: Ingest, rows: Mapping[Day, int]) -> None:
        """Replaces these staged days, but holds any that would lose over a tenth of its rows or labels."""
        labelled = ingest.labelled(rows) if self.plan.labels else {}
        safe = {}
        for day, n in rows.items():
            sizes = [(self.stored[day].rows if day in self.stored else 0, n), labelled.get(day, (0, 0))]
            lost = [(before, after) for before, after in sizes if after < (1 - MOST_LOST) * before]
            if lost and not self.is_forced(day):
                ingest.hold(day, self.date, "shrunk", *lost[0])
            else:
                safe[day] = n
        ingest.replace(safe)

    def take_labels(self, match: LabelMatch) -> None:
        """Checks that new labels meet the log, and notes the days on which they came."""
        checks.check_label_match(match, is_first=not self.stored)
        if unmatched := match.labels - match.matched:
            self.notes.append(
                f"{fmt.count(unmatched)} of the {fmt.plural(match.labels, 'label')} read tonight "
                "match no row: their rows may have left the log, or not reached it yet."
            )
        feed = {"days": list(match.feed), "counts": list(match.feed.values())}
        self.store.run("state.add_label_feed", source=self.plan.name, **feed)

    @contextmanager
    def while_counting(self) -> Iterator[None]:
        """Around the one long query. Python would sit idle, so it imports the later steps meanwhile."""
        log.debug("Counting %s", self.plan.name, extra={"progress": self.store.db.query_progress})
        loading = Thread(target=import_module, args=["baserate.pipeline.concluding"])
        loading.start()
        try:
            yield
        finally:
            loading.join()
            log.debug("Storing %s", self.plan.name)

    def save_progress(self) -> None:
        """Between transactions: makes what has been counted outlast a kill."""
        if isinstance(self.store, WorkingCopy) and self.store.path:
            self.store.save()
            self.store.open()

    def _past_thresholds(self, stored: Mapping[Day, StoredDay]) -> tuple[tuple[Day, Threshold], ...]:
        current = self.plan.threshold
        spans: list[tuple[Day, Threshold]] = []
        for day, counted in stored.items():
            if current is not None and not self.is_forced(day):
                threshold = current if counted.threshold is None else counted.threshold
                if spans and spans[-1][1] == threshold:
                    spans.pop()
                spans.append((day, threshold))
        return tuple(spans[:-1] if spans and spans[-1][1] == current else spans)
