"""Decides whether a recipient is sent tonight's report."""

from collections.abc import Sequence

from baserate.config.delivery import When
from baserate.present.report import Report
from baserate.store.deliveries import Delivery


def is_due(when: When, report: Report, history: Sequence[Delivery]) -> bool:
    """Whether to send the report to the recipient with this history, which is oldest first."""
    now = open_findings(report)
    sent = [each for each in history if each.sent]
    if for_this_date := [each for each in sent if each.date == report.date]:
        return for_this_date[-1].open != now
    if when == "always" or (history and not history[-1].sent):
        return True
    if when == "findings":
        return bool(now)
    # Measured against the last message too, so that a change on a night that sent nothing is not lost.
    changed = any(finding.level != "note" and finding.status != "ongoing" for finding in report.findings)
    last = sent[-1].open if sent else frozenset()
    return changed or _ids(now) != _ids(last) or any(each.endswith("alert") for each in now - last)


def open_findings(report: Report) -> frozenset[str]:
    """The id and level of each open alert and warning, as a `Delivery` records them."""
    return frozenset(f"{finding.id} {finding.level}" for finding in report.actionable)


def _ids(findings: frozenset[str]) -> set[str]:
    return {each.split()[0] for each in findings}
