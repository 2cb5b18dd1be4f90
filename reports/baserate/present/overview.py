"""The parts that the page, the email and the terminal word alike."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from baserate import formatting as fmt
from baserate.judge.finding import Finding
from baserate.present.contents.report import ReportContents
from baserate.present.contents.source import SourceFigures

_MOST_COLUMNS = 12  # for one role


@dataclass(frozen=True)
class Item:
    """A finding in a list, with its labels."""

    finding: Finding
    level: str  # alert, warning, note or resolved
    when: str
    source: str  # empty when the report has only one


def item(report: ReportContents, finding: Finding) -> Item:
    """One of the report's findings, ready to list."""
    resolved = finding.status == "resolved"
    when = ""
    if report.nightly and not resolved:
        when = "New"
        if finding.status != "new" and finding.since and report.date:
            when = f"Since {fmt.day(finding.since, year=finding.since.year != report.date.year)}"
    source = finding.source if len(report.sections) > 1 else ""
    return Item(finding, "resolved" if resolved else finding.level, when, source)


def level_counts(report: ReportContents) -> str:
    """As in: 2 alerts and 1 warning."""
    levels = Counter(finding.level for finding in report.actionable)
    return fmt.listing(fmt.plural(n, level) for level, n in levels.items()) or "No alerts or warnings"


def period(source: SourceFigures) -> str:
    """The days of the window; empty for a log without times."""
    window = source.window
    if not source.dated:
        return ""
    return fmt.days(window.days[0], window.last, year=True) if window.days else "No day is ready to be judged"


def scope(source: SourceFigures) -> str:
    """As in: 1 Mar to 28 Mar 2026 · 3 models · the positive class is “fraud”."""
    labelled, unlabelled = (source.row_totals.rows[outcome] for outcome in ("counted", "unlabelled"))
    parts = [
        period(source),
        fmt.plural(len(source.models), "model") if len(source.models) > 1 else "",
        fmt.plural(len(source.tags), "tag") if source.is_of_all_tags else "",
        f"the positive class is {fmt.label(source.positive)}" if source.positive is not None else "",
        f"{fmt.count(labelled)} of {fmt.plural(labelled + unlabelled, 'row')} labelled" if unlabelled else "",
        "figures are estimated" if source.is_estimated else "figures are weighted" if source.weighted else "",
        _waiting(source),
    ]
    text = " · ".join(filter(None, parts))
    return text[:1].upper() + text[1:]


def used(source: SourceFigures) -> list[tuple[str, str]]:
    """Each role's key with its columns, and then the filters."""
    inputs = source.inputs
    found = [(key.replace("_", " "), _columns(given)) for key, given in inputs.columns.items()]
    days = {"from": inputs.start, "to": inputs.end}
    found += [(key, fmt.day(day, year=True)) for key, day in days.items() if day and source.dated]
    return found + ([("where", fmt.name(" ".join(inputs.where.split()), 300))] if inputs.where else [])


def _columns(given: str | Mapping[str, str]) -> str:
    if isinstance(given, str):
        return fmt.name(given)
    named = (fmt.name(column if name == column else f"{column} as {name}") for name, column in given.items())
    return fmt.listing(named, _MOST_COLUMNS)


def _waiting(source: SourceFigures) -> str:
    """The provisional days, with how many of their rows have a label so far."""
    if not (days := source.window.provisional):
        return ""
    have, lack = source.row_totals.labelled_on(days)
    so_far = f"{fmt.count(have)} of {fmt.plural(have + lack, 'row')} so far"
    return f"{fmt.days(days[0], days[-1])} await{'s' * (len(days) == 1)} labels ({so_far})"


def compared_with(source: SourceFigures) -> str:
    """What the changes beside the figures are measured from."""
    days = fmt.plural(source.window.previous_days, "day")
    return f"Changes are against the {days} before." if source.has_previous_period else ""
