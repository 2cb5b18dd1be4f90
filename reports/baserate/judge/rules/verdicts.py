"""Turns verdicts into findings, so that one broken model is one finding and not fifty."""

from dataclasses import replace

import numpy as np

from baserate.judge.accuracy.verdict import ALPHA, VERDICTS, verdicts
from baserate.judge.assessment import Assessment
from baserate.judge.finding import REGRESSION_KINDS, SEVERITY, VERDICT_KINDS, Finding, Level, place_of
from baserate.judge.rules import goals
from baserate.judge.rules.registry import rule
from baserate.judge.rules.verdict_sentences import VERDICT_SENTENCES, Facts
from baserate.judge.thresholds import sentences
from baserate.measure import tables
from baserate.measure.arrays import Flags, Ints

# Most good models of rare events get these verdicts, and a warning that can never be cleared gets ignored.
_CLEARED_BY_GOALS = ("flattering", "below_baseline")


@rule(kinds=VERDICT_KINDS)
def verdicts_on_accuracy(a: Assessment) -> list[Finding]:
    """Each whole model's verdict, and those of its segment values and last day that are more severe."""
    slices, severity = a.slices, a.verdicts.severity
    whole = slices.in_period("window") & slices.is_whole
    narrower = (slices.in_period("window") | slices.in_period("day")) & ~whole
    conclusive = ~np.isin(np.array(a.verdicts.names, str), ["one_class", "too_few"])
    candidates = np.flatnonzero(narrower & conclusive & (severity > 0)).tolist()
    worse = [i for i in candidates if _is_worse_than_wider(a, i, severity)]
    significant = whole | _holds_after_correction(a, narrower) if worse else whole
    chosen = [*np.flatnonzero(whole & (severity > 0)).tolist(), *worse]
    meets_goals = goals.slices_meeting_goals(a)
    return sorted((_finding(a, i, bool(significant[i]), bool(meets_goals[i])) for i in chosen), key=_harm)


def demote_explained(findings: list[Finding]) -> list[Finding]:
    """Makes notes of the verdicts that an open regression explains, so that one cause is one finding.

    A sharp drop also spoils the verdict on its last day, and in time the verdict on its segment value.
    """
    regressions = [finding for finding in findings if finding.kind in REGRESSION_KINDS]

    def explains(regression: Finding, verdict: Finding) -> bool:
        same_place = (regression.segment, regression.value) == (verdict.segment, verdict.value)
        overlaps = same_place or None in (regression.segment, verdict.segment)
        near = overlaps if verdict.period == "day" else same_place and verdict.segment is not None
        same_subject = regression.model == verdict.model and verdict.class_ in (None, regression.class_)
        return same_subject and near and SEVERITY[verdict.level] <= SEVERITY[regression.level]

    return [
        replace(finding, level="note", next_step="The drop in recall that is reported above explains this.")
        if finding.kind in VERDICT_KINDS and any(explains(each, finding) for each in regressions)
        else finding
        for finding in findings
    ]


def _harm(finding: Finding) -> tuple[float, float]:
    """Orders whole models by the share that they find, and segment values by the cases that they miss."""
    hits, support = finding.details["hits"], finding.details["support"]
    return (0, hits / (support or 1)) if finding.segment is None else (1, hits - support)


def _is_worse_than_wider(a: Assessment, i: int, severity: Ints) -> bool:
    """Whether the slice's verdict is more severe than that of each wider slice that holds it."""
    slices, key = a.slices, a.slices.key(i)
    wider = {slices.find(key.whole), slices.find(key.whole, slices.period(i)), slices.find(key)}
    return all(severity[i] > severity[each] for each in wider if each not in (i, None))


def _holds_after_correction(a: Assessment, narrower: Flags) -> Flags:
    """Whether each verdict survives a Bonferroni correction for the number of its model's slices."""
    models = tables.Groups.of(a.slices.keys, ["model"])
    tests = np.maximum(models.sum(narrower.astype(float)), 1)[models.number]
    return verdicts(a.slices.matrices, ALPHA / tests).holds[a.verdicts.number, np.arange(len(tests))]


def _finding(a: Assessment, i: int, significant: bool, meets_goals: bool) -> Finding:
    key, kind, facts = a.slices.key(i), str(a.verdicts.names[i]), Facts(a, i)
    headline, evidence, next_step = VERDICT_SENTENCES[kind](facts)
    level: Level = VERDICTS[kind] or "note"
    if not significant:
        level, evidence = "note", f"{evidence} Among so many slices, this could be chance."
    elif kind in _CLEARED_BY_GOALS and meets_goals:
        level, next_step = "note", "It meets its goals, so no action is needed."
    elif kind == "too_few" and facts.true_classes > 2:
        level = "note"
    if (
        kind == "hidden_class"
        and facts.label == a.source.positive
        and (scores := a.fair_scores.get(key.model))
    ):
        evidence += " " + (
            sentences.fix_for_hidden_class(scores, a.source.dated)
            if facts.is_whole
            else sentences.fix_for_slice(scores, facts.support, a.source.dated)
        )
    about_one_class = kind not in ("no_skill", "one_class")
    return Finding(
        kind=kind,
        level=level,
        source=a.source.name,
        **place_of(key),
        period=a.slices.period(i),
        class_=facts.label if about_one_class else None,
        metric="recall" if kind in ("hidden_class", "weak_class") else "accuracy",
        headline=headline,
        evidence=evidence,
        next_step=next_step,
        details={"support": facts.support, "hits": facts.hits},
    )
