"""A window's scores of every kind: for the positive class, for each class, and for the predicted one."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

from baserate.config.objectives import Objectives
from baserate.data.curves import Cut
from baserate.data.figures import Figure
from baserate.data.source_counts import SourceCounts
from baserate.judge.thresholds.classes import ClassScores, score_classes
from baserate.judge.thresholds.scores import ModelScores, score_models
from baserate.measure import tables
from baserate.measure.confidence import Confidences
from baserate.measure.slices import METRICS


@dataclass(frozen=True)
class Scoring:
    """Each map is by model, and has those whose labelled rows have such scores."""

    counts: SourceCounts
    objectives: Objectives
    lacking_labels: Collection[str]  # the models that have rows which no label stands for
    biased: Collection[str]

    @cached_property
    def positive(self) -> dict[str, ModelScores]:
        """The score of the positive class."""
        return score_models(self.counts, self.objectives, self.lacking_labels)

    @cached_property
    def classes(self) -> dict[str, ClassScores]:
        """A score for each class."""
        return score_classes(self.counts, self.objectives, self.lacking_labels)

    @cached_property
    def confidences(self) -> dict[str, Confidences]:
        """The score of whichever class was predicted."""
        if (table := self.counts.confidences) is None:
            return {}
        table = tables.between(table, self.counts.window.first, self.counts.window.last)
        return {model: Confidences(own) for model, own in tables.by_model(table)}

    def figures(self, model: str) -> dict[str, Figure]:
        """Every metric that a model's scores allow. With a confidence, `ece` is the predicted class's."""
        found = {
            **(self.positive[model].metrics if model in self.positive else {}),
            **(self.classes[model].metrics if model in self.classes else {}),
            **({"ece": self.confidences[model].ece} if model in self.confidences else {}),
        }
        return dict.fromkeys(found, Figure()) if model in self.lacking_labels else found

    def value(self, model: str, name: str) -> float:
        """One of the `figures` without its interval, which is the slow part."""
        is_plain = METRICS[name].needs == "score" and not (name == "ece" and model in self.confidences)
        if is_plain and model in self.positive and model not in self.lacking_labels:
            return self.positive[model].value(name)
        return self.figures(model).get(name, Figure()).value

    def of_class(self, model: str, label: str | None) -> ModelScores | None:
        """A model's score for one class, if advice may be given from it."""
        is_allowed = model in self.classes and model not in self.biased and not self.counts.is_replay
        return self.classes[model].of(label) if is_allowed else None

    def fair_confidences(self, model: str) -> Confidences | None:
        """A model's `confidences`, if its labels stand for all its rows."""
        return None if model in self.biased or model in self.lacking_labels else self.confidences.get(model)

    def confidence_cut(self, model: str) -> Cut | None:
        """The lowest confidence from which a model's answers meet the goal on accuracy, if any does."""
        goal, own = self.objectives.goal.get("accuracy"), self.fair_confidences(model)
        return own.curve.lowest_with(goal) if own and goal is not None else None
