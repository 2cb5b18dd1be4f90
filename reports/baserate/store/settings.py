"""Hashes of a source's settings, by which a run tells whether the stored days are outdated."""

import hashlib
import json
import re
from dataclasses import replace

from baserate.count.plan import Plan
from baserate.redaction import without_secrets
from baserate.store.connection import Store
from baserate.store.state import State, load_state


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
