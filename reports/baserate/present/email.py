"""The email: the report itself, small enough for any mail client, with the full page attached."""

import math
from dataclasses import dataclass
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import formatdate, make_msgid, parseaddr

from baserate import formatting as fmt
from baserate.judge.assessment import Assessment
from baserate.present import cards, heat, overview, templating, text, trends
from baserate.present.report import Report, Section
from baserate.present.segments import models_worst_first

# Gmail clips near 102 KB. This leaves room under 80 KB for the transfer encoding.
MOST_BYTES = 68_000
_BUDGETS = ((10, 8), (8, 5), (5, 3), (3, 1), (1, 0))  # findings of each status, and scorecards
_TREND_DAYS, _TREND_HEIGHT = 14, 24
_SPARKS = "▁▂▃▄▅▆▇█"
_LEAST_SPAN = 0.1


@dataclass(frozen=True)
class Scorecard:
    card: cards.Card
    trend_title: str
    heights: list[int]  # in pixels; 0 for a day with no figure
    sparks: str
    worst: str


def subject(report: Report) -> str:
    resolved = sum(finding.status == "resolved" for finding in report.findings)
    others = len(report.loud) - 1
    lead = f"{report.level.capitalize()}: " if report.loud else ""
    more = f" (+{others:,} more)" if others > 0 else f" ({resolved:,} resolved)" if resolved else ""
    # Python decodes an encoded word in a header's value, which could bring a line break back.
    return fmt.one_line(f"{lead}{report.headline.removesuffix('.')}{more}").replace("=?", "= ?")


def compose(report: Report, sender: str, recipients: list[str]) -> EmailMessage:
    message = EmailMessage(policy=SMTP)
    message["Subject"] = subject(report)
    message["From"] = sender
    message["To"] = ", ".join(recipients)
    message["Date"] = formatdate(usegmt=True)
    domain = parseaddr(sender)[1].rpartition("@")[2]
    message["Message-ID"] = make_msgid(domain=domain if domain.isascii() and domain else "baserate.invalid")
    message["Auto-Submitted"] = "auto-generated"
    plain, html = bodies(report)
    message.set_content(plain, cte="quoted-printable")
    message.add_alternative(html, subtype="html", cte="quoted-printable")
    message.add_attachment(
        report.to_html(), subtype="html", filename=f"report-{report.date}.html", cte="base64"
    )
    return message


def bodies(report: Report) -> tuple[str, str]:
    """The plain text and the HTML, showing as much as fits."""
    for findings, models in _BUDGETS:
        values = _contents(report, findings, models)
        html = templating.render("email/email.html.j2", **values)
        if len(html.encode("utf-8", "replace")) < MOST_BYTES:
            break
    return templating.render("email/email.txt.j2", **values), html


def _contents(report: Report, most_findings: int, most_models: int) -> dict[str, object]:
    told = [finding for finding in report.findings if finding.level != "note"]
    groups = []
    for status in ("new", "ongoing", "resolved"):
        own = [overview.item(report, finding) for finding in told if finding.status == status]
        if own:
            groups.append(
                {"status": status, "shown": own[:most_findings], "left_out": len(own[most_findings:])}
            )
    assessed = [(each, each.assessment) for each in report.sections if each.assessment]
    sources = []
    for section, a in assessed[:most_models]:
        models = models_worst_first(a, section.findings)[: max(most_models // len(assessed), 1)]
        scorecards = [_scorecard(section, a, model) for model in models]
        sources.append(
            {
                "name": a.name,
                "scope": overview.scope(a),
                "compared_with": overview.compared_with(a),
                "scorecards": scorecards,
            }
        )
    shown = sum(len(source["scorecards"]) for source in sources)
    return {
        "report": report,
        "tally": text.tally(report),
        "groups": groups,
        "sources": sources,
        "models_left_out": sum(len(a.models) for _, a in assessed) - shown,
        "notes": len(report.findings) - len(told),
    }


def _scorecard(section: Section, a: Assessment, model: str) -> Scorecard:
    days = trends.calendar(a, _TREND_DAYS, provisional=False)
    values = [value for _, value in trends.series(a, model, a.lead.name, days)]
    known = [value for value in values if not math.isnan(value)]
    card, worst = cards.card(section, a, model), _worst(section, a, model)
    if len(known) < 2:
        return Scorecard(card, "", [], "", worst)
    # The marks span the figure's own range, but never so little that noise looks like a cliff.
    span = max(max(known) - min(known), _LEAST_SPAN * (max(known) if a.lead.needs == "costs" else 1)) or 1
    middle = (max(known) + min(known)) / 2
    first, last = a.lead.show(known[0]), a.lead.show(known[-1])
    places = [None if math.isnan(value) else 0.5 + (value - middle) / span for value in values]
    return Scorecard(
        card=card,
        trend_title=f"{a.lead.title} over {len(days)} days: {first}\u00a0→\u00a0{last}",
        heights=[0 if place is None else 1 + round(place * _TREND_HEIGHT) for place in places],
        sparks="".join(" " if place is None else _SPARKS[round(place * 7)] for place in places),
        worst=worst,
    )


def _worst(section: Section, a: Assessment, model: str) -> str:
    """The segment values that are surely worse than their model."""
    tables = heat.segment_tables(section, a, model, with_days=False)
    rows = [(row, table.name) for table in tables for row in table.rows if row.shortfall > 0]
    rows.sort(key=lambda pair: -pair[0].shortfall)
    named = [f"{segment} {row.value} ({row.figure})" for row, segment in rows[:3]]
    return f"Worst {a.lead.in_sentence}: {fmt.listing(named)}." if named else ""
