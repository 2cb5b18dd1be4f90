"""One source's section of a report."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from baserate.data.caveat import Caveat
from baserate.data.keys import SliceKey
from baserate.judge.assessment import Assessment
from baserate.judge.caveats import caveats
from baserate.judge.changes import candidates, sudden
from baserate.judge.finding import SEVERITY, Finding, worst_first
from baserate.judge.segments import gaps
from baserate.measure.binary import bounds
from baserate.measure.slices import METRICS
from baserate.present.assemble import details, pending, scores, segments
from baserate.present.assemble.slices import slice_table
from baserate.present.assemble.trends import evidence
from baserate.present.assemble.trends import models as model_trends
from baserate.present.contents.model import Cells, ClassScoreFigures, ModelDetail, ModelFigures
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
    all_doubts = [caveat for own in doubts.values() for caveat in own]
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
    """`names` are the models in their order, and `in_detail` those to draw."""
    names, is_whole = names or _models_worst_first(a, findings), a.source.target is None
    class_scores = {name: scores.of_each_class(a, name) for name in names}
    detailed = details.of_models(a, in_detail, findings, class_scores)
    of_models = sorted((each for each in a.comparisons if not each.of_versions), key=lambda each: -each.gain)
    titles = {each.model: each.title for each in reversed(doubts)}
    models = [_model(a, name, detailed.get(name), titles.get(name), class_scores[name]) for name in names]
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
    """That of each model's most severe open finding."""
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


def _model(
    a: Assessment,
    name: str,
    detail: ModelDetail | None,
    caveat: str | None,
    class_scores: Mapping[str, ClassScoreFigures],
) -> ModelFigures:
    slices, i, own_scores = a.slices, a.models[name], a.scores.get(name)
    metrics = {each.name: slices[each.name].at(i) for each in slices.metrics}
    changes, bias, previous = {}, a.biases.get(name), slices.find(SliceKey(name), "previous")
    was_biased = a.history.biased_days.any_before(name, a.window.first, a.window.length)
    if previous is not None and not (bias or was_biased):
        differences = {
            each: figure.value - slices[each].at(previous).value for each, figure in metrics.items()
        }
        changes = {each: size for each, size in differences.items() if not np.isnan(size)}
    policy = a.policy(name)
    cells, unlabelled, possible = None, a.unlabelled.get(name), {}
    if a.source.positive is not None and not a.source.is_of_all_tags:
        cells = Cells(*(float(getattr(slices.matrices.binary, cell).weight[i]) for cell in Cells._fields))
        if unlabelled and unlabelled.flagged + unlabelled.unflagged and not a.source.is_sampled:
            possible = bounds(cells.tp, cells.fp, cells.fn, unlabelled.flagged, unlabelled.unflagged)
            possible = {
                each: ends for each, ends in possible.items() if not (bias and each in bias.estimates)
            }
    return ModelFigures(
        name=name,
        rows=float(slices.matrices.all.rows[i]),
        all_rows=float(a.row_totals.by_model[name]),
        answers=slices.answers_of(i) if slices.answers else None,
        verdict=a.verdicts.names[i],
        caveat=caveat,
        imbalanced=bool(a.verdicts.imbalanced[i]),
        largest_class=slices.label(int(a.verdicts.largest_class[i])),
        cells=cells,
        metrics=metrics | a.score_figures(name),
        changes=changes,
        bounds=possible,
        lacks_labels=bool(slices.lacks_labels()[i]),
        estimates=({} if a.source.is_of_all_tags else bias.estimates) if bias else None,
        labels_to_halve_recall=a.labels_to_halve_recall(name),
        thresholds=[
            each._replace(point=None) if bias else each
            for each in (own_scores.best_for_aims if own_scores else ())
        ],
        recommended_threshold=policy.scores.recommendation.threshold if policy else None,
        own_thresholds={
            (key.segment, key.value): point.threshold
            for key, point in (policy.scores.own_thresholds.items() if policy else ())
        },
        class_scores=class_scores,
        confidence_cut=a.confidence_cut(name),
        detail=detail,
    )
