"""The columns that a location must select for the counting query, and the name that each has there."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from baserate.config.columns import Columns
from baserate.config.location import LabelSettings
from baserate.config.objectives import Costs
from baserate.config.tasks import TaskSettings

RoleKind = Literal["time", "value", "number", "score", "flag", "id"]


@dataclass(frozen=True)
class Role:
    """One column that a location must select from the log, under `name`.

    By kind, the location gives:
      time    two columns: `day`, the date in the time zone or null, and `moment`, which sorts in time order
      value   the value as it is, in any type that can be grouped and cast to text
      number  a double; null when it is missing, not a number or infinite
      score   the same, but left in 32 bits when the log holds it so
      flag    whether a tag applies, as one of the digits in `count/tags.py`
      id      one canonical form, the same for the log and its labels; null when it is empty
    """

    name: str
    column: str
    kind: RoleKind
    key: str  # the setting that names the column, for errors
    lists_tags: bool = False  # if so, a real list is given as text that keeps every tag


def column_roles(
    columns: Columns, segments: Mapping[str, str], separate: Mapping[str, str], lists_tags: bool
) -> list[Role]:
    """The roles of `columns`, but for its class scores. The segments' names are given by their roles."""
    single = [
        Role("time", columns.time or "", "time", "columns.time"),
        Role("model", columns.model or "", "value", "columns.model"),
        Role("actual", columns.actual or "", "value", "columns.actual", lists_tags),
        Role("id", columns.id or "", "id", "columns.id"),
        Role("frequency", columns.count or "", "number", "columns.count"),
        Role("weight", columns.weight or "", "number", "columns.weight"),
    ]
    roles = [role for role in single if role.column]
    for role, name in segments.items():
        key = "columns.segments" if name in columns.segments else "columns.version"
        roles.append(Role(role, columns.crossed[name], "value", key))
    for role, name in separate.items():
        roles.append(Role(role, columns.separate_segments[name], "value", "columns.separate_segments"))
    for i, column in enumerate(_per_model(columns.predicted, columns.models)):
        roles.append(Role(f"predicted_{i}", column, "value", "columns.predicted", lists_tags))
    score_key = "columns.confidence" if columns.confidence else "columns.score"
    for i, column in enumerate(_per_model(columns.scored, columns.models)):
        roles.append(Role(f"score_{i}", column, "score", score_key))
    return roles


def target_roles(tasks: TaskSettings, scores: Mapping[int, str], has_truths: bool) -> list[Role]:
    """The log's columns for single tags or classes. It `has_truths` unless the labels are kept apart."""
    key = "targets" if tasks.targets else "columns.class_scores"
    answers = enumerate(each.predicted for each in tasks.targets.values())
    return [
        *(_tag_truths(tasks) if has_truths else []),
        *(Role(f"flag_{i}", column, "flag", "targets") for i, column in answers if column),
        *(Role(f"target_score_{i}", column, "score", key) for i, column in scores.items()),
    ]


def cost_roles(costs: Costs | None) -> list[Role]:
    """The costs that are columns, and not fixed amounts."""
    named = {"fp": costs.fp, "fn": costs.fn} if costs else {}
    return [
        Role(f"{error}_cost", column, "number", f"costs.{error}")
        for error, column in named.items()
        if isinstance(column, str)
    ]


def label_roles(labels: LabelSettings, tasks: TaskSettings) -> list[Role]:
    """The roles of labels that are kept apart from the log. The id comes first."""
    roles = [
        Role("id", labels.id, "id", "labels.id"),
        Role("actual", labels.actual or "", "value", "labels.actual", tasks.multi_label),
        *_tag_truths(tasks),
        Role("time", labels.time or "", "time", "labels.time"),
        Role("weight", labels.weight or "", "number", "labels.weight"),
    ]
    return [role for role in roles if role.column]


def _per_model(given: str | Mapping[str, str] | None, models: list[str]) -> list[str]:
    """The only column, if there is one; or else each model's, in their order."""
    if isinstance(given, Mapping):
        return [given[model] for model in models]
    return [given] if given else []


def _tag_truths(tasks: TaskSettings) -> list[Role]:
    return [
        Role(f"actual_{i}", each.actual, "flag", "targets") for i, each in enumerate(tasks.targets.values())
    ]
