"""One source as the store holds it: the step from the store and the config to what `judge` takes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from typing import TypeVar

from baserate.config.alerts import Scope
from baserate.config.model import Source
from baserate.count.plan import Plan, Threshold
from baserate.count.reading import MOST_LISTED
from baserate.data.inputs import Inputs
from baserate.data.run_record import RunRecord
from baserate.data.source_counts import SourceInfo
from baserate.data.window import Window
from baserate.dates import today_in
from baserate.judge.label_feed import mature_through
from baserate.pipeline.updated import Updated
from baserate.redaction import as_written
from baserate.store import reading, set_aside
from baserate.store.connection import Store
from baserate.store.labels.answer_map import suggested_map
from baserate.store.labels.positive import negative_class
from baserate.store.labels.relabel import relabel, vocabulary_of
from baserate.store.labels.vocabulary import Vocabulary
from baserate.store.settings import counting_settings
from baserate.store.state import State, StoredDay, label_feed, load_state, stored_days
from baserate.store.tags.expansion import stored_tags

Entry = TypeVar("Entry", bound=Scope)


@dataclass(frozen=True)
class StoredSource:
    """A source's settings, with what the store knows of it besides its counts."""

    store: Store
    plan: Plan
    source: Source
    state: State
    days: dict[date, StoredDay]  # without those that are incomplete
    label_feed: list[date]
    vocabulary: Vocabulary

    @classmethod
    def load(cls, store: Store, plan: Plan, source: Source) -> "StoredSource":
        """The source as the last run left it."""
        state = load_state(store, plan.name)
        vocabulary = vocabulary_of(store, plan, source, state)
        return cls(store, plan, source, state, _complete_days(store, plan), _feed(store, plan), vocabulary)

    @classmethod
    def matured(cls, store: Store, plan: Plan, source: Source, tonight: date) -> "StoredSource":
        """Applies a run's date and today's label settings to all that is stored, and saves the result.

        A run for a past date makes no day provisional again. Call it within a transaction.
        """
        state, feed = load_state(store, plan.name), _feed(store, plan)
        # A date after today was left by a clock that was ahead.
        earlier = state.newest_date or tonight
        state.newest_date = max(earlier, tonight) if earlier <= today_in(plan.timezone) else tonight
        awaits_labels = plan.label_delay_days or plan.assumes_labels
        state.mature_through = _mature_through(plan, feed, state.newest_date) if awaits_labels else None
        vocabulary = relabel(store, plan, source, state)
        return cls(store, plan, source, state, _complete_days(store, plan), feed, vocabulary)

    @cached_property
    def reader(self) -> reading.CountReader:
        """Reads the source's counts."""
        plan, source, vocabulary = self.plan, self.source, self.vocabulary
        is_of_two = source.columns.confidence and negative_class(vocabulary, self.state.positive)
        unknown = vocabulary.unknown_answers() if source.columns.predicted else frozenset()
        scored = set(map(vocabulary.answer_of, source.columns.class_scores))
        info = SourceInfo(
            name=plan.name,
            columns=source.columns,
            positive=self.state.positive,
            has_scores=bool(source.columns.score or is_of_two or (source.targets and source.has_any_score)),
            unknown_answers=unknown,
            suggested_map=suggested_map(vocabulary) if unknown else {},
            threshold=_by_present_name(
                plan.given_threshold if plan.threshold is None else plan.threshold, plan
            ),
            assumes_labels=plan.assumes_labels,
            labels_have_times=bool(source.labels and source.labels.time),
            label_delay_days=source.label_delay_days,
            sampled_by=source.sampled_by,
            is_sampled=plan.is_sampled,
            inputs=_inputs(plan),
            in_files=bool(source.path),
            tasks=source,
            unscored_classes=[name for name in vocabulary.true_classes() if scored and name not in scored],
            tags=self.tags,
        )
        return reading.CountReader(self.store, info, self.state.weighted, source.costs)

    @cached_property
    def tags(self) -> list[str]:
        """Those of a multi-label source that have counts. One that has left `targets` is no longer judged."""
        found = stored_tags(self.store, self.plan.name) if self.source.has_tags else []
        return [name for name in found if name in (self.source.targets or found)]

    @cached_property
    def settings(self) -> Source:
        """The config's, with each class and model called by the name that the counts use."""
        source = self.source
        renamed = {
            "class_goals": {self._class(label): own for label, own in source.class_goals.items()},
            "acknowledge": self._renamed(source.acknowledge),
            "accept_changes": self._renamed(source.accept_changes),
        }
        return source.model_copy(update=renamed)

    def window(self, night: date, length: int) -> Window:
        """The window of the report for a date."""
        mature = min(_mature_through(self.plan, self.label_feed, night), self.state.mature_through or night)
        return Window.of(self.days, night, mature, length)

    def run_record(self, window: Window, updated: Updated) -> RunRecord:
        """How the counting went, as the store and the update know it."""
        settings, kept = counting_settings(self.plan), reading.run_record(self.store, self.plan.name, window)
        rejected = [*(row for each in updated.set_aside for row in each.rejected), *kept.rejected]
        return replace(
            kept,
            set_aside=updated.set_aside,
            left_behind=updated.left_behind,
            rejected=list(dict.fromkeys(rejected))[:MOST_LISTED],
            under_old_settings=[day for day, stored in self.days.items() if stored.settings != settings],
            settings_changed=updated.settings_changed,
            merged_labels=self.vocabulary.merged(),
            dressed_answers=self.vocabulary.dressed(),
            unused_columns=updated.unused_columns,
            notes=updated.notes,
        )

    def _class(self, label: str) -> str:
        folded = self.vocabulary.folded
        tags = (name for name in self.tags if folded(name) == folded(label))
        return self.vocabulary.name_of(label) or next(tags, label)

    def _renamed(self, entries: Sequence[Entry]) -> list[Entry]:
        def names(entry: Entry) -> dict[str, str | None]:
            model = entry.model and self.plan.model_map.get(entry.model, entry.model)
            label, target = (each and self._class(each) for each in (entry.label, entry.target))
            return {"model": model, "label": label, "target": target}

        return [each.model_copy(update=names(each)) for each in entries]


def _inputs(plan: Plan) -> Inputs:
    truth = {"actual": plan.labels.actual} if plan.labels else {}
    columns = {key: given for key, given in (plan.columns.model_dump() | truth).items() if given}
    for key in ("actual", "predicted", "score"):
        if own := {tag: column for tag, each in plan.tasks.targets.items() if (column := getattr(each, key))}:
            columns[key] = own
    return Inputs(columns, plan.log.where and as_written(plan.log.where), plan.log.start, plan.end)


def _complete_days(store: Store, plan: Plan) -> dict[date, StoredDay]:
    incomplete = set_aside.incomplete_days(store, plan.name)
    return {
        day: replace(each, threshold=_by_present_name(each.threshold, plan))
        for day, each in stored_days(store, plan.name).items()
        if day not in incomplete
    }


def _by_present_name(threshold: Threshold | None, plan: Plan) -> Threshold | None:
    """A threshold for each model, under the names that `model_map` gives."""
    if not isinstance(threshold, dict) or plan.tasks.targets:
        return threshold
    renames = plan.model_map
    inherited = {renames[model]: own for model, own in threshold.items() if model in renames}
    return inherited | {model: own for model, own in threshold.items() if model not in renames}


def _feed(store: Store, plan: Plan) -> list[date]:
    return label_feed(store, plan.name) if plan.labels and plan.labels.time else []


def _mature_through(plan: Plan, feed: Sequence[date], night: date) -> date:
    return mature_through(feed, night, plan.label_delay_days, plan.assumes_labels)
