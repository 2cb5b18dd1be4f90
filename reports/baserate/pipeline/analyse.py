"""From a source's stored counts to its section of a report, and from sections to a `Report`."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date

from baserate.config.model import Source
from baserate.count.plan import Plan
from baserate.count.reading import Rejected
from baserate.dates import today_in
from baserate.errors import SourceError
from baserate.judge import health, status
from baserate.judge.finding import Finding, worst_first
from baserate.measure.slices import METRICS
from baserate.pipeline import assess, sections
from baserate.pipeline.stored_source import StoredSource
from baserate.pipeline.updated import Updated
from baserate.present.report import Report, Section
from baserate.store import reports, views
from baserate.store.connection import Store


def nightly_section(
    store: Store, plan: Plan, source: Source, updated: Updated, night: date, window_days: int
) -> Section:
    """Matures, measures and judges a source that has been updated. Raises if its labels make no sense."""
    job = StoredSource(store, source, plan, night, updated)
    return sections.section(job, assess.settle(job, today_in(plan.timezone)), window_days, nightly=True)


def failed_section(name: str, message: str, rejected: Sequence[Rejected]) -> Section:
    """The section of a source that could not be updated."""
    return Section(name, [health.source_failed(name, message)], error=message, rejected=list(rejected))


def nightly_report(store: Store, parts: Sequence[Section], night: date, timezone: str) -> Report:
    """The night's report, with each finding's status against the last one. It is recorded in the store."""
    previous = [Finding(**fields) for fields in reports.previous_findings(store, night)]
    dated = []
    for each in parts:
        own = [finding for finding in previous if finding.source == each.name]
        findings = status.with_status(each.findings, own, night, each.could_not_judge)
        dated.append(replace(each, findings=worst_first(findings)))
    report = Report(night, dated, timezone, nightly=True)
    with store.transaction():
        by_id = {finding.id: vars(finding) for finding in report.findings}
        reports.save_report(store, night, report.level, report.headline, by_id)
    return report


def one_off_report(store: Store, plan: Plan, source: Source, updated: Updated, names: str) -> Report:
    """The report on every stored day. `names` says what was read, for the error when no row has a label."""
    job = StoredSource(store, source, plan, date.max, updated)
    days = list(job.stored)
    job.date = days[-1]
    vocabulary = assess.settle(job, job.date)
    section = sections.section(job, vocabulary, (days[-1] - days[0]).days + 1, nightly=False)
    if section.assessment and not section.assessment.models:
        raise SourceError(
            f"no row of {names} has a label. Name the column that holds the truth.", key="actual"
        )
    last = job.date if plan.columns.time else None
    findings = [replace(finding, since=finding.since or last) for finding in section.findings]
    return Report(last, [replace(section, findings=worst_first(findings))], plan.timezone)


def publish_views(store: Store) -> None:
    """Makes the public views anew. Call it before each save, since a migration may have outdated them."""
    with store.transaction():
        views.publish(store, {name: metric.title for name, metric in METRICS.items()})
