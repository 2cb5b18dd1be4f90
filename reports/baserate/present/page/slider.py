"""The data behind the threshold slider, which `templates/page/scripts/slider.js` reads.

It has a stop for every score bin if that fits in `_MOST_BYTES`. To be small, each column holds the steps from
one stop to the next, from the lowest threshold up.
"""

import json
import math
from collections.abc import Iterable, Mapping
from decimal import Decimal
from typing import Any

import numpy as np

from baserate import formatting as fmt
from baserate.data.curves import Curve, OperatingPoint
from baserate.data.figures import Floats
from baserate.present.contents.model import ScoreFigures
from baserate.present.page import charts, curves

_MOST_BYTES = 12_000
_DIGITS = 4  # that are kept of a total which is no whole number
_LONGEST_STEP = 9


def data(scores: ScoreFigures, named: Mapping[OperatingPoint, Mapping[str, str]], axis: charts.Axis) -> str:
    """JSON. `named` has the table's points with their figures, which the slider repeats to the digit."""
    curve = scores.curve
    points = {each.threshold: each for each in named if each.threshold is not None}
    rounds = [i / 100 for i in range(101)] if scores.reliability else []
    shared = {
        "days": curve.days,
        "today": _as_shown(scores.threshold),
        "recommended": _as_shown(scores.recommended.threshold if scores.recommended else None),
        "start": _as_shown(_start(scores)),
        "named": [named[each] for each in points.values()],
        "chart": {"box": charts.Chart("", axis, axis).box, "low": axis.low, "high": axis.high},
    }
    text = _json(shared | {"complete": True} | _stops(curve, curve.thresholds.tolist(), points))
    count = 2 * len(curve.thresholds)
    while len(text) > _MOST_BYTES and (count := count * 2 // 3):
        kept = [*curve.thresholds[curves.spread_along(curve, count)].tolist(), *rounds, _start(scores)]
        text = _json(shared | {"complete": False} | _stops(curve, kept, points))
    return text


def _json(values: Mapping[str, Any]) -> str:
    """Compact, and unable to end its script element."""
    return json.dumps(values, separators=(",", ":")).replace("<", "\\u003c")


def _as_shown(threshold: float | None) -> float | None:
    return None if threshold is None else float(fmt.threshold(threshold))


def _start(scores: ScoreFigures) -> float:
    """Today's threshold, else the recommended one, else one that flags as many rows as today's decisions."""
    if scores.threshold is not None:
        return scores.threshold
    if scores.recommended and scores.recommended.threshold is not None:
        return scores.recommended.threshold
    curve = scores.curve
    return float(curve.thresholds[np.abs(curve.flagged - curve.today.flagged).argmin()])


def _stops(
    curve: Curve, thresholds: Iterable[float], named: Mapping[float, OperatingPoint]
) -> dict[str, Any]:
    ordered = sorted({*thresholds, *named})
    entries = np.searchsorted(-curve.thresholds[1:], np.negative(ordered), side="right")

    def column(name: str) -> Floats:
        values = np.array(getattr(curve, name)[entries], float)
        # Today's threshold may split a bin, and then the real decisions are more exact than the curve.
        for threshold, point in named.items():
            values[ordered.index(threshold)] = getattr(point, name)
        return values

    tp, fp = column("tp"), column("fp")
    smaller = min(curve.positives, curve.negatives) or max(curve.positives, curve.negatives)
    stops: dict[str, Any] = {
        "thresholds": _threshold_steps(ordered),
        "tp": _steps(tp, smaller),
        "fp": _steps(fp, smaller),
    }
    if not np.allclose(flagged := column("flagged"), tp + fp):
        stops["flagged"] = _steps(flagged, smaller)
    if curve.cost is not None:
        prices = curve.cost[-1] / (curve.negatives or 1), curve.cost[0] / (curve.positives or 1)
        if np.allclose(cost := column("cost"), prices[0] * fp + prices[1] * (curve.positives - tp), atol=0):
            stops["prices"] = prices
        else:
            stops["cost"] = _steps(cost, cost.min() or cost.max())
    return stops


def _steps(values: Floats, total: float) -> dict[str, Any]:
    """The first value and then each fall, in whole `unit`s. Whole numbers stay exact."""
    is_whole = total <= 0 or (values == values.round()).all()
    unit = 1 if is_whole else 10 ** (math.floor(math.log10(total)) - _DIGITS)
    units = (values / unit).round()
    return {"unit": unit, "steps": [int(each) for each in (units[0], *-np.diff(units))]}


def _threshold_steps(thresholds: Iterable[float]) -> list[str | int]:
    """Text is a threshold in full. A number is a rise, in the last decimal place of the latest text."""
    steps: list[str | int] = []
    before, unit = None, Decimal(1)
    for value in (Decimal(fmt.threshold(each)) for each in thresholds):
        rise = None if before is None else (value - before) / unit
        if rise is not None and rise == int(rise) and rise <= _LONGEST_STEP:
            steps.append(int(rise))
        else:
            steps.append(f"{value:f}")
            unit = Decimal(10) ** min(int(value.as_tuple().exponent), 0)
        before = value
    return steps
