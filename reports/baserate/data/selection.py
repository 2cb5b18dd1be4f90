"""The rows or counts behind a finding, as plain data from which a query can be written."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Literal, NamedTuple

# What a query gives. Each is a part of sql/store/finding_query.sql.
Shape = Literal["rows", "counts", "prevalence", "traffic", "labels", "coverage", "thresholds", "restatements"]

# Which of the labelled rows, given some `classes`. The same file has the condition for each.
Outcome = Literal[
    "any", "wrong", "missed", "false_alarm", "either_error", "answered", "answered_otherwise", "abstained"
]


class Days(NamedTuple):
    """The days from `first` to `last`, but for those that are `left_out`."""

    first: date
    last: date
    left_out: frozenset[date] = frozenset()


@dataclass(frozen=True, kw_only=True)
class Selection:
    """Some of a source's rows, and how to show them."""

    shape: Shape
    days: Days
    models: Sequence[str] = ()  # none stands for all of them
    targets: Sequence[str] = ()  # the same for the tags of a multi-label source
    segments: Mapping[str, Sequence[str | None]] = field(default_factory=dict)  # the same for the values
    outcome: Outcome = "any"
    classes: Sequence[str] = ()
    label_age: int | None = None  # only the labels that came within so many days
    note: str = ""  # how it differs from what the finding counts. It becomes a comment: no user's text.
