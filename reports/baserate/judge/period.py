"""The findings of a past period that is judged as a whole, as in a review.

The rules are a night's. What they say of the present is left out, and the changes that came and went within
the period are added, since a night reports only those that are still open.
"""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date, timedelta
from itertools import zip_longest

from baserate import formatting as fmt
from baserate.judge.assessment import Assessment
from baserate.judge.finding import MOVED_THRESHOLD, Finding, worst_first
from baserate.judge.life import Checked, Night
from baserate.judge.rules.registry import apply_rules, of_target
from baserate.judge.rules.regressions import open_regressions
from baserate.judge.rules.score_regressions import score_regressions

# These are about the last day's traffic, the labels that are awaited, or the run. A review says instead which
# days and settings it covers, and lists what the nightly job raised.
_OF_THE_PRESENT = frozenset(
    {
        "no_data",
        "labels_stale",
        "early_regression",
        "volume_shift",
        "prediction_shift",
        "prevalence_shift",
        "restated",
        "settings_changed",
    }
)
# Their next steps speak of the nightly job's files and reruns.
_OF_THE_JOB = frozenset({"source_failed", "rejected_rows", "recount_held"})


def findings_of_period(a: Assessment) -> list[Finding]:
    """The findings for the whole window, worst first. None is resolved."""
    raised = [
        replace(each, next_step="") if each.kind in _OF_THE_JOB else each
        for each in apply_rules(a)
        if each.kind not in _OF_THE_PRESENT
    ]
    moves = (of_target(a, each) for each in _moved_thresholds(a))
    return worst_first([*_standing(a, raised, a.window.last), *_closed_drops(a), *moves])


def _standing(a: Assessment, raised: list[Finding], day: date) -> list[Finding]:
    """With a note in place of each that is superseded or acknowledged."""
    return Night(day, Checked.of(len(a.models)), acknowledge=a.alerts.acknowledge).follow(raised, ())


def _closed_drops(a: Assessment) -> Iterator[Finding]:
    """Each drop that closed within the window. One that was open at the same time may supersede it."""
    closed = list(_as_they_closed(a))
    every = [*closed, *((each, a.window.last) for each in _drops_on(a, a.window.last))]
    for drop, last in closed:
        together = [
            each for each, until in every if (each.since or last) <= last and (drop.since or last) <= until
        ]
        yield next(each for each in _standing(a, together, last) if each.id == drop.id)


def _as_they_closed(a: Assessment) -> Iterator[tuple[Finding, date]]:
    """Each drop in recall or in the scores that closed in the window, as it stood on its last day."""
    histories = filter(None, [a.history.regressions, a.history.score_drops])
    closings = {each.series.date_of(episode.closed) for each in histories for episode in each.episodes}
    for closed in sorted(day for day in closings if a.window.first < day <= a.window.last):
        last, left = closed - timedelta(1), {(each.id, each.since) for each in _drops_on(a, closed)}
        for each in _drops_on(a, last):
            if each.since and (each.id, each.since) not in left:
                days = fmt.days(each.since, last, year=a.window.first.year != a.window.last.year)
                past = replace(
                    each,
                    headline=f"{each.headline.removesuffix('.')} ({days}).",
                    evidence=f"{each.evidence} It closed on {fmt.day(closed)}.",
                    next_step="",
                )
                # The topic gives each drop of one slice its own id.
                yield past.with_details(topic=f"closed {closed}", until=str(last)), last


def _drops_on(a: Assessment, day: date) -> list[Finding]:
    found = () if a.source.is_of_all_tags else (*open_regressions(a, day), *score_regressions(a, day))
    return [of_target(a, each) for each in found]


def _moved_thresholds(a: Assessment) -> Iterator[Finding]:
    """Each time in the window that a model's logged decisions left the threshold of the days before."""
    for model, cuts in a.history.cuts.items():
        for move, following in zip_longest(cuts.moves, cuts.moves[1:]):
            if move.began < a.window.first:
                continue
            last = following.began - timedelta(1) if following else a.window.last
            # The day of a switch holds both thresholds.
            after = cuts.between(min(move.began + timedelta(1), last), last).cut
            to = "" if after is None else f" to {fmt.threshold(after)}"
            yield Finding(
                kind="prediction_shift",
                level="note",
                source=a.source.name,
                model=model,
                period="day",
                class_=a.source.positive,
                headline=f"{fmt.possessive(model)} threshold moved from {fmt.threshold(move.before)}{to} "
                f"on {fmt.day(move.began)}.",
                evidence="This is read from the scores of the rows that it flagged and passed.",
                details={"topic": f"{MOVED_THRESHOLD} {move.began}", "before": move.before, "after": after},
                since=move.began,
            )
