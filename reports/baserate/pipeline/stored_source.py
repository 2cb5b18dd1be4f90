"""One source as the store holds it: the step from the store and the config to what `judge` takes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from typing import TypeVar

from baserate.config.alerts import Scope
from baserate.config.model import Source
from baserate.count.plan import Plan
from baserate.data.run_record import RunRecord
from baserate.data.source_counts import SourceInfo
from baserate.data.window import Window
from baserate.judge.label_feed import mature_through
from baserate.pipeline.updated import Updated
from baserate.store import ingest, reading
from baserate.store.connection import Store
from baserate.store.labels import Vocabulary
from baserate.store.state import State, StoredDay, counting_settings, label_feed, load_state, stored_days

Entry = TypeVar("Entry", bound=Scope)


@dataclass(frozen=True)
class StoredSource:
    """A source's settings, with what the store knows of it besides its counts."""

    store: Store
    plan: Plan
    source: Source
    state: State
    days: dict[date, StoredDay]
    label_feed: list[date]
    vocabulary: Vocabulary

    @classmethod
    def load(cls, store: Store, plan: Plan, source: Source) -> "StoredSource":
        """The source as the last run left it."""
        state = load_state(store, plan.name)
        vocabulary = ingest.vocabulary_of(store, plan, source, state)
        return cls(store, plan, source, state, stored_days(store, plan.name), _feed(store, plan), vocabulary)

    @classmethod
    def matured(cls, store: Store, plan: Plan, source: Source, tonight: date) -> "StoredSource":
        """Applies a run's date and today's label settings to all that is stored, and saves the result.

        A run for a past date makes no day provisional again. Call it within a transaction.
        """
        state, feed = load_state(store, plan.name), _feed(store, plan)
        state.newest_date = max(state.newest_date or date.min, tonight)
        awaits_labels = source.label_delay_days or source.assumes_labels
        state.mature_through = _mature_through(source, feed, state.newest_date) if awaits_labels else None
        vocabulary = ingest.relabel(store, plan, source, state)
        return cls(store, plan, source, state, stored_days(store, plan.name), feed, vocabulary)

    @cached_property
    def reader(self) -> reading.CountReader:
        """Reads the source's counts."""
        plan, source = self.plan, self.source
        info = SourceInfo(
            name=plan.name,
            columns=source.columns,
            positive=self.state.positive,
            threshold=source.threshold if plan.threshold is None else plan.threshold,
            assumes_labels=source.assumes_labels,
            labels_have_times=bool(source.labels and source.labels.time),
            sampled_by=source.sampled_by,
            is_sampled=plan.is_sampled,
            filters=[key for key, given in (("where", source.where), ("start", source.start)) if given],
            in_files=bool(source.path),
        )
        return reading.CountReader(self.store, info, self.state.weighted, source.costs)

    @cached_property
    def settings(self) -> Source:
        """The config's, with each class called by the name that the counts use."""
        source = self.source
        renamed = {
            "class_goals": {self._class(label): own for label, own in source.class_goals.items()},
            "acknowledge": self._with_classes(source.acknowledge),
            "accept_changes": self._with_classes(source.accept_changes),
        }
        return source.model_copy(update=renamed)

    def window(self, night: date, length: int) -> Window:
        """The window of the report for a date."""
        mature = min(_mature_through(self.source, self.label_feed, night), self.state.mature_through or night)
        return Window.of(self.days, night, mature, length)

    def run_record(self, window: Window, updated: Updated) -> RunRecord:
        """How the counting went, as the store and the update know it."""
        settings = counting_settings(self.plan)
        return replace(
            reading.run_record(self.store, self.plan.name, window),
            under_old_settings=[day for day, stored in self.days.items() if stored.settings != settings],
            settings_changed=updated.settings_changed,
            merged_labels=self.vocabulary.merged(),
            notes=updated.notes,
        )

    def _class(self, label: str) -> str:
        return self.vocabulary.name_of(label) or label

    def _with_classes(self, entries: Sequence[Entry]) -> list[Entry]:
        return [each.model_copy(update={"label": each.label and self._class(each.label)}) for each in entries]


def _feed(store: Store, plan: Plan) -> list[date]:
    return label_feed(store, plan.name) if plan.labels and plan.labels.time else []


def _mature_through(source: Source, feed: Sequence[date], night: date) -> date:
    return mature_through(feed, night, source.label_delay_days, source.assumes_labels)
