"""One model's confusion matrix at every threshold, from running sums over its score bins."""

from dataclasses import replace

import numpy as np
import pandas as pd

from baserate.data.curves import Curve, OperatingPoint
from baserate.measure import tables
from baserate.measure.arrays import Flags, Floats, ratio
from baserate.measure.confusion import ConfusionMatrices
from baserate.measure.slices import Measured, MetricSettings, error_costs


def threshold_curve(
    scores: pd.DataFrame, settings: MetricSettings, days: int, new_threshold: float | None
) -> Curve:
    """The curve of one model's part of a table like `SourceCounts.scores`.

    Today's decisions are those in the table, unless `new_threshold` has since replaced them.
    """
    edges, weight = tables.floats(scores["edge"]), tables.floats(scores["weight"])
    bins = tables.Groups.of_codes([pd.factorize(-edges, sort=True)[0]])
    edges, squares = edges[bins.member], tables.floats(scores["weight_squares"])
    positive, flagged = (tables.equals(scores[name], settings.positive) for name in ("actual", "predicted"))
    negative = tables.is_labelled(scores) & ~positive

    def running(values: Floats, rows: Flags | None = None) -> Floats:
        return np.concatenate([[0], np.cumsum(bins.sum(values, rows))])

    cost, cost_today = None, None
    if settings.costs:
        fp_cost, fn_cost = (error_costs(scores, settings.costs, error) for error in ("fp", "fn"))
        saved = running(fn_cost, positive)
        cost = running(fp_cost, negative) + saved[-1] - saved
        cost_today = float(fp_cost[negative & flagged].sum() + fn_cost[positive & ~flagged].sum())
    cells = (positive & flagged, negative & flagged, positive & ~flagged, negative & ~flagged)
    tp, fp, fn, tn = (float(weight[rows].sum()) for rows in cells)
    volume = tables.floats(scores["volume"])
    all_flagged = float(volume[flagged].sum())
    tp_squares, fp_squares = (float(squares[rows].sum()) for rows in cells[:2])
    curve = Curve(
        thresholds=np.concatenate([[_above(edges[0]) if len(edges) else 1.0], edges]),
        tp=running(weight, positive),
        fp=running(weight, negative),
        flagged=running(volume),
        cost=cost,
        today=OperatingPoint(None, tp, fp, fn, tn, all_flagged, cost_today, tp_squares, fp_squares),
        days=max(days, 1),
        tp_squares=running(squares, positive),
        fp_squares=running(squares, negative),
        flagged_squares=running(tables.floats(scores["volume_squares"])),
    )
    return curve if new_threshold is None else replace(curve, today=curve.at(new_threshold))


def at_every_threshold(curve: Curve, beta: float | None) -> Measured:
    """Each entry of a curve as a slice, so that any metric can be had at every threshold."""
    flagged = np.array([[curve.tp, curve.fp], [curve.tp_squares, curve.fp_squares]])
    return _measured(curve, flagged, curve.cost, beta)


def at_point(curve: Curve, point: OperatingPoint, beta: float | None) -> Measured:
    """One operating point of a curve as a slice."""
    cost = None if point.cost is None else np.array([point.cost])
    flagged = np.array([[point.tp, point.fp], [point.tp_squares, point.fp_squares]])
    return _measured(curve, flagged[..., None], cost, beta)


def _measured(curve: Curve, flagged: Floats, cost: Floats | None, beta: float | None) -> Measured:
    """`flagged` holds the weights and then their squares, each for tp and then fp, at some thresholds."""
    size = flagged.shape[2]
    totals = np.array([[curve.positives, curve.negatives], [curve.tp_squares[-1], curve.fp_squares[-1]]])
    weight, squares = np.hstack([flagged, np.maximum(totals[..., None] - flagged, 0)]).reshape(2, -1)
    squares = np.where(squares > 0, squares, weight**2)  # subtracting may leave a residue in only one
    actual, predicted = np.repeat([1, 0, 1, 0], size), np.repeat([1, 1, 0, 0], size)
    matrices = ConfusionMatrices(
        size,
        ["negative", "positive"],
        np.tile(np.arange(size), 4),
        actual,
        predicted,
        weight * ratio(weight, squares, 0),
        weight,
        squares,
        positive=1,
        beta=beta,
        cost=None if cost is None else np.concatenate([cost, np.zeros(3 * size)]),
    )
    return Measured(pd.DataFrame(index=range(size)), matrices)


def _above(edge: float) -> float:
    """A short number past the end of this bin. No bin is wider than a tenth of its edge."""
    return float(f"{edge + max(abs(edge) * 0.11, 1e-9):.3g}")
