"""A night's shifts as findings: one of each kind, however many models it touches."""

from dataclasses import replace
from functools import partial

from baserate import formatting as fmt
from baserate.judge.assessment import Assessment
from baserate.judge.changes.shifts import Shift
from baserate.judge.finding import MOVED_THRESHOLD, Finding, Sentences
from baserate.judge.rules import thresholds, value_shifts
from baserate.judge.rules.registry import recheck, rule


@rule(kinds=["volume_shift", "prediction_shift", "prevalence_shift"])
def unusual_days(a: Assessment) -> list[Finding]:
    """Unusual volume or predictions on the report's date, and unusual prevalence on the last mature day."""
    shifts = a.history.shifts if a.source.dated else []
    judged, night = a.window.last, a.window.date if a.counts.nightly else None
    prevalence = [each for each in shifts if (each.kind, each.day) == ("prevalence_shift", judged)]
    prevalence = [each for each in prevalence if a.is_fair(each.model)]
    tonight = [each for each in shifts if each.day == night and not a.accepts(each.model, each.day)]
    tonight = [each for each in tonight if each.kind != "prevalence_shift"]
    tonight = [each for each in tonight if not a.history.value_shifts.explains(each)]
    volume = [each for each in tonight if each.kind == "volume_shift"]
    # Once the day's labels are in, they may show that the cases moved, and the predictions only followed.
    moved = {(each.model, each.day, each.label, each.is_up) for each in prevalence}
    predictions = [
        each
        for each in tonight
        if each.kind == "prediction_shift" and (each.model, each.day, each.label, each.is_up) not in moved
    ]
    lasting = _awaiting_labels(a, shifts) if night else {}
    predictions = list((lasting | {each.model: each for each in predictions}).values())
    return [_finding(a, group) for group in (volume, predictions, prevalence) if group]


def _awaiting_labels(a: Assessment, shifts: list[Shift]) -> dict[str, Shift]:
    """By model, tonight's figures for a shift in predictions that began on a provisional day and has lasted.

    Only its labels can show whether it does harm.
    """
    found: dict[str, Shift] = {}
    for first in shifts:
        is_recent = first.kind == "prediction_shift" and a.window.mature_through < first.day < a.window.date
        if not is_recent or first.model in found or a.accepts(first.model, first.day):
            continue
        compare = partial(a.history.traffic[first.model].against_the_weeks_before, first.kind, first.label)
        since = [
            each for day in a.window.provisional if day > first.day and (each := compare(day, first.day))
        ]
        has_lasted = since and all(each.is_up == first.is_up and each.is_halfway_to_a_shift for each in since)
        if has_lasted and not any(map(a.history.value_shifts.explains, (first, since[-1]))):
            found[first.model] = since[-1]
    return found


@recheck(kinds=["volume_shift", "prediction_shift"])
def still_shifted(a: Assessment, earlier: Finding) -> Finding | None:
    """A shift is over on the first day that is back near the weeks before it began."""
    if earlier.details.get("topic") == MOVED_THRESHOLD:
        return thresholds.still_moved(a, earlier)
    if earlier.segment is not None:
        return value_shifts.why_it_closed(a, earlier)
    began, was_up = earlier.since or a.window.date, earlier.details["now"] > earlier.details["usual"]
    models = [
        each for each in earlier.details["models"] if each in a.history.traffic and not a.accepts(each, began)
    ]
    if not models:
        return earlier.resolved("accepted" if a.accepts(earlier.details["models"][0], began) else "no_rows")
    days = [
        a.history.traffic[model].against_the_weeks_before(earlier.kind, earlier.class_, a.window.date, began)
        for model in models
    ]
    if not any(days):
        return replace(earlier, evidence=f"There are no rows to compare on {fmt.day(a.window.date)}.")
    off = [each for each in days if each and each.is_up == was_up and each.is_halfway_to_a_shift]
    if not off:
        return None
    held = replace(_finding(a, off), model=earlier.model, since=began)
    if not all(map(a.history.value_shifts.explains, off)):
        return held
    # A finding about a value takes its place, unless that value is back or was accepted.
    return held.with_details(is_from_values=True) if value_shifts.covers(a, held) else None


def _finding(a: Assessment, group: list[Shift]) -> Finding:
    shift = max(group, key=lambda each: each.total)
    headline, evidence, next_step = _SENTENCES[shift.kind](shift)
    if shift.kind == "prevalence_shift" and a.is_estimated:
        evidence += " These counts are estimated from the audited rows."
    others = [each.model for each in group if each is not shift]
    if others:
        evidence += f" It also shifted for {fmt.listing(map(fmt.name, others), 3)}."
    return Finding(
        kind=shift.kind,
        level="note" if shift.kind == "prevalence_shift" else "warning",
        source=a.source.name,
        headline=headline,
        evidence=evidence,
        next_step=next_step,
        model=None if others else shift.model,
        period="day",
        class_=shift.label,
        metric="prevalence" if shift.kind == "prevalence_shift" else None,
        details={
            "day": shift.day.isoformat(),
            "now": shift.value,
            "usual": shift.baseline,
            "models": [shift.model, *others],
        },
        since=shift.baseline_ends or shift.day,
    )


def _volume(shift: Shift) -> Sentences:
    return Sentences(
        f"{fmt.name(shift.model)} logged far {'more' if shift.is_up else 'fewer'} rows than usual.",
        f"On {fmt.day(shift.day)} it logged {fmt.count(shift.count)}; "
        f"{_usually(shift)} {fmt.count(shift.baseline)}.",
        "Check whether the traffic changed, or rows were "
        + ("logged twice." if shift.is_up else "lost or are still on their way."),
    )


def _predictions(shift: Shift) -> Sentences:
    return Sentences(
        f"{fmt.name(shift.model)} predicts {fmt.label(shift.label)} far "
        f"{'more' if shift.is_up else 'less'} often than usual.",
        f"On {fmt.day(shift.day)} it did so for {_share(shift)}.",
        "Without labels, it is not known whether these predictions are wrong. "
        "Check for a new version, threshold or broken input.",
    )


def _prevalence(shift: Shift) -> Sentences:
    moves = [
        f"{name} from {fmt.percent(before)} to {fmt.percent(expected)} (it was {fmt.percent(seen)})"
        for name, (before, expected, seen) in shift.effects.items()
    ]
    alone = (
        f" With {fmt.name(shift.model)} unchanged, that alone moves {fmt.listing(moves)}." if moves else ""
    )
    return Sentences(
        f"{fmt.label(shift.label)} cases were {'more' if shift.is_up else 'less'} common than usual.",
        f"On {fmt.day(shift.day)} they were {_share(shift)}.{alone}",
        "Judge this day by recall and specificity, which do not move with prevalence.",
    )


def _usually(shift: Shift) -> str:
    if shift.baseline_ends:
        return f"before {fmt.day(shift.baseline_ends)}, that day of the week usually had"
    return "that day of the week usually has"


def _share(shift: Shift) -> str:
    return (
        f"{fmt.count(shift.count)} of {fmt.plural(shift.total, 'row')} ({fmt.percent(shift.value)}); "
        f"{_usually(shift)} {fmt.percent(shift.baseline)}"
    )


_SENTENCES = {"volume_shift": _volume, "prediction_shift": _predictions, "prevalence_shift": _prevalence}
