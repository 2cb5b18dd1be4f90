"""How many more labels would halve the interval of a model's recall."""

import numpy as np

from baserate.measure.arrays import Floats
from baserate.measure.confusion import OneVsRest, Tally
from baserate.measure.intervals import proportion

_STEPS = 60


def to_halve_recall(cells: OneVsRest, i: int, flagged_rows: float, passed_rows: float) -> int | None:
    """The fewest, split in the best way between the flagged and the passed rows of slice `i`.

    It takes each side's sample to grow in proportion. None if labelling every row would not be enough.
    """
    labels = cells.predicted.rows[i], (cells.fn + cells.tn).rows[i]
    if not (min(labels) > 0 and cells.support.weight[i] > 0):
        return None
    growth = [
        np.geomspace(1, max(rows / have, 1), _STEPS)
        for rows, have in zip((flagged_rows, passed_rows), labels, strict=True)
    ]
    flagged, passed = (each.ravel() for each in np.meshgrid(*growth))
    recall = proportion(_grown(cells.tp, i, flagged), _grown(cells.fn, i, passed))
    width = recall.high - recall.low
    more = (labels[0] * (flagged - 1) + labels[1] * (passed - 1))[width <= width[0] / 2]
    return int(np.ceil(more.min())) if len(more) else None


def _grown(cell: Tally, i: int, times: Floats) -> Tally:
    """One slice's tally, as it would be from so many times the labels."""
    return Tally(
        cell.rows[i] * times,
        np.full(len(times), cell.weight[i]),
        cell.squares[i] / times,
        cell.unit[i] / times,
    )
