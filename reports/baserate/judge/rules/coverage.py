"""Findings about the rows on which a model abstains. Its other figures cannot show them."""

from collections.abc import Iterator

import numpy as np

from baserate import formatting as fmt
from baserate.data.figures import RecallCounts
from baserate.judge.assessment import Assessment
from baserate.judge.changes.causes import Cause
from baserate.judge.changes.coverage import RISE
from baserate.judge.changes.regressions import Regressions
from baserate.judge.finding import COVERAGE, IF_LASTING, Finding, place_of
from baserate.judge.rules.registry import recheck, rule, unseen
from baserate.judge.rules.wording import MOST_AT_ONCE, on_days
from baserate.measure.arrays import ratio

# A class is passed over when even the high end of its coverage is this far under that of the other rows.
_PASSED_OVER = 0.2


@rule(kinds=["prediction_shift"])
def shifted_coverage(a: Assessment) -> Iterator[Finding]:
    """Each open fall or rise in coverage. A fall in one class is left out while its whole model's is open."""
    if not (a.source.tasks.abstain and a.source.dated):
        return
    history = a.history.coverage_shifts
    found = list(_open_shifts(a, history.overall, of_classes=False))
    shifted = {each.model for each in found}
    yield from found
    of_classes = _open_shifts(a, history.by_class, of_classes=True)
    yield from (each for each in of_classes if each.model not in shifted and a.is_fair(str(each.model)))


@recheck(kinds=["prediction_shift"], topic=COVERAGE)
def why_it_closed(a: Assessment, earlier: Finding) -> Finding | None:
    """A shift is replayed to its end by its rule."""
    if not a.source.tasks.abstain:
        return earlier.resolved("settings")
    is_accepted = a.accepts(str(earlier.model), earlier.since or a.window.date)
    return earlier.resolved("accepted") if is_accepted else None


@rule(kinds=["weak_class"])
def passed_over(a: Assessment) -> Iterator[Finding]:
    """Each model that answers far fewer of some class's rows than of the others."""
    models = a.models if a.source.tasks.abstain else ()
    return filter(None, (_passed_over(a, model) for model in models))


@recheck(kinds=["weak_class"], topic=COVERAGE)
def still_passed_over(a: Assessment, earlier: Finding) -> Finding | None:
    """It is over once the gap is surely under what it takes to open."""
    if not a.source.tasks.abstain:
        return earlier.resolved("settings")
    if earlier.model not in a.models:
        return unseen(a, earlier)
    return _passed_over(a, str(earlier.model), earlier.class_)


def _open_shifts(a: Assessment, history: Regressions, of_classes: bool) -> Iterator[Finding]:
    day = history.series.last_day_by(a.window.last if of_classes else a.window.date)
    for together in history.open_on(day):
        yield from (_shift(a, history, cause, day, of_classes) for cause in together[:MOST_AT_ONCE])


def _shift(a: Assessment, history: Regressions, cause: Cause, day: int, of_class: bool) -> Finding:
    (key, label), began, episode = history.key(cause), history.began(cause), cause.episode
    since, last = history.so_far(cause, day)
    is_up = label == RISE and not of_class
    now, before = (
        RecallCounts(each.support - each.hits, each.support) if is_up else each
        for each in (since, episode.before)
    )
    what = f"its {fmt.label(label)} cases" if of_class else "its rows"
    is_estimate = of_class and a.is_estimated
    return Finding(
        kind="prediction_shift",
        level="warning",
        source=a.source.name,
        **place_of(key),
        period="day",
        class_=label if of_class else None,
        metric="coverage",
        headline=f"{fmt.name(key.model)} answers {'more' if is_up else 'fewer'} of {what}{key.where}.",
        evidence=f"{on_days(began, last)} it answered {now.show(is_estimate)}; in the "
        f"{fmt.plural(len(episode.baseline_days), 'day')} before, {before.show(is_estimate)}. "
        + (
            "It may now be guessing where it used to abstain."
            if is_up
            else "Its other figures leave out the rest."
        ),
        next_step=f"Look at what changed around {fmt.day(began)}: the model, its inputs or its cut-off. "
        f"{IF_LASTING}",
        details={"topic": COVERAGE, "now": now.recall, "usual": before.recall},
        since=began,
    )


def _passed_over(a: Assessment, model: str, held: str | None = None) -> Finding | None:
    """For the class with the largest gap. One that is `held` open needs only the low end of its interval."""
    slices, i = a.slices, a.models[model]
    entries = np.array(slices.classes_of(i))
    labels = [slices.label(each) for each in entries.tolist()]
    figures = slices.of_class("coverage").take(entries)
    answered, rows = slices.answers_by_class(i)
    rest = ratio(answered.sum() - answered, rows.sum() - rows)
    has_goal = ["coverage" in a.objectives.class_goals.get(label, {}) for label in labels]
    gaps = rest - np.where(np.array(labels, object) == held, figures.low, figures.high)
    found = [
        at for at in np.argsort(-gaps, kind="stable").tolist() if gaps[at] > _PASSED_OVER and not has_goal[at]
    ]
    if not (found and a.is_fair(model)):
        return None
    worst, name = found[0], fmt.label(labels[found[0]])
    others = fmt.listing((fmt.label(labels[at]) for at in found[1:]), 3)
    return Finding(
        kind="weak_class",
        level="warning",
        source=a.source.name,
        model=model,
        class_=labels[worst],
        metric="coverage",
        headline=f"{fmt.name(model)} passes on {fmt.percent(1 - figures.value[worst], 0)} of {name} cases.",
        evidence=f"It answered {fmt.percent(figures.value[worst])} of them, "
        f"and {fmt.percent(rest[worst])} of the "
        "other rows. Its accuracy counts only those that it answered."
        + (others and f" It also passes on {others}."),
        next_step=f"If this is meant, give {name} a goal on `coverage` in `class_goals`.",
        details={"topic": COVERAGE, "support": float(rows[worst]), "hits": float(answered[worst])},
    )
