"""A finding: data with a sentence. `KINDS` lists every kind that the product can raise.

The config's check imports this module before anything is counted, so it must not import NumPy.
"""

import hashlib
import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property
from typing import Any, Literal, NamedTuple, TypedDict

from baserate.data.keys import SliceKey
from baserate.data.selection import Days

Level = Literal["alert", "warning", "note"]
Status = Literal["new", "ongoing", "resolved"]

SEVERITY: dict[str, int] = {"alert": 2, "warning": 1, "note": 0}

# How long a finding stays open with no new evidence for it, unless there is strong evidence against it.
CLEAR_NIGHTS = 28

# Why a finding closed, if it was not seen to be over, with the words that then lead its headline.
ENDINGS = {
    "clear_spell": f"Closed after {CLEAR_NIGHTS} nights with no new evidence",
    "no_rows": "Closed, since it has no more rows to judge",
    "accepted": "Accepted in the config",
    "settings": "Closed, since the settings or the counts changed",
}

# Each kind with its short title, in the order in which findings of one level are shown.
KINDS = {
    "source_failed": "Source failed",
    "no_data": "No data",
    "labels_stale": "Labels stalled",
    "labels_late": "Labels late",
    "biased_labels": "Biased labels",
    "unknown_answers": "Unknown answers",
    "regression": "Regression",
    "hidden_class": "Hidden class",
    "no_skill": "No skill",
    "goal_missed": "Goal missed",
    "group_gap": "Gap between groups",
    "early_regression": "Early labels are worse",
    "score_regression": "Scores decayed",
    "mix_shift": "Harder traffic",
    "prediction_shift": "Predictions shifted",
    "volume_shift": "Volume shifted",
    "inverted_scores": "Inverted scores",
    "one_class": "One class",
    "flattering": "Flattering accuracy",
    "below_baseline": "Below baseline",
    "weak_class": "Weak class",
    "too_few": "Too few to judge",
    "flagged_unlabelled": "Flagged rows get no label",
    "rejected_rows": "Rejected rows",
    "recount_held": "Recount held",
    "weak_spot": "Weak spot",
    "model_comparison": "Model comparison",
    "prevalence_shift": "Prevalence shifted",
    "labels_pending": "Labels pending",
    "restated": "Restated",
    "settings_changed": "Settings changed",
    "merged_labels": "Merged labels",
    "skipped_input": "Skipped input",
}

VERDICT_KINDS = frozenset(
    {"one_class", "hidden_class", "no_skill", "flattering", "below_baseline", "weak_class", "too_few"}
)
REGRESSION_KINDS = frozenset({"regression", "mix_shift"})
# Those that take a model's labelled rows for a fair sample.
NEED_FAIR_LABELS = (
    VERDICT_KINDS
    | REGRESSION_KINDS
    | {"early_regression", "goal_missed", "group_gap", "score_regression", "inverted_scores"}
)

# In a multi-label source these are raised for the rows as wholes, and not for each tag.
OF_THE_ROWS = frozenset(
    {
        *("source_failed", "volume_shift", "rejected_rows", "recount_held", "restated"),
        *("labels_stale", "labels_late", "labels_pending", "flagged_unlabelled"),
        *("settings_changed", "merged_labels", "skipped_input"),
    }
)
OF_ROWS_OR_TAGS = frozenset({"biased_labels", "goal_missed", "no_data"})  # and these for both
COVERAGE = "coverage"  # the topic of a `prediction_shift` or a `weak_class` that is about abstentions
MOVED_THRESHOLD = "threshold"  # the topic of a `prediction_shift` that is about a threshold that moved
LARGE_SHARE = 0.1  # of a model's rows: a value that vanishes with so many changes the whole model's mix
_TAGS_SHOWN = 3  # see `few_of_each`
IF_LASTING = "If the change is meant to last, add it to `accept_changes`."  # ends the next step of a change


class Sentences(NamedTuple):
    """The words of a finding."""

    headline: str
    evidence: str
    next_step: str


class Place(TypedDict):
    """The fields of a finding that say which slice it is about."""

    model: str
    segment: str | None
    value: str | None


def place_of(key: SliceKey) -> Place:
    """For `Finding(**place_of(key), ...)`."""
    return Place(model=key.model, segment=key.segment, value=key.value)


@dataclass(frozen=True, kw_only=True)
class Finding:
    """Something the reader should know. `class_` holds the class, since `class` is a keyword."""

    kind: str
    level: Level
    source: str
    headline: str  # the conclusion, one short sentence: it may be the email's subject
    evidence: str = ""  # the counts behind it
    next_step: str = ""
    model: str | None = None
    target: str | None = None  # the tag, in a multi-label source
    segment: str | None = None
    value: str | None = None
    period: str = "window"
    class_: str | None = None
    metric: str | None = None
    details: dict[str, Any] = field(default_factory=dict)  # plain JSON values; `topic` is part of the id
    status: Status = "new"
    since: date | None = None
    query: str | None = None  # SQL that lists the rows behind it, or else its counts
    # The store does not keep the last three fields.
    # `size` orders findings of one kind and level, largest first. A tie keeps the order of their rule.
    size: float = field(default=0, compare=False)
    days: Days | None = field(default=None, compare=False)  # those that it counts, if not its `period`'s
    is_carried_over: bool = field(default=False, compare=False)  # its figures are from an earlier night

    @cached_property
    def id(self) -> str:
        """The same from night to night. A slice's verdict is one finding, whatever its kind and class."""
        what = ["verdict"] if self.kind in VERDICT_KINDS else [self.kind, self.class_, self.metric]
        where = [self.source, self.model, self.segment, self.value, self.period, self.details.get("topic")]
        where += [] if self.target is None else [self.target]
        return hashlib.sha256(json.dumps([what, where]).encode()).hexdigest()[:12]

    @property
    def slice(self) -> SliceKey:
        """The slice that it is about, if it is about a model."""
        return SliceKey(self.model or "", segment=self.segment, value=self.value)

    @property
    def message(self) -> str:
        """The headline with its evidence."""
        return f"{self.headline} {self.evidence}".strip()

    @property
    def is_actionable(self) -> bool:
        """Whether it is an alert or a warning that is still open."""
        return self.level != "note" and self.status != "resolved"

    @property
    def ending(self) -> str:
        """What leads the headline once it is resolved."""
        return ENDINGS.get(self.details.get("ended", ""), "No longer true")

    def resolved(self, ended: str | None = None) -> "Finding":
        """The same once it has closed, for one of the `ENDINGS` or else because it is over."""
        evidence = "" if "clear_since" in self.details else self.evidence  # that says it stays open
        return replace(self, status="resolved", evidence=evidence, next_step="").with_details(ended=ended)

    def with_details(self, **details: Any) -> "Finding":
        """The same with these details set. None removes one."""
        kept = {key: value for key, value in self.details.items() if key not in details}
        return replace(self, details=kept | {key: each for key, each in details.items() if each is not None})

    def to_dict(self) -> dict[str, Any]:
        """The finding as `summary.json` gives it."""
        return {
            "id": self.id,
            "kind": self.kind,
            "level": self.level,
            "status": self.status,
            "since": self.since and self.since.isoformat(),
            "source": self.source,
            "model": self.model,
            "target": self.target,
            "segment": self.segment,
            "value": self.value,
            "period": self.period,
            "class": self.class_,
            "metric": self.metric,
            "message": self.message,
            "next_step": self.next_step,
            "details": self.details,
            "query": self.query,
        }


# So that getattr(finding, "class") works for every field name in summary.json.
setattr(Finding, "class", property(lambda finding: finding.class_))


def became_note(finding: Finding) -> bool:
    """Whether it is a note that the last report had as an alert or a warning."""
    return "became_note" in finding.details


def is_of_one_value(finding: Finding) -> bool:
    """Whether it is about one segment value. A gap names a value too, but is about the whole segment."""
    return finding.segment is not None and finding.kind != "group_gap"


def worst_first(findings: list[Finding]) -> list[Finding]:
    """Open before resolved, then by level, whole models before their segments, by kind, and by size."""
    order = list(KINDS)

    def rank(f: Finding) -> tuple[bool, int, bool, int, float]:
        return f.status == "resolved", -SEVERITY[f.level], f.segment is not None, order.index(f.kind), -f.size

    return sorted(findings, key=rank)


def few_of_each(findings: Sequence[Finding]) -> list[Finding]:
    """The findings, but only the first few of one model's that say the same of different tags."""
    seen, kept = Counter[tuple[object, ...]](), []
    for each in findings:
        seen[key := (each.source, each.model, each.kind, each.level, each.status)] += each.target is not None
        kept += [each] if each.target is None or seen[key] <= _TAGS_SHOWN else []
    return kept
