"""Findings from the times at which labels come: a drop among the early ones, and too short a delay."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import timedelta

from baserate import formatting as fmt
from baserate.judge.assessment import Assessment
from baserate.judge.early.delay import HARMLESS_SHIFT, Lateness
from baserate.judge.early.drops import EarlyDrop
from baserate.judge.finding import IF_LASTING, Finding
from baserate.judge.rules.registry import recheck, rule
from baserate.judge.rules.wording import MOST_AT_ONCE
from baserate.measure.slices import METRICS

_MATURE_DAYS = 28  # a drop with this many mature days is left to the tests for a regression


@rule(kinds=["early_regression"])
def early_regressions(a: Assessment) -> Iterator[Finding]:
    """Each class whose recall, among the labels so far, is below that of earlier days at the same age."""
    recent = [each for each in _drops(a) if each.began > a.window.mature_through - timedelta(_MATURE_DAYS)]
    for model in sorted({each.key.slice.model for each in recent}):
        own = sorted((each for each in recent if each.key.slice.model == model), key=_oldest_first)
        shown = [_drop_finding(a, each) for each in own[:MOST_AT_ONCE]]
        if more := [str(each.key) for each in own[MOST_AT_ONCE:]]:
            shown[-1] = replace(
                shown[-1], evidence=f"{shown[-1].evidence} So it is for {fmt.listing(more, 3)}."
            )
        yield from shown


@recheck(kinds=["early_regression"])
def still_early(a: Assessment, earlier: Finding) -> Finding | None:
    """It is over once the newest days' early labels have won back most of the drop."""
    if a.history.early_drops is None:
        return earlier.resolved("settings")
    if a.accepts(str(earlier.model), earlier.since or a.window.date):
        return earlier.resolved("accepted")
    same = (each for each in _drops(a) if (each.key.slice, each.key.label) == (earlier.slice, earlier.class_))
    return next((_drop_finding(a, each) for each in same), None)


@rule(kinds=["labels_late"])
def labels_late(a: Assessment) -> Iterator[Finding]:
    """A `label_delay_days` after which enough labels still come to move a figure."""
    if a.lateness and a.lateness.is_clear:
        yield _late_finding(a, a.lateness)


@recheck(kinds=["labels_late"])
def still_late(a: Assessment, earlier: Finding) -> Finding | None:
    """It is over once they move it by under half of what it takes to open."""
    return _late_finding(a, a.lateness) if a.lateness and a.lateness.matters(HARMLESS_SHIFT) else None


def _drops(a: Assessment) -> list[EarlyDrop]:
    """As of the last day on which labels came: while the feed is silent, no day gets any older."""
    if (drops := a.history.early_drops) is None:
        return []
    night = next((day for day in reversed(a.counts.label_feed) if day <= a.window.date), a.window.date)
    return [each for each in drops.open_on(night) if a.is_fair(each.key.slice.model)]


def _oldest_first(drop: EarlyDrop) -> tuple[object, ...]:
    return drop.began, -drop.episode.extra_misses


def _drop_finding(a: Assessment, drop: EarlyDrop) -> Finding:
    (model, *_), label = drop.key
    days = fmt.days(drop.began, drop.last)
    within = f"within {fmt.plural(drop.age, 'day')}" if drop.age else "on the same day"
    before = fmt.plural(len(drop.episode.baseline_days), "day")
    return Finding(
        kind="early_regression",
        level="warning",
        source=a.source.name,
        model=model,
        period="day",
        class_=label,
        metric="recall",
        headline=f"By the labels so far, {fmt.name(model)} misses more {fmt.label(label)} cases.",
        evidence=f"Of the cases of {days} that were labelled {within}, it found {drop.since.show(False)}; "
        f"in the {before} before, at the same age, {drop.episode.before.show(False)}. "
        "Early labels are a biased sample, so neither figure is its recall.",
        next_step=f"Look at what changed around {fmt.day(drop.began)}: the model, its inputs, or how soon "
        f"its misses are reported. {IF_LASTING}",
        details={
            "label_age": drop.age,
            "baseline_from": str(drop.baseline_from),
            "before": drop.episode.before._asdict(),
            "after": drop.since._asdict(),
        },
        since=drop.began,
        days=drop.days,
    )


def _late_finding(a: Assessment, late: Lateness) -> Finding:
    delay, metric = fmt.plural(a.source.label_delay_days, "day"), METRICS[late.metric].info
    share = "Nearly all" if late.late_share > 0.99 else f"About {fmt.percent(late.late_share, 0)}"
    is_moved = abs(late.in_the_end - late.at_delay) >= HARMLESS_SHIFT
    moves = (
        f" By then a day's {metric.in_sentence} looks like {metric.show(late.at_delay)}, and it ends at "
        f"about {metric.show(late.in_the_end)}."
    )
    enough = (
        f"{late.enough_days}. No figure moves by a point after that."
        if late.is_settled
        else f"at least {late.enough_days}. The history is too short to show whether more would do better."
    )
    return Finding(
        kind="labels_late",
        level="warning",
        source=a.source.name,
        headline=f"{a.source.name} is judged before its labels are in.",
        evidence=f"{share} of them take longer than the {delay} that it waits.{moves * is_moved}",
        next_step=f"Set `label_delay_days` to {enough}",
        details={"label_delay_days": late.enough_days, "late_share": late.late_share},
    )
