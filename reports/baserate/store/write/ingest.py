"""Moves counts into the store, a whole day at a time, and refuses what cannot be trusted."""

import json
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from datetime import date

from baserate import formatting as fmt
from baserate.config.classes import ClassSettings
from baserate.count.counted import Counted
from baserate.count.faults import CountFailed
from baserate.count.grains import GRAINS, scores
from baserate.count.plan import Plan
from baserate.count.reading import REASONS
from baserate.count.strata import band_names
from baserate.errors import SourceError
from baserate.sources.location import Changes
from baserate.store.connection import Store
from baserate.store.labels.checks import check_predictions, days_at_fault
from baserate.store.labels.meanings import Meaning
from baserate.store.labels.placeholders import MISSING, OTHER_CLASS
from baserate.store.labels.relabel import relabel, stored_meanings, vocabulary_of
from baserate.store.settings import counting_settings
from baserate.store.spelling import spelling_slots
from baserate.store.state import State, add_label_feed
from baserate.store.tags.expansion import Expansion, drop_vanished
from baserate.store.write import checks, rejected
from baserate.store.write.rejection_limit import Tally

SCORE_BINS_VERSION = 1  # stored with each day as `ladder`, so that a later release can change the bins


def tidy(store: Store, counted: Counted, state: State) -> None:
    """Copies counts to the temporary table `staged`, spelled as the store keeps them, but not by tag."""
    if counted.plan.tasks.has_tags:
        Expansion(store, counted, state)
    _stage(store, counted)


def _stage(store: Store, counted: Counted) -> None:
    plan = counted.plan
    store.run(
        "ingest.stage",
        counted=counted,
        no_value=fmt.MISSING_VALUE,
        segments=[*plan.segments, *plan.separate],
        bands=band_names(),
        other_class=OTHER_CLASS,
        **spelling_slots(plan),
    )


class Ingest:
    """One transaction's changes to a source.

    For each batch of counts, `stage` it and then `replace` its days. Before the commit, call
    `check_labels`, check the `new_rejections`, and `record_restatements`.
    """

    def __init__(
        self, store: Store, classes: ClassSettings, plan: Plan, state: State, stored: Collection[date]
    ) -> None:
        self._store, self._classes, self._plan, self._state, self._stored = (
            store,
            classes,
            plan,
            state,
            stored,
        )
        self.rows: dict[date, int] = {}  # the days replaced, with the rows read for each
        self._predictions: defaultdict[date, Counter[str]] = defaultdict(Counter)
        self._totals_before: Counter[tuple[date, str]] = Counter()
        self._more_undated: Counter[str] = Counter()  # by reason: the change in the rows that have no day
        self._undated_by_file: dict[str, Tally] = {}
        self.refused_lists: set[str] = set()  # of tags, as logged
        checks.check_same_task(plan, state, bool(stored))
        state.has_tags = plan.tasks.has_tags
        store.run("ingest.start")

    def follow(self, changes: Changes) -> None:
        """Takes in what a location found without counting: parts that moved or left, and new labels."""
        store, name = self._store, self._plan.name
        rejected.rename_parts(store, name, changes.renamed)
        # A gone part's rejected rows are not new when they come back under another name.
        self._more_undated.subtract(rejected.forget_parts(store, name, changes.gone))
        if changes.match:
            add_label_feed(store, name, changes.match.feed)

    def stage(self, counted: Counted, parts: Mapping[str, date | None]) -> None:
        """Tidies counts for `replace`, and replaces the rows without a day of these parts of the log."""
        store, plan = self._store, self._plan
        if plan.tasks.has_tags:
            expansion = Expansion(store, counted, self._state)
            expansion.add_tags()
            counted.notes += expansion.notes()
            self.refused_lists |= expansion.refused
        _stage(store, counted)
        checks.check_thresholds(store, plan)
        checks.check_confidences(store, plan)
        for day, spelling, n in store.rows("ingest.predictions"):
            self._predictions[day][spelling] += n
        self._more_undated.subtract(rejected.forget_parts(store, plan.name, parts))
        for part, tally in rejected.keep_undated(store, plan.name, parts).items():
            self._more_undated.update(tally.rejected)
            if part:
                self._undated_by_file[part] = tally

    def labelled(self, days: Collection[date]) -> dict[date, tuple[int, int]]:
        """The rows of each day that have a label of their own: as stored, and as staged."""
        rows = self._store.rows("ingest.labelled", source=self._plan.name, days=list(days), missing=MISSING)
        return {day: (before, after) for day, before, after in rows}

    def replace(self, rows: Mapping[date, int]) -> None:
        """Replaces these days, given with their rows, by what is staged. A day with no rows is erased."""
        store, plan, days = self._store, self._plan, sorted(rows)
        if again := [day for day in days if day in self._stored]:
            self._totals_before += self._row_totals(again)
            store.run("ingest.remember", source=plan.name, days=self._finished(again))
            store.run("ingest.erase", source=plan.name, days=again, grains=GRAINS)
            store.run("daily_metrics.forget", source=plan.name, days=again)
        self._fill(days)
        settings = counting_settings(plan)
        store.insert(
            "days",
            [
                (plan.name, day, n, settings, json.dumps(plan.threshold_on(day)), SCORE_BINS_VERSION)
                for day, n in rows.items()
                if n
            ],
        )
        self.rows |= rows

    def check_labels(self) -> dict[str, Meaning]:
        """Works out what the spellings now mean. Raises if the new predictions are not of those classes."""
        store, plan, classes, state = self._store, self._plan, self._classes, self._state
        predictions = {day: own for day, own in self._predictions.items() if day in self.rows}
        if plan.tasks.has_tags:
            drop_vanished(store, plan)
        try:
            vocabulary = relabel(store, plan, classes, state)
            check_predictions(vocabulary, dict(sum(predictions.values(), Counter()).most_common()))
        except SourceError as error:
            faults = days_at_fault(vocabulary_of(store, plan, classes, state), predictions)
            is_any_left = self._stored or len(faults) < len(predictions)
            raise CountFailed(str(error), error.key, faults if is_any_left else ()) from None
        return stored_meanings(store, plan.name)

    def has_rejected(self) -> bool:
        """Whether there are rejected rows to list. Call it after `check_labels`."""
        totals = self._row_totals(list(self.rows))
        return any(outcome in REASONS for _, outcome in totals) or rejected.has_undated(
            self._store, self._plan.name
        )

    def new_rejections(self, read_before: int) -> tuple[Tally, dict[date, Tally], dict[str, Tally]]:
        """The rows that are newly rejected: in all, by day, and by file. `read_before` were read earlier.

        Only new rejections count, and only against the days that changed: a recount must not fail over rows
        that were let through before, nor a long file hide one bad night.
        """
        new = self._row_totals(list(self.rows)) - self._totals_before
        days = {day: Tally(self.rows[day], Counter()) for day, _ in sorted(new)}
        for (day, outcome), n in new.items():
            if outcome in REASONS:
                days[day].rejected[outcome] += n
        undated = +self._more_undated
        read = read_before + undated.total() + sum(each.read for each in days.values())
        whole = Tally(read, sum((each.rejected for each in days.values()), undated))
        return whole, days, self._undated_by_file if undated else {}

    def record_restatements(self, run: int, tonight: date) -> None:
        """Notes the finished days whose counts this transaction changed."""
        if again := self._finished([day for day in self.rows if day in self._stored]):
            self._store.run("ingest.restate", source=self._plan.name, days=again, run=run, date=tonight)

    def _fill(self, days: list[date]) -> None:
        plan, state = self._plan, self._state
        for grain in GRAINS.values():
            if rollups := list(grain.rollups(plan)):
                self._store.run("ingest.fill", source=plan.name, days=days, grain=grain, rollups=rollups)
        known = {name.casefold() for name in plan.segments.values()}
        older = [name for name in state.segments if name.casefold() not in known]
        state.segments = [*plan.segments.values(), *older]
        state.scored |= bool(list(scores.rollups(plan)))
        state.has_class_scores = bool(plan.columns.class_scores)
        state.weighted |= plan.is_weighted

    def _row_totals(self, days: list[date]) -> Counter[tuple[date, str]]:
        """The stored rows by day and outcome: counted, unlabelled, duplicate, or the reason for rejection."""
        rows = self._store.rows("ingest.row_totals", source=self._plan.name, days=days) if days else []
        return Counter({(day, outcome): n for day, outcome, n in rows})

    def _finished(self, days: list[date]) -> list[date]:
        """The days whose counts were not expected to change again."""
        return [day for day in days if day <= self._state.finished_through]
