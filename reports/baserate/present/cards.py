"""One model's scorecard, in words and bar lengths. The page and the email both show it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from baserate import formatting as fmt
from baserate.judge.finding import KINDS, Finding
from baserate.present.contents.model import Cells, ModelFigures
from baserate.present.contents.source import SourceFigures

_BARS = ("accuracy", "baseline_accuracy", "balanced_accuracy")
_WITHOUT_A_POSITIVE_CLASS = {
    "precision_macro": "The share of predictions that are right, averaged over the classes.",
    "f1_macro": "Recall and precision in one figure, with all classes counting equally.",
    "mcc": "0 is guessing and 1 is perfect, whatever the class sizes.",
}


@dataclass(frozen=True)
class Tile:
    """One figure with its words."""

    title: str
    text: str
    length: float = 0  # of its bar, from 0 to 100
    interval: str = ""
    change: str = ""  # since the previous period
    about: str = ""
    goal: str = ""
    is_lead: bool = False


@dataclass(frozen=True)
class Card:
    """A model's status and main figures."""

    name: str
    level: str  # alert or warning, as its worst open finding is; else note or ok, by its verdict
    status: str
    rows: str
    bars: list[Tile]  # accuracy, the baseline and balanced accuracy
    tiles: list[Tile]


def card(source: SourceFigures, model: ModelFigures, findings: Sequence[Finding]) -> Card:
    """The scorecard of one model. `findings` are its source's, worst first."""
    level, status = _status(model, findings)
    titles = {"baseline_accuracy": f"Always {fmt.label(fmt.name(model.largest_class, 24))}"}
    return Card(
        name=fmt.name(model.name),
        level=level,
        status=status,
        rows=fmt.plural(model.rows, "row"),
        bars=[_tile(source, model, name, title=titles.get(name, "")) for name in _BARS],
        tiles=[_tile(source, model, name, about=text) for name, text in _explanations(source, model).items()],
    )


def _status(model: ModelFigures, findings: Sequence[Finding]) -> tuple[str, str]:
    if worst := next((each for each in findings if each.is_actionable and each.model == model.name), None):
        return worst.level, KINDS[worst.kind] + (f" in {fmt.name(worst.value, 24)}" if worst.segment else "")
    if model.verdict != "ok":
        return "note", KINDS[model.verdict]
    return "ok", "OK, with imbalanced classes" if model.imbalanced else "OK"


def _tile(source: SourceFigures, model: ModelFigures, name: str, title: str = "", about: str = "") -> Tile:
    metric, figure, goal = source.metrics[name], model.metrics[name], source.goals.get(name)
    undefined = math.isnan(figure.value)
    return Tile(
        title=title or (f"F{source.beta:g}" if name == "f_beta" else metric.title),
        text=metric.show(figure.value),
        length=0 if undefined else round(100 * min(max(figure.value, 0), 1), 1),
        interval=metric.show_interval(figure),
        change=_change(model.changes[name], metric.is_share) if name in model.changes else "",
        about=f"Undefined: {metric.reason(source.positive)}." if undefined else about,
        goal=""
        if goal is None
        else f"goal {'≤' if metric.lower_is_better else '≥'} {metric.show_goal(goal)}",
        is_lead=metric == source.lead_metric,
    )


def _change(size: float, is_share: bool) -> str:
    if abs(size) < (0.0005 if is_share else 1e-12):
        return "unchanged"
    return f"{fmt.points(size)} pts" if is_share else ("+" if size > 0 else "") + fmt.decimal(size)


def _explanations(source: SourceFigures, model: ModelFigures) -> dict[str, str]:
    """The metrics to show after accuracy, each with a sentence about it."""
    about = _in_class_names(source, model, model.cells) if model.cells else dict(_WITHOUT_A_POSITIVE_CLASS)
    if "cost" in model.metrics:
        about["cost"] = "The cost of its errors, divided by all rows."
    others = (name for name in source.goals if name in source.slices.metrics and name not in (*_BARS, *about))
    return about | dict.fromkeys(others, "")


def _in_class_names(source: SourceFigures, model: ModelFigures, cells: Cells) -> dict[str, str]:
    (tp, fp, fn, tn), name = cells, fmt.label(source.positive)
    about = {
        "recall": f"Of {fmt.plural(tp + fn, f'{name} case')}, it found {fmt.count(tp)}.",
        "precision": f"Of {fmt.count(tp + fp)} flagged, {fmt.plural(tp, 'was', 'were')} {name}.",
        "specificity": f"Of {fmt.plural(tn + fp, 'other row')}, it flagged {fmt.count(fp)} wrongly.",
    }
    for metric, ends in model.bounds.items():
        worst, best = map(fmt.percent, ends)
        if worst != best and fmt.UNDEFINED not in (worst, best):
            about[metric] += f" With the unlabelled rows it could be {worst} to {best}."
    if source.beta not in (None, 1):
        return about | {
            "f_beta": f"Recall and precision in one figure, recall counting {source.beta:g} times as much."
        }
    return about | {"f1": "Recall and precision in one figure."}
