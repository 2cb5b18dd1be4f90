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
    # A row as a whole has no class, and no verdict of its own.
    has_classes = not a.source.is_of_all_tags
    cells = slices.cells() if a.source.positive is not None and has_classes else {}
    class_metrics = (*_CLASS_METRICS, *(["coverage"] if slices.answers else [])) if has_classes else ()
    columns = {
        "n": _amounts(matrices.all.rows),
        "abstained": _amounts(slices.abstained),
        **{cell: _amounts(values) for cell, values in cells.items()},
        "imbalanced": a.verdicts.imbalanced & has_classes,
        "verdict": np.array(a.verdicts.names, object),
    }
    return SliceTable(
        keys={name: slices.keys[name].to_numpy()[order] for name in (*SLICE_COLUMNS, "period")},
        columns={name: column[order] for name, column in columns.items()},
        metrics={each.name: slices[each.name].take(order) for each in slices.metrics},
        lacks_labels=slices.lacks_labels()[order],
        first_class=np.searchsorted(classes.slice, order),
        end_class=np.searchsorted(classes.slice, order, side="right" if has_classes else "left"),
        classes={
            "label": np.array(matrices.labels, object)[classes.label],
            "support": _amounts(classes.support.weight),
            "predicted": _amounts(classes.predicted.weight),
            "hits": _amounts(classes.tp.weight),
        },
        class_metrics={name: slices.of_class(name) for name in class_metrics},
    )


def _amounts(values: Floats) -> np.ndarray:
    """Whole numbers, unless weights have made them fractions. One that is undefined becomes None."""
    if (is_undefined := np.isnan(values)).any():
        return np.where(is_undefined, np.array(None), values)
    return values.astype(np.int64) if (values == values.round()).all() else values
