"""The second half of the nightly job: judge what was counted, save the store, write the files and send."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from baserate import formatting as fmt
from baserate.errors import BaserateError
from baserate.judge import health, status
from baserate.judge.finding import Finding, worst_first
from baserate.measure.slices import METRICS
from baserate.pipeline import assess, mailing, outputs, sources
from baserate.pipeline.job import Job, today_in
from baserate.pipeline.nightly import Run
from baserate.pipeline.sections import section
from baserate.present.report import Report, Section
from baserate.store import reports, views
from baserate.store.file import WorkingCopy
from baserate.version import __version__

log = logging.getLogger("baserate")


@dataclass(frozen=True)
class Night:
    report: Report
    page: Path
    errors: list[str]  # the sources and deliveries that failed


def conclude(store: WorkingCopy, run: Run, number: int) -> Night:
    config = run.config
    report = _report(store, run, [_section(run, job) for job in run.jobs])
    errors = [each.error for each in report.sections if each.error]
    _record(store, run, number, report, "source_failed" if errors else "ok")
    nights = store.rows("reports.nights")
    recipients = [to for audience in mailing.audiences(config).values() for to in audience]
    history = {to: reports.deliveries(store, to) for to in recipients}
    # The counts are safe before anything is written or sent.
    store.save()

    page = outputs.write_night(config.output, report, nights)
    log.info("Wrote %s", page)
    attempts, undelivered = mailing.mail(config, report, history, run.send, run.resend)
    if attempts:
        store.open()
        reports.save_deliveries(store, number, attempts)
        store.save()
    return Night(report, page, [*errors, *undelivered])


def _section(run: Run, job: Job) -> Section:
    name = job.plan.name
    try:
        if name in run.failures:
            raise run.failures[name]
        log.info("Judging %s (%s read)", name, fmt.plural(job.rows_read, "row"))
        vocabulary = assess.settle(job, today_in(run.config.timezone))
    except BaserateError as error:
        message = sources.placed(error, run.path, name)
        return Section(name, [health.source_failed(name, message)], error=message, rejected=job.rejected)
    return section(job, vocabulary, run.config.window_days, nightly=True)


def _report(store: WorkingCopy, run: Run, sections: Sequence[Section]) -> Report:
    previous = [Finding(**fields) for fields in reports.previous_findings(store, run.date)]
    dated = []
    for each in sections:
        own = [finding for finding in previous if finding.source == each.name]
        findings = status.with_status(each.findings, own, run.date, each.could_not_judge)
        dated.append(replace(each, findings=worst_first(findings)))
    return Report(run.date, dated, run.config.timezone, nightly=True)


def _record(store: WorkingCopy, run: Run, number: int, report: Report, outcome: str) -> None:
    findings = {finding.id: vars(finding) for finding in report.findings}
    rows, seconds = sum(job.rows_read for job in run.jobs), (datetime.now(UTC) - run.started).total_seconds()
    started = run.started.replace(tzinfo=None)
    with store.transaction():
        reports.save_report(store, run.date, report.level, report.headline, findings)
        store.insert("runs", [(number, started, run.date, __version__, outcome, rows, seconds)])
        views.publish(store, {name: metric.title for name, metric in METRICS.items()})
