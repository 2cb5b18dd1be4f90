"""What the store remembers of a source from night to night, besides its counts."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from datetime import date

from baserate.count.plan import Threshold
from baserate.sources.cursor import SavedCursor
from baserate.store.connection import Store


@dataclass
class State:
    """One source's classes, maturity and settings, as the last run left them.

    Most fields are stored as JSON under their own names, so they are part of the store's format.
    """

    positive: str | None = None
    mature_through: date | None = None  # later days are provisional
    newest_date: date | None = None  # the latest date that a run was for
    pinned: str | None = None  # the positive class, as the log spells it
    names: list[str] = field(default_factory=list)  # the classes' pinned spellings
    merges_booleans: bool = False  # true, yes and 1 have been merged
    segments: list[str] = field(default_factory=list)  # every crossed segment that was ever counted
    has_tags: bool = False  # it is a multi-label source
    tag_habits: list[str] = field(default_factory=list)  # how its lists are written: see `TagReader`
    scored: bool = False
    has_class_scores: bool = False
    weighted: bool = False
    sampled: bool = False  # its labelled rows stand for the others too
    counted_under: str = ""  # the settings under which the source was last read
    read_from: str = ""  # the same for those that `counting_settings` leaves out
    measured_under: str = ""  # the settings behind its daily metrics
    row_views_for: str = ""  # the release and the paths that the views of its files were made for

    @property
    def has_weights(self) -> bool:
        """Whether its views have a column `weight`, from the log or from a sample."""
        return self.weighted or self.sampled

    @property
    def finished_through(self) -> date:
        """The last day that was neither still running nor provisional at the last run."""
        return min(self.newest_date or date.min, self.mature_through or date.max)


@dataclass(frozen=True)
class StoredDay:
    """A day in the store: the rows read, and the settings and threshold that it was counted under."""

    rows: int
    settings: str
    threshold: Threshold | None


def load_state(store: Store, source: str) -> State:
    """A source's state; an empty one if the store does not know the source."""
    for positive, mature_through, text in store.rows("state.load", source=source):
        # A later release may have added a field within the same format.
        rest = {key: value for key, value in json.loads(text).items() if key in State.__annotations__}
        newest = rest.pop("newest_date")
        return State(positive, mature_through, newest and date.fromisoformat(newest), **rest)
    return State()


def save_state(store: Store, source: str, state: State) -> None:
    """Replaces a source's state."""
    rest = asdict(state)
    own_columns = {key: rest.pop(key) for key in ("positive", "mature_through")}
    store.run("state.save", source=source, state=json.dumps(rest, default=str), **own_columns)


def stored_sources(store: Store) -> list[str]:
    """The name of every source that the store knows."""
    return [name for (name,) in store.rows("state.everyone")]


def load_cursors(store: Store, source: str) -> dict[str, SavedCursor]:
    """The cursors of a source's locations, by role."""
    return {role: SavedCursor(*fields) for role, *fields in store.rows("state.cursors", source=source)}


def save_cursors(store: Store, source: str, cursors: Mapping[str, SavedCursor]) -> None:
    """Replaces a source's cursors."""
    store.run("state.forget_cursors", source=source)
    store.insert("cursors", [(source, role, *cursor) for role, cursor in cursors.items()])


def save_model_names(store: Store, source: str, model_map: Mapping[str, str]) -> None:
    """Replaces the names that the views give to a source's models."""
    store.run("state.forget_model_names", source=source)
    store.insert("model_names", [(source, *names) for names in model_map.items()])
    if model_map:  # a name that has been forgotten must not come back from the config
        store.run("state.forget_unused_model_names", source=source)


def stored_days(store: Store, source: str) -> dict[date, StoredDay]:
    """A source's days, oldest first."""
    return {
        day: StoredDay(rows, settings, threshold and json.loads(threshold))
        for day, rows, settings, threshold in store.rows("state.days", source=source)
    }


def label_feed(store: Store, source: str) -> list[date]:
    """The days on which labels came, oldest first."""
    return [day for (day,) in store.rows("state.label_feed", source=source)]


def add_label_feed(store: Store, source: str, labels_by_day: Mapping[date, int]) -> None:
    """Notes the days on which labels came. A day that is known already keeps its number."""
    days, counts = list(labels_by_day), list(labels_by_day.values())
    store.run("state.add_label_feed", source=source, days=days, counts=counts)
