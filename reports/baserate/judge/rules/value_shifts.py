"""The segment values whose predictions moved or whose rows stopped, as findings. They need no label."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from baserate import formatting as fmt
from baserate.judge.assessment import Assessment
from baserate.judge.changes.values import vanishing
from baserate.judge.changes.values.days import Grid
from baserate.judge.changes.values.events import Placed
from baserate.judge.changes.values.replay import ValueEpisode
from baserate.judge.finding import IF_LASTING, Finding, Sentences
from baserate.judge.rules.registry import rule
from baserate.judge.rules.wording import MOST_AT_ONCE, on_days

_WEEK, _MOST_LISTED = 7, 20


@rule(kinds=["prediction_shift", "volume_shift"])
def shifted_values(a: Assessment) -> Iterator[Finding]:
    """The values that are shifted on the report's date: one finding each, however many models it touches."""
    if not a.source.dated:
        return
    for kind in a.history.value_shifts.events:
        for together in _by_week(a.history.value_shifts.open_on(kind, _day(a))):
            shown = [_finding(a, kind, group) for group in together[:MOST_AT_ONCE]]
            if more := [group[0].episode.key for group in together[MOST_AT_ONCE:]]:
                places = fmt.listing((fmt.place(str(key.segment), key.value) for key in more), 3)
                also = f"{'Rows also stopped' if kind == 'volume_shift' else 'It also shifted'} in {places}."
                shown[-1] = replace(shown[-1], evidence=f"{shown[-1].evidence} {also}")
            yield from shown


def why_it_closed(a: Assessment, earlier: Finding) -> Finding:
    """A value is replayed to its end by the rule. This tells a recovery from the other ways to close."""
    history, day = a.history.value_shifts, _day(a)
    models, began = earlier.details["models"], history.day_of(earlier.since or a.window.date)
    own = [
        each
        for each in history.episodes(earlier.kind)
        if (each.key.segment, each.key.value) == (earlier.segment, earlier.value)
        and each.key.model in models
        and began < each.closed <= day
    ]
    if own:
        return earlier.resolved(max(own, key=lambda each: each.closed).ending)
    # A change that is accepted from its first day never opens.
    is_accepted = any(
        change.model in (None, *models) and began - 2 * _WEEK <= history.day_of(change.since) <= day
        for change in a.alerts.accept_changes
    )
    return earlier.resolved("accepted" if is_accepted else "settings")


def covers(a: Assessment, whole: Finding) -> bool:
    """Whether each model of a whole models' shift has a value that is reported tonight."""
    reported = a.history.value_shifts.open_on(whole.kind, _day(a))
    return {each.episode.key.model for each in reported}.issuperset(whole.details["models"])


def _day(a: Assessment) -> int:
    """The last whole day: a file that is given by hand can end anywhere."""
    return a.history.value_shifts.day_of(a.window.date) - (not a.counts.nightly)


def _by_week(reported: list[Placed]) -> list[list[list[Placed]]]:
    """Each value's models, in groups of the values that opened within a week."""
    by_place = defaultdict(list)
    for each in reported:
        by_place[each.episode.key.segment, each.episode.key.value, each.episode.days.label].append(each)
    weeks: list[list[list[Placed]]] = []
    for group in by_place.values():
        if not weeks or group[0].episode.opened - weeks[-1][0][0].episode.opened >= _WEEK:
            weeks.append([])
        weeks[-1].append(group)
    return weeks


def _finding(a: Assessment, kind: str, group: list[Placed]) -> Finding:
    history, episode = a.history.value_shifts, group[0].episode
    key, began = episode.key, history.date_of(episode.began)
    baseline, days = episode.counts(_day(a))
    last = history.date_of(episode.began + int((days.rows + days.rest_rows).nonzero()[0][-1]))
    describe = _volume if kind == "volume_shift" else _predictions
    (headline, evidence, next_step), figures = describe(episode, on_days(began, last), baseline, days)
    models = [each.episode.key.model for each in group]
    if models[1:]:
        evidence += f" The same holds for {fmt.listing(map(fmt.name, models[1:]), 3)}."
    # The model is part of the id, so it must not change when other models follow or recover.
    is_shared = any(
        (each.opened, each.key._replace(model=key.model)) == (episode.opened, key) and each.key != key
        for each in history.episodes(kind)
    )
    followers = dict.fromkeys((each.key.segment, each.key.value) for own in group for each in own.followers)
    also = [{"segment": segment, "value": value} for segment, value in followers]
    return Finding(
        kind=kind,
        level="warning",
        source=a.source.name,
        model=None if is_shared else key.model,
        segment=key.segment,
        value=key.value,
        period="day",
        class_=episode.days.label,
        headline=headline,
        evidence=evidence,
        next_step=f"{next_step} {IF_LASTING}",
        details={"day": last.isoformat(), **figures, "models": models, "also_shifted": also[:_MOST_LISTED]},
        since=began,
    )


def _predictions(
    episode: ValueEpisode, when: str, baseline: Grid, days: Grid
) -> tuple[Sentences, dict[str, float]]:
    key, before, now = episode.key, baseline.summed(), days.summed()
    share, usual = (float(each.flagged / each.rows) for each in (now, before))
    evidence = (
        f"{when} it did so for {fmt.part_of(float(now.flagged), float(now.rows), False, 'row')} "
        f"({fmt.percent(share)}); in the {fmt.plural(int((baseline.rows > 0).sum()), 'day')} before, for "
        f"{fmt.part_of(float(before.flagged), float(before.rows), False)} ({fmt.percent(usual)})."
    )
    if now.rest_rows and before.rest_rows:
        rest, usual_rest = (fmt.percent(float(each.rest_flagged / each.rest_rows)) for each in (now, before))
        evidence += f" Elsewhere it did so for {rest}, and {usual_rest} before."
    sentences = Sentences(
        f"{fmt.name(key.model)} predicts {fmt.label(episode.days.label)} far "
        f"{'more' if episode.is_up else 'less'} often{key.where}.",
        evidence,
        "The predictions alone do not show whether they are wrong. "
        f"Check the inputs, the rules and the traffic{key.where}.",
    )
    return sentences, {"now": share, "usual": usual}


def _volume(
    episode: ValueEpisode, when: str, baseline: Grid, days: Grid
) -> tuple[Sentences, dict[str, float]]:
    key, now = episode.key, days.summed()
    expected = float(vanishing.expected_rows(baseline, days).sum())
    sentences = Sentences(
        f"{fmt.name(key.model)} logs {'far fewer' if now.rows else 'no'} rows{key.where}.",
        f"{when} it logged {fmt.count(float(now.rows))} there, where the weeks before would give about "
        f"{fmt.count(fmt.rough(expected))}. Elsewhere it logged {fmt.count(float(now.rest_rows))}.",
        "Check whether that traffic ended, or its rows are lost, late or logged under another value.",
    )
    return sentences, {"now": float(now.rows), "usual": expected, "share": episode.share}
