"""The table of every slice, for `summary.json` and the DataFrame of the Python API."""

import numpy as np

from baserate.data.keys import SLICE_COLUMNS, Period
from baserate.judge.assessment import Assessment
from baserate.measure.arrays import Floats
from baserate.present.contents.source import SliceTable

_PERIODS: tuple[Period, ...] = ("window", "day", "provisional")
_CLASS_METRICS = ("precision", "recall", "f1")


def slice_table(a: Assessment) -> SliceTable:
    """Every metric of every slice."""
    slices, matrices, classes = a.slices, a.slices.matrices, a.slices.matrices.classes
    groups = (
        whole & slices.in_period(each) for whole in (slices.is_whole, ~slices.is_whole) for each in _PERIODS
    )
    order = np.concatenate([np.flatnonzero(group) for group in groups])
    cells = slices.cells() if a.source.positive is not None else {}
    columns = {
        "n": _amounts(matrices.all.rows),
        **{cell: _amounts(values) for cell, values in cells.items()},
        "imbalanced": a.verdicts.imbalanced,
        "verdict": np.array(a.verdicts.names, object),
    }
    return SliceTable(
        keys={name: slices.keys[name].to_numpy()[order] for name in (*SLICE_COLUMNS, "period")},
        columns={name: column[order] for name, column in columns.items()},
        metrics={each.name: slices[each.name].take(order) for each in slices.metrics},
        lacks_labels=slices.lacks_labels()[order],
        first_class=np.searchsorted(classes.slice, order),
        end_class=np.searchsorted(classes.slice, order, side="right"),
        classes={
            "label": np.array(matrices.labels, object)[classes.label],
            "support": _amounts(classes.support.weight),
            "predicted": _amounts(classes.predicted.weight),
            "hits": _amounts(classes.tp.weight),
        },
        class_metrics={name: slices.of_class(name) for name in _CLASS_METRICS},
    )


def _amounts(values: Floats) -> np.ndarray:
    """Whole numbers, unless weights have made them fractions. One that is undefined becomes None."""
    if (is_undefined := np.isnan(values)).any():
        return np.where(is_undefined, np.array(None), values)
    return values.astype(np.int64) if (values == values.round()).all() else values
