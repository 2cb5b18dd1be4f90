"""What the templates need for each source and model."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from baserate import formatting as fmt
from baserate import resources
from baserate.judge.finding import Finding
from baserate.present import cards, overview, pending
from baserate.present.contents.model import ModelDetail, ModelFigures
from baserate.present.contents.pending import Pending
from baserate.present.contents.report import Section
from baserate.present.contents.source import SourceFigures
from baserate.present.page import (
    anchors,
    compare,
    confidence,
    confusion,
    gaps,
    model_trends,
    segments,
    tags,
    thresholds,
)
from baserate.present.page.charts import Chart

_MOST_OWN_FINDINGS = 5
_OF_CLASS_SCORES = {
    "roc_auc_macro": "How well a class's score ranks, averaged over the classes. Guessing scores 0.5.",
    "roc_auc_weighted": "The same, with large classes counting more.",
    "average_precision_macro": "A class's precision over all thresholds, averaged over the classes.",
    "top_k_accuracy": "How often the true class has one of so many highest scores.",
    "log_loss": "Lower is better. It is high if true classes get scores near 0.",
}


class Limits(NamedTuple):
    """How much a page shows of each source."""

    in_detail: int  # models
    listed: int  # models in the overview
    compared: int  # models
    findings: int  # in each folded list of the whole page


@dataclass(frozen=True)
class PendingPart:
    """One model's provisional days."""

    anchor: str
    card: pending.PendingCard
    charts: list[Chart]


@dataclass(frozen=True)
class ModelPart:
    """One model's card."""

    anchor: str
    source: SourceFigures  # the source's, or its tag's
    card: cards.Card
    findings: list[tuple[str, Finding]]  # the open ones, each with its anchor
    detail: ModelDetail
    is_open: bool
    confusion: confusion.Confusion
    trends: list[Chart]
    pending: PendingPart | None
    segments: segments.SegmentTable | None
    gaps: gaps.GapTable
    untested: str  # the classes with too little history to test for a regression
    scores: thresholds.ScorePanel | None
    scores_anchor: str
    score_trends: list[Chart]
    class_tiles: list[cards.Tile]  # the figures of its scores for each class
    class_panels: list[tuple[str, str, thresholds.ScorePanel]]  # anchor, class, panel
    confidence: confidence.ConfidencePanel | None
    tags: tags.TagTable | None


@dataclass(frozen=True)
class SourcePart:
    """One source."""

    anchor: str
    figures: SourceFigures
    scope: str
    used: list[tuple[str, str]]  # each role and filter, with its columns or value
    unused: list[Finding]  # the notes that suggest flags, such as for a column that was not used
    period: str
    compared_with: str
    cards: list[tuple[str, cards.Card]]  # the overview, each with its model's anchor
    comparer: compare.Comparer | None
    models: list[ModelPart]
    tags: list[ModelPart]  # the worst few
    unjudged: list[PendingPart]  # the models that have only provisional labels, or none
    label_share: Chart | None
    sql: str

    def anchors(self) -> Iterator[str]:
        """All that can be linked to within it."""
        yield from (self.anchor, *(anchor for anchor, _ in self.cards))
        yield from (each.anchor for each in self.unjudged)
        for model in (*self.models, *self.tags):
            yield from (model.anchor, *(anchor for anchor, *_ in model.class_panels))
            yield from (row.anchor for row in (model.tags.rows if model.tags else ()))
            yield from [model.scores_anchor] if model.scores else []
            yield from (row.anchor for row in (model.segments.rows if model.segments else ()))


def source_part(section: Section, source: SourceFigures, nightly: bool, limits: Limits) -> SourcePart:
    """The part for one source that did not fail."""
    listed = {
        each.name: cards.card(source, each, section.findings) for each in source.models[: limits.listed]
    }
    is_corrected = any(model.estimates for model in source.models)  # by the page alone, not in the store
    return SourcePart(
        anchor=anchors.of_source(source.name),
        figures=source,
        scope=overview.scope(source),
        used=overview.used(source),
        unused=[each for each in section.findings if each.level == "note" and "flags" in each.details],
        period=overview.period(source),
        compared_with=overview.compared_with(source),
        cards=[(anchors.of_model(source.name, name), card) for name, card in listed.items()],
        comparer=compare.comparer(source, list(listed)[: limits.compared]),
        models=[
            _model(section, source, model, model.detail, listed[model.name], is_first=rank == 0)
            for rank, model in enumerate(source.models[: limits.in_detail])
            if model.detail
        ],
        tags=[
            _model(
                section, tag, model, model.detail, cards.card(tag, model, section.findings), is_first=False
            )
            for tag, model in source.worst_tags
            if model.detail
        ],
        unjudged=[_pending(source, each) for each in source.only_pending[: limits.in_detail]],
        label_share=model_trends.alone(source, source.label_share) if source.label_share else None,
        sql=_reproducing_sql(source) if nightly and source.models and not is_corrected else "",
    )


def _model(
    section: Section,
    source: SourceFigures,
    model: ModelFigures,
    detail: ModelDetail,
    card: cards.Card,
    is_first: bool,
) -> ModelPart:
    findings = cards.own_findings(source, model, section.findings)
    waiting = source.pending.get(model.name)
    return ModelPart(
        anchor=anchors.of_model(source.name, model.name, source.target),
        source=source,
        card=card,
        findings=[(anchors.of_finding(each.id), each) for each in findings[:_MOST_OWN_FINDINGS]],
        detail=detail,
        is_open=is_first,
        confusion=confusion.confusion(source, detail),
        trends=model_trends.of_metrics(source, detail),
        pending=_pending(source, waiting) if waiting else None,
        segments=segments.segment_table(source, model.name, detail, findings),
        gaps=gaps.gap_table(detail.gaps),
        untested=fmt.listing(map(fmt.label, detail.untested), most=3),
        scores=thresholds.score_panel(source, detail.scores) if detail.scores else None,
        scores_anchor=anchors.of_thresholds(source.name, model.name, source.target),
        score_trends=model_trends.of_scores(source, detail),
        class_tiles=[
            cards.tile(source, model, name, about=text)
            for name, text in _OF_CLASS_SCORES.items()
            if name in model.metrics
        ],
        class_panels=[
            (
                anchors.of_class_score(source.name, model.name, each.positive),
                fmt.name(each.positive),
                thresholds.score_panel(source, each),
            )
            for each in detail.class_scores
        ],
        confidence=confidence.confidence_panel(source, model, detail.confidence)
        if detail.confidence
        else None,
        tags=tags.tag_table(source, model.name, section.findings) if source.is_of_all_tags else None,
    )


def _pending(source: SourceFigures, waiting: Pending) -> PendingPart:
    anchor = anchors.of_model(source.name, waiting.name, source.target)
    return PendingPart(anchor, pending.card(source, waiting), model_trends.of_traffic(source, waiting))


def _reproducing_sql(source: SourceFigures) -> str:
    size, keys = "weight" if source.weighted else "n", "model, target" if source.is_of_all_tags else "model"
    binary = source.positive is not None or source.is_of_all_tags
    first, last = source.window.days[0], source.window.last
    days = {"first": first, "last": last, "has_gaps": len(source.window.days) <= (last - first).days}
    return resources.sql("store/reproduce", source=source.name, size=size, keys=keys, binary=binary, **days)
