"""Gathers what the page shows, and renders it."""

from dataclasses import dataclass

from baserate import formatting as fmt
from baserate import resources
from baserate.judge.finding import Finding
from baserate.present import cards, overview, pending, templating
from baserate.present.contents.model import ModelDetail, ModelFigures
from baserate.present.contents.pending import Pending
from baserate.present.contents.report import ReportContents, Section
from baserate.present.contents.source import SourceFigures
from baserate.present.page import confusion, gaps, segments, thresholds, trends
from baserate.present.page.charts import Chart
from baserate.version import __version__

_IN_VIEW = 6  # findings; the rest are folded away
_MOST_FINDINGS = 100
_MOST_IN_OVERVIEW = 200  # models
_MOST_UNJUDGED = 24
_OPEN_CARDS = 3


@dataclass(frozen=True)
class PendingPart:
    """What the template needs for one model's provisional days."""

    card: pending.PendingCard
    charts: list[Chart]


@dataclass(frozen=True)
class ModelPart:
    """What the template needs for one model's card."""

    card: cards.Card
    detail: ModelDetail
    is_open: bool
    confusion: confusion.Confusion
    trends: list[Chart]
    pending: PendingPart | None
    segments: list[segments.SegmentTable]
    gaps: gaps.GapTable
    untested: str
    scores: thresholds.ScorePanel | None
    scores_open: bool
    score_trends: list[Chart]


@dataclass(frozen=True)
class SourcePart:
    """What the template needs for one source."""

    figures: SourceFigures
    scope: str
    used: list[tuple[str, str]]
    unused: list[Finding]
    period: str
    compared_with: str
    cards: list[cards.Card]
    models: list[ModelPart]
    unjudged: list[PendingPart]  # the models that have only provisional labels, or none
    heat_days: str
    coverage: Chart | None
    sql: str


def report(contents: ReportContents, template: str = "page/report.html.j2", **more: object) -> str:
    """A report as one self-contained page. Another `template` extends the usual one, and is given `more`."""
    items, top = [overview.item(contents, finding) for finding in contents.findings], contents.top_finding
    others = [each for each in items if each.finding.is_actionable and each.finding is not top]
    return templating.render(
        template,
        **more,
        report=contents,
        version=__version__,
        level_counts=overview.level_counts(contents),
        top=top and overview.item(contents, top),
        in_view=others[:_IN_VIEW],
        more=_capped(others[_IN_VIEW:]),
        resolved=_capped([each for each in items if each.level == "resolved"]),
        notes=_capped([each for each in items if each.level == "note"]),
        sources=[_source(section, source, contents.nightly) for section, source in contents.measured],
    )


def in_frame(page: str) -> str:
    """A page within an iframe, so that its styles and a notebook's do not affect each other."""
    return templating.render("page/frame.html.j2", page=page)


def _capped(items: list[overview.Item]) -> dict[str, object]:
    return {"shown": items[:_MOST_FINDINGS], "count": len(items), "left_out": len(items[_MOST_FINDINGS:])}


def _source(section: Section, source: SourceFigures, nightly: bool) -> SourcePart:
    shown = [cards.card(source, model, section.findings) for model in source.models[:_MOST_IN_OVERVIEW]]
    days = source.heat_days
    is_corrected = any(model.estimates for model in source.models)  # by the page alone, not in the store
    return SourcePart(
        figures=source,
        scope=overview.scope(source),
        used=overview.used(source),
        unused=[each for each in section.findings if each.level == "note" and "flags" in each.details],
        period=overview.period(source),
        compared_with=overview.compared_with(source),
        cards=shown,
        models=[
            _model(section, source, model, model.detail, shown[rank], rank)
            for rank, model in enumerate(source.models)
            if model.detail
        ],
        unjudged=[_pending(source, each) for each in source.only_pending[:_MOST_UNJUDGED]],
        heat_days=fmt.days(days[0], days[-1]) if days else "",
        coverage=trends.coverage(source),
        sql=_reproducing_sql(source) if nightly and source.models and not is_corrected else "",
    )


def _model(
    section: Section,
    source: SourceFigures,
    model: ModelFigures,
    detail: ModelDetail,
    card: cards.Card,
    rank: int,
) -> ModelPart:
    findings = [finding for finding in section.findings if finding.model == model.name]
    waiting = source.pending.get(model.name)
    return ModelPart(
        card=card,
        detail=detail,
        is_open=rank == 0 or (rank < _OPEN_CARDS and card.level in ("alert", "warning")),
        confusion=confusion.confusion(source, detail),
        trends=trends.model_trends(source, detail, waiting),
        pending=_pending(source, waiting) if waiting else None,
        segments=segments.segment_tables(source, detail, findings),
        gaps=gaps.gap_table(detail.gaps),
        untested=fmt.listing(map(fmt.label, detail.untested), most=3),
        scores=thresholds.score_panel(source, model, detail.scores) if detail.scores else None,
        scores_open=rank == 0,
        score_trends=trends.score_trends(source, detail.scores.daily) if detail.scores else [],
    )


def _pending(source: SourceFigures, waiting: Pending) -> PendingPart:
    return PendingPart(pending.card(source, waiting), trends.traffic(source, waiting))


def _reproducing_sql(source: SourceFigures) -> str:
    size, binary = "weight" if source.weighted else "n", source.positive is not None
    days = {"first": source.window.days[0], "last": source.window.last}
    return resources.sql("store/reproduce", source=source.name, size=size, binary=binary, **days)
