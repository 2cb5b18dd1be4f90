"""Gathers what the HTML page shows, and renders it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import date

from baserate import formatting as fmt
from baserate import resources
from baserate.judge.assessment import Assessment
from baserate.present import cards, changes, confusion, heat, overview, templating, text, tradeoff, trends
from baserate.present.charts import Chart
from baserate.present.report import Report, Section
from baserate.present.segments import MOST_MODELS, models_worst_first
from baserate.store.checks import reasons
from baserate.version import __version__

_IN_VIEW = 6  # findings; the rest are folded away
_MOST_FINDINGS = 100
_MOST_IN_OVERVIEW = 200
_OPEN_CARDS = 3


@dataclass(frozen=True)
class ModelPart:
    card: cards.Card
    is_open: bool
    confusion: confusion.Confusion
    trends: list[Chart]
    segments: list[heat.SegmentTable]
    scores: tradeoff.Tradeoff | None
    scores_open: bool
    score_trends: list[Chart]


@dataclass(frozen=True)
class SourcePart:
    name: str
    scope: str
    compared_with: str
    lead: str
    cards: list[cards.Card]
    models: list[ModelPart]
    models_left_out: int
    heat_days: str
    coverage: Chart | None
    changes: object
    rows: dict[str, int]
    reasons: str
    period: str
    sql: str


def render(report: Report) -> str:
    items = [overview.item(report, finding) for finding in report.findings]
    loud = [each for each in items if each.finding.is_loud and each.finding is not report.lead]
    notes = [each for each in items if each.level == "note"]
    return templating.render(
        "page/report.html.j2",
        report=report,
        version=__version__,
        tally=text.tally(report),
        lead=report.lead and overview.item(report, report.lead),
        loud=loud[:_IN_VIEW],
        more=_capped(loud[_IN_VIEW:]),
        resolved=_capped([each for each in items if each.level == "resolved"]),
        notes=_capped(notes),
        sources=[_source(report, each, each.assessment) for each in report.sections if each.assessment],
    )


def index(nights: Sequence[tuple[date, str, str]], kept: Collection[date]) -> str:
    return templating.render("page/index.html.j2", nights=nights, kept=kept)


def in_frame(page: str) -> str:
    """For a notebook, whose styles and the page's must not meet."""
    return templating.render("page/frame.html.j2", page=page)


def _capped(items: list[overview.Item]) -> dict[str, object]:
    return {
        "shown": items[:_MOST_FINDINGS],
        "count": len(items),
        "left_out": max(len(items) - _MOST_FINDINGS, 0),
    }


def _source(report: Report, section: Section, a: Assessment) -> SourcePart:
    shown = [
        cards.card(section, a, model) for model in models_worst_first(a, section.findings)[:_MOST_IN_OVERVIEW]
    ]
    days = heat.heat_days(a)
    return SourcePart(
        name=a.name,
        scope=overview.scope(a),
        compared_with=overview.compared_with(a),
        lead=a.lead.title,
        cards=shown,
        models=[
            _model(section, a, card, _starts_open(place, card), place == 0)
            for place, card in enumerate(shown[:MOST_MODELS])
        ],
        models_left_out=len(a.models) - len(shown),
        heat_days=fmt.days(days[0], days[-1]) if days else "",
        coverage=trends.coverage(a),
        changes=changes.view(section),
        rows=a.fates.to_dict(),
        reasons=reasons(a.fates.reasons),
        period=overview.period(a),
        sql=_reproducing_sql(a) if report.nightly and a.models else "",
    )


def _starts_open(place: int, card: cards.Card) -> bool:
    return place == 0 or (place < _OPEN_CARDS and card.level in ("alert", "warning"))


def _model(section: Section, a: Assessment, card: cards.Card, is_open: bool, is_first: bool) -> ModelPart:
    scoring = a.scores.get(card.model)
    return ModelPart(
        card=card,
        is_open=is_open,
        confusion=confusion.confusion(a, card.model),
        trends=trends.model_trends(section, a, card.model),
        segments=heat.segment_tables(section, a, card.model),
        scores=tradeoff.tradeoff(a, scoring) if scoring else None,
        scores_open=is_first,
        score_trends=trends.score_trends(section, a, card.model) if scoring else [],
    )


def _reproducing_sql(a: Assessment) -> str:
    size = "weight" if a.plan.columns.weight else "n"
    days = {"first": a.window.days[0], "last": a.window.last}
    return resources.sql("store/reproduce", source=a.name, size=size, binary=a.positive is not None, **days)
