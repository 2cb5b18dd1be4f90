"""The parts that the page and the email word alike: the findings in order, and what a source covers."""

from dataclasses import dataclass

from baserate import formatting as fmt
from baserate.judge.assessment import Assessment
from baserate.judge.finding import Finding
from baserate.present.report import Report


@dataclass(frozen=True)
class Item:
    finding: Finding
    level: str  # alert, warning, note or resolved
    when: str
    source: str  # empty when the report has only one


def item(report: Report, finding: Finding) -> Item:
    resolved = finding.status == "resolved"
    when = ""
    if report.nightly and not resolved:
        when = "New" if finding.status == "new" or not finding.since else f"Since {fmt.day(finding.since)}"
    return Item(
        finding, "resolved" if resolved else finding.level, when, finding.source * (len(report.sections) > 1)
    )


def period(a: Assessment) -> str:
    window = a.window
    if not a.dated:
        return ""
    return fmt.days(window.days[0], window.last, year=True) if window.days else "No day is ready to be judged"


def scope(a: Assessment) -> str:
    """ "1 Mar to 28 Mar 2026 · 3 models · looking for “fraud”"."""
    young = a.window.provisional
    parts = [
        period(a),
        fmt.plural(len(a.models), "model") if len(a.models) > 1 else "",
        f"the positive class is {fmt.label(a.positive)}" if a.positive is not None else "",
        "figures are weighted" if a.plan.columns.weight else "",
        f"{fmt.days(young[0], young[-1])} await{'s' * (len(young) == 1)} labels" if young else "",
    ]
    text = " · ".join(filter(None, parts))
    return text[:1].upper() + text[1:]


def compared_with(a: Assessment) -> str:
    if not a.in_period("before").any():
        return ""
    return f"Changes are against the {fmt.plural(a.window.days_before, 'day')} before."
