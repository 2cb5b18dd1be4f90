"""The keys for models that do not give just one answer a row: they abstain, rank classes, or give tags."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from baserate.config.fields import Number, Settings, Text, as_list, as_text, distinct_names

MOST_TARGETS = 1000  # classes or tags that have columns of their own


class Target(Settings):
    """The columns of one tag. With `labels`, `actual` is a column of those."""

    actual: Text
    predicted: Text | None = None
    score: Text | None = None
    threshold: Number | None = None

    @model_validator(mode="after")
    def _has_an_answer(self) -> Self:
        if not (self.predicted or self.score):
            raise ValueError("nothing says what the model answered for this tag. Add `predicted` or `score`.")
        if self.threshold is not None and not self.score:
            raise ValueError("`threshold` applies to a score. Add `score`, or remove `threshold`.")
        return self


class TaskSettings(Settings):
    """What kind of answer a source's models give."""

    top_k: int | None = Field(default=None, ge=1)
    abstain: Annotated[list[Annotated[str, BeforeValidator(as_text)]], BeforeValidator(as_list)] = Field(
        default_factory=list
    )
    multi_label: bool = False
    tag_separator: Text | None = None
    empty_tags: Literal["none", "unlabelled"] | None = None  # what an empty truth stands for
    targets: dict[Text, Target] = Field(default_factory=dict)

    @property
    def has_tags(self) -> bool:
        """Whether a row can have several labels, in lists or in a column for each."""
        return self.multi_label or bool(self.targets)

    @field_validator("targets")
    @classmethod
    def _tags_differ(cls, targets: dict[str, Target]) -> dict[str, Target]:
        distinct_names(targets, "tags", MOST_TARGETS)
        return targets

    @model_validator(mode="after")
    def _lists_are_there(self) -> Self:
        for key in ("tag_separator", "empty_tags"):
            if getattr(self, key) and (self.targets or not self.multi_label):
                fix = "Remove it." if self.targets else "Add `multi_label: true` (--multi-label)."
                raise ValueError(f"`{key}` applies to lists of tags. {fix}")
        return self
