"""Metrics of a score for each class. Each class's score is ranked against all the other classes' rows."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from baserate.data.figures import Estimate
from baserate.data.keys import TAGGED
from baserate.measure import tables
from baserate.measure.arrays import Flags, Floats, Ints, ratio, sums
from baserate.measure.intervals import mean_of, wilson
from baserate.measure.metrics.registry import METRICS, metric
from baserate.measure.metrics.scores import Histograms, average_precision, histograms, roc_auc

_WORST_LOSS = -np.log(np.finfo(float).eps)  # of a row whose true class has no score
_SUM_TOLERANCE = 0.05  # how far from 1 the scores of a row may add up to, on average
_ONE_CLASS = "only one class occurred"
_NO_SCORES = "no true class has a score"


@dataclass(frozen=True)
class ClassHistograms:
    """The histogram of each class in each of `size` slices, and what the rows' true classes scored."""

    size: int
    classes: Histograms
    owner: Ints  # the slice of each of those
    days: pd.DataFrame  # by `slice` and day: see `_by_day`

    def total(self, column: str, days: Flags | bool = True) -> Floats:
        """The sum of a column of `days` for each slice."""
        return sums(self.days["slice"].to_numpy(), np.where(days, self.days[column], 0), self.size)


def class_histograms(table: pd.DataFrame, by: Sequence[str]) -> tuple[pd.DataFrame, ClassHistograms]:
    """The keys and the histograms of each slice of a table like `SourceCounts.class_scores`."""
    table = tables.labelled(table)
    keys, slices = tables.distinct(table, by)
    of_classes, found = histograms(table, [*by, "target"], TAGGED)
    return keys, ClassHistograms(len(keys), found, tables.positions(of_classes, keys), _by_day(table, slices))


def _by_day(table: pd.DataFrame, slices: Ints) -> pd.DataFrame:
    """The sums for each slice and day.

    A row is counted under every class that it has a score for, so the fullest class has them all.
    """
    classes = tables.Groups.of_codes([slices, tables.codes(table["day"]), tables.codes(table["target"])])
    is_true = tables.equals(table["actual"], TAGGED)
    own = pd.DataFrame(
        {
            "slice": slices[classes.member],
            "day": table["day"].to_numpy()[classes.member],
            **{name: classes.sum(table[name]) for name in ("weight", "weight_squares", "score_sum")},
            **{name: classes.sum(table[name], is_true) for name in ("log_losses", "in_top_k")},
            "scored": classes.sum(table["weight"], is_true),
        }
    )
    how = dict.fromkeys(own.columns[2:], "sum") | {"weight": "max", "weight_squares": "max"}
    days = (
        own.assign(lacks_top_k=own["in_top_k"].isna())
        .groupby(["slice", "day"])
        .agg(how | {"lacks_top_k": "any"})
    )
    return days.assign(weight=np.maximum(days["weight"], days["scored"])).reset_index()


def class_score_metrics(c: ClassHistograms, has_top_k: bool) -> dict[str, Estimate]:
    """Every metric that needs a score for each class."""
    wanted = (each for each in METRICS.values() if each.needs == "class_scores")
    return {each.name: each.formula(c) for each in wanted if has_top_k or each.formula is not top_k_accuracy}


@metric("Macro ROC AUC", "class_scores", undefined=_ONE_CLASS, is_share=False)
def roc_auc_macro(c: ClassHistograms) -> Estimate:
    """The mean ROC AUC of the classes that occur, each against the rest."""
    return mean_of(roc_auc(c.classes), c.owner, c.size)


@metric("Weighted ROC AUC", "class_scores", undefined=_ONE_CLASS, is_share=False)
def roc_auc_weighted(c: ClassHistograms) -> Estimate:
    """The same, weighted by their support."""
    return mean_of(roc_auc(c.classes), c.owner, c.size, c.classes.total(c.classes.positives))


@metric("Macro average precision", "class_scores", undefined=_NO_SCORES, is_share=False)
def average_precision_macro(c: ClassHistograms) -> Estimate:
    """The mean average precision of the classes that occur."""
    return mean_of(average_precision(c.classes), c.owner, c.size)


@metric("Weighted average precision", "class_scores", undefined=_NO_SCORES, is_share=False)
def average_precision_weighted(c: ClassHistograms) -> Estimate:
    """The same, weighted by their support."""
    return mean_of(average_precision(c.classes), c.owner, c.size, c.classes.total(c.classes.positives))


@metric("Top-k accuracy", "class_scores", undefined="no stored scores were counted with `top_k`")
def top_k_accuracy(c: ClassHistograms) -> Estimate:
    """The share of rows whose true class has one of the k highest scores, with Wilson's interval."""
    days = ~c.days["lacks_top_k"].to_numpy(bool)
    hits, weight, squares = (c.total(name, days) for name in ("in_top_k", "weight", "weight_squares"))
    value = np.minimum(ratio(hits, weight), 1)
    return Estimate(value, *wilson(value, ratio(weight**2, squares)))


@metric(
    "Log loss",
    "class_scores",
    undefined="the scores are not probabilities that add up to 1",
    is_share=False,
    lower_is_better=True,
)
def log_loss(c: ClassHistograms) -> Estimate:
    """The mean of minus the logarithm of the true class's score, clipped as scikit-learn clips it."""
    weight = c.total("weight")
    unscored = weight - c.total("scored")
    value = ratio(c.total("log_losses") + _WORST_LOSS * unscored * (unscored > 1e-9 * weight), weight)
    is_outside = sums(c.owner, ~c.classes.are_probabilities, c.size) > 0
    is_off = np.abs(ratio(c.total("score_sum"), weight) - 1) > _SUM_TOLERANCE
    return Estimate.without_interval(np.where(is_outside | is_off, np.nan, value))
