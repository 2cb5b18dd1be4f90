"""What a source's owner wants from its models."""

from typing import Annotated, Literal

from pydantic import Field

from baserate.config.fields import Number, Settings, Text, one_of

Cost = Annotated[Annotated[Number, Field(ge=0)] | Text, Field(union_mode="left_to_right")]
Metric = Annotated[str, one_of("metrics")]
ClassMetric = Literal["precision", "recall", "f1", "coverage"]
Rate = Annotated[str, one_of("rates")]


class Costs(Settings):
    """What a false positive and a false negative cost: a number, or the name of a column to sum."""

    fp: Cost
    fn: Cost


class Objectives(Settings):
    """The keys that say which figures matter, and how good they must be."""

    beta: Annotated[Number, Field(gt=0, le=1000)] | None = None
    costs: Costs | None = None
    review_capacity: Annotated[Number, Field(gt=0)] | None = None
    goal: dict[Metric, Number] = Field(default_factory=dict)
    class_goals: dict[Text, dict[ClassMetric, Number]] = Field(default_factory=dict)
    segment_goals: dict[Text, dict[Metric, Number]] = Field(default_factory=dict)
    max_gap: dict[Text, dict[Rate, Annotated[Number, Field(ge=0)]]] = Field(default_factory=dict)
