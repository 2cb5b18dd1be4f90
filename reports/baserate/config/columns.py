"""Which column of a log has which role."""

from typing import Annotated, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from baserate import formatting as fmt
from baserate.config.fields import Settings, Text, distinct_names
from baserate.config.tasks import MOST_TARGETS
from baserate.errors import suggest

# A segment becomes a column of the store's views, so it cannot have one of these names.
VIEW_COLUMNS = frozenset(
    {"day", "model", "actual", "predicted", "n", "correct", "tp", "fp", "fn", "tn", "provisional", "weight"}
)


def _by_name(value: object) -> object:
    """Segments as {name: column}, from a name, a list, a map, or a list that holds maps."""
    items = value if isinstance(value, list | tuple) else [value]
    named: dict[str, object] = {}
    for item in items:
        named.update(item if isinstance(item, dict) else {str(item): item})
    return named


Segments = Annotated[dict[str, Text], BeforeValidator(_by_name)]


class Columns(Settings):
    """The keys under `columns`."""

    time: Text | None = None
    model: Text | None = None
    version: Text | None = None
    actual: Text | None = None
    predicted: Text | dict[str, Text] | None = None
    score: Text | dict[str, Text] | None = None
    confidence: Text | dict[str, Text] | None = None
    class_scores: dict[Text, Text] = Field(default_factory=dict)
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
    def all_segments(self) -> dict[str, str]:
        """The crossed segments and then the separate ones, by name."""
        return self.crossed | self.separate_segments

    def no_such_segment(self, name: str) -> str:
        """The message for a name that is none of `all_segments`."""
        known = self.all_segments
        hint = suggest(name, known, "segments") if known else "Name it as a segment too."
        return f"{fmt.quoted(name)} is not one of the source's segments. {hint}"

    @property
    def scored(self) -> str | dict[str, str] | None:
        """The column whose values are counted in bins: the score, or else the confidence."""
        return self.score or self.confidence

    @property
    def has_answers(self) -> bool:
        """Whether the log says which class was predicted: by name, or by the highest of its scores."""
        return bool(self.predicted or self.class_scores)

    @property
    def models(self) -> list[str]:
        """The models' names when each has its own column; else empty."""
        return next((list(each) for each in (self.predicted, self.score) if isinstance(each, dict)), [])

    @field_validator("class_scores")
    @classmethod
    def _are_several_classes(cls, given: dict[str, str]) -> dict[str, str]:
        if len(given) == 1:
            raise ValueError("name the column of every class. For one class's score alone, use `score`.")
        distinct_names(given, "classes", MOST_TARGETS)
        owners: dict[str, str] = {}
        for name, column in given.items():
            if (other := owners.setdefault(column, name)) != name:
                raise ValueError(
                    f"{fmt.quoted(other)} and {fmt.quoted(name)} both have the column {fmt.quoted(column)}. "
                    "Give each class the column of its own score."
                )
        return given

    @model_validator(mode="after")
    def _class_scores_fit(self) -> Self:
        if self.class_scores and self.score:
            raise ValueError("`score` cannot go with `class_scores`, which holds it. Keep one of the two.")
        if self.class_scores and self.models:
            raise ValueError(
                "`class_scores` are one model's, and there is a column for each of several. "
                "Give each model a source of its own, or its own rows with a `model` column."
            )
        return self

    @model_validator(mode="after")
    def _predictions_fit(self) -> Self:
        if self.confidence and not self.has_answers:
            raise ValueError("a `confidence` is the score of the predicted class. Add `predicted`.")
        if self.models and self.model:
            raise ValueError("`model` cannot go with one column per model. Remove one of the two.")
        if self.score and self.confidence:
            raise ValueError(
                "`score` cannot go with `confidence`, which takes its place. Keep one of the two."
            )
        for given in (self.predicted, self.scored):
            if given is not None and set(given if isinstance(given, dict) else ()) != set(self.models):
                key = "confidence" if self.confidence else "score"
                raise ValueError(
                    f"with one column per model, `predicted` and `{key}` must name the same models."
                )
        return self

    @model_validator(mode="after")
    def _segment_names_are_free(self) -> Self:
        taken = {*VIEW_COLUMNS, *(["version"] if self.version else [])}
        for name, column in [*self.segments.items(), *self.separate_segments.items()]:
            if name.casefold() in taken:
                raise ValueError(
                    f"the segment name {fmt.quoted(name)} is taken, by another segment or a column of the "
                    f"store's views. Rename it: segments: {{log_{name}: {column}}}"
                )
            taken.add(name.casefold())
        return self
