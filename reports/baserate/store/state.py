"""What the store remembers of a source from night to night, besides its counts."""

import hashlib
import json
from dataclasses import asdict, dataclass, field
from datetime import date

from baserate.count.plan import Plan, Threshold
from baserate.store.connection import Store


@dataclass
class State:
    positive: str | None = None
    mature_through: date | None = None  # later days are provisional
    newest_date: date | None = None  # the latest date that a run was for
    pinned: str | None = None  # the positive class, as the log spells it
    names: list[str] = field(default_factory=list)  # the classes' pinned spellings
    merges_booleans: bool = False  # true, yes and 1 have been merged
    segments: list[str] = field(default_factory=list)  # every crossed segment that was ever counted
    scored: bool = False
    weighted: bool = False
    counted_under: str = ""  # the settings under which the source was last read
    measured_under: str = ""  # the settings behind its daily metrics
    memory: dict[str, str] = field(default_factory=dict)  # the reader's own notes

    @property
    def finished_through(self) -> date:
        """The last day that was neither still running nor provisional at the last run."""
        return min(self.newest_date or date.min, self.mature_through or date.max)


@dataclass(frozen=True)
class StoredDay:
    rows: int
    settings: str
    threshold: Threshold | None


def load_state(store: Store, source: str) -> State:
    for positive, mature_through, text in store.rows("state.load", source=source):
        rest = json.loads(text)
        newest = rest.pop("newest_date")
        return State(positive, mature_through, newest and date.fromisoformat(newest), **rest)
    return State()


def save_state(store: Store, source: str, state: State) -> None:
    rest = asdict(state)
    own_columns = {key: rest.pop(key) for key in ("positive", "mature_through")}
    store.run("state.save", source=source, state=json.dumps(rest, default=str), **own_columns)


def stored_days(store: Store, source: str) -> dict[date, StoredDay]:
    """Oldest first."""
    return {
        day: StoredDay(rows, settings, threshold and json.loads(threshold))
        for day, rows, settings, threshold in store.rows("state.days", source=source)
    }


def label_feed(store: Store, source: str) -> list[date]:
    """The days on which labels came, oldest first."""
    return [day for day, _ in store.rows("state.label_feed", source=source)]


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
    )


def fingerprint(*values: object) -> str:
    return hashlib.sha256(json.dumps(values, default=str).encode()).hexdigest()[:16]
