"""One source's section of a report."""

from collections.abc import Sequence

import numpy as np

from baserate.data.keys import SliceKey
from baserate.judge.assessment import Assessment
from baserate.judge.caveats import caveats
from baserate.judge.changes import candidates, sudden
from baserate.judge.finding import SEVERITY, Finding
from baserate.judge.segments import gaps
from baserate.measure.binary import bounds
from baserate.measure.slices import METRICS
from baserate.present.assemble import details, pending, segments
from baserate.present.assemble.slices import slice_table
from baserate.present.assemble.trends import evidence
from baserate.present.assemble.trends import models as model_trends
from baserate.present.contents.model import Cells, ModelDetail, ModelFigures
from baserate.present.contents.report import Section
from baserate.present.contents.source import Minimums, SourceFigures

MOST_IN_DETAIL = 24  # models
_MOST_COMPARED = 100


def build_section(a: Assessment, findings: list[Finding]) -> Section:
    """The section for an assessment and the findings that the rules made of it."""
    names = _models_worst_first(a, findings)
    detailed = details.of_models(a, names[:MOST_IN_DETAIL], findings)
    of_models = sorted((each for each in a.comparisons if not each.of_versions), key=lambda each: -each.gain)
    doubts = caveats(a, findings)
    titles = {each.model: each.title for each in reversed(doubts)}
    models = [_model(a, name, detailed.get(name), titles.get(name)) for name in names]
    figures = SourceFigures(
        name=a.source.name,
        positive=a.source.positive,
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
        compared=model_trends.to_compare(a, names[:_MOST_COMPARED]),
        coverage=model_trends.of_coverage(a),
        segment_metrics=segments.shown_metrics(a),
        evidence=evidence.of_findings(a, findings),
        minimums=Minimums(gaps.FEWEST_ROWS, sudden.FEWEST_DAYS, candidates.FEWEST_BASELINE_CASES),
    )
    run = a.counts.run
    rejected = run.rejected if run and (a.row_totals.reasons or run.set_aside) else ()
    return Section(a.source.name, findings, figures, rejected=list(rejected), caveats=doubts)


def _models_worst_first(a: Assessment, findings: Sequence[Finding]) -> list[str]:
    """By their most severe open finding, then by the lead metric."""
    severity: dict[str | None, int] = {}
    for finding in findings:
        if finding.is_actionable:
            severity[finding.model] = max(severity.get(finding.model, 0), SEVERITY[finding.level])
    bad = segments.badness(a)
    return sorted(a.models, key=lambda model: (-severity.get(model, 0), -bad[a.models[model]]))


def _model(a: Assessment, name: str, detail: ModelDetail | None, caveat: str | None) -> ModelFigures:
    slices, i, scores = a.slices, a.models[name], a.scores.get(name)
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
    if a.source.positive is not None:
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
        verdict=a.verdicts.names[i],
        caveat=caveat,
        imbalanced=bool(a.verdicts.imbalanced[i]),
        largest_class=slices.label(int(a.verdicts.largest_class[i])),
        cells=cells,
        metrics={**metrics, **{each: a.figure(name, each) for each in (scores.metrics if scores else ())}},
        changes=changes,
        bounds=possible,
        lacks_labels=bool(slices.lacks_labels()[i]),
        estimates=bias.estimates if bias else None,
        labels_to_halve_recall=a.labels_to_halve_recall(name),
        thresholds=[
            each._replace(point=None) if bias else each for each in (scores.best_for_aims if scores else ())
        ],
        recommended_threshold=policy.scores.recommendation.threshold if policy else None,
        own_thresholds={
            (key.segment, key.value): point.threshold
            for key, point in (policy.scores.own_thresholds.items() if policy else ())
        },
        detail=detail,
    )
