"""What to count for one source: the columns to read, and the grains to group them at."""

from dataclasses import dataclass
from datetime import date
from typing import Literal

from baserate.config.model import Source

DEFAULT_THRESHOLD = 0.5

# A log without a time column is counted as this one day.
UNDATED = date(1970, 1, 1)

Threshold = float | dict[str, float]


def for_model(threshold: Threshold | None, model: str) -> float | None:
    return threshold.get(model) if isinstance(threshold, dict) else threshold


@dataclass(frozen=True)
class Role:
    """One column that a reader must select from the log, under `name`.

    By kind, the reader gives:
      time    two columns: `day`, the date in the time zone or null, and `moment`, which sorts in time order
      value   the value as it is, in any type that can be grouped and cast to text
      number  a double; null when it is missing, not a number or infinite
      score   the same, but left in 32 bits when the log holds it so
      id      one canonical form, the same for the log and its labels; null when it is empty
    """

    name: str
    column: str
    kind: Literal["time", "value", "number", "score", "id"]
    key: str  # the setting that names the column, for errors


@dataclass(frozen=True)
class Plan:
    name: str
    source: Source
    timezone: str = "UTC"
    # (last day, threshold), oldest first: a recount repeats the decisions that were made at the time.
    past_thresholds: tuple[tuple[date, Threshold], ...] = ()

    @property
    def threshold(self) -> Threshold | None:
        """The threshold that turns scores into predictions; None when the log holds the predictions."""
        if self.source.columns.predicted:
            return None
        return DEFAULT_THRESHOLD if self.source.threshold is None else self.source.threshold

    def threshold_on(self, day: date) -> Threshold | None:
        return next((past for last_day, past in self.past_thresholds if day <= last_day), self.threshold)

    @property
    def segments(self) -> dict[str, str]:
        """The crossed segments: each one's name, by its column in `counted`."""
        return {f"segment_{i}": name for i, name in enumerate(self.source.columns.crossed)}

    @property
    def separate(self) -> dict[str, str]:
        return {f"separate_{i}": name for i, name in enumerate(self.source.columns.separate_segments)}

    @property
    def roles(self) -> list[Role]:
        columns = self.source.columns
        wanted: list[tuple[str, str | None, Literal["time", "value", "number", "id"], str]] = [
            ("time", columns.time, "time", "time"),
            ("model", columns.model, "value", "model"),
            ("actual", columns.actual, "value", "actual"),
            ("id", columns.id, "id", "id"),
            ("times", columns.count, "number", "count"),
            ("weight", columns.weight, "number", "weight"),
        ]
        for role, name in self.segments.items():
            wanted.append(
                (role, columns.crossed[name], "value", "segments" if name in columns.segments else name)
            )
        for role, name in self.separate.items():
            wanted.append((role, columns.separate_segments[name], "value", "separate_segments"))
        return [
            *(Role(name, column, kind, f"columns.{key}") for name, column, kind, key in wanted if column),
            *self._per_model("predicted", "value"),
            *self._per_model("score", "score"),
            *self._cost_roles(),
        ]

    @property
    def label_roles(self) -> list[Role]:
        labels = self.source.labels
        if labels is None:
            return []
        return [
            Role("id", labels.id, "id", "labels.id"),
            Role("actual", labels.actual, "value", "labels.actual"),
            *([Role("time", labels.time, "time", "labels.time")] if labels.time else []),
        ]

    def has(self, role: str) -> bool:
        return any(each.name == role for each in self.roles)

    def _per_model(self, key: Literal["predicted", "score"], kind: Literal["value", "score"]) -> list[Role]:
        """`predicted_0` for the only column, or one role a model in the order of `columns.models`."""
        given = getattr(self.source.columns, key)
        columns = (
            [given[model] for model in self.source.columns.models] if isinstance(given, dict) else [given]
        )
        return [
            Role(f"{key}_{i}", column, kind, f"columns.{key}") for i, column in enumerate(columns) if column
        ]

    def _cost_roles(self) -> list[Role]:
        costs = self.source.costs
        named = {"fp": costs.fp, "fn": costs.fn} if costs else {}
        return [
            Role(f"{error}_cost", column, "number", f"costs.{error}")
            for error, column in named.items()
            if isinstance(column, str)
        ]
