"""Turns verdicts into findings, so that one broken model is one finding and not fifty."""

from dataclasses import replace

import numpy as np

from baserate.judge import goals, scoring, sentences
from baserate.judge.assessment import Assessment
from baserate.judge.finding import SEVERITY, VERDICT_KINDS, Finding, Level
from baserate.judge.verdict import ALPHA, VERDICTS, verdicts
from baserate.measure.arrays import Flags, Ints

# Most good models of rare events earn these, and a warning that can never be cleared gets ignored.
_CLEARED_BY_GOALS = ("flattering", "below_baseline")


def verdict_findings(a: Assessment) -> list[Finding]:
    whole = a.in_period("window") & a.is_whole
    severity = a.verdicts.severity
    narrower = (a.in_period("window") | a.in_period("day")) & ~whole
    speaks = ~np.isin(a.verdicts.names, ["one_class", "too_few"])
    candidates = [
        i for i in np.flatnonzero(narrower & speaks & (severity > 0)) if _stands_out(a, int(i), severity)
    ]
    sure = _holds_among_many(a, narrower) if candidates else whole
    chosen = [*np.flatnonzero(whole & (severity > 0)), *candidates]
    cleared = goals.cleared(a)
    findings = [_finding(a, int(i), bool(whole[i] or sure[i]), bool(cleared[i])) for i in chosen]
    return sorted(findings, key=_harm)


def _harm(finding: Finding) -> tuple[float, float]:
    """Whole models go by the share that they find, and their slices by the cases that they miss."""
    hits, support = finding.details["hits"], finding.details["support"]
    return (0, hits / support) if finding.segment is None else (1, hits - support)


def _stands_out(a: Assessment, i: int, severity: Ints) -> bool:
    """Whether the slice's verdict is graver than that of each wider slice that holds it."""
    period, model, segment, value = key = a.slices.key(i)
    wider = {
        ("window", model, None, None),
        (period, model, None, None),
        ("window", model, segment, value),
    } - {key}
    return all(severity[i] > severity[a.slices.index[each]] for each in wider)


def _holds_among_many(a: Assessment, narrower: Flags) -> Flags:
    """Whether each verdict survives a correction for the number of its model's slices."""
    keys = a.slices.keys
    tried = keys["model"].map(keys["model"][narrower].value_counts()).to_numpy(float, na_value=1)
    strict = verdicts(a.slices.counts, ALPHA / tried)
    return strict.holds[a.verdicts.number, np.arange(len(keys))]


def _finding(a: Assessment, i: int, sure: bool, cleared: bool) -> Finding:
    period, model, segment, value = a.slices.key(i)
    kind = a.verdicts.names[i]
    facts = sentences.Facts(a, i)
    headline, evidence, next_step = sentences.VERDICT_SENTENCES[kind](facts)
    level: Level = VERDICTS[kind] or "note"
    if not sure:
        level, evidence = "note", f"{evidence} Among so many slices, this could be chance."
    elif kind in _CLEARED_BY_GOALS and cleared:
        level, next_step = "note", "It meets its goals, so nothing needs doing."
    elif kind == "too_few" and facts.true_classes > 2:
        level = "note"
    if kind == "hidden_class" and facts.label == a.positive and model in a.scores:
        scores = a.scores[model]
        evidence += " " + (
            scoring.would_a_threshold_mend(scores, for_goal=False, dated=a.dated)
            if facts.is_whole
            else scoring.would_it_mend_a_slice(scores, facts.support, a.dated)
        )
    about_one_class = kind not in ("no_skill", "one_class")
    return Finding(
        kind=kind,
        level=level,
        source=a.name,
        model=model,
        segment=segment,
        value=value,
        period=period,
        class_=facts.label if about_one_class else None,
        metric="recall" if kind in ("hidden_class", "weak_class") else "accuracy",
        headline=headline,
        evidence=evidence,
        next_step=next_step,
        details={"support": facts.support, "hits": facts.hits},
    )


def fold_into_drops(findings: list[Finding]) -> list[Finding]:
    """A sharp drop also spoils the verdict on its last day, and in time on its segment. One cause is one
    finding, so while the drop is open those verdicts are notes."""
    drops = [finding for finding in findings if finding.kind in ("regression", "mix_shift")]

    def explains(drop: Finding, verdict: Finding) -> bool:
        same_place = (drop.segment, drop.value) == (verdict.segment, verdict.value)
        overlaps = same_place or None in (drop.segment, verdict.segment)
        near = overlaps if verdict.period == "day" else same_place and verdict.segment is not None
        graver = SEVERITY[verdict.level] > SEVERITY[drop.level]
        return drop.model == verdict.model and verdict.class_ in (None, drop.class_) and near and not graver

    return [
        replace(finding, level="note", next_step="The drop reported above accounts for this.")
        if finding.kind in VERDICT_KINDS and any(explains(drop, finding) for drop in drops)
        else finding
        for finding in findings
    ]
