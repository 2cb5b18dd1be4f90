"""Holds each model, its classes and its segment values to the goals in the config."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from baserate import formatting as fmt
from baserate.data.figures import Figure
from baserate.data.keys import SliceKey
from baserate.judge.accuracy.goals import meets
from baserate.judge.assessment import Assessment
from baserate.judge.finding import Finding, Level, place_of
from baserate.judge.rules.registry import recheck, rule, unseen
from baserate.judge.segments import gaps
from baserate.judge.segments.rates import RATES
from baserate.judge.thresholds import segment_steps, sentences, steps
from baserate.measure.slices import METRICS

_CLEAR_MARGIN = 0.1  # of the goal: how far a figure that has no interval must be on its right side


@rule(kinds=["goal_missed"])
def missed_goals(a: Assessment) -> Iterator[Finding]:
    """A goal that is missed. It is an alert when the figure's whole interval misses it."""
    objectives = a.objectives
    for model, i in a.models.items():
        whole = SliceKey(model)
        goals = [_Goal(a, whole, i, name, bound) for name, bound in objectives.goal.items()]
        for label, own in objectives.class_goals.items():
            goals += [_Goal(a, whole, i, name, bound, label) for name, bound in own.items()]
        for segment, of_values in objectives.segment_goals.items():
            for name, bound in of_values.items():
                goals += _values_that_miss(a, model, segment, name, bound)
        missed = (each for each in goals if each.can_be_judged and not each.is_met)
        yield from (each.finding("alert" if each.is_surely_missed else "warning") for each in missed)


@recheck(kinds=["goal_missed"])
def goal_still_in_doubt(a: Assessment, earlier: Finding) -> Finding | None:
    """A missed goal is over once its whole interval meets it. An alert is a warning once its value does."""
    name, label = str(earlier.metric), earlier.class_ if earlier.details.get("topic") else None
    goals: Mapping[Any, float] = a.objectives.class_goals.get(label, {}) if label else a.objectives.goal
    goals = a.objectives.segment_goals.get(earlier.segment, {}) if earlier.segment else goals
    if (bound := goals.get(name)) is None or bound != earlier.details["goal"]:
        return earlier.resolved("settings")
    if (i := a.slices.find(earlier.slice)) is None:
        return unseen(a, earlier)
    goal = _Goal(a, earlier.slice, i, name, bound, label)
    if goal.is_surely_met:
        return None
    return goal.finding("warning" if goal.is_met else earlier.level)


def _values_that_miss(a: Assessment, model: str, segment: str, name: str, bound: float) -> Iterator["_Goal"]:
    """A value with few cases would often miss by chance, so its whole interval must miss."""
    if not a.slices.has(name):
        # It needs a positive class. One finding says so, in place of one for each value.
        if name not in a.objectives.goal:
            yield _Goal(a, SliceKey(model), a.models[model], name, bound)
        return
    values = a.slices[name].value
    cases = a.rate(name).effective if name in RATES else a.slices.matrices.all.effective
    for i in a.slices.values_of(model, segment):
        if not math.isnan(values[i]) and not meets(name, values[i], bound):
            goal = _Goal(a, a.slices.key(i), i, name, bound)
            if cases[i] >= gaps.FEWEST_ROWS or goal.is_surely_missed:
                yield goal


@dataclass(frozen=True)
class _Goal:
    """One goal for slice `i`, or for one class of it."""

    a: Assessment
    key: SliceKey
    i: int
    name: str
    bound: float
    label: str | None = None

    @cached_property
    def figure(self) -> Figure:
        """The figure that the goal is on."""
        slices = self.a.slices
        if self.label is not None:
            entry = None if slices.tags else slices.entry_of(self.i, self.label)
            return Figure() if entry is None else slices.of_class(self.name).at(entry)
        return self.a.figure(self.key.model, self.name) if self.key.is_whole else slices[self.name].at(self.i)

    @property
    def class_(self) -> str | None:
        """The class that the figure is about, if any: its own, or else the positive one."""
        return self.label or (self.a.source.positive if METRICS[self.name].is_of_positive else None)

    @property
    def can_be_judged(self) -> bool:
        """Whether the labels are a fair sample, as far as this figure depends on them."""
        model, segment = self.key.model, self.key.segment
        needs_no_label = self.name == "coverage" and self.label is None
        return (
            needs_no_label
            or self.a.is_fair(model, segment)
            or (not segment and self.a.biases[model].spares(self.name, self.label))
        )

    @property
    def is_met(self) -> bool:
        """Whether the value meets it. An undefined one does not."""
        is_of_scores = METRICS[self.name].is_of_scores
        value = self.a.value(self.key.model, self.name) if is_of_scores else self.figure.value
        return bool(meets(self.name, value, self.bound))

    @property
    def is_surely_missed(self) -> bool:
        """Whether the whole interval misses it."""
        _, low, high = self.figure
        return not math.isnan(low) and not meets(self.name, [low, high], self.bound).any()

    @property
    def is_surely_met(self) -> bool:
        """Whether the whole interval meets it."""
        value, *ends = self.figure
        if math.isnan(ends[0]):
            ends = [value - _CLEAR_MARGIN * abs(self.bound), value + _CLEAR_MARGIN * abs(self.bound)]
        return bool(meets(self.name, ends, self.bound).all())

    def finding(self, level: Level) -> Finding:
        """The goal as a finding, whether it is missed or only just met."""
        a, metric, (value, low, high) = self.a, METRICS[self.name], self.figure
        what = metric.in_sentence + (f" of {fmt.label(self.label)}" if self.label else "") + self.key.where
        model, target = fmt.name(self.key.model), metric.show_goal(self.bound)
        if math.isnan(value):
            headline = f"{model} cannot be shown to meet its goal for {what}."
            evidence = f"The goal is {target}, but {self._why_undefined()}."
        else:
            claim = (
                f"meets its goal for {what}, but not yet surely"
                if self.is_met
                else f"misses its goal for {what}"
            )
            # Rounding must not make a miss look like the goal itself.
            is_close = metric.is_share and metric.show_goal(value) == target and not self.is_met
            shown = fmt.percent(value, 3) if is_close else metric.show(value)
            headline = f"{model} {claim}: {shown} against {target}."
            evidence = self._counts(self.class_)
            if not math.isnan(low):
                doubt = "" if self.is_surely_missed else ", so this may be chance"
                evidence += f" The true figure is likely {metric.show(low)} to {metric.show(high)}{doubt}."
        return Finding(
            kind="goal_missed",
            level=level,
            source=a.source.name,
            **place_of(self.key),
            class_=self.class_,
            metric=self.name,
            headline=headline,
            evidence=evidence.strip(),
            next_step=self._step(),
            size=0 if self.is_met or math.isnan(value) else abs(value - self.bound) / (abs(self.bound) or 1),
            details={"goal": self.bound, "value": None if math.isnan(value) else value}
            | ({"topic": "class"} if self.label else {}),
        )

    def _step(self) -> str:
        a, key = self.a, self.key
        usual = (
            "See which segments and days fall short, or change the goal."
            if key.is_whole
            else "Read some of the errors there, and check how well the training data covers that group."
        )
        if self.is_met:
            return usual
        if self.name == "accuracy" and key.is_whole and (cut := a.scoring.confidence_cut(key.model)):
            usual = sentences.abstain_under(cut, a.scoring.confidences[key.model].curve, a.is_estimated)
            if not ((policy := a.policy(key.model)) and policy.scores.recommendation.point):
                return usual
            step = steps.for_goal(policy.scores, self.name, None, usual, a.source.dated)
            return step if usual in step else f"{step} Another way: {usual[0].lower()}{usual[1:]}"
        if key.is_whole and (scores := a.scoring.of_class(key.model, self.class_)):
            return steps.for_goal(scores, self.name, None, usual, a.source.dated)
        if not (policy := a.policy(key.model)):
            return usual
        if key.is_whole:
            return steps.for_goal(policy.scores, self.name, self.label, usual, a.source.dated)
        return segment_steps.for_goal(policy, key, self.name, usual)

    def _why_undefined(self) -> str:
        a, label = self.a, self.label
        if label is None and a.source.positive is None and METRICS[self.name].is_of_positive:
            return "no class is the positive one: set `positive`, or use `class_goals`"
        if label is not None and a.source.is_of_all_tags:
            return f"no such tag occurred, only {fmt.listing(map(fmt.label, a.source.tags))}"
        if label is not None and label not in a.slices.matrices.labels:
            return f"no such class occurred, only {fmt.listing(map(fmt.label, a.slices.matrices.labels))}"
        return METRICS[self.name].reason(label or a.source.positive)

    def _counts(self, label: str | None) -> str:
        a, classes = self.a, self.a.slices.matrices.classes
        entry, is_biased = a.slices.entry_of(self.i, label), not a.is_fair(self.key.model, self.key.segment)
        rows, is_estimate = a.slices.matrices.all.rows[self.i], a.is_estimated
        if self.name == "coverage" and label is None:
            return f"It answered {fmt.part_of(*a.slices.answers_of(self.i), False, 'row')}."
        if self.name == "coverage":
            return ""
        if entry is None or is_biased:
            return f"That is on {fmt.plural(rows, 'audited row' if is_estimate or is_biased else 'row')}."
        found = fmt.part_of(
            classes.tp.weight[entry], classes.support.weight[entry], is_estimate, f"{fmt.label(label)} case"
        )
        alarms = fmt.plural(fmt.rough(classes.fp.weight[entry], is_estimate), "false alarm")
        return f"It found {found}, with {alarms}{f', {fmt.audited(rows)}' if is_estimate else ''}."
