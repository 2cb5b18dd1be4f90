"""What to count for one source: the columns to read, and the settings that decide how."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import date, timedelta

from baserate.config.classes import ClassSettings
from baserate.config.columns import Columns
from baserate.config.location import LabelSettings, LogSettings
from baserate.config.model import Source
from baserate.config.objectives import Costs
from baserate.config.sampling import SCORE
from baserate.config.tasks import TaskSettings
from baserate.count.roles import Role, column_roles, cost_roles, label_roles, target_roles
from baserate.count.strata import StratumKey

DEFAULT_THRESHOLD = 0.5

# A log without a time column is counted as this one day.
UNDATED = date(1970, 1, 1)

Threshold = float | dict[str, float]


def for_model(threshold: Threshold | None, model: str) -> float | None:
    """One model's threshold, where there may be one for each."""
    return threshold.get(model) if isinstance(threshold, dict) else threshold


def _with_old_names(threshold: Threshold | None, model_map: Mapping[str, str]) -> Threshold | None:
    """Rows under a model's old name take its threshold, unless that name has one of its own."""
    if not isinstance(threshold, dict):
        return threshold
    return {old: threshold[new] for old, new in model_map.items() if new in threshold} | threshold


@dataclass(frozen=True)
class Plan:
    """The settings that decide how one source's rows are read and counted."""

    name: str
    log: LogSettings
    columns: Columns
    labels: LabelSettings | None = None
    costs: Costs | None = None
    given_threshold: Threshold | None = None  # as the config has it; see `threshold`
    sampled_by: tuple[str, ...] = ()
    segment_scores: tuple[str, ...] | None = None  # as the config has it; see `binned`
    retry_days: int = 1
    label_delay_days: int = 0
    max_rejected: float = 0.05
    timezone: str = "UTC"
    end: date | None = None  # the last day to count, in a one-off report
    model_map: Mapping[str, str] = field(default_factory=dict)
    tasks: TaskSettings = field(default_factory=TaskSettings)
    classes: ClassSettings = field(default_factory=ClassSettings)  # only tags and class scores depend on them
    # (last day, threshold), oldest first: a recount repeats the decisions that were made at the time.
    past_thresholds: tuple[tuple[date, Threshold], ...] = ()

    @classmethod
    def of(cls, name: str, source: Source, timezone: str = "UTC") -> "Plan":
        """The plan for a source in the config."""
        return cls(
            name=name,
            log=source,
            columns=source.columns,
            labels=source.labels,
            costs=source.costs,
            given_threshold=_with_old_names(source.threshold, source.model_map),
            sampled_by=tuple(source.sampled_by),
            segment_scores=source.segment_scores,
            retry_days=source.retry_days,
            label_delay_days=source.label_delay_days,
            max_rejected=source.max_rejected,
            timezone=timezone,
            model_map=source.model_map,
            tasks=source,
            classes=source,
        )

    @property
    def database_url(self) -> str:
        """That of the database which holds the log, or else its labels. Empty if both are in files."""
        url = self.log.url or (self.labels and self.labels.url)
        return url.get_secret_value() if url else ""

    @property
    def assumes_labels(self) -> bool:
        """Whether a prediction with no label is given one, by `labels.missing`."""
        return self.labels is not None and self.labels.missing is not None

    @property
    def labels_have_weights(self) -> bool:
        """Whether each label says how many rows it stands for."""
        return self.labels is not None and self.labels.weight is not None

    @property
    def is_sampled(self) -> bool:
        """Whether the labelled rows stand for the others too."""
        return bool(self.sampled_by) or self.labels_have_weights

    @property
    def is_weighted(self) -> bool:
        """Whether the counting query has a weight, from the log or from the labels."""
        return bool(self.columns.weight) or self.labels_have_weights

    @property
    def threshold(self) -> Threshold | None:
        """The threshold that turns scores into predictions, or one for each tag; None where there is none."""
        if targets := self.tasks.targets:
            given = {name: each.threshold for name, each in targets.items() if not each.predicted}
            return {name: DEFAULT_THRESHOLD if own is None else own for name, own in given.items()} or None
        if self.columns.has_answers:
            return None
        return DEFAULT_THRESHOLD if self.given_threshold is None else self.given_threshold

    @property
    def is_thresholded(self) -> bool:
        """Whether the counting query's prediction is 1 or 0, as a score reached the threshold or not."""
        return not (self.columns.has_answers or self.tasks.targets)

    @property
    def targets(self) -> list[str]:
        """The classes or the tags that have columns of their own. The counting query knows them by number."""
        return [*self.columns.class_scores, *self.tasks.targets]

    @property
    def scored_targets(self) -> dict[int, str]:
        """The score's column for each of the `targets` that has one, by number."""
        columns = [*self.columns.class_scores.values(), *(each.score for each in self.tasks.targets.values())]
        return {i: column for i, column in enumerate(columns) if column}

    @property
    def plain_spellings(self) -> dict[str, int]:
        """The labels that certainly mean one of the `class_scores`, each with that class's number.

        With these, the query can tell one class from all the others, and so keep few groups. Any other
        label is counted as it is spelled.
        """
        mapped = {text.casefold() for text in self.classes.predicted_map}
        names = {name: i for i, name in enumerate(self.columns.class_scores) if name.casefold() not in mapped}
        return {f"{name}.0": i for name, i in names.items() if name.isdecimal()} | names

    @property
    def keeps_answers(self) -> bool:
        """Whether a class's scores are counted by each row's own answer, and not only by that class."""
        return bool(self.sampled_by or self.tasks.abstain)

    @property
    def retry_reach(self) -> timedelta:
        """How long after a row a later write can still make it a duplicate."""
        return timedelta(self.retry_days if self.columns.id else 0)

    def with_threshold(self, threshold: Threshold) -> "Plan":
        """The plan under an earlier `threshold`."""
        targets = {
            name: each
            if each.predicted
            else each.model_copy(update={"threshold": for_model(threshold, name)})
            for name, each in self.tasks.targets.items()
        }
        given = threshold if self.is_thresholded else self.given_threshold
        return replace(self, given_threshold=given, tasks=self.tasks.model_copy(update={"targets": targets}))

    def threshold_on(self, day: date) -> Threshold | None:
        """The threshold that makes a day's predictions."""
        return next((past for last_day, past in self.past_thresholds if day <= last_day), self.threshold)

    @property
    def segments(self) -> dict[str, str]:
        """The crossed segments: each one's name, by its column in `counted`."""
        return {f"segment_{i}": name for i, name in enumerate(self.columns.crossed)}

    @property
    def separate(self) -> dict[str, str]:
        """The same for the segments that are counted one at a time."""
        return {f"separate_{i}": name for i, name in enumerate(self.columns.separate_segments)}

    @property
    def binned(self) -> dict[str, str]:
        """The same for the segments that get score bins. `segment_bins.py` narrows the default."""
        names = self.columns.crossed if self.segment_scores is None else self.segment_scores
        segments = self.segments | self.separate if self.columns.scored else {}
        return {column: name for column, name in segments.items() if name in names}

    @property
    def strata(self) -> dict[str, StratumKey]:
        """What `sampled_by` adds to the keys of every grain, by its column in `counted`."""
        keys = [StratumKey("band")] if SCORE in self.sampled_by and self.columns.scored else []
        if self.sampled_by and len(self.columns.models) > 1:
            keys.append(StratumKey("rival", self.columns.models[0]))
        if self.sampled_by and self.tasks.has_tags:
            keys.append(StratumKey("tags"))
        # One version's labels say nothing of another's errors.
        names = {*self.sampled_by, *(["version"] if self.sampled_by and self.columns.version else [])}
        segments = (self.segments | self.separate).items()
        keys += [StratumKey("segment", name, role) for role, name in segments if name in names]
        return {f"stratum_{i}": key for i, key in enumerate(keys)}

    @property
    def roles(self) -> list[Role]:
        """The columns to read from the log."""
        return [
            *column_roles(self.columns, self.segments, self.separate, self.tasks.multi_label),
            *target_roles(self.tasks, self.scored_targets, has_truths=not self.labels),
            *cost_roles(self.costs),
        ]

    @property
    def label_roles(self) -> list[Role]:
        """The columns to read from the labels, if they are kept apart."""
        return label_roles(self.labels, self.tasks) if self.labels else []

    def has(self, role: str) -> bool:
        """Whether the log has a column for this role."""
        return any(each.name == role for each in self.roles)
