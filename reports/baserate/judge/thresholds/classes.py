"""A model's score for each class over the window: their means, and each class's own curve and advice."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property

import pandas as pd

from baserate.config.objectives import Objectives
from baserate.data.figures import Figure, Ints
from baserate.data.source_counts import SourceCounts
from baserate.judge.thresholds.scores import ModelScores, has_labels
from baserate.measure import tables, targets
from baserate.measure.metrics.class_scores import class_histograms, class_score_metrics
from baserate.measure.metrics.scores import roc_auc
from baserate.measure.slices import METRICS


@dataclass(frozen=True)
class ClassScores:
    """One model's part of `SourceCounts.class_scores`."""

    table: pd.DataFrame
    objectives: Objectives
    has_top_k: bool
    lacks_labels: bool  # it has rows that no label stands for
    positive: str | None  # the class that a `goal` on recall or precision is about

    @cached_property
    def metrics(self) -> dict[str, Figure]:
        """Every metric that needs a score for each class."""
        found = class_score_metrics(class_histograms(self.table, ["model"])[1], self.has_top_k)
        return {name: estimate.at(0) for name, estimate in found.items()}

    def of(self, label: str | None) -> ModelScores | None:
        """One class's score against the other classes' rows, if any labelled row has it."""
        if label not in self._rows:
            return None
        [table] = targets.split(self.table.take(self._rows[label]), [label])
        goals = dict[str, float]()
        if label == self.positive:
            goals = {
                name: bound for name, bound in self.objectives.goal.items() if METRICS[name].is_of_positive
            }
        goals |= {str(name): bound for name, bound in self.objectives.class_goals.get(label, {}).items()}
        objectives = Objectives.model_construct(goal=goals, beta=self.objectives.beta)
        scores = ModelScores(table, label, objectives, None, False, False, self.lacks_labels)
        return replace(scores, is_one_of_many=True) if has_labels(table) else None

    @property
    def inverted(self) -> list[ModelScores]:
        """The classes whose own rows clearly get the lower scores."""
        keys, found = class_histograms(self.table, ["model", "target"])
        low = keys["target"][roc_auc(found.classes).value < 0.5]
        return [own for label in low if (own := self.of(label)) and own.is_inverted]

    @property
    def latest(self) -> "ClassScores":
        """The same over its last week."""
        last = self.table["day"].max()
        return replace(
            self, table=tables.where(self.table, (last - self.table["day"]).dt.days.to_numpy() < 7)
        )

    @property
    def gaps(self) -> dict[str, float]:
        """For each class, the rows that lack its score on days when others have it."""
        rows = self.table.groupby(["day", "target"], observed=True)["n"].sum()
        lacking = (rows.groupby("day").transform("max") - rows).groupby("target", observed=True).sum()
        return {str(label): float(n) for label, n in lacking.sort_values(ascending=False).items() if n}

    @cached_property
    def _rows(self) -> dict[str, Ints]:
        return tables.rows_by(self.table, "target")


def score_classes(
    counts: SourceCounts, objectives: Objectives, lacking_labels: Collection[str]
) -> dict[str, ClassScores]:
    """The models that have labelled rows with such scores in the window."""
    if counts.class_scores is None:
        return {}
    table, has_top_k = (
        tables.between(counts.class_scores, counts.window.first, counts.window.last),
        bool(counts.source.tasks.top_k),
    )
    return {
        model: ClassScores(own, objectives, has_top_k, model in lacking_labels, counts.source.positive)
        for model, own in tables.by_model(table)
        if has_labels(own)
    }
