"""What the store remembers of a source from night to night, besides its counts."""

import hashlib
import json
import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from datetime import date

from baserate.count.plan import Plan, Threshold
from baserate.redaction import without_secrets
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
        rest = json.loads(text)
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


def counting_settings(plan: Plan) -> str:
    """A fingerprint of the settings that decide a day's counts. It is a hash, since they may hold a secret.

    The threshold is apart, as a new one applies only from then on. So are the settings that name labels: the
    views apply those.
    """
    log, labels = plan.log, plan.labels
    encodings = [log.encoding, labels and labels.encoding]
    return fingerprint(
        # Stores hold these fingerprints, so what goes into one must not change for an unchanged config.
        sorted((role.name.replace("frequency", "times"), role.column) for role in plan.roles),
        [(role.name, role.column) for role in plan.label_roles],
        [plan.segments, plan.separate, plan.columns.models],
        [plan.timezone, log.where, log.date_format, log.sheet, log.table, log.query],
        plan.columns.id and plan.retry_days,
        labels
        and [labels.missing is None, labels.missing_where, labels.date_format, labels.table, labels.query],
        *(encodings if any(encodings) else []),
        *((key.kind, key.name) for key in plan.strata.values()),
        *sorted(log.derived.items()),
        *(["confidence"] if plan.columns.confidence else []),
        *_of_targets(plan),
    )


def _of_targets(plan: Plan) -> list[object]:
    """Tags and the scores of classes are told apart as they are counted, under these settings."""
    tasks, classes = plan.tasks, plan.classes
    if plan.columns.class_scores:
        return [plan.targets, plan.plain_spellings, plan.keeps_answers, tasks.top_k]
    if tasks.targets or not tasks.multi_label:
        return [*plan.targets]
    names = [classes.classes, classes.label_map, classes.predicted_map, classes.case_sensitive]
    return ["lists", tasks.tag_separator, tasks.empty_tags, names]


def all_settings(plan: Plan) -> str:
    """A fingerprint of the settings that decide which days are counted, and how."""
    return fingerprint(counting_settings(plan), plan.log.start)


def origin(plan: Plan) -> str:
    """A fingerprint of the database and the labels' sheet. A new login is the same database.

    These decide the counts too. They are not in `counting_settings`, since stored days must stay valid.
    """
    url = re.sub(r"(?<=://).*@", "", without_secrets(plan.database_url)) or None
    return fingerprint(url, plan.labels and plan.labels.sheet)


def record_settings(store: Store, plan: Plan) -> State:
    """The source's state under these settings. If its `origin` has changed, every stored day is outdated."""
    state = load_state(store, plan.name)
    if state.read_from not in ("", origin(plan)):
        store.run("state.outdate", source=plan.name)
    return replace(state, counted_under=all_settings(plan), read_from=origin(plan))


def fingerprint(*values: object) -> str:
    """A short hash of some values."""
    return hashlib.sha256(json.dumps(values, default=str).encode()).hexdigest()[:16]
