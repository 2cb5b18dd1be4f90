"""The figures as plain data: `summary.json`, and the DataFrame of the Python API. Nothing is rounded."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from baserate.judge.advice import Scoring
from baserate.judge.assessment import Assessment, at
from baserate.measure.arrays import Floats
from baserate.measure.intervals import Estimate
from baserate.measure.slices import METRICS
from baserate.measure.thresholds import Point

CELLS = ("tp", "fp", "fn", "tn")
_PERIODS = ("window", "day", "provisional")
_OF_A_CLASS = ("precision", "recall", "f1")


def source_dict(name: str, a: Assessment | None) -> dict[str, Any]:
    """A source that failed keeps its place in the list, with no rows and no slices."""
    has_days = a is not None and a.dated and bool(a.window.days)
    return {
        "name": name,
        "positive": a and a.positive,
        "first_day": a.window.days[0].isoformat() if a and has_days else None,
        "last_day": a.window.last.isoformat() if a and has_days else None,
        "rows": a.fates.to_dict()
        if a
        else dict.fromkeys(("read", "counted", "unlabelled", "rejected", "duplicate"), 0),
        "slices": _slices(a) if a else [],
    }


def slice_frame(assessments: Sequence[Assessment]) -> pd.DataFrame:
    frames = []
    for a in assessments:
        columns = _plain_columns(a) | {each.name: a.slices[each.name].value for each in a.slices.metrics}
        frame = a.slices.keys[["model", "segment", "value", "period"]].assign(**columns)
        for model, scoring in a.scores.items():
            for name, estimate in scoring.metrics.items():
                frame.loc[a.models[model], name] = estimate.value[0]
        frame.insert(0, "source", a.name)
        frames.append(frame.iloc[_order(a)])
    if not frames:
        return pd.DataFrame(columns=["source", "model", "segment", "value", "period", "n"])
    return pd.concat(frames).sort_values("segment", key=pd.Series.notna, kind="stable").reset_index(drop=True)


def _order(a: Assessment) -> list[int]:
    """Whole models first, and the window before the other periods."""
    return [
        int(i)
        for whole in (a.is_whole, ~a.is_whole)
        for period in _PERIODS
        for i in np.flatnonzero(whole & a.in_period(period))
    ]


def _plain_columns(a: Assessment) -> dict[str, Any]:
    counts = a.slices.counts
    cells = {cell: _amounts(getattr(counts.binary, cell).weight) for cell in CELLS if a.positive is not None}
    # Days that await labels are shown, not judged.
    judged = [
        None if young else name
        for young, name in zip(a.in_period("provisional"), a.verdicts.names, strict=True)
    ]
    return {
        "n": _amounts(counts.all.rows),
        **cells,
        "imbalanced": a.verdicts.imbalanced.tolist(),
        "verdict": judged,
    }


def _slices(a: Assessment) -> list[dict[str, Any]]:
    plain = _plain_columns(a)
    metrics = {each.name: _figures(a.slices[each.name], each.reason(a.positive)) for each in a.slices.metrics}
    classes, whole = _classes(a), a.is_whole.tolist()
    found = {}
    for i in _order(a):
        period, model, segment, value = a.slices.key(i)
        found[i] = {
            "model": model,
            "segment": segment,
            "value": value,
            "period": period,
            **{name: column[i] for name, column in plain.items()},
            "metrics": {name: column[i] for name, column in metrics.items()},
            "classes": [
                classes[each] | (_of_class(a, each) if whole[i] else {}) for each in a.slices.classes_of(i)
            ],
        }
    for model, scoring in a.scores.items():
        _add_scores(found[a.models[model]], scoring, a.positive)
    return list(found.values())


def _classes(a: Assessment) -> list[dict[str, Any]]:
    k, labels = a.slices.counts.classes, a.slices.counts.labels
    counts = zip(
        k.label.tolist(), *map(_amounts, (k.support.weight, k.predicted.weight, k.tp.weight)), strict=True
    )
    return [{"label": labels[i], "support": s, "predicted": p, "hits": h} for i, s, p, h in counts]


def _of_class(a: Assessment, entry: int) -> dict[str, Any]:
    """Only a whole model's classes get these: with thousands of slices they would double the file."""
    label = a.slices.label(entry)
    return {
        name: _figure(*at(a.slices.of_class(name), entry), METRICS[name].reason(label))
        for name in _OF_A_CLASS
    }


def _add_scores(whole: dict[str, Any], scoring: Scoring, positive: str | None) -> None:
    for name, estimate in scoring.metrics.items():
        [whole["metrics"][name]] = _figures(estimate, METRICS[name].reason(positive))
    whole["thresholds"] = {each.aim: each.overall and _point(each.overall) for each in scoring.advice}


def _point(point: Point) -> dict[str, Any]:
    amounts = _amounts(np.array([getattr(point, cell) for cell in CELLS]))
    return {"threshold": point.threshold, **dict(zip(CELLS, amounts, strict=True))}


def _figures(estimate: Estimate, reason: str) -> list[dict[str, Any]]:
    parts = estimate.value.tolist(), estimate.low.tolist(), estimate.high.tolist()
    return [_figure(value, low, high, reason) for value, low, high in zip(*parts, strict=True)]


def _figure(value: float, low: float, high: float, reason: str) -> dict[str, Any]:
    if math.isnan(value):
        return {"value": None, "reason": reason}
    return (
        {"value": value, "low": None, "high": None}
        if math.isnan(low)
        else {"value": value, "low": low, "high": high}
    )


def _amounts(values: Floats) -> list[float]:
    """Whole numbers, unless weights have made them fractions."""
    return list((values.astype(np.int64) if (values == values.round()).all() else values).tolist())
