"""Plain lines for a log file, and for a backtest."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from datetime import date

from baserate import formatting as fmt
from baserate.judge.finding import KINDS, Finding
from baserate.present.contents.report import ReportContents
from baserate.present.overview import level_counts

_MOST_FINDINGS = 8


def log_lines(report: ReportContents) -> Iterator[str]:
    """The alerts and warnings, one a line, for output that is not a terminal."""
    listed = [finding for finding in report.findings if finding.level != "note"]
    for finding in listed[:_MOST_FINDINGS]:
        if finding.is_actionable:
            yield f"{finding.level} ({finding.status}): {finding.message}"
        else:
            yield f"resolved, and {finding.ending.lower()}: {finding.headline}"
    counts = f"{level_counts(report)}."
    if report.actionable:
        yield counts
    else:
        yield report.headline if report.level == "note" else f"{counts} {report.headline}"


def backtest_lines(
    nights: Mapping[date, Sequence[Finding]], emails: Mapping[str, Sequence[date]]
) -> Iterator[str]:
    """Each change in an alert or warning, night by night; what is left open; and each `when`'s emails."""
    opened, levels = Counter[str](), dict[str, str]()
    for day, found in nights.items():
        opened.update(
            KINDS[each.kind].lower() for each in found if each.is_actionable and each.status == "new"
        )
        for finding in found:
            if change := _change(finding, levels.get(finding.id)):
                ending = f"{finding.ending}: " if "ended" in finding.details else ""
                yield f"{day}  {change:10}  {ending}{finding.headline}"
        levels = {finding.id: finding.level for finding in found if finding.is_actionable}
    if nights:
        yield ""
        yield from _still_open(last := max(nights), nights[last])
    kinds = fmt.listing((f"{kind} ({n:,})" for kind, n in opened.most_common()), most=len(KINDS))
    yield ""
    yield f"{fmt.plural(len(nights), 'night')} replayed. Opened: {kinds or 'nothing'}."
    for when, days in emails.items():
        share = f" ({fmt.percent(len(days) / len(nights), 0)} of nights)" if nights else ""
        yield f"`when: {when}` would have sent {fmt.plural(len(days), 'email')}{share}."


def _still_open(night: date, findings: Sequence[Finding]) -> Iterator[str]:
    actionable = [each for each in findings if each.is_actionable]
    yield f"Open on {night}:" if actionable else f"Nothing is open on {night}."
    yield from (f"  {each.level:7}  {each.headline}" for each in actionable)


def _change(finding: Finding, level_before: str | None) -> str | None:
    """What happened to a finding since the last night that was listed, in a word."""
    if finding.status == "resolved":
        return "resolved"
    if level_before is None or finding.status == "new":
        return None if finding.level == "note" else finding.level if finding.status == "new" else "ongoing"
    if finding.level == level_before:
        return None
    return "superseded" if "superseded_by" in finding.details else "eased"
