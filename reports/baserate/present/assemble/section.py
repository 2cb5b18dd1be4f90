"""One source's section of a report."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from baserate.data.caveat import Caveat
from baserate.judge.assessment import Assessment
from baserate.judge.caveats import caveats
from baserate.judge.changes import candidates, sudden
from baserate.judge.finding import SEVERITY, Finding, worst_first
from baserate.judge.segments import gaps
from baserate.measure.slices import METRICS
from baserate.present.assemble import details, pending, scores, segments
from baserate.present.assemble.models import model_figures
from baserate.present.assemble.slices import slice_table
from baserate.present.assemble.trends import evidence
from baserate.present.assemble.trends import models as model_trends
from baserate.present.contents.report import Section
from baserate.present.contents.source import Minimums, SourceFigures, TagFigures

MOST_IN_DETAIL = 24  # models
_MOST_COMPARED = 100
_TAGS_IN_DETAIL = 8

Judged = tuple[Assessment, list[Finding]]


def build_section(a: Assessment, findings: list[Finding], tags: Sequence[Judged] = ()) -> Section:
    """The section for an assessment and the findings that the rules made of it; and the same for each tag."""
    every = worst_first([*findings, *(finding for _, own in tags for finding in own)]) if tags else findings
    ranked = _tags_worst_first(tags)
    places = {tag: place for place, (tag, _) in reversed(list(enumerate(ranked)))}
    tags = sorted(tags, key=lambda each: places.get(each[0].source.target, len(ranked)))
    doubts = {each.source.target: caveats(each, own) for each, own in [(a, findings), *tags]}
    # A model that has no labels at all is not said to lack them for each tag too.
    all_doubts = [
        each for tag, own in doubts.items() for each in own if tag is None or each.model in a.models
    ]
    of_tags = {}
    for each, own in tags:
        in_detail = [model for tag, model in ranked[:_TAGS_IN_DETAIL] if tag == each.source.target]
        of_tags[each.source.target] = _figures(each, own, doubts[each.source.target], in_detail)
    models = {(tag, model.name): model for tag, own in of_tags.items() for model in own.models}
    names = _models_worst_first(a, every)
    figures = replace(
        _figures(a, findings, all_doubts, names[:MOST_IN_DETAIL], names),
        evidence=evidence.of_findings([a, *(each for each, _ in tags)], every),
        tags=list(of_tags.values()),
        worst_tags=[TagFigures(of_tags[tag], models[tag, model]) for tag, model in ranked],
    )
    run = a.counts.run
    rejected = run.rejected if run and (a.row_totals.reasons or run.set_aside) else ()
    return Section(a.source.name, every, figures, rejected=list(rejected), caveats=all_doubts)


def _figures(
    a: Assessment,
    findings: Sequence[Finding],
    doubts: Sequence[Caveat],
    in_detail: Sequence[str],
    names: Sequence[str] = (),
) -> SourceFigures:
    """The figures of a source or a tag. `names` are its models in order, and `in_detail` those to draw."""
    names, is_whole = names or _models_worst_first(a, findings), a.source.target is None
    class_scores = {name: scores.of_each_class(a, name) for name in names}
    detailed = details.of_models(a, in_detail, findings, class_scores)
    of_models = sorted((each for each in a.comparisons if not each.of_versions), key=lambda each: -each.gain)
    titles = {each.model: each.title for each in reversed(doubts)}
    models = [
        model_figures(a, name, detailed.get(name), titles.get(name), class_scores[name]) for name in names
    ]
    return SourceFigures(
        name=a.source.name,
        positive=None if a.source.is_of_all_tags else a.source.positive,
        is_of_all_tags=a.source.is_of_all_tags,
        target=a.source.target,
        inputs=a.source.inputs,
        dated=a.source.dated,
        weighted=bool(a.source.columns.weight) or a.source.is_sampled,
        is_estimated=a.is_estimated,
        window=a.window,
        has_previous_period=any(model.changes for model in models),
        row_totals=a.row_totals,
        metrics={name: metric.info for name, metric in METRICS.items()},
        lead_metric=a.lead_metric.info,
        goals=a.objectives.goal,
        beta=a.objectives.beta,
        top_k=a.source.tasks.top_k,
        slices=slice_table(a),
        models=models,
        pending=pending.of_models(a),
        comparisons=[details.summary_of(each) for each in of_models],
        compared=model_trends.to_compare(a, names[:_MOST_COMPARED]) if is_whole else {},
        label_share=model_trends.of_labelled_rows(a) if is_whole else None,
        segment_metrics=segments.shown_metrics(a),
        evidence={},
        minimums=Minimums(gaps.FEWEST_ROWS, sudden.FEWEST_DAYS, candidates.FEWEST_BASELINE_CASES),
    )


def _severities(findings: Sequence[Finding]) -> Counter[str | None]:
    """The severity of each model's worst open finding."""
    found = Counter[str | None]()
    for finding in findings:
        if finding.is_actionable:
            found[finding.model] = max(found[finding.model], SEVERITY[finding.level])
    return found


def _tags_worst_first(tags: Sequence[Judged]) -> list[tuple[str | None, str]]:
    """Each tag and model: by its most severe open finding, then by the high end of its F1's interval."""
    ranks: dict[tuple[str | None, str], tuple[int, float]] = {}
    for a, findings in tags:
        severity, best = _severities(findings), np.nan_to_num(a.slices["f1"].high, nan=np.inf)
        ranks |= {(a.source.target, model): (-severity[model], best[i]) for model, i in a.models.items()}
    return sorted(ranks, key=ranks.__getitem__)


def _models_worst_first(a: Assessment, findings: Sequence[Finding]) -> list[str]:
    """By their most severe open finding, then by the lead metric."""
    severity, bad = _severities(findings), segments.badness(a)
    return sorted(a.models, key=lambda model: (-severity[model], -bad[a.models[model]]))
