"""One model's scorecard, in words and bar lengths. The page and the email both show it."""

import math
from dataclasses import dataclass

from baserate import formatting as fmt
from baserate.judge.assessment import Assessment, at
from baserate.judge.finding import KINDS, Finding
from baserate.measure.binary import bounds
from baserate.measure.slices import METRICS, Metric
from baserate.present.report import Section


@dataclass(frozen=True)
class Figure:
    title: str
    text: str
    length: float  # of its bar, from 0 to 100
    interval: str = ""
    change: str = ""  # from the period before
    about: str = ""
    goal: str = ""
    is_lead: bool = False


@dataclass(frozen=True)
class Card:
    model: str
    name: str
    level: str  # alert, warning or ok: that of its worst open finding
    standing: str
    rows: str
    scale: list[Figure]  # accuracy, the baseline and balanced accuracy
    figures: list[Figure]


def card(section: Section, a: Assessment, model: str) -> Card:
    i = a.models[model]
    level, standing = _standing([each for each in section.findings if each.model == model], a, i)
    largest = fmt.label(fmt.name(a.slices.label(int(a.verdicts.largest[i])), 24))
    scale = [
        _figure(a, model, "accuracy"),
        _figure(a, model, "baseline_accuracy", title=f"Always {largest}"),
        _figure(a, model, "balanced_accuracy"),
    ]
    about = _explanations(a, model)
    figures = [_figure(a, model, name, about=text) for name, text in about.items()]
    return Card(
        model,
        fmt.name(model),
        level,
        standing,
        fmt.plural(a.slices.counts.all.rows[i], "row"),
        scale,
        figures,
    )


def interval(metric: Metric, low: float, high: float) -> str:
    if math.isnan(low):
        return ""
    ends = metric.show(low), metric.show(high)
    if ends[0] == ends[1] and metric.is_share:
        ends = fmt.percent(low, 3), fmt.percent(high, 3)
    return " to ".join(ends)


def _standing(own: list[Finding], a: Assessment, i: int) -> tuple[str, str]:
    if worst := next((finding for finding in own if finding.is_loud), None):
        return worst.level, KINDS[worst.kind] + (f" in {fmt.name(worst.value, 24)}" if worst.segment else "")
    if (verdict := a.verdicts.names[i]) != "ok":
        return "note", KINDS[verdict]
    return "ok", "Sound, on imbalanced classes" if a.verdicts.imbalanced[i] else "Sound"


def _figure(a: Assessment, model: str, name: str, title: str = "", about: str = "") -> Figure:
    metric = METRICS[name]
    value, low, high = a.whole_figure(model, name)
    undefined = math.isnan(value)
    goal = a.source.goal.get(name)
    return Figure(
        title=title or (f"F{a.source.beta:g}" if name == "f_beta" else metric.title),
        text=metric.show(value),
        length=0 if undefined else round(100 * min(max(value, 0), 1), 1),
        interval=interval(metric, low, high),
        change=_change(a, model, metric, value),
        about=f"Undefined: {metric.reason(a.positive)}." if undefined else about,
        goal=""
        if goal is None
        else f"goal {'≤' if metric.lower_is_better else '≥'} {metric.show(goal).replace('.0%', '%')}",
        is_lead=metric is a.lead,
    )


def _change(a: Assessment, model: str, metric: Metric, value: float) -> str:
    before = a.slices.index.get(("before", model, None, None))
    if before is None or not a.slices.has(metric.name):
        return ""
    difference = value - at(a.slices[metric.name], before)[0]
    if math.isnan(difference):
        return ""
    if abs(difference) < (0.0005 if metric.is_share else 1e-12):
        return "unchanged"
    return (
        f"{fmt.points(difference)} pts"
        if metric.is_share
        else ("+" if difference > 0 else "") + fmt.decimal(difference)
    )


def _explanations(a: Assessment, model: str) -> dict[str, str]:
    """The figures to show after accuracy, each in the reader's own class names."""
    about = _in_class_names(a, model) if a.positive is not None else {
        "precision_macro": "The mean share of each answer that is right.",
        "f1_macro": "Recall and precision in one, every class counting alike.",
        "mcc": "0 is guessing and 1 is perfect, whatever the class sizes.",
    }  # fmt: skip
    if a.slices.has("cost"):
        about["cost"] = "What its errors cost, spread over all rows."
    shown = ("accuracy", "baseline_accuracy", "balanced_accuracy")
    return about | {name: "" for name in a.source.goal if name not in (*shown, *about) and a.slices.has(name)}


def _in_class_names(a: Assessment, model: str) -> dict[str, str]:
    b, i, name = a.slices.counts.binary, a.models[model], fmt.label(a.positive)
    tp, fp, fn, tn = (float(cell.weight[i]) for cell in (b.tp, b.fp, b.fn, b.tn))
    about = {
        "recall": f"Of {fmt.plural(tp + fn, f'{name} case')}, it found {fmt.count(tp)}.",
        "precision": f"Of {fmt.count(tp + fp)} flagged, {fmt.plural(tp, 'was', 'were')} {name}.",
        "specificity": f"Of {fmt.plural(tn + fp, 'other row')}, it flagged {fmt.count(fp)} wrongly.",
    }
    gaps = a.unlabelled.get(model)
    if gaps and gaps.flagged + gaps.unflagged:
        for metric, ends in bounds(tp, fp, fn, gaps.flagged, gaps.unflagged).items():
            worst, best = map(fmt.percent, ends)
            if worst != best and fmt.UNDEFINED not in (worst, best):
                about[metric] += f" With the unlabelled rows it could be {worst} to {best}."
    if a.source.beta not in (None, 1):
        return about | {
            "f_beta": f"Recall and precision in one, recall counting {a.source.beta:g} times as much."
        }
    return about | {"f1": "Recall and precision in one figure."}
