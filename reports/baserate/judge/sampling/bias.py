"""`Bias`: what is known of one model whose labelled rows are a biased sample."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from baserate.data.figures import Figure
from baserate.judge.sampling.evenness import LEAST_MOVE, recall_moves, watched_metrics
from baserate.measure.slices import Measured, MetricSettings

_UNMOVED = 0.005  # a figure that the correction moves less than this can still be judged


class Cause(NamedTuple):
    """What labels depend on, beyond the model's own prediction."""

    kind: str  # score, segment or model
    name: str = ""  # of the segment, or of the other model


class LabelShare(NamedTuple):
    """How many of some rows have a label."""

    predicted: str
    part: str | None  # the score band, segment value or other model's prediction; None for all of them
    labelled: float
    rows: float
    is_never_labelled: bool


@dataclass(frozen=True)
class Bias:
    """One model's biased sample, over the window."""

    by_prediction: list[LabelShare]
    plain: Measured  # one slice: the figures of the labelled rows
    corrected: Measured  # one slice; a figure that cannot be measured is undefined
    cause: Cause | None = None
    by_cause: Sequence[LabelShare] = ()  # the strata of `cause`, in the prediction where they differ most
    fair_segment: str | None = None  # a segment within whose values the sample is fair
    # A model that decides these labels, and whose predictions are not counted against this one's.
    follows: str | None = None
    is_inherited: bool = False  # it is that of a tag's rows as wholes, and so are all of the above

    @cached_property
    def estimates(self) -> dict[str, Figure]:
        """The corrected figures that can be had."""
        if self.has_only_positives or self.follows or self.is_inherited:
            return {}
        figures = {each.name: self.corrected[each.name].at(0) for each in self.corrected.metrics}
        return {name: figure for name, figure in figures.items() if not np.isnan(figure.value)}

    @property
    def has_only_positives(self) -> bool:
        """Whether every label is positive. Such labels are the exceptions, and no sample of any rows."""
        m = self.plain.matrices
        return m.positive is not None and bool((m.actual == m.positive).all())

    @property
    def is_unmeasurable(self) -> bool:
        """Whether some rows never get a label, so that no correction can give the figures on them."""
        return bool(self.corrected.lacks_labels()[0])

    def most_telling(self, settings: MetricSettings) -> tuple[str, str | None, float, Figure]:
        """The figure to lead with: its metric, its class if any, and its value before and after correction.

        It is the first watched metric that moves. With no positive class, a class's recall comes first.
        """
        support, moves = self.plain.matrices.classes.support.rows, recall_moves(self.plain, self.corrected)
        entry = int((moves * support * (moves > LEAST_MOVE)).argmax())
        watched = [
            (name, None, self.plain[name].at(0), self.corrected[name].at(0))
            for name in watched_metrics(settings)
        ]
        before, after = (each.of_class("recall").at(entry) for each in (self.plain, self.corrected))
        of_class = ("recall", self.plain.label(entry), before, after)
        figures = [of_class, *watched] if settings.positive is None else [*watched, of_class]
        name, label, before, after = next(
            (each for each in figures if abs(each[2].value - each[3].value) > LEAST_MOVE), watched[0]
        )
        return name, label, before.value, after

    def spares(self, metric: str, label: str | None) -> bool:
        """Whether the bias leaves a figure alone: one of the model's, or one of a class's."""
        first, second = (_value(each, metric, label) for each in (self.plain, self.corrected))
        return bool(self.estimates and abs(first - second) < _UNMOVED)


def _value(measured: Measured, metric: str, label: str | None) -> float:
    if label is None:
        return float(measured[metric].value[0]) if measured.has(metric) else np.nan
    entry = measured.entry_of(0, label)
    return np.nan if entry is None else float(measured.of_class(metric).value[entry])
