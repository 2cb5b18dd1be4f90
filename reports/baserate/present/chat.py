"""A report's conclusion in a few lines, as the payload of a Slack, Teams or plain JSON webhook.

Users' text goes only where a service reads no markup, so that no name can mention or link anyone.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from html import escape

import pydantic_core

from baserate import formatting as fmt
from baserate.config.webhooks import Format
from baserate.judge.finding import became_note, few_of_each
from baserate.present import overview
from baserate.present.contents.report import ReportContents

# Escaped, the longest text still fits the 3,000 characters of a Slack section, and all fit Teams' 28 KB.
_LONGEST_TEXT, _LONGEST_LINE, _MOST_LINES = 590, 300, 5
_LINK_TEXT = "Open the report"
# What a client could turn into a link, a mention or a date by itself.
_LIVE = re.compile(
    r"(?<=:)(?=//)|(?<=\bwww)(?=\.)|(?<=@)(?=\w)|(?<=\{)(?=\{)|(?<=<)(?=/?at\b)", re.IGNORECASE
)
_COLOURS = {"alert": "Attention", "warning": "Warning", "ok": "Good"}


@dataclass(frozen=True)
class Conclusion:
    """What a chat message says."""

    title: str  # it holds no text of a user's
    level: str
    headline: str
    details: list[str]  # the evidence for the headline, and the next step
    others: list[str]  # a line for each of a few more findings
    link: str | None


def payload(report: ReportContents, form: Format, link: str | None) -> bytes:
    """The body of the request. `link` is the page's address, if it has one."""
    body = _plain(report, link) if form == "json" else _CHATS[form](conclusion(report, link))
    return pydantic_core.to_json(body, inf_nan_mode="null")


def conclusion(report: ReportContents, link: str | None) -> Conclusion:
    """The email's headline with its evidence, and then the others: new, resolved, ongoing, now notes."""
    top = report.top_finding
    others = [each for each in report.findings if each.level != "note" and each is not top]
    others.sort(key=lambda each: ("new", "resolved", "ongoing").index(each.status))
    others += filter(became_note, report.findings)
    lines = [_line(overview.item(report, each)) for each in few_of_each(others)[:_MOST_LINES]]
    if left := len(others) - len(lines):
        lines.append(f"And {fmt.count(left)} more in the report.")
    day = f", {fmt.day(report.date, year=True)}" if report.date else ""
    details = [top.evidence, top.next_step and f"Next: {top.next_step}"] if top else []
    return Conclusion(
        title=f"baserate{day}: {overview.level_counts(report).lower()}",
        level=report.level,
        headline=_line(overview.item(report, top)) if top else _cut(report.headline, _LONGEST_LINE),
        details=[_cut(text, _LONGEST_TEXT) for text in details if text],
        others=lines,
        link=link,
    )


def _line(item: overview.Item) -> str:
    finding = item.finding
    lead = {"resolved": finding.ending, "note": "Now a note"}.get(item.level, item.level.capitalize())
    about = ", ".join(filter(None, [item.when[:1].lower() + item.when[1:], item.source]))
    return _cut(f"{lead}{f' ({about})' if about else ''}: {finding.headline}", _LONGEST_LINE)


def _cut(text: str, longest: int) -> str:
    """One line, in which a word joiner breaks up whatever looks like a link or a mention."""
    text = _LIVE.sub("\u2060", fmt.one_line(text))
    return text if len(text) <= longest else f"{text[: longest - 1]}…"


def _slack(message: Conclusion) -> dict[str, object]:
    """Block Kit. With blocks, `text` is shown only in notifications."""

    def plain(text: str) -> dict[str, object]:
        return {"type": "plain_text", "text": escape(text, quote=False), "emoji": False}

    blocks: list[dict[str, object]] = [{"type": "header", "text": plain(message.title)}]
    blocks += [{"type": "section", "text": plain(text)} for text in (message.headline, *message.details)]
    blocks += [{"type": "context", "elements": [plain(line)]} for line in message.others]
    if message.link:
        link = f"<{escape(message.link, quote=False)}|{_LINK_TEXT}>"
        blocks.append({"type": "section", "text": {"type": "mrkdwn", "text": link, "verbatim": True}})
    notification = escape(f"baserate: {message.headline}", quote=False)
    return {"text": notification, "blocks": blocks, "unfurl_links": False, "unfurl_media": False}


def _teams(message: Conclusion) -> dict[str, object]:
    """An Adaptive Card. A TextRun, unlike a TextBlock, reads no Markdown."""

    def paragraph(text: str, **style: object) -> dict[str, object]:
        return {"type": "RichTextBlock", "inlines": [{"type": "TextRun", "text": text, **style}]}

    card = {
        "type": "AdaptiveCard",
        "$schema": "http://adaptivecards.io/schemas/adaptive-card.json",
        "version": "1.2",
        "msteams": {"width": "Full"},
        "body": [
            paragraph(message.title, color=_COLOURS.get(message.level, "Default")),
            paragraph(message.headline, weight="Bolder", size="Medium"),
            *map(paragraph, message.details),
            *(paragraph(line, isSubtle=True) for line in message.others),
        ],
        "actions": [{"type": "Action.OpenUrl", "title": _LINK_TEXT, "url": message.link}]
        * bool(message.link),
    }
    attachment = {
        "contentType": "application/vnd.microsoft.card.adaptive",
        "contentUrl": None,
        "content": card,
    }
    return {"type": "message", "attachments": [attachment]}


def _plain(report: ReportContents, link: str | None) -> dict[str, object]:
    return {
        "schema": 1,
        "date": report.date and report.date.isoformat(),
        "level": report.level,
        "headline": report.headline,
        "report_url": link,
        "findings": [finding.to_dict() for finding in report.findings],
    }


_CHATS: dict[str, Callable[[Conclusion], dict[str, object]]] = {"slack": _slack, "teams": _teams}
