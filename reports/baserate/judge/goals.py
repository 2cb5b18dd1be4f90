"""Holds each model to the goals in the config."""

import math

import numpy as np

from baserate import formatting as fmt
from baserate.judge import scoring
from baserate.judge.advice import meets
from baserate.judge.assessment import Assessment, at
from baserate.judge.finding import Finding
from baserate.measure.arrays import Flags
from baserate.measure.slices import METRICS

# Only a goal on one of these shows that its owner has looked past accuracy.
_PAST_ACCURACY = frozenset({"recall", "f1", "f_beta", "balanced_accuracy"})


def cleared(a: Assessment) -> Flags:
    """The slices that meet every goal, given a goal that a rare class cannot hide from."""
    goal, slices = a.source.goal, a.slices
    named = {*goal, *(name for own in a.class_goals.values() for name in own)}
    met = np.full(slices.counts.size, bool(named & _PAST_ACCURACY))
    for name, bound in goal.items():
        if METRICS[name].needs == "score":
            failing = [model for model in a.models if not meets(name, a.whole_figure(model, name)[0], bound)]
            met &= ~slices.keys["model"].isin(failing).to_numpy()
        else:
            met &= meets(name, slices[name].value, bound) if slices.has(name) else False
    for label, own in a.class_goals.items():
        of_label = np.array(slices.counts.labels, object)[slices.counts.classes.label] == label
        for name, bound in own.items():
            met &= slices.counts.over_classes(of_label & meets(name, slices.of_class(name).value, bound)) > 0
    return met


def goal_findings(a: Assessment) -> list[Finding]:
    found = []
    for model, i in a.models.items():
        for name, bound in a.source.goal.items():
            found.append(_missed(a, model, name, bound, a.whole_figure(model, name), None))
        entries = {a.slices.label(entry): entry for entry in a.slices.classes_of(i)}
        for label, own in a.class_goals.items():
            for name, bound in own.items():
                figure = at(a.slices.of_class(name), entries[label]) if label in entries else (math.nan,) * 3
                found.append(_missed(a, model, name, bound, figure, label))
    return [finding for finding in found if finding]


def _missed(
    a: Assessment, model: str, name: str, bound: float, figure: tuple[float, ...], label: str | None
) -> Finding | None:
    value, low, high = figure
    if meets(name, value, bound):
        return None
    metric = METRICS[name]
    what = metric.in_sentence + (f" of {fmt.label(label)}" if label else "")
    target = metric.show(bound).replace(".0%", "%")
    sure = not math.isnan(low) and not meets(name, [low, high], bound).any()
    if math.isnan(value):
        headline = f"{fmt.name(model)} cannot be shown to meet its goal for {what}."
        evidence = f"The goal is {target}, but {_why_undefined(a, name, label)}."
    else:
        headline = f"{fmt.name(model)} misses its goal for {what}: {metric.show(value)} against {target}."
        evidence = _counts(a, model, name, label)
        if not math.isnan(low):
            doubt = "" if sure else ", so this may be chance"
            evidence += f" The true figure is likely {metric.show(low)} to {metric.show(high)}{doubt}."
    if model in a.scores and label is None and metric.needs != "score":
        evidence += " " + scoring.would_a_threshold_mend(a.scores[model], for_goal=True, dated=a.dated)
    return Finding(
        kind="goal_missed",
        level="alert" if sure else "warning",
        source=a.name,
        model=model,
        class_=label or (a.positive if metric.needs != "matrix" else None),
        metric=name,
        headline=headline,
        evidence=evidence.strip(),
        next_step="See which segments and days fall short, or change the goal.",
        details={"goal": bound, "value": None if math.isnan(value) else value}
        | ({"topic": "class"} if label else {}),
    )


def _why_undefined(a: Assessment, name: str, label: str | None) -> str:
    if label is None and a.positive is None and METRICS[name].needs != "matrix":
        return "no class is the positive one: set `positive`, or use `class_goals`"
    if label is not None and label not in a.slices.counts.labels:
        return f"no such class occurred, only {fmt.listing(map(fmt.label, a.slices.counts.labels))}"
    return METRICS[name].reason(label or a.positive)


def _counts(a: Assessment, model: str, name: str, label: str | None) -> str:
    i, classes = a.models[model], a.slices.counts.classes
    about = label or (a.positive if METRICS[name].needs != "matrix" else None)
    entry = next((each for each in a.slices.classes_of(i) if a.slices.label(each) == about), None)
    if entry is None:
        return f"That is on {fmt.plural(a.slices.counts.all.rows[i], 'row')}."
    hits, cases = (
        fmt.count(classes.tp.weight[entry]),
        fmt.plural(classes.support.weight[entry], f"{fmt.label(about)} case"),
    )
    return f"It found {hits} of {cases}, with {fmt.plural(classes.fp.weight[entry], 'false alarm')}."
