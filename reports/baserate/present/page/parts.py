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
from baserate.present.page import anchors, compare, confusion, gaps, model_trends, segments, thresholds
from baserate.present.page.charts import Chart

_MOST_OWN_FINDINGS = 5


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
    card: cards.Card
    findings: list[tuple[str, Finding]]  # the open ones, each with its anchor
    detail: ModelDetail
    is_open: bool
    confusion: confusion.Confusion
    trends: list[Chart]
    pending: PendingPart | None
    segments: segments.SegmentTable | None
    gaps: gaps.GapTable
    untested: str
    scores: thresholds.ScorePanel | None
    scores_open: bool
    score_trends: list[Chart]


@dataclass(frozen=True)
class SourcePart:
    """One source."""

    anchor: str
    figures: SourceFigures
    scope: str
    used: list[tuple[str, str]]
    unused: list[Finding]
    period: str
    compared_with: str
    cards: list[tuple[str, cards.Card]]  # the overview, each with its model's anchor
    comparer: compare.Comparer | None
    models: list[ModelPart]
    unjudged: list[PendingPart]  # the models that have only provisional labels, or none
    coverage: Chart | None
    sql: str

    def anchors(self) -> Iterator[str]:
        """All that can be linked to within it."""
        yield from (self.anchor, *(anchor for anchor, _ in self.cards))
        yield from (each.anchor for each in self.unjudged)
        for model in self.models:
            yield from [f"{model.anchor}/thresholds"] if model.scores else []
            yield from (row.anchor for row in (model.segments.rows if model.segments else ()))


def source_part(section: Section, source: SourceFigures, nightly: bool, limits: Limits) -> SourcePart:
    """The part for one source that did not fail."""
    listed = {
        each.name: cards.card(source, each, section.findings) for each in source.models[: limits.listed]
    }
    is_corrected = any(model.estimates for model in source.models)  # by the page alone, not in the store
    return SourcePart(
        anchor=anchors.of_slice(source.name),
        figures=source,
        scope=overview.scope(source),
        used=overview.used(source),
        unused=[each for each in section.findings if each.level == "note" and "flags" in each.details],
        period=overview.period(source),
        compared_with=overview.compared_with(source),
        cards=[(anchors.of_slice(source.name, name), card) for name, card in listed.items()],
        comparer=compare.comparer(source, list(listed)[: limits.compared]),
        models=[
            _model(section, source, model, model.detail, listed[model.name], is_first=rank == 0)
            for rank, model in enumerate(source.models[: limits.in_detail])
            if model.detail
        ],
        unjudged=[_pending(source, each) for each in source.only_pending[: limits.in_detail]],
        coverage=model_trends.alone(source, source.coverage) if source.coverage else None,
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
    findings = [each for each in section.findings if each.model == model.name and each.is_actionable]
    waiting = source.pending.get(model.name)
    return ModelPart(
        anchor=anchors.of_slice(source.name, model.name),
        card=card,
        findings=[(anchors.of_finding(each), each) for each in findings[:_MOST_OWN_FINDINGS]],
        detail=detail,
        is_open=is_first,
        confusion=confusion.confusion(source, detail),
        trends=model_trends.of_metrics(source, detail),
        pending=_pending(source, waiting) if waiting else None,
        segments=segments.segment_table(source, model.name, detail, findings),
        gaps=gaps.gap_table(detail.gaps),
        untested=fmt.listing(map(fmt.label, detail.untested), most=3),
        scores=thresholds.score_panel(source, model, detail.scores) if detail.scores else None,
        scores_open=is_first,
        score_trends=model_trends.of_scores(source, detail),
    )


def _pending(source: SourceFigures, waiting: Pending) -> PendingPart:
    anchor = anchors.of_slice(source.name, waiting.name)
    return PendingPart(anchor, pending.card(source, waiting), model_trends.of_traffic(source, waiting))


def _reproducing_sql(source: SourceFigures) -> str:
    size, binary = "weight" if source.weighted else "n", source.positive is not None
    days = {"first": source.window.days[0], "last": source.window.last}
    return resources.sql("store/reproduce", source=source.name, size=size, binary=binary, **days)
