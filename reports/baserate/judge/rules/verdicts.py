"""Turns verdicts into findings, so that one broken model is one finding and not fifty."""

from dataclasses import replace

import numpy as np

from baserate.judge.accuracy.verdict import VERDICTS
from baserate.judge.assessment import Assessment
from baserate.judge.finding import VERDICT_KINDS, Finding, Level, place_of
from baserate.judge.rules.registry import recheck, rule, unseen
from baserate.judge.rules.verdict_sentences import VERDICT_SENTENCES, Facts
from baserate.judge.thresholds import segment_steps, steps
from baserate.measure.arrays import Ints
from baserate.measure.intervals import wilson

# Most good models of rare events get these verdicts, and a warning that can never be cleared gets ignored.
_CLEARED_BY_GOALS = ("flattering", "below_baseline")
_OF_ONE_CLASS = ("hidden_class", "weak_class")
_FEW_TAGS = 20  # with more, the verdicts that goals clear are only notes


@rule(kinds=VERDICT_KINDS)
def verdicts_on_accuracy(a: Assessment) -> list[Finding]:
    """Each whole model's verdict, and those of its segment values and last day that are more severe."""
    slices, severity = a.slices, a.verdicts.severity
    whole = slices.in_period("window") & slices.is_whole
    candidates = np.flatnonzero(slices.is_narrower & (severity > 0)).tolist()
    conclusive = (i for i in candidates if a.verdicts.names[i] not in ("one_class", "too_few"))
    worse = [i for i in conclusive if _is_worse_than_wider(a, i, severity)]
    chosen = [*np.flatnonzero(whole & (severity > 0)).tolist(), *worse]
    found = (_finding(a, i, str(a.verdicts.names[i]), Facts(a, i)) for i in chosen)
    return sorted((_tempered(a, i, each) for i, each in zip(chosen, found, strict=True)), key=_harm)


@recheck(kinds=VERDICT_KINDS)
def verdict_still_possible(a: Assessment, earlier: Finding) -> Finding | None:
    """A verdict is over once its test is significant the other way, or its slice meets its goals."""
    if earlier.period != "window":
        return None
    if (i := a.slices.find(earlier.slice)) is None or a.verdicts.withheld[i]:
        return unseen(a, earlier)
    kind, entry = earlier.kind, None
    if kind in _OF_ONE_CLASS:
        entry = a.slices.entry_of(i, earlier.class_)
        if entry is None or not a.slices.matrices.classes.support.weight[entry]:
            return unseen(a, earlier)
    is_over = a.ruled_out.slices[kind][i] if entry is None else a.ruled_out.classes[entry]
    if is_over or (kind in _CLEARED_BY_GOALS and a.meets_goals[i]):
        return None
    return None if _is_only_a_note(a, i, kind) else _finding(a, i, kind, Facts(a, i, entry))


def _harm(finding: Finding) -> tuple[float, float]:
    """Orders whole models by the share that they find, and segment values by the cases that they miss.

    It orders only one assessment's verdicts. Those of different tags are ordered by `Finding.size`.
    """
    hits, support = finding.details["hits"], finding.details["support"]
    return (0, hits / (support or 1)) if finding.segment is None else (1, hits - support)


def _is_worse_than_wider(a: Assessment, i: int, severity: Ints) -> bool:
    """Whether the slice's verdict is more severe than that of each wider slice that holds it."""
    slices, key = a.slices, a.slices.key(i)
    wider = {slices.find(key.whole), slices.find(key.whole, slices.period(i)), slices.find(key)}
    return all(severity[i] > severity[each] for each in wider if each not in (i, None))


def _tempered(a: Assessment, i: int, finding: Finding) -> Finding:
    """A note in place of a verdict that is not worth an alert or a warning."""
    note = replace(finding, level="note")
    is_narrower = a.slices.is_narrower[i]
    if (is_narrower or a.source.tests > 1) and not a.has_sure_verdict[i]:
        evidence = (
            f"{finding.evidence} Among so many {'slices' if is_narrower else 'tags'}, this could be chance."
        )
        return replace(note, evidence=evidence).with_details(could_be_chance=True)
    if finding.kind in _CLEARED_BY_GOALS and a.meets_goals[i]:
        return replace(note, next_step="It meets its goals, so no action is needed.")
    return note if _is_only_a_note(a, i, finding.kind) else finding


def _is_only_a_note(a: Assessment, i: int, kind: str) -> bool:
    """Whether the verdict is too fleeting or too common to warn of.

    One day's comes and goes. Nobody quotes the accuracy of one segment value, or of one tag among many, so
    it misleads nobody. And among many classes or tags, some nearly always have too few rows.
    """
    return (
        a.slices.period(i) == "day"
        or (kind in _CLEARED_BY_GOALS and (not a.slices.is_whole[i] or a.source.tests > _FEW_TAGS))
        or (kind == "too_few" and a.slices.count_true_classes(i) > 2)
        or (kind in ("too_few", "one_class") and a.source.tests > 1)
    )


def _finding(a: Assessment, i: int, kind: str, facts: Facts) -> Finding:
    key = a.slices.key(i)
    headline, evidence, next_step = VERDICT_SENTENCES[kind](facts)
    level: Level = VERDICTS[kind] or "note"
    step = _step(a, i, kind, facts, next_step)
    about_one_class = kind not in ("no_skill", "one_class")
    return Finding(
        kind=kind,
        level=level,
        source=a.source.name,
        **place_of(key),
        period=a.slices.period(i),
        class_=facts.label if about_one_class else None,
        metric="recall" if kind in _OF_ONE_CLASS else "accuracy",
        headline=headline,
        evidence=evidence,
        next_step=step + (facts.how_to_name if kind == "hidden_class" else ""),
        details={"support": facts.support, "hits": facts.hits},
        # Tags are judged apart, so they need an order: by the high end of their recall.
        size=-float(wilson(facts.hits / (facts.support or 1), facts.support)[1]) if a.source.target else 0,
    )


def _step(a: Assessment, i: int, kind: str, facts: Facts, usual: str) -> str:
    """The next step as the scores give it, where they bear on the verdict."""
    key = a.slices.key(i)
    is_of_a_class = kind in _OF_ONE_CLASS and key.is_whole and a.slices.period(i) == "window"
    if is_of_a_class and (scores := a.scoring.of_class(key.model, facts.label)):
        return steps.for_class(scores, usual, a.source.dated)
    if a.slices.period(i) != "window" or not (policy := a.policy(key.model)):
        return usual
    if key.is_whole:
        return steps.for_verdict(policy.scores, kind, facts.label, usual, a.source.dated)
    is_missed = facts.label == a.source.positive and facts.hits < facts.support / 2
    if is_missed and kind in (*_OF_ONE_CLASS, "no_skill"):
        return segment_steps.for_misses(policy, key, usual)
    return usual
