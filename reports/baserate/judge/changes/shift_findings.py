"""A night's shifts as findings: one of each kind, however many models it touches."""

from collections.abc import Sequence
from datetime import date

from baserate import formatting as fmt
from baserate.judge.changes.shifts import Shift
from baserate.judge.finding import Finding


def findings(
    source: str, shifts: Sequence[Shift], night: date | None, judged: date, drops: Sequence[Finding]
) -> list[Finding]:
    """`judged` is the newest day whose labels are in, and `drops` the regressions that are open."""
    prevalence = [each for each in shifts if (each.kind, each.day) == ("prevalence_shift", judged)]
    volume = [each for each in shifts if (each.kind, each.day) == ("volume_shift", night)]
    answers = [each for each in shifts if (each.kind, each.day) == ("prediction_shift", night)]
    if judged == night:
        # The labels are in, and say more than an early warning can.
        recent = [each for each in drops if each.since and (judged - each.since).days < 7]
        fell = {each.model for each in recent}
        moved = {(each.model, each.label, each.is_up) for each in prevalence}
        answers = [
            each
            for each in answers
            if each.model not in fell and (each.model, each.label, each.is_up) not in moved
        ]
        if any(each.kind == "mix_shift" for each in recent):
            volume = [each for each in volume if not each.is_up]
    return [_finding(source, group) for group in (volume, answers, prevalence) if group]


def _finding(source: str, group: list[Shift]) -> Finding:
    shift = max(group, key=lambda each: each.total)
    headline, evidence, next_step = _SENTENCES[shift.kind](shift)
    others = [each.model for each in group if each is not shift]
    if others:
        evidence += f" It also shifted for {fmt.listing(map(fmt.name, others), 3)}."
    return Finding(
        kind=shift.kind,
        level="note" if shift.kind == "prevalence_shift" else "warning",
        source=source,
        headline=headline,
        evidence=evidence,
        next_step=next_step,
        model=None if others else shift.model,
        period="day",
        class_=shift.label,
        metric="prevalence" if shift.kind == "prevalence_shift" else None,
        details={
            "day": shift.day.isoformat(),
            "now": shift.now,
            "usual": shift.usual,
            "models": [each.model for each in group],
        },
    )


def _volume(shift: Shift) -> tuple[str, str, str]:
    return (
        f"{fmt.name(shift.model)} logged far {'more' if shift.is_up else 'fewer'} rows than usual.",
        f"On {fmt.day(shift.day)} it logged {fmt.count(shift.count)}; "
        f"that day of the week usually has {fmt.count(shift.usual)}.",
        "Check whether the traffic changed, or rows were "
        + ("logged twice." if shift.is_up else "lost or are still on their way."),
    )


def _predictions(shift: Shift) -> tuple[str, str, str]:
    return (
        f"{fmt.name(shift.model)} answers {fmt.label(shift.label)} far "
        f"{'more' if shift.is_up else 'less'} often than usual.",
        f"On {fmt.day(shift.day)} it did so for {_share(shift)}.",
        "This needs no labels, so it cannot say whether the answers are wrong. "
        "Check for a new version, threshold or broken input.",
    )


def _prevalence(shift: Shift) -> tuple[str, str, str]:
    moves = [
        f"{name} from {fmt.percent(before)} to {fmt.percent(expected)} (it was {fmt.percent(seen)})"
        for name, (before, expected, seen) in shift.effects.items()
    ]
    alone = (
        f" With {fmt.name(shift.model)} unchanged, that alone moves {fmt.listing(moves)}." if moves else ""
    )
    return (
        f"{fmt.label(shift.label)} cases were {'more' if shift.is_up else 'less'} common than usual.",
        f"On {fmt.day(shift.day)} they were {_share(shift)}.{alone}",
        "Judge this day by recall and specificity, which do not move with prevalence.",
    )


def _share(shift: Shift) -> str:
    return (
        f"{fmt.count(shift.count)} of {fmt.plural(shift.total, 'row')} ({fmt.percent(shift.now)}); "
        f"that day of the week usually has {fmt.percent(shift.usual)}"
    )


_SENTENCES = {"volume_shift": _volume, "prediction_shift": _predictions, "prevalence_shift": _prevalence}
