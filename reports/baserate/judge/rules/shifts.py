"""A night's shifts as findings: one of each kind, however many models it touches."""

from collections.abc import Sequence

from baserate import formatting as fmt
from baserate.judge.assessment import Assessment
from baserate.judge.changes.shifts import Shift
from baserate.judge.finding import REGRESSION_KINDS, Finding, Sentences
from baserate.judge.rules.registry import rule


@rule(kinds=["volume_shift", "prediction_shift", "prevalence_shift"], reads=REGRESSION_KINDS)
def unusual_days(a: Assessment, regressions: Sequence[Finding]) -> list[Finding]:
    """Unusual volume or predictions on the report's date, and unusual prevalence on the last mature day."""
    shifts = a.history.shifts if a.source.dated else []
    judged, night = a.window.last, a.window.date if a.counts.nightly else None
    prevalence = [each for each in shifts if (each.kind, each.day) == ("prevalence_shift", judged)]
    prevalence = [each for each in prevalence if a.is_fair(each.model)]
    volume = [each for each in shifts if (each.kind, each.day) == ("volume_shift", night)]
    predictions = [each for each in shifts if (each.kind, each.day) == ("prediction_shift", night)]
    if judged == night:
        # The day's labels are in, so leave out the shifts that they already explain.
        recent = [each for each in regressions if each.since and (judged - each.since).days < 7]
        regressed = {each.model for each in recent}
        moved = {(each.model, each.label, each.is_up) for each in prevalence}
        predictions = [
            each
            for each in predictions
            if each.model not in regressed and (each.model, each.label, each.is_up) not in moved
        ]
        if any(each.kind == "mix_shift" for each in recent):
            volume = [each for each in volume if not each.is_up]
    return [_finding(a, group) for group in (volume, predictions, prevalence) if group]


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
            "models": [each.model for each in group],
        },
    )


def _volume(shift: Shift) -> Sentences:
    return Sentences(
        f"{fmt.name(shift.model)} logged far {'more' if shift.is_up else 'fewer'} rows than usual.",
        f"On {fmt.day(shift.day)} it logged {fmt.count(shift.count)}; "
        f"that day of the week usually has {fmt.count(shift.baseline)}.",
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


def _share(shift: Shift) -> str:
    return (
        f"{fmt.count(shift.count)} of {fmt.plural(shift.total, 'row')} ({fmt.percent(shift.value)}); "
        f"that day of the week usually has {fmt.percent(shift.baseline)}"
    )


_SENTENCES = {"volume_shift": _volume, "prediction_shift": _predictions, "prevalence_shift": _prevalence}
