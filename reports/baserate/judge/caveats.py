"""What keeps a report from saying "All is well", although no alert or warning is open."""

from collections.abc import Iterator, Sequence

from baserate import formatting as fmt
from baserate.data.caveat import Caveat
from baserate.data.keys import VERSION
from baserate.judge.accuracy.verdict import VERDICTS
from baserate.judge.assessment import Assessment
from baserate.judge.finding import KINDS, Finding
from baserate.judge.segments import underserved
from baserate.measure import tables

_LEAST_FALL = 0.05  # of an estimate below the window's figure
STALE_DAYS = 14  # of mature rows without a label; a weekly audit stays well within it


def caveats(a: Assessment, findings: Sequence[Finding]) -> list[Caveat]:
    """A source's caveats, the gravest first."""
    if a.source.is_of_all_tags:
        return [*_acknowledged(findings), *_unused_counts(a), *_unlabelled(a), *_stale(a)]
    found = [
        *_acknowledged(findings),
        *(() if a.source.target else _unused_counts(a)),
        *_unjudged(a),
        *(() if a.source.tasks.multi_label else _stale(a)),
        *_noted_verdicts(a),
        *_mostly_unanswered(a),
        *_bad_last_days(findings),
        *_underserved(a),
        *_expected_falls(a),
    ]
    if a.source.target is None:
        return found
    tag = fmt.label(a.source.target)
    return [
        each if tag in each.clause else each._replace(clause=f"on {tag}, {each.clause}") for each in found
    ]


def _acknowledged(findings: Sequence[Finding]) -> Iterator[Caveat]:
    for each in findings:
        if each.details.get("acknowledged_level") == "alert":
            about = f"{KINDS[each.kind].lower()}, {fmt.name(each.model or each.source)}"
            yield Caveat(each.model, "Acknowledged alert", f"one is acknowledged ({about})")


def _unused_counts(a: Assessment) -> Iterator[Caveat]:
    """If each line stands for several rows, every figure is wrong."""
    for each in a.counts.run.unused_columns if a.counts.run else ():
        if each.role == "count":
            yield Caveat(None, "Count not used", f"{fmt.quoted(each.column)} may be a count of rows")


def _unjudged(a: Assessment) -> Iterator[Caveat]:
    """The models that have rows in the window, and no verdict to go by."""
    for model in sorted(a.row_totals.by_model):
        verdict = a.verdicts.names[a.models[model]] if model in a.models else None
        reasons = {
            "it has no labels": model not in a.models,
            "its labels are biased": model in a.biases,
            "many of its answers are never the truth": model in a.unknown_in_window,
            "it answered none of its labelled rows": model in a.models
            and not a.slices.matrices.all.rows[a.models[model]]
            and bool(a.source.tasks.abstain),
            "its rows have no weight": model in a.models
            and not a.slices.matrices.all.weight[a.models[model]],
            "some of its rows get no label": verdict is None,
            "it saw only one class": verdict == "one_class",
            "it has too few cases": verdict == "too_few",
        }
        if reason := next((text for text, holds in reasons.items() if holds), None):
            yield _not_judged(model, reason)


def _unlabelled(a: Assessment) -> Iterator[Caveat]:
    """The multi-label models that have no labels or no tags, so that no tag's assessment covers them."""
    for model in sorted(a.row_totals.by_model):
        if model not in a.models or not a.source.tags:
            reason = "no row has a tag" if model in a.models else "it has no labels"
            yield _not_judged(model, reason)


def _not_judged(model: str, reason: str) -> Caveat:
    return Caveat(model, "Not judged", f"{fmt.name(model)} cannot be judged: {reason}")


def _stale(a: Assessment) -> Iterator[Caveat]:
    """The models whose rows go on, but whose labels stopped."""
    if not (a.counts.nightly and a.row_totals.rows["unlabelled"]):
        return
    for model, own in tables.by_model(tables.whole_models(a.window_counts)):
        labelled = own["day"][tables.is_labelled(own) & (tables.floats(own["n"]) > 0)]
        if len(labelled) and (own["day"].max() - labelled.max()).days >= STALE_DAYS:
            yield Caveat(
                model, "Labels stopped", f"{fmt.name(model)} has no labels after {fmt.day(labelled.max())}"
            )


def _noted_verdicts(a: Assessment) -> Iterator[Caveat]:
    """A tag's verdict may be only a note because the tags are many. It still forbids "All is well"."""
    for model, i in a.models.items() if a.source.target else ():
        verdict = a.verdicts.names[i]
        if verdict not in (None, "ok", "one_class", "too_few") and not a.meets_goals[i]:
            title = KINDS[str(verdict)]
            yield Caveat(model, title, f"{fmt.possessive(model)} verdict is “{title.lower()}”")


def _mostly_unanswered(a: Assessment) -> Iterator[Caveat]:
    """The models that abstain on most rows, unless a goal says how many they may."""
    for model in a.models if a.source.tasks.abstain and "coverage" not in a.objectives.goal else ():
        if (share := a.value(model, "coverage")) < 0.5:
            yield Caveat(
                model, "Answers few", f"{fmt.name(model)} answers only {fmt.percent(share, 0)} of its rows"
            )


def _bad_last_days(findings: Sequence[Finding]) -> Iterator[Caveat]:
    """A day's verdict is only a note, and a young history cannot open a regression."""
    for each in findings:
        is_sure = not each.details.get("could_be_chance") and each.status != "resolved"
        if each.period == "day" and VERDICTS.get(each.kind) == "alert" and is_sure:
            yield Caveat(each.model, "Bad last day", each.headline.removesuffix("."))


def _underserved(a: Assessment) -> Iterator[Caveat]:
    slices = a.slices
    is_version = tables.equals(slices.keys["segment"], VERSION) & bool(a.source.columns.version)
    groups = slices.in_period("window") & ~slices.is_whole & ~is_version & ~a.verdicts.withheld
    for key, label, recall, elsewhere in underserved.find(slices, groups):
        shares = f"{fmt.percent(recall, 0)} of {fmt.label(label)} cases{key.where}"
        text = f"{fmt.name(key.model)} finds {shares}, against {fmt.percent(elsewhere, 0)} elsewhere"
        yield Caveat(key.model, f"Weak in {fmt.name(key.value, 24)}", text)


def _expected_falls(a: Assessment) -> Iterator[Caveat]:
    """An estimate cannot earn "All is well", but one that is clearly below the window's figure forbids it."""
    for model in (each for each in a.outlooks if each in a.models):
        for name in ("accuracy",) if a.source.positive is None else ("recall", "precision"):
            for forecast in a.outlooks[model].forecasts.get(name, ())[:1]:
                now, before = forecast.overall, a.figure(model, name)
                if now.high < before.low and now.value < before.value - _LEAST_FALL:
                    figures = f"about {fmt.percent(now.value, 0)}, from {fmt.percent(before.value, 0)}"
                    yield Caveat(
                        model,
                        "Estimate is lower",
                        f"{fmt.possessive(model)} {name} is estimated to have fallen to {figures}",
                    )
