"""One model's scorecard, in words and bar lengths. The page and the email both show it."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from baserate import formatting as fmt
from baserate.data.figures import UNMEASURED, Figure
from baserate.judge.finding import KINDS, Finding, is_of_one_value
from baserate.present.contents.model import Cells, ModelFigures
from baserate.present.contents.source import SourceFigures

_BARS = ("accuracy", "baseline_accuracy", "balanced_accuracy")
_BARS_OF_ALL_TAGS = ("exact_match", "baseline_accuracy")
_OF_ALL_TAGS = {
    "f1_micro": "Recall and precision over all tags together. Tagging nothing scores 0.",
    "f1_macro": "The same with all tags counting equally. Tagging nothing scores 0.",
}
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
    is_estimate: bool = False  # for days whose labels have yet to come


@dataclass(frozen=True)
class Card:
    """A model's status and main figures."""

    name: str
    level: str  # alert or warning, as its worst open finding is; else note or ok, by its verdict
    status: str
    rows: str
    bars: list[Tile]  # accuracy, the baseline and balanced accuracy
    tiles: list[Tile]
    basis: str  # what the figures rest on, when some rows have no label
    counts_are: str  # what the confusion matrix holds, if not every row


def card(source: SourceFigures, model: ModelFigures, findings: Sequence[Finding]) -> Card:
    """The scorecard of one model. `findings` are its source's, worst first."""
    level, status = _status(source, model, findings)
    guess = f"Always {fmt.label(fmt.name(model.largest_class, 24))}"
    titles = {"baseline_accuracy": "Tagging nothing" if source.is_of_all_tags else guess}
    bars = _BARS_OF_ALL_TAGS if source.is_of_all_tags else _BARS
    return Card(
        name=fmt.name(model.name),
        level=level,
        status=status,
        rows=fmt.plural(fmt.rough(model.cases, source.is_estimated), "case")
        if source.target
        else fmt.plural(model.all_rows, "row"),
        bars=[tile(source, model, name, title=titles.get(name, "")) for name in bars],
        tiles=[tile(source, model, name, about=text) for name, text in _explanations(source, model).items()],
        basis=" ".join([*_abstentions(model), *_basis(source, model)]),
        counts_are=_counts_are(source, model),
    )


def _abstentions(model: ModelFigures) -> Iterator[str]:
    if model.answers:
        share = fmt.percent(model.metrics["coverage"].value)
        yield f"It answered {share} of its rows, and its other figures are on those alone."


def _basis(source: SourceFigures, model: ModelFigures) -> Iterator[str]:
    rows, noun = (model.answers[0], "answer") if model.answers else (model.all_rows, "row")
    if model.rows >= rows:
        return
    yield f"Labels cover {fmt.count(model.rows)} of its {fmt.plural(rows, noun)}."
    if model.estimates is not None:
        yield "They are a biased sample, so a figure is shown only if it can be corrected."
    elif source.is_estimated:
        yield "Every figure is estimated from them."
    if more := model.labels_to_halve_recall:
        yield f"About {fmt.count(fmt.rough(more))} more would halve the interval of its recall."


def _counts_are(source: SourceFigures, model: ModelFigures) -> str:
    if model.estimates is not None:
        return "as far as the labels go" if source.is_estimated else "of the labelled rows only"
    return "estimated" if source.is_estimated else ""


def own_findings(source: SourceFigures, model: ModelFigures, findings: Sequence[Finding]) -> list[Finding]:
    """Those of a source's findings that are open and about this model, and this tag if it is one."""
    own = (each for each in findings if each.model == model.name and source.target in (None, each.target))
    return [each for each in own if each.is_actionable]


def _status(source: SourceFigures, model: ModelFigures, findings: Sequence[Finding]) -> tuple[str, str]:
    for worst in own_findings(source, model, findings):
        place = f" in {fmt.name(worst.value, 24)}" if is_of_one_value(worst) else ""
        tag = f": {fmt.name(worst.target, 24)}" if worst.target and source.is_of_all_tags else ""
        return worst.level, KINDS[worst.kind] + place + tag
    if source.is_of_all_tags:
        return ("note", "Not all tags are OK") if model.caveat else ("ok", "OK")
    if model.verdict is None:
        return "note", "Not judged"
    if model.verdict != "ok":
        return "note", KINDS[model.verdict]
    if model.caveat:
        return "note", model.caveat
    return "ok", "OK, with imbalanced classes" if model.imbalanced and not source.target else "OK"


def tile(source: SourceFigures, model: ModelFigures, name: str, title: str = "", about: str = "") -> Tile:
    """One of a model's figures. Where its labels are biased, that is the corrected figure."""
    metric, figure, goal = source.metrics[name], model.metrics[name], source.goals.get(name)
    on_labelled, is_corrected = figure.value, False
    if model.estimates is not None and name != "coverage":  # which needs no label
        figure = model.estimates.get(name, Figure())
        is_corrected = metric.show(on_labelled) != metric.show(figure.value)
        where = "" if source.is_estimated else " on the labelled rows"
        about = f"Corrected from {metric.show(on_labelled)}{where}." if is_corrected else ""
    if undefined := math.isnan(figure.value):
        lacks_labels = model.lacks_labels or not math.isnan(on_labelled)
        about = f"Undefined: {UNMEASURED if lacks_labels else metric.reason(source.positive)}."
    worst, best = map(fmt.percent, model.bounds.get(name, (None, None)))
    if worst != best and fmt.UNDEFINED not in (worst, best):
        about += f" With the unlabelled rows it could be {worst} to {best}."
    return Tile(
        title=title or _title(source, name),
        text=("≈" if is_corrected and not undefined else "") + metric.show(figure.value),
        length=0 if undefined else round(100 * min(max(figure.value, 0), 1), 1),
        interval=metric.show_interval(figure),
        change=_change(model.changes[name], metric.is_share) if name in model.changes else "",
        about=about.strip(),
        goal=""
        if goal is None
        else f"goal {'≤' if metric.lower_is_better else '≥'} {metric.show_goal(goal)}",
        is_lead=metric == source.lead_metric,
    )


def _title(source: SourceFigures, name: str) -> str:
    if name == "f_beta":
        return f"F{source.beta:g}"
    return f"Top-{source.top_k} accuracy" if name == "top_k_accuracy" else source.metrics[name].title


def _change(size: float, is_share: bool) -> str:
    if abs(size) < (0.0005 if is_share else 1e-12):
        return "unchanged"
    return f"{fmt.points(size)} pts" if is_share else ("+" if size > 0 else "") + fmt.decimal(size)


def _explanations(source: SourceFigures, model: ModelFigures) -> dict[str, str]:
    """The metrics to show after accuracy, each with a sentence about it."""
    if source.is_of_all_tags:
        return _OF_ALL_TAGS
    about = _in_class_names(source, model, model.cells) if model.cells else dict(_WITHOUT_A_POSITIVE_CLASS)
    if model.answers:
        about["coverage"] = f"It answered {fmt.part_of(*model.answers, False, 'row')}."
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
    if source.is_estimated:
        found, right = (
            fmt.part_of(tp, tp + fn, True, f"{name} case"),
            fmt.part_of(tp, tp + fp, True, "flagged row"),
        )
        about = {
            "recall": f"It found {found}, {fmt.audited(model.rows)}.",
            "precision": f"It was right on {right}.",
            "specificity": f"It wrongly flagged {fmt.part_of(fp, tn + fp, True, 'other row')}.",
        }
    if source.beta not in (None, 1):
        return about | {
            "f_beta": f"Recall and precision in one figure, recall counting {source.beta:g} times as much."
        }
    return about | {"f1": "Recall and precision in one figure."}
