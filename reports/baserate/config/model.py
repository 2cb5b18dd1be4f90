"""The whole config, put together from the groups of settings, with the rules that span groups."""

import re
from pathlib import Path
from typing import Annotated, Any, Self
from urllib.parse import urlsplit
from zoneinfo import ZoneInfoNotFoundError

from pydantic import BeforeValidator, Field, ValidationInfo, field_validator, model_validator

from baserate import formatting as fmt
from baserate.config.alerts import AlertSettings
from baserate.config.classes import ClassSettings
from baserate.config.columns import Columns
from baserate.config.delivery import Addresses, EmailSettings
from baserate.config.fields import DayCount, Number, RelativePath, SecretUrl, Settings, Text, WebUrl, as_list
from baserate.config.location import LabelSettings, LogSettings
from baserate.config.model_map import ModelMap
from baserate.config.objectives import Objectives
from baserate.config.sampling import checked_sampled_by
from baserate.config.tags import check_tags
from baserate.config.tasks import TaskSettings
from baserate.config.webhooks import WebhookSettings
from baserate.dates import load_zone, zone_names
from baserate.errors import suggest

_IDENTIFIER = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")


class Source(AlertSettings, Objectives, TaskSettings, ClassSettings, LogSettings):
    """Every key of one source. Only the pipeline sees it whole: each step takes the groups that it needs."""

    columns: Columns
    labels: LabelSettings | None = None
    label_delay_days: DayCount = 0
    sampled_by: Annotated[list[Text], BeforeValidator(as_list)] = Field(default_factory=list)
    segment_scores: Annotated[tuple[Text, ...], BeforeValidator(as_list)] | None = None
    retry_days: DayCount = 1
    threshold: Number | dict[str, Number] | None = None
    max_rejected: Number = Field(0.05, ge=0, le=1)
    model_map: ModelMap = Field(default_factory=dict)
    renamed_from: Text | None = None
    to: Addresses = Field(default_factory=list)

    @property
    def has_any_score(self) -> bool:
        """Whether the log has a score: the model's, or one for a class or a tag."""
        of_tags = any(each.score for each in self.targets.values())
        return bool(self.columns.scored or self.columns.class_scores or of_tags)

    @field_validator("columns")
    @classmethod
    def _answer_is_named(cls, columns: Columns, info: ValidationInfo) -> Columns:
        has_targets = info.data.get("targets", True)  # they are absent if they have a fault of their own
        if not (columns.predicted or columns.score or columns.class_scores or has_targets):
            raise ValueError("nothing says what the model answered. Add `predicted` or `score`.")
        return columns

    @field_validator("sampled_by")
    @classmethod
    def _strata_are_counted(cls, names: list[str], info: ValidationInfo) -> list[str]:
        return checked_sampled_by(names, info.data["columns"]) if "columns" in info.data else names

    @field_validator("segment_scores")
    @classmethod
    def _are_segments(cls, names: tuple[str, ...] | None, info: ValidationInfo) -> tuple[str, ...] | None:
        if not names or "columns" not in info.data:
            return names
        columns = info.data["columns"]
        unknown = [name for name in names if name not in columns.all_segments]
        if unknown and names != ("none",):
            raise ValueError(f"{columns.no_such_segment(unknown[0])} For none, write none.")
        return () if unknown else names

    @field_validator("class_goals")
    @classmethod
    def _goals_name_targets(cls, goals: dict[str, Any], info: ValidationInfo) -> dict[str, Any]:
        targets = info.data.get("targets", {})
        fold = str if info.data.get("case_sensitive") else str.casefold
        known = {fold(name.strip()) for name in targets}
        if targets and (unknown := [name for name in goals if fold(name.strip()) not in known]):
            hint = suggest(unknown[0], targets, "tags")
            raise ValueError(f"{fmt.quoted(unknown[0])} is not one of the tags in `targets`. {hint}")
        return goals

    @model_validator(mode="after")
    def _tags_fit(self) -> Self:
        if self.has_tags:
            groups = {"": vars(self), "columns.": vars(self.columns), "labels.": dict(self.labels or {})}
            given = {
                prefix + key
                for prefix, group in groups.items()
                for key, value in group.items()
                if value not in (None, (), [], {})
            }
            check_tags(self, self.columns, self.labels, given)
        return self

    @model_validator(mode="after")
    def _top_k_has_scores(self) -> Self:
        if self.top_k and self.top_k >= (classes := len(self.columns.class_scores)):
            raise ValueError(
                f"a `top_k` of {self.top_k} would take in all {classes} classes. Give a smaller one."
                if classes
                else "`top_k` needs a score for each class. Add `class_scores` (--class-score), or remove it."
            )
        return self

    @model_validator(mode="after")
    def _weight_is_named_once(self) -> Self:
        if self.columns.weight and self.labels and self.labels.weight:
            raise ValueError(
                "`columns.weight` cannot go with `labels.weight`. Keep `columns.weight` for how the log was "
                "sampled, and say how the labels were with `sampled_by`."
            )
        return self

    @model_validator(mode="after")
    def _labels_can_be_joined(self) -> Self:
        if self.labels and self.url and (self.labels.path or self.labels.url):
            raise ValueError(
                "a log in a database is counted there, by a login that only reads, so its labels must be "
                "there too. Load them into that database and give `labels.table` with no `url`, or export "
                "the log to files."
            )
        if self.labels and self.path and not (self.labels.path or self.labels.url):
            raise ValueError("the log is in files, so the labels need their database. Add `labels.url`.")
        return self

    @model_validator(mode="after")
    def _truth_is_named(self) -> Self:
        if not self.targets and (self.columns.actual is None) == (self.labels is None):
            raise ValueError("say where the truth is, with exactly one of `columns.actual` and `labels`.")
        if self.labels and not (self.labels.actual or self.targets):
            raise ValueError(
                "`labels` does not say which of its columns holds the truth. Add `labels.actual`."
            )
        if self.labels and not self.columns.id:
            raise ValueError("`labels` are joined on the log's id. Add `columns.id`.")
        return self

    @model_validator(mode="after")
    def _mapped_names_are_old(self) -> Self:
        if current := [name for name in self.columns.models if name in self.model_map]:
            raise ValueError(
                f"`model_map` renames {fmt.quoted(current[0])}, which `columns` still names. "
                "Give it its new name there too."
            )
        return self

    @model_validator(mode="after")
    def _answers_are_there(self) -> Self:
        if self.predicted_map and not self.columns.predicted:
            raise ValueError("`predicted_map` applies to `predicted`. Name that column, or remove the map.")
        return self

    @model_validator(mode="after")
    def _scores_are_there(self) -> Self:
        for key in ("threshold", "review_capacity", "segment_scores"):
            is_of_tags = key == "review_capacity" and self.targets and self.has_any_score
            if getattr(self, key) not in (None, ()) and not (self.columns.scored or is_of_tags):
                fix = "Name the score's column, or remove"
                fix = "With `class_scores` the highest wins, so remove" if self.columns.class_scores else fix
                raise ValueError(f"`{key}` applies to a score. {fix} `{key}`.")
        return self


class StoreSettings(Settings):
    """All that `baserate sql` needs, so that an analyst can do without the job's passwords."""

    store: RelativePath = Field(default=Path("baserate.duckdb"), validate_default=True)
    queries: RelativePath | None = None


class Config(StoreSettings):
    """A whole config file."""

    timezone: str = "UTC"
    output: RelativePath = Field(Path("out"), validate_default=True)
    keep_reports: int | None = Field(None, ge=1)
    window_days: int = Field(28, ge=1, le=3660)
    sources: dict[str, Source] = Field(min_length=1)
    email: EmailSettings | None = None
    webhooks: list[WebhookSettings] = Field(default_factory=list)
    report_url: WebUrl | None = None
    heartbeat_url: SecretUrl | None = None

    @field_validator("report_url")
    @classmethod
    def _link_is_public(cls, url: str | None) -> str | None:
        if url and "@" in urlsplit(url).netloc:
            raise ValueError("every reader is shown this address, so it must hold no login. Remove that.")
        return url

    @field_validator("webhooks")
    @classmethod
    def _webhooks_fit(cls, webhooks: list[WebhookSettings], info: ValidationInfo) -> list[WebhookSettings]:
        for place, each in enumerate(webhooks):
            if any(other.slug == each.slug for other in webhooks[:place]):
                raise ValueError(f"two webhooks are called {fmt.quoted(each.name)}, or nearly. Rename one.")
            known = info.data.get("sources") or each.sources or ()  # absent if they have a fault
            if unknown := [name for name in each.sources or () if name not in known]:
                hint = suggest(unknown[0], known, "sources")
                raise ValueError(f"{each.name} names {fmt.quoted(unknown[0])}, which is not a source. {hint}")
        return webhooks

    @field_validator("timezone")
    @classmethod
    def _zone_exists(cls, name: str) -> str:
        try:
            load_zone(name)
        except (ZoneInfoNotFoundError, ValueError, OSError):
            hint = suggest(name, sorted(zone_names()), "zones")
            hint = hint if hint.endswith("?") else "Use an IANA name, such as Europe/Paris or UTC."
            raise ValueError(f"{fmt.quoted(name)} is not a time zone. {hint}") from None
        return name

    @field_validator("sources")
    @classmethod
    def _names_suit_views(cls, sources: dict[str, Any]) -> dict[str, Any]:
        views: set[str] = set()
        for name in sources:
            if not _IDENTIFIER.fullmatch(name):
                raise ValueError(
                    f"{fmt.quoted(name)} cannot name a view. "
                    "Use letters, digits and _, and start with a letter."
                )
            own = {f"{name.lower()}_counts", f"{name.lower()}_segment_counts"}
            if own & views:
                raise ValueError(f"{fmt.quoted(name)} would share a view with another source. Rename it.")
            views |= own
        return sources

    @field_validator("sources")
    @classmethod
    def _histories_have_one_owner(cls, sources: dict[str, Source]) -> dict[str, Source]:
        taken = set(sources)
        for name, source in sources.items():
            if source.renamed_from in taken:
                raise ValueError(
                    f"{name} is `renamed_from` {source.renamed_from}, but that history belongs to a source "
                    "which is still here. Remove that source, or `renamed_from`."
                )
            taken |= {source.renamed_from or name}
        return sources

    @model_validator(mode="after")
    def _mail_has_readers(self) -> Self:
        own_readers = any(source.to for source in self.sources.values())
        if self.email and not (self.email.to or own_readers):
            raise ValueError("the email has no recipient. Add `email.to`, or `to` in a source.")
        if own_readers and not self.email:
            raise ValueError("a source has `to`, but there is no mail server. Add the `email` section.")
        return self
