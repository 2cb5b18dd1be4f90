"""A report as `summary.json`, and as the DataFrame of the Python API. Nothing is rounded."""

import math
from typing import Any

import pandas as pd

from baserate.data.curves import OperatingPoint
from baserate.data.figures import UNMEASURED, Estimate
from baserate.data.forecasts import Forecast
from baserate.data.row_totals import RowTotals
from baserate.present.contents.model import Cells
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
    frames = [_frame(source) for _, source in report.measured]
    if not frames:
        return pd.DataFrame(columns=["source", "model", "segment", "value", "period", "n"])
    return pd.concat(frames).sort_values("segment", key=pd.Series.notna, kind="stable").reset_index(drop=True)


def _frame(source: SourceFigures) -> pd.DataFrame:
    table = source.slices
    frame = pd.DataFrame(dict(table.keys), dtype=object).assign(
        **table.columns, **{name: estimate.value for name, estimate in table.metrics.items()}
    )
    frame.insert(0, "source", source.name)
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
        "slices": _slices(source) if source else [],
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
        if model.thresholds:
            whole["metrics"] = {
                name: _figure(*each, UNMEASURED if model.lacks_labels else _reason(source, name))
                for name, each in model.metrics.items()
            }
            whole["thresholds"] = {each.aim: each.point and _point(each.point) for each in model.thresholds}
            whole["recommended_threshold"] = model.recommended_threshold
    _add_own_thresholds(source, slices)
    _add_forecasts(source, slices)
    return slices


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
        **{"model": model, "period": "provisional", "imbalanced": False, "verdict": None},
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
    cells = {cell: getattr(point, cell) for cell in Cells._fields}
    whole = all(amount.is_integer() for amount in cells.values())
    return {"threshold": point.threshold, **{cell: int(n) if whole else n for cell, n in cells.items()}}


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
