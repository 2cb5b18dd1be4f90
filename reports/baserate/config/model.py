"""Every setting, with its type and default. A rule that spans several keys raises ValueError with the fix."""

import re
from datetime import date
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError, available_timezones

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    SecretStr,
    ValidationInfo,
    field_validator,
    model_validator,
)

from baserate import words
from baserate.errors import keep_secret, suggest

VIEW_COLUMNS = frozenset(
    {"day", "model", "actual", "predicted", "n", "correct", "tp", "fp", "fn", "tn", "provisional", "weight"}
)
_IDENTIFIER = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
_ADDRESS = re.compile(r"(?:[^<>\r\n]*<[^\s<>@,]+@[^\s<>@,]+>|[^\s<>@,]+@[^\s<>@,]+)")


def _as_list(value: object) -> object:
    return value if isinstance(value, list | tuple | dict) else [value]


def _by_name(value: object) -> object:
    """Segments as {name: column}, from a name, a list, a map, or a list that holds maps."""
    items = value if isinstance(value, list | tuple) else [value]
    named: dict[str, object] = {}
    for item in items:
        named.update(item if isinstance(item, dict) else {str(item): item})
    return named


def _as_text(value: object) -> object:
    return str(value) if isinstance(value, bool | int | float) else value


def _beside_config(path: Path, info: ValidationInfo) -> Path:
    return Path((info.context or {}).get("folder", ""), path.expanduser())


def _known(what: str) -> AfterValidator:
    """Checks a name against the list that the caller hands in: later steps own these names."""

    def check(name: str, info: ValidationInfo) -> str:
        names = (info.context or {}).get(what)
        if names and name not in (known := names()):
            raise ValueError(f"{words.quoted(name)} is not one of the {what}. {suggest(name, known, what)}")
        return name

    return AfterValidator(check)


def _address(text: str) -> str:
    if not _ADDRESS.fullmatch(text.strip()):
        raise ValueError(f"{words.quoted(text)} is not one mail address. Write a list: [a@example.com, ...].")
    return text.strip()


def _secret(secret: SecretStr) -> SecretStr:
    keep_secret(secret.get_secret_value())
    return secret


Text = Annotated[str, BeforeValidator(_as_text), Field(min_length=1)]
Number = Annotated[float, Field(allow_inf_nan=False)]
Days = Annotated[int, Field(ge=0, le=3660)]
Located = Annotated[Path, AfterValidator(_beside_config)]
Paths = Annotated[list[Located], BeforeValidator(_as_list), Field(min_length=1)]
Segments = Annotated[dict[str, Text], BeforeValidator(_by_name)]
Address = Annotated[str, AfterValidator(_address)]
Addresses = Annotated[list[Address], BeforeValidator(_as_list)]
Cost = Annotated[Annotated[Number, Field(ge=0)] | Text, Field(union_mode="left_to_right")]


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True, hide_input_in_errors=True)


class Columns(Settings):
    time: Text | None = None
    model: Text | None = None
    version: Text | None = None
    actual: Text | None = None
    predicted: Text | dict[str, Text] | None = None
    score: Text | dict[str, Text] | None = None
    segments: Segments = Field(default_factory=dict)
    separate_segments: Segments = Field(default_factory=dict)
    id: Text | None = None
    count: Text | None = None
    weight: Text | None = None

    @property
    def crossed(self) -> dict[str, str]:
        """The crossed segments by name. The version is one of them."""
        return {**self.segments, **({"version": self.version} if self.version else {})}

    @property
    def models(self) -> list[str]:
        """The models' names when each has its own column; else empty."""
        return next((list(each) for each in (self.predicted, self.score) if isinstance(each, dict)), [])

    @model_validator(mode="after")
    def _predictions_fit(self) -> Self:
        if not self.predicted and not self.score:
            raise ValueError("nothing says what the model answered. Add `predicted` or `score`.")
        if self.models and self.model:
            raise ValueError("`model` cannot go with one column per model. Remove one of the two.")
        for given in (self.predicted, self.score):
            if given is not None and set(given if isinstance(given, dict) else ()) != set(self.models):
                raise ValueError(
                    "with one column per model, `predicted` and `score` must name the same models."
                )
        return self

    @model_validator(mode="after")
    def _segment_names_are_free(self) -> Self:
        taken = {*VIEW_COLUMNS, *(["version"] if self.version else [])}
        for name, column in [*self.segments.items(), *self.separate_segments.items()]:
            if name.casefold() in taken:
                raise ValueError(
                    f"the segment name {words.quoted(name)} is taken, by another segment or a column of the "
                    f"store's views. Rename it: segments: {{log_{name}: {column}}}"
                )
            taken.add(name.casefold())
        return self


class Place(Settings):
    """Where rows live: files, or a table or query in the source's database."""

    path: Paths | None = None
    sheet: Text | None = None
    table: Text | None = None
    query: Text | None = None

    @model_validator(mode="after")
    def _is_one_place(self) -> Self:
        if sum(place is not None for place in (self.path, self.table, self.query)) != 1:
            raise ValueError("say where the rows are, with exactly one of `path`, `table` and `query`.")
        return self


class Labels(Place):
    id: Text
    actual: Text
    time: Text | None = None
    date_format: Text | None = None
    missing: Text | None = None
    missing_where: Text | None = None

    @model_validator(mode="after")
    def _condition_has_a_label(self) -> Self:
        if self.missing_where and self.missing is None:
            raise ValueError("`missing_where` limits `missing`, which is not set. Add `missing: LABEL`.")
        return self


class Costs(Settings):
    fp: Cost
    fn: Cost


class Scope(Settings):
    """Picks findings. A key that is left out matches any."""

    model: Text | None = None
    segment: Text | None = None
    value: Text | None = None
    label: Text | None = Field(None, alias="class")


class Acknowledged(Scope):
    kind: Annotated[str, _known("kinds of finding")]
    until: date | None = None


class AcceptedChange(Scope):
    since: date


class Source(Place):
    url: SecretStr | None = None
    where: Text | None = None
    start: date | None = None
    columns: Columns
    date_format: Text | None = None
    positive: Text | None = None
    classes: list[Annotated[str, BeforeValidator(_as_text)]] | None = None
    label_map: dict[Text, Text] = Field(default_factory=dict)
    case_sensitive: bool = False
    max_rejected: Number = Field(0.05, ge=0, le=1)
    labels: Labels | None = None
    label_delay_days: Days = 0
    retry_days: Days = 1
    threshold: Number | dict[str, Number] | None = None
    beta: Annotated[Number, Field(gt=0, le=1000)] | None = None
    costs: Costs | None = None
    review_capacity: Annotated[Number, Field(gt=0)] | None = None
    goal: dict[Annotated[str, _known("metrics")], Number] = Field(default_factory=dict)
    class_goals: dict[Text, dict[Literal["precision", "recall", "f1"], Number]] = Field(default_factory=dict)
    acknowledge: Annotated[list[Acknowledged], BeforeValidator(_as_list)] = Field(default_factory=list)
    min_drop: Number = Field(0.005, ge=0, lt=1)
    accept_changes: list[AcceptedChange] = Field(default_factory=list)
    recount_days: Days = 3
    chunk_days: int = Field(31, ge=1, le=3660)
    timeout_seconds: int = Field(1800, ge=1, le=86400)
    to: Addresses = Field(default_factory=list)

    @property
    def assumes_labels(self) -> bool:
        """Whether a prediction with no label is given one, by `labels.missing`."""
        return self.labels is not None and self.labels.missing is not None

    @model_validator(mode="after")
    def _place_fits(self) -> Self:
        if (self.url is None) == (self.path is None):
            raise ValueError(
                "`url` goes with `table` or `query`, and `path` goes alone. Keep one of the two."
            )
        if self.labels and (self.labels.path is None) != (self.path is None):
            raise ValueError(
                "labels are joined where the log lives. Give `labels.path` for a log in files, "
                "and `labels.table` or `labels.query` for one in a database."
            )
        return self

    @model_validator(mode="after")
    def _truth_is_named(self) -> Self:
        if (self.columns.actual is None) == (self.labels is None):
            raise ValueError("say where the truth is, with exactly one of `columns.actual` and `labels`.")
        if self.labels and not self.columns.id:
            raise ValueError("`labels` are joined on the log's id. Add `columns.id`.")
        return self

    @model_validator(mode="after")
    def _scores_are_there(self) -> Self:
        for key in ("threshold", "review_capacity"):
            if getattr(self, key) is not None and not self.columns.score:
                raise ValueError(f"`{key}` applies to a score. Name the score's column, or remove `{key}`.")
        return self


class Email(Settings):
    host: Text
    port: int = Field(587, ge=1, le=65535)
    security: Literal["starttls", "tls", "none"] = "starttls"
    ca_file: Located | None = None
    username: Text | None = None
    password: Annotated[SecretStr, AfterValidator(_secret)] | None = None
    timeout_seconds: Number = Field(30, gt=0, le=3600)
    sender: Address = Field(alias="from")
    to: Addresses = Field(default_factory=list)
    when: Literal["always", "findings", "changes"] = "always"

    @model_validator(mode="after")
    def _login_is_whole(self) -> Self:
        if (self.username is None) != (self.password is None):
            raise ValueError("a login needs both `username` and `password`. Add the other, or remove both.")
        return self


class Locations(Settings):
    """All that `baserate sql` needs, so that an analyst can do without the job's passwords."""

    store: Located = Field(default=Path("baserate.duckdb"), validate_default=True)
    queries: Located | None = None


class Config(Locations):
    timezone: str = "UTC"
    output: Located = Field(Path("out"), validate_default=True)
    window_days: int = Field(28, ge=1, le=3660)
    sources: dict[str, Source] = Field(min_length=1)
    email: Email | None = None

    @field_validator("timezone")
    @classmethod
    def _zone_exists(cls, name: str) -> str:
        try:
            ZoneInfo(name)
        except (ZoneInfoNotFoundError, ValueError, OSError):
            hint = suggest(name, sorted(available_timezones()), "zones")
            hint = hint if hint.endswith("?") else "Use an IANA name, such as Europe/Paris or UTC."
            raise ValueError(f"{words.quoted(name)} is not a time zone. {hint}") from None
        return name

    @field_validator("sources")
    @classmethod
    def _names_suit_views(cls, sources: dict[str, Any]) -> dict[str, Any]:
        views: set[str] = set()
        for name in sources:
            if not _IDENTIFIER.fullmatch(name):
                raise ValueError(
                    f"{words.quoted(name)} cannot name a view. "
                    "Use letters, digits and _, and start with a letter."
                )
            own = {f"{name.lower()}_counts", f"{name.lower()}_segment_counts"}
            if own & views:
                raise ValueError(f"{words.quoted(name)} would share a view with another source. Rename it.")
            views |= own
        return sources

    @model_validator(mode="after")
    def _mail_has_readers(self) -> Self:
        own_readers = any(source.to for source in self.sources.values())
        if self.email and not (self.email.to or own_readers):
            raise ValueError("the email has no recipient. Add `email.to`, or `to` in a source.")
        if own_readers and not self.email:
            raise ValueError("a source has `to`, but there is no mail server. Add the `email` section.")
        return self
