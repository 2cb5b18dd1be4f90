"""What a location reports beside its counts: the rows that it rejected, and how its labels met the log."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date

MOST_LISTED = 1000  # rejected rows that are listed one by one

# Why a row is rejected, in the words of the report.
REASONS = {
    "malformed": "a malformed line",
    "time": "no usable time",
    "prediction": "no usable prediction",
    "class": "a label outside `classes`",
    "tag": "a tag that is neither yes nor no",
    "count": "a count that is not a whole number from 0 up",
    "weight": "a weight that is not a number from 0 up",
}


@dataclass(frozen=True)
class Rejected:
    """One row that could not be used, for `rejected.csv`. It holds the value at fault, never the row."""

    file: str
    line: int | None
    day: date | None
    reason: str
    value: str


@dataclass(frozen=True)
class LabelMatch:
    """How a batch of labels meets the log."""

    labels: int  # distinct ids in the batch
    matched: int  # those that the log holds
    log_rows: int
    days: frozenset[date]  # the days of the matched predictions
    label_id: str | None  # an id from each side, for the error when they do not match
    log_id: str | None
    feed: dict[date, int]  # labels by the day on which they came, when they have a time
    rows: Mapping[date, int] = field(default_factory=dict)  # in files: the matched predictions by day
    is_partial: bool = False  # some of the log has yet to be read, so more of the labels may match

    @property
    def unmatched(self) -> int:
        """The labels that are known to match no row."""
        return 0 if self.is_partial else self.labels - self.matched
