"""A report as `summary.json`, and as the DataFrame of the Python API. Nothing is rounded."""

import math
from typing import Any

import pandas as pd

from baserate.data.curves import Cut, OperatingPoint
from baserate.data.figures import UNMEASURED, Estimate, Figure
from baserate.data.forecasts import Forecast
from baserate.data.row_totals import RowTotals
from baserate.present.contents.model import CLASS_SCORE_METRICS, Cells, ModelFigures
from baserate.present.contents.report import ReportContents, Section
from baserate.present.contents.source import SourceFigures


def to_dict(report: ReportContents) -> dict[str, Any]:
    """What `summary.json` holds."""
    return {
        "schema": 1,
        "date": report.date and report.date.isoformat(),
        "sources": [_source(section) for section in report.sections],
        "findings": [finding.to_dict() for finding in report.findings],
    }


def to_frame(report: ReportContents) -> pd.DataFrame:
    """A row per slice of every source, whole models first, and a column per metric."""
    frames = [_frame(part) for _, source in report.measured for part in (source, *source.tags)]
    if not frames:
        return pd.DataFrame(columns=["source", "model", "segment", "value", "period", "n"])
    return pd.concat(frames).sort_values("segment", key=pd.Series.notna, kind="stable").reset_index(drop=True)


def _frame(source: SourceFigures) -> pd.DataFrame:
    table = source.slices
    frame = pd.DataFrame(dict(table.keys), dtype=object).assign(
        **table.columns, **{name: estimate.value for name, estimate in table.metrics.items()}
    )
    frame.insert(0, "source", source.name)
    if source.is_of_all_tags or source.target:
        frame.insert(2, "target", pd.Series(source.target, frame.index, dtype=object))
    if "coverage" not in table.metrics:
        del frame["abstained"]
    rows = _window_rows(source)
    for model in source.models:
        for name, figure in model.metrics.items():
            if name not in table.metrics:
                frame.loc[rows[model.name], name] = figure.value
    return frame


def _source(section: Section) -> dict[str, Any]:
    """A source that failed keeps its place in the list, with no rows and no slices."""
    source = section.figures
    days = source.window.days if source and source.dated else []
    return {
        "name": section.name,
        "positive": source and source.positive,
        "columns": dict(source.inputs.columns) if source else {},
        "where": source and source.inputs.where,
        "first_day": days[0].isoformat() if days else None,
        "last_day": days[-1].isoformat() if days else None,
        "withheld_estimates": _withheld(source) if source else {},
        "rows": (source.row_totals if source else RowTotals()).to_dict(),
        "slices": [each for part in (source, *source.tags) for each in _slices(part)] if source else [],
    }


def _withheld(source: SourceFigures) -> dict[str, dict[str, str]]:
    """By model and metric, why its provisional days have no estimate."""
    reasons = {name: each.outlook.withheld for name, each in source.pending.items() if each.outlook.withheld}
    return {name: {metric: " ".join(why) for metric, why in own.items()} for name, own in reasons.items()}


def _slices(source: SourceFigures) -> list[dict[str, Any]]:
    table = source.slices
    columns = {name: column.tolist() for name, column in (*table.keys.items(), *table.columns.items())}
    lacks_labels = table.lacks_labels.tolist()
    metrics = {
        name: _figures(each, _reason(source, name), lacks_labels) for name, each in table.metrics.items()
    }
    entries = zip(*(column.tolist() for column in table.classes.values()), strict=True)
    classes = [dict(zip(table.classes, entry, strict=True)) for entry in entries]
    slices = []
    for i, (first, end) in enumerate(zip(table.first_class.tolist(), table.end_class.tolist(), strict=True)):
        # Only a whole model's classes get their metrics: with thousands of slices they would double the file.
        for entry in range(first, end) if columns["segment"][i] is None else ():
            for name, estimate in table.class_metrics.items():
                reason = (
                    UNMEASURED if lacks_labels[i] else source.metrics[name].reason(classes[entry]["label"])
                )
                classes[entry][name] = _figure(*estimate.at(entry), reason)
        slices.append(
            {
                **{name: column[i] for name, column in columns.items()},
                "target": source.target,
                "metrics": {name: column[i] for name, column in metrics.items()},
                "estimates": {},
                "classes": classes[first:end],
            }
        )
    rows = _window_rows(source)
    for model in source.models:
        whole = slices[rows[model.name]]
        whole["estimates"] = {
            name: _figure(*each, "") | {"method": "audit"} for name, each in (model.estimates or {}).items()
        }
        whole["metrics"] |= {
            name: _figure(*each, UNMEASURED if model.lacks_labels else _reason(source, name))
            for name, each in model.metrics.items()
            if name not in table.metrics
        }
        _add_class_scores(source, model, whole["classes"])
        if "confidence" in source.inputs.columns and "accuracy" in source.goals:
            whole["confidence_cut"] = model.confidence_cut and _cut(model.confidence_cut)
        if model.thresholds:
            whole["thresholds"] = {each.aim: each.point and _point(each.point) for each in model.thresholds}
            whole["recommended_threshold"] = model.recommended_threshold
    _add_own_thresholds(source, slices)
    _add_forecasts(source, slices)
    return slices


def _add_class_scores(source: SourceFigures, model: ModelFigures, classes: list[dict[str, Any]]) -> None:
    """Gives each class of a whole model what its own score gives."""
    for each in classes if model.class_scores else ():
        own, label = model.class_scores.get(each["label"]), each["label"]
        for name in CLASS_SCORE_METRICS:
            reason = UNMEASURED if model.lacks_labels else source.metrics[name].reason(label)
            each[name] = _figure(*own.metrics[name], reason) if own else _figure(*Figure(), "it has no score")
        each["recommended_threshold"] = own and own.recommended_threshold


def _add_own_thresholds(source: SourceFigures, slices: list[dict[str, Any]]) -> None:
    """Gives each segment value of a model with scores the threshold that is recommended for it alone."""
    advised = {model.name: model.own_thresholds for model in source.models if model.thresholds}
    for each in slices:
        if each["segment"] is not None and each["period"] == "window" and each["model"] in advised:
            each["recommended_threshold"] = advised[each["model"]].get((each["segment"], each["value"]))


def _add_forecasts(source: SourceFigures, slices: list[dict[str, Any]]) -> None:
    """Gives each model's provisional slice its estimates. One that has no label yet is made for them."""
    wholes = {
        each["model"]: each for each in slices if (each["period"], each["segment"]) == ("provisional", None)
    }
    for name, pending in source.pending.items():
        if name not in wholes and pending.outlook.forecasts:
            wholes[name] = _unlabelled_slice(source, name)
            slices.insert(sum(each["segment"] is None for each in slices), wholes[name])
        if name in wholes:
            wholes[name]["estimates"] = {
                metric: _forecast(own[0]) for metric, own in pending.outlook.forecasts.items()
            }


def _unlabelled_slice(source: SourceFigures, model: str) -> dict[str, Any]:
    table = source.slices
    return {
        **dict.fromkeys(table.keys),
        **dict.fromkeys(table.columns, 0),
        **{
            "model": model,
            "target": source.target,
            "period": "provisional",
            "imbalanced": False,
            "verdict": None,
        },
        "metrics": {name: {"value": None, "reason": "no row has a label yet"} for name in table.metrics},
        "estimates": {},
        "classes": [],
    }


def _forecast(forecast: Forecast) -> dict[str, Any]:
    first, last = forecast.days
    days = {"first_day": first.isoformat(), "last_day": last.isoformat()}
    return {
        **forecast.overall._asdict(),
        "method": forecast.method,
        **days,
        "record": forecast.record._asdict(),
    }


def _window_rows(source: SourceFigures) -> dict[str, int]:
    """Each whole model's row over the window. They are the first rows of the table."""
    return {model: i for i, model in enumerate(source.slices.keys["model"][: len(source.models)])}


def _point(point: OperatingPoint) -> dict[str, Any]:
    return _at_threshold(point.threshold, {cell: getattr(point, cell) for cell in Cells._fields})


def _cut(cut: Cut) -> dict[str, Any]:
    return _at_threshold(cut.threshold, {"answered": cut.answered, "correct": cut.correct})


def _at_threshold(threshold: float | None, counts: dict[str, float]) -> dict[str, Any]:
    whole = all(amount.is_integer() for amount in counts.values())
    return {"threshold": threshold, **{name: int(n) if whole else n for name, n in counts.items()}}


def _reason(source: SourceFigures, metric: str) -> str:
    return source.metrics[metric].reason(source.positive)


def _figures(estimate: Estimate, reason: str, lacks_labels: list[bool]) -> list[dict[str, Any]]:
    parts = estimate.value.tolist(), estimate.low.tolist(), estimate.high.tolist(), lacks_labels
    return [
        _figure(value, low, high, UNMEASURED if lacks else reason)
        for value, low, high, lacks in zip(*parts, strict=True)
    ]


def _figure(value: float, low: float, high: float, reason: str) -> dict[str, Any]:
    if math.isnan(value):
        return {"value": None, "reason": reason}
    if math.isnan(low):
        return {"value": value, "low": None, "high": None}
    return {"value": value, "low": low, "high": high}
