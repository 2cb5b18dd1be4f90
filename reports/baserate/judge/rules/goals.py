"""Holds each model to the goals in the config."""

import math
from collections.abc import Iterator

import numpy as np

from baserate import formatting as fmt
from baserate.data.figures import Figure
from baserate.judge.accuracy.goals import meets
from baserate.judge.assessment import Assessment
from baserate.judge.finding import Finding
from baserate.judge.rules.registry import rule
from baserate.judge.thresholds import sentences
from baserate.measure.arrays import Flags
from baserate.measure.slices import METRICS

# A model that ignores a rare class cannot meet a goal on one of these.
_SENSITIVE_TO_RARE_CLASSES = frozenset({"recall", "f1", "f_beta", "balanced_accuracy"})


@rule(kinds=["goal_missed"])
def missed_goals(a: Assessment) -> Iterator[Finding]:
    """A goal that a whole model misses. It is an alert when the figure's whole interval misses it."""
    for model, i in a.models.items():
        for name, bound in a.objectives.goal.items():
            yield from _missed(a, model, name, bound, a.figure(model, name), None)
        entries = {a.slices.label(entry): entry for entry in a.slices.classes_of(i)}
        for label, own in a.objectives.class_goals.items():
            for name, bound in own.items():
                figure = a.slices.of_class(name).at(entries[label]) if label in entries else Figure()
                yield from _missed(a, model, name, bound, figure, label)


def slices_meeting_goals(a: Assessment) -> Flags:
    """The slices that meet every goal, provided that one of the goals is sensitive to rare classes."""
    goals, class_goals, slices, matrices = (
        a.objectives.goal,
        a.objectives.class_goals,
        a.slices,
        a.slices.matrices,
    )
    named = {*goals, *(name for own in class_goals.values() for name in own)}
    met = np.full(matrices.size, bool(named & _SENSITIVE_TO_RARE_CLASSES))
    for name, bound in goals.items():
        if METRICS[name].needs == "score":
            failing = [model for model in a.models if not meets(name, a.figure(model, name).value, bound)]
            met &= ~slices.keys["model"].isin(failing).to_numpy()
        else:
            met &= meets(name, slices[name].value, bound) if slices.has(name) else False
    for label, own in class_goals.items():
        of_label = np.array(matrices.labels, object)[matrices.classes.label] == label
        for name, bound in own.items():
            met &= matrices.over_classes(of_label & meets(name, slices.of_class(name).value, bound)) > 0
    return met


def _missed(
    a: Assessment, model: str, name: str, bound: float, figure: Figure, label: str | None
) -> Iterator[Finding]:
    value, low, high = figure
    if meets(name, value, bound) or (model in a.biases and not a.biases[model].spares(name, label)):
        return
    metric = METRICS[name]
    about = label or (a.source.positive if metric.needs != "matrix" else None)
    what, target = metric.in_sentence + (f" of {fmt.label(label)}" if label else ""), metric.show_goal(bound)
    significant = not math.isnan(low) and not meets(name, [low, high], bound).any()
    if math.isnan(value):
        headline = f"{fmt.name(model)} cannot be shown to meet its goal for {what}."
        evidence = f"The goal is {target}, but {_why_undefined(a, name, label)}."
    else:
        headline = f"{fmt.name(model)} misses its goal for {what}: {metric.show(value)} against {target}."
        evidence = _counts(a, model, about)
        if not math.isnan(low):
            doubt = "" if significant else ", so this may be chance"
            evidence += f" The true figure is likely {metric.show(low)} to {metric.show(high)}{doubt}."
    if label is None and metric.needs != "score" and model in a.fair_scores:
        evidence += " " + sentences.fix_for_goal(a.fair_scores[model], a.source.dated)
    yield Finding(
        kind="goal_missed",
        level="alert" if significant else "warning",
        source=a.source.name,
        model=model,
        class_=about,
        metric=name,
        headline=headline,
        evidence=evidence,
        next_step="See which segments and days fall short, or change the goal.",
        details={"goal": bound, "value": None if math.isnan(value) else value}
        | ({"topic": "class"} if label else {}),
    )


def _why_undefined(a: Assessment, name: str, label: str | None) -> str:
    labels = a.slices.matrices.labels
    if label is None and a.source.positive is None and METRICS[name].needs != "matrix":
        return "no class is the positive one: set `positive`, or use `class_goals`"
    if label is not None and label not in labels:
        return f"no such class occurred, only {fmt.listing(map(fmt.label, labels))}"
    return METRICS[name].reason(label or a.source.positive)


def _counts(a: Assessment, model: str, label: str | None) -> str:
    i, classes = a.models[model], a.slices.matrices.classes
    entry = a.slices.entry_of(i, label)
    rows, is_estimate = a.slices.matrices.all.rows[i], a.is_estimated
    if entry is None or model in a.biases:
        return f"That is on {fmt.plural(rows, 'audited row' if is_estimate or model in a.biases else 'row')}."
    found = fmt.part_of(
        classes.tp.weight[entry], classes.support.weight[entry], is_estimate, f"{fmt.label(label)} case"
    )
    alarms = fmt.plural(fmt.rough(classes.fp.weight[entry], is_estimate), "false alarm")
    return f"It found {found}, with {alarms}{f', {fmt.audited(rows)}' if is_estimate else ''}."
