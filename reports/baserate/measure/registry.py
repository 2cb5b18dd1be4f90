"""A metric is declared once. The config check, the store's view, the report and the tests read this list."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

from baserate import formatting as fmt
from baserate.measure.intervals import Estimate

# What a metric is computed from: any confusion matrix (Counts), the positive class against the rest
# (OneVsRest), a matrix with `beta` or with `costs` (Counts), or a histogram of scores (Histograms).
Needs = Literal["matrix", "positive", "beta", "costs", "score"]
Formula = TypeVar("Formula", bound=Callable[[Any], Estimate])


@dataclass(frozen=True)
class Metric:
    name: str
    title: str
    formula: Callable[[Any], Estimate]
    needs: Needs
    undefined: str  # why it can be null; {positive} is the positive class
    is_share: bool
    lower_is_better: bool

    def show(self, value: float | None) -> str:
        return fmt.percent(value) if self.is_share else fmt.decimal(value)

    @property
    def in_sentence(self) -> str:
        return self.title[0].lower() + self.title[1:] if self.title[1].islower() else self.title

    def reason(self, positive: str | None) -> str:
        return self.undefined.format(positive=fmt.name(positive))


METRICS: dict[str, Metric] = {}


def metric(
    title: str,
    needs: Needs = "matrix",
    *,
    undefined: str = "no row has a label",
    is_share: bool = True,
    lower_is_better: bool = False,
) -> Callable[[Formula], Formula]:
    def declare(formula: Formula) -> Formula:
        name = formula.__name__
        METRICS[name] = Metric(name, title, formula, needs, undefined, is_share, lower_is_better)
        return formula

    return declare
