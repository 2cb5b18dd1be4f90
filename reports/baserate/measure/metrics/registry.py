"""A metric is declared once. The config check, the store's view, the report and the tests read this list."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

from baserate.data.figures import Estimate, MetricInfo
from baserate.measure.confusion import ConfusionMatrices

# What a metric is computed from: any confusion matrix, one with `beta` or with `costs` (ConfusionMatrices),
# the positive class against the rest (OneVsRest), a histogram of scores (Histograms) or one for each class
# (ClassHistograms), the rows with an answer and without (Answers), or a matrix for each tag (TagMatrices).
Needs = Literal["matrix", "positive", "beta", "costs", "score", "class_scores", "abstain", "tags"]
Side = Literal["flagged", "passed"]
Formula = TypeVar("Formula", bound=Callable[[Any], Estimate])


@dataclass(frozen=True)
class Metric(MetricInfo):
    """A metric with its formula."""

    formula: Callable[[Any], Estimate]
    needs: Needs
    within: Side | None  # the only rows that it depends on; None for all of them

    def of(self, matrices: ConfusionMatrices) -> Estimate:
        """The metric of each of some matrices."""
        return self.formula(matrices.binary if self.needs == "positive" else matrices)

    @property
    def is_of_scores(self) -> bool:
        """Whether it comes from scores, and so is measured only for whole models."""
        return self.needs in ("score", "class_scores")

    @property
    def is_of_positive(self) -> bool:
        """Whether it is about the positive class."""
        return self.needs in ("positive", "beta", "costs", "score")

    @property
    def info(self) -> MetricInfo:
        """The metric without its formula, for a report."""
        return MetricInfo(self.name, self.title, self.undefined, self.is_share, self.lower_is_better)


METRICS: dict[str, Metric] = {}


def metric(
    title: str,
    needs: Needs = "matrix",
    *,
    undefined: str = "no row has a label",
    is_share: bool = True,
    lower_is_better: bool = False,
    within: Side | None = None,
) -> Callable[[Formula], Formula]:
    """Declares a metric, named after the function that computes it."""

    def declare(formula: Formula) -> Formula:
        name = formula.__name__
        METRICS[name] = Metric(name, title, undefined, is_share, lower_is_better, formula, needs, within)
        return formula

    return declare
