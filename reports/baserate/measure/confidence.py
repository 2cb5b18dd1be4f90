"""How well a model knows when it is right: its calibration, and its accuracy at each cut."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from baserate.data.curves import CalibrationBin, ConfidenceCurve
from baserate.data.figures import Figure
from baserate.data.keys import TAGGED
from baserate.measure.metrics.scores import Histograms, ece, histograms, reliability


@dataclass(frozen=True)
class Confidences:
    """One model's part of a table like `SourceCounts.confidences`."""

    table: pd.DataFrame

    @property
    def ece(self) -> Figure:
        """The calibration error of the predicted class's score."""
        return ece(self._histogram).at(0)

    @property
    def reliability(self) -> list[CalibrationBin]:
        """The points of its reliability diagram."""
        return reliability(self._histogram)

    @cached_property
    def curve(self) -> ConfidenceCurve:
        """The answers that each cut would keep."""
        h = self._histogram
        return ConfidenceCurve(h.edge, np.cumsum(h.positives + h.negatives), np.cumsum(h.positives))

    @cached_property
    def _histogram(self) -> Histograms:
        return histograms(self.table, ["model"], TAGGED)[1]
