"""Changes in the share of rows that a model answers, found by the tests for a drop in recall.

A fall is a drop in the share that is answered, and a rise is a drop in the share that is not. Neither needs a
label. One class's coverage does, and is watched only for a fall.
"""

from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd

from baserate.config.alerts import AlertSettings
from baserate.data.source_counts import SourceCounts
from baserate.judge.changes.accepted import for_any_class
from baserate.judge.changes.regressions import Regressions
from baserate.judge.changes.series import Series
from baserate.measure import tables

FALL, RISE = "answered", "unanswered"  # the labels of a slice's two series
_LEAST_CHANGE = 0.02
_LEVEL = 0.5  # of the tests for regressions, for each of the two


@dataclass(frozen=True)
class CoverageShifts:
    """The replayed history of a source's coverage."""

    overall: Regressions  # of each slice, on provisional days too
    by_class: Regressions  # of the whole models' true classes

    @classmethod
    def of(cls, counts: SourceCounts, start: date, alerts: AlertSettings) -> "CoverageShifts":
        """Replays the days from `start` on."""
        table, has_versions = counts.measured, bool(counts.source.columns.version)
        abstained, both = table["abstained"].to_numpy(int), pd.CategoricalDtype([FALL, RISE])
        rows = table.assign(
            predicted=pd.Categorical.from_codes(abstained, dtype=both),
            weight=table["volume"],
            weight_squares=table["volume_squares"],
        )
        twice = pd.concat(
            rows.assign(actual=pd.Categorical.from_codes(np.full(len(rows), side), dtype=both))
            for side in (0, 1)
        )
        whole = tables.whole_models(table)
        answered = whole.assign(predicted=whole["predicted"].where(whole["abstained"], whole["actual"]))
        alerts = alerts.model_copy(update={"min_drop": max(alerts.min_drop or 0, _LEAST_CHANGE)})
        return cls(
            Regressions.of(
                Series.of(twice, start, counts.window.date),
                alerts.model_copy(update={"accept_changes": for_any_class(alerts.accept_changes)}),
                has_versions,
                _LEVEL,
            ),
            Regressions.of(Series.of(answered, start, counts.window.last), alerts, has_versions, _LEVEL),
        )
