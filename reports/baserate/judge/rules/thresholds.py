"""The finding that a model's decisions no longer follow the threshold of its earlier days."""

from collections.abc import Iterator
from datetime import date, timedelta

from baserate import formatting as fmt
from baserate.count.plan import for_model
from baserate.judge.assessment import Assessment
from baserate.judge.changes.cuts import Fit
from baserate.judge.finding import IF_LASTING, MOVED_THRESHOLD, Finding
from baserate.judge.rules.registry import rule

_RAISED_NIGHTS = 7  # as for any shift; after that it is held open


@rule(kinds=["prediction_shift"])
def moved_thresholds(a: Assessment) -> Iterator[Finding]:
    """Each model whose threshold moved in the last week or on a provisional day; in a file, at any time."""
    tonight, nights = a.window.date, max(_RAISED_NIGHTS, a.source.label_delay_days)
    for model, cuts in a.history.cuts.items():
        move = next((each for each in reversed(cuts.moves) if each.opened <= tonight), None)
        is_news = move is not None and ((tonight - move.opened).days < nights or not a.counts.nightly)
        if move and is_news and (finding := _finding(a, model, move.before, move.began)):
            yield finding


def still_moved(a: Assessment, earlier: Finding) -> Finding | None:
    """A move is over once the decisions follow the old threshold again."""
    model, began = str(earlier.model), date.fromisoformat(earlier.details["day"])
    if model not in a.history.cuts or a.accepts(model, began):
        return earlier.resolved("accepted" if model in a.history.cuts else "settings")
    return _finding(a, model, earlier.details["before"], began)


def _finding(a: Assessment, model: str, before: float, began: date) -> Finding | None:
    cuts, tonight = a.history.cuts[model], a.window.date
    if a.accepts(model, began) or cuts.is_back(before, began, tonight):
        return None
    since = cuts.between(began, tonight)
    # The day of a switch holds both thresholds.
    after = cuts.between(began + timedelta(1), tonight).cut if since.cut is None else since.cut
    stated = for_model(a.source.threshold, model)
    is_stated = (
        stated is not None
        and stated != before
        and _explains(cuts.between(began + timedelta(began < tonight), tonight), stated)
    )
    contrary = fmt.part_of(since.at(before), since.flagged + since.passed, False, "decision")
    old, name = fmt.threshold(before), fmt.name(model)
    return Finding(
        kind="prediction_shift",
        level="note" if is_stated else "warning",
        source=a.source.name,
        model=model,
        period="day",
        class_=a.source.positive,
        headline=f"{fmt.possessive(name)} decisions no longer follow its threshold of {old}."
        if after is None
        else f"{fmt.possessive(name)} threshold moved from {old} to {fmt.threshold(after)}.",
        evidence=f"{'On' if began == tonight else 'Since'} {fmt.day(began)}, {contrary} went against the "
        "threshold that explains the days before.",
        next_step="The config's `threshold` has the new value, so no action is needed."
        if is_stated
        else f"Check for a release or a new rule. {IF_LASTING}",
        details={"topic": MOVED_THRESHOLD, "day": began.isoformat(), "before": before, "after": after},
        since=began,
    )


def _explains(fit: Fit, cut: float) -> bool:
    return fit.flagged > 0 and fit.at(cut) <= fit.allowance
