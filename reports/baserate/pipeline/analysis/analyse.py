"""From a source's stored counts to its section of a report, and from sections to a `Report`."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date

from baserate.config.model import Source
from baserate.count.memory import release
from baserate.count.plan import Plan
from baserate.count.reading import Rejected
from baserate.data.keys import SliceKey
from baserate.data.window import Window
from baserate.dates import today_in
from baserate.errors import SourceError
from baserate.judge.assessment import Assessment, assess
from baserate.judge.finding import Finding
from baserate.judge.life import Checked, Night
from baserate.judge.period import findings_of_period
from baserate.judge.rules import findings_of
from baserate.judge.rules.rows import source_failed
from baserate.judge.selections import selection_of
from baserate.measure.slices import METRICS
from baserate.pipeline.analysis import daily_metrics
from baserate.pipeline.analysis.stored_source import StoredSource
from baserate.pipeline.updated import Updated
from baserate.present.assemble import build_section
from baserate.present.contents.report import Section
from baserate.present.report import Report
from baserate.store import reports
from baserate.store.connection import Store
from baserate.store.daily_metrics import replace_estimates
from baserate.store.queries import views
from baserate.store.queries.finding_query import QueryWriter
from baserate.store.state import load_state, stored_days


def nightly_section(
    store: Store, plan: Plan, source: Source, updated: Updated, night: date, window_days: int
) -> Section:
    """Matures, measures and judges a source that has been updated. Raises if its labels make no sense."""
    # A run for a mistyped date in the future must not mature any day.
    stored = _measured(store, plan, source, min(night, today_in(plan.timezone)))
    previous = [
        replace(each, model=each.model and plan.model_map.get(each.model, each.model))
        for each in _previous_findings(store, plan.name, night)
    ]
    section = _section(stored, stored.window(night, window_days), updated, previous)
    if section.figures and night >= (stored.state.newest_date or night):  # a run for a past date knows less
        outlooks = {
            SliceKey(model, part.target): each.outlook
            for part in (section.figures, *section.figures.tags)
            for model, each in part.pending.items()
        }
        with store.transaction():
            replace_estimates(store, plan.name, outlooks)
    return section


def failed_section(
    store: Store, name: str, night: date, message: str, rejected: Sequence[Rejected], was_counted: bool
) -> Section:
    """The section of a source that could not be updated or judged. What was open stays open."""
    raised, previous = [source_failed(name, message, was_counted)], _previous_findings(store, name, night)
    findings = Night(night, Checked.NOTHING).follow(raised, previous)
    return Section(name, findings, error=message, rejected=list(rejected))


def nightly_report(store: Store, sections: list[Section], night: date, timezone: str) -> Report:
    """The night's report. It is recorded in the store."""
    report = Report(night, sections, timezone, nightly=True)
    with store.transaction():
        by_id = {finding.id: vars(finding) for finding in report.findings}
        reports.save_report(store, night, report.level, report.headline, by_id)
    return report


def one_off_report(store: Store, plan: Plan, source: Source, updated: Updated, names: str) -> Report:
    """The report on every stored day. `names` says what was read, for the error when no row has a label."""
    days = list(stored_days(store, plan.name))
    stored = _measured(store, plan, source, days[-1])
    section = _section(stored, stored.window(days[-1], (days[-1] - days[0]).days + 1), updated, previous=None)
    if section.figures and not section.figures.models:
        raise SourceError(
            f"no row of {names} has a label. Name the column that holds the truth.", key="actual"
        )
    last = days[-1] if plan.columns.time else None
    findings = [replace(finding, since=last and finding.since) for finding in section.findings]
    return Report(last, [replace(section, findings=findings)], plan.timezone)


def period_section(stored: StoredSource, window: Window, updated: Updated) -> Section:
    """A source's section of a review, in which `window` is judged as one period."""
    return _section(stored, window, updated, [], judge=lambda a, _: findings_of_period(a))


def publish_views(store: Store) -> None:
    """Makes the public views again. Call it before each save, since a migration may have outdated them."""
    with store.transaction():
        views.publish(store, {name: metric.title for name, metric in METRICS.items()})


def _measured(store: Store, plan: Plan, source: Source, tonight: date) -> StoredSource:
    views.add_metric_columns(store, METRICS)
    with store.transaction():
        was_mature_through = load_state(store, plan.name).mature_through
        stored = StoredSource.matured(store, plan, source, tonight)
        daily_metrics.refresh(stored, was_mature_through)
    return stored


def _previous_findings(store: Store, source: str, night: date) -> list[Finding]:
    return [
        Finding(**fields) for fields in reports.previous_findings(store, night) if fields["source"] == source
    ]


def _section(
    stored: StoredSource,
    window: Window,
    updated: Updated,
    previous: list[Finding] | None,
    judge: Callable[[Assessment, Sequence[Finding]], list[Finding]] = findings_of,
) -> Section:
    """Reads the counts once, and judges them. `previous` is None for a one-off report."""
    run, nightly = stored.run_record(window, updated), previous is not None
    counts = stored.reader.counts(stored.days, window, nightly=nightly, label_feed=stored.label_feed, run=run)
    release(stored.store.db)  # from here on it is pandas that needs the room
    writer, judged = QueryWriter(stored.store, stored.plan, stored.state), []
    for a in assess(counts, objectives=stored.settings, alerts=stored.settings):
        findings = judge(a, previous or ())
        judged.append((a, _with_queries(writer, a, findings) if nightly else findings))
    return build_section(*judged[0], tags=judged[1:])


def _with_queries(writer: QueryWriter, assessment: Assessment, findings: list[Finding]) -> list[Finding]:
    """The findings, each with the SQL for what lies behind it. The store must outlast the report."""
    selections = (selection_of(assessment, each) for each in findings)
    return [
        replace(finding, query=writer.query(selection) if selection else None)
        for finding, selection in zip(findings, selections, strict=True)
    ]
