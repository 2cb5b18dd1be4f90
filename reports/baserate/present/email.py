"""The email's subject and bodies: the report itself, small enough for any mail client."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from baserate import formatting as fmt
from baserate.judge.finding import Finding, became_note, few_of_each
from baserate.present import cards, overview, pending, templating
from baserate.present.contents.model import ModelDetail, ModelFigures
from baserate.present.contents.pending import Pending
from baserate.present.contents.report import ReportContents
from baserate.present.contents.source import SourceFigures

# Gmail clips near 102 KB. This leaves room under 80 KB for the transfer encoding.
MOST_BYTES = 68_000
# Findings of each status, and scorecards. The first that fits is used.
_BUDGETS = ((30, 8), (30, 4), (10, 8), (8, 5), (5, 3), (3, 1), (1, 0))
_TREND_POINTS, _TREND_HEIGHT = 14, 24
_SPARKS = "▁▂▃▄▅▆▇█"
_LEAST_SPAN = 0.1
_MOST_WORST = 3  # tags, classes or segment values
_TITLES = {"new": "New", "ongoing": "Ongoing", "resolved": "Resolved", "noted": "Now a note"}

Attachment = Literal["attached", "too large", "failed"]


@dataclass(frozen=True)
class Scorecard:
    """A model's card, with a small chart of its lead metric and its worst segment values."""

    card: cards.Card
    trend_title: str
    heights: list[int]  # in pixels; 0 where there is no figure
    sparks: str
    worst: str
    waiting: pending.PendingCard | None


def subject(report: ReportContents) -> str:
    """The report's level and headline, on one line."""
    resolved = sum(finding.status == "resolved" for finding in report.findings)
    others = [each for each in report.actionable if each is not report.top_finding]
    # An old alert leads the subject of an email that only a new warning caused, so the subject says that too.
    new = (
        sum(each.status == "new" for each in others)
        if report.top_finding and report.top_finding.status != "new"
        else 0
    )
    notes = {f"+{len(others):,} more": others, f"{new:,} new": new, f"{resolved:,} resolved": resolved}
    lead = f"{report.level.capitalize()}: " if report.actionable else ""
    more = f" ({', '.join(text for text, any_ in notes.items() if any_)})" if others or resolved else ""
    # Python decodes a MIME encoded word (=?...?=) in a header, which could put a line break back in.
    return fmt.one_line(f"{lead}{report.headline.removesuffix('.')}{more}").replace("=?", "= ?")


def bodies(
    report: ReportContents, attachment: Attachment = "attached", link: str | None = None
) -> tuple[str, str]:
    """The plain text and the HTML, showing as much as fits. `link` is the page's address."""
    for findings, models in _BUDGETS:
        values = _template_values(report, findings, models) | {"attachment": attachment, "link": link}
        html = templating.render("email/email.html.j2", **values)
        if len(html.encode("utf-8", "replace")) < MOST_BYTES:
            break
    return templating.render("email/email.txt.j2", **values), html


def _template_values(report: ReportContents, most_findings: int, most_models: int) -> dict[str, object]:
    top, groups = report.top_finding, []
    for status in _TITLES:
        own = [each for each in report.findings if _group_of(each) == status]
        if left := sum(each is not top for each in own):
            title = f"Also {status}" if top and top.status == status else _TITLES[status]
            others = [each for each in few_of_each(own) if each is not top]
            shown = [overview.item(report, each) for each in others[:most_findings]]
            groups.append({"status": status, "title": title, "shown": shown, "left_out": left - len(shown)})
    measured, sources = report.measured, []
    for section, source in measured[:most_models]:
        room = max(most_models // len(measured), 1)
        scorecards = [_scorecard(source, model, section.findings) for model in source.models[:room]]
        unjudged = [_waiting(source, each) for each in source.only_pending[:room]]
        sources.append(
            {
                "name": source.name,
                "scope": overview.scope(source),
                "compared_with": overview.compared_with(source),
                "scorecards": scorecards,
                "unjudged": unjudged,
                "notes": _notes([*(each.waiting for each in scorecards if each.waiting), *unjudged]),
            }
        )
    models = sum(len(source["scorecards"]) + len(source["unjudged"]) for source in sources)
    return {
        "report": report,
        "level_counts": overview.level_counts(report),
        "top": top and overview.item(report, top),
        "groups": groups,
        "sources": sources,
        "models_left_out": sum(len(each.models) + len(each.only_pending) for _, each in measured) - models,
        "notes": sum(finding.level == "note" for finding in report.findings),
    }


def _group_of(finding: Finding) -> str | None:
    """Its key in `_TITLES`. A note is listed only if the last report had it as an alert or a warning."""
    if finding.level == "note":
        return "noted" if became_note(finding) else None
    return finding.status


def _waiting(source: SourceFigures, model: Pending) -> pending.PendingCard:
    """Among several models, each keeps only its flag rate and its first estimate."""
    card = pending.card(source, model)
    is_alone = len(source.pending) == 1
    return card if is_alone else replace(card, traffic=card.traffic[1:], estimates=card.estimates[:1])


def _notes(waiting: Sequence[pending.PendingCard]) -> list[str]:
    """The notes on estimates, each once. One that holds for only some models names them."""
    models = defaultdict(list)
    for card in waiting:
        for note in card.notes:
            models[note].append(card.name)
    return [
        note if len(names) == len(waiting) else f"{fmt.listing(names)}: {note}"
        for note, names in models.items()
    ]


def _scorecard(source: SourceFigures, model: ModelFigures, findings: Sequence[Finding]) -> Scorecard:
    metric, detail = source.lead_metric, model.detail
    trend = detail.trends.get(metric.name) if detail else None
    values = trend.figures.value[-_TREND_POINTS:].tolist() if trend else []
    known = [value for value in values if not math.isnan(value)]
    card = cards.card(source, model, findings)
    parts = [
        _worst_tags(source, model),
        *([_worst_classes(detail), _worst_values(source, detail)] if detail else []),
    ]
    worst = " ".join(filter(None, parts if model.estimates is None else parts[2:]))
    waiting = _waiting(source, source.pending[model.name]) if model.name in source.pending else None
    if trend is None or len(known) < 2:
        return Scorecard(card, "", [], "", worst, waiting)
    # The bars span the figure's own range, but never so little that noise looks like a large change.
    span = max(max(known) - min(known), _LEAST_SPAN * (max(known) if metric.name == "cost" else 1)) or 1
    middle = (max(known) + min(known)) / 2
    first, last = metric.show(known[0]), metric.show(known[-1])
    places = [None if math.isnan(value) else 0.5 + (value - middle) / span for value in values]
    return Scorecard(
        card=card,
        trend_title=f"{metric.title} over {len(values)} {trend.calendar.unit}s: {first}\u00a0→\u00a0{last}",
        heights=[0 if place is None else 1 + round(place * _TREND_HEIGHT) for place in places],
        sparks="".join(" " if place is None else _SPARKS[round(place * 7)] for place in places),
        worst=worst,
        waiting=waiting,
    )


def _worst_tags(source: SourceFigures, model: ModelFigures) -> str:
    own = [(tag, each) for tag, each in source.worst_tags if each.name == model.name and each.cases]
    worst = [(tag.target, each.metrics["f1"].value) for tag, each in own[:_MOST_WORST]]
    worst.sort(key=lambda each: each[1])
    named = [f"{fmt.label(fmt.name(tag, 48))} (F1 {fmt.percent(f1, 0)})" for tag, f1 in worst]
    return f"Worst tags: {fmt.listing(named)}." if named else ""


def _worst_classes(detail: ModelDetail) -> str:
    """Among more than two, names the classes whose recall is surely the lowest."""
    found = [(each.label, each.metrics["recall"]) for each in detail.classes if each.support]
    worst = sorted(found, key=lambda each: each[1].high)[: min(_MOST_WORST, len(found) - 1)]
    worst.sort(key=lambda each: each[1].value)
    named = [f"{fmt.label(fmt.name(label, 48))} ({fmt.percent(figure.value, 0)})" for label, figure in worst]
    return f"Lowest recall: {fmt.listing(named)}." if len(found) > 2 else ""


def _worst_values(source: SourceFigures, detail: ModelDetail) -> str:
    """Names the segment values whose whole interval is worse than their model's figure."""
    metric = source.lead_metric
    worse = sorted((each for each in detail.values if each.shortfall > 0), key=lambda each: -each.shortfall)
    worst = worse[:_MOST_WORST]
    worst.sort(key=lambda each: each.metrics[metric.name].value, reverse=metric.lower_is_better)
    figures = [(each, metric.show(each.metrics[metric.name].value)) for each in worst]
    named = [f"{fmt.name(each.segment)} {fmt.name(each.value, 48)} ({figure})" for each, figure in figures]
    return f"Worst {metric.in_sentence}: {fmt.listing(named)}." if named else ""
