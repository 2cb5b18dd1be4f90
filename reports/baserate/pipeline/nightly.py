"""The nightly job: count, store, judge, write, send."""

import logging
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

from baserate import words
from baserate.config.model import Config
from baserate.errors import BaserateError
from baserate.judge import health, status
from baserate.judge.finding import Finding, worst_first
from baserate.pipeline import assess, outputs, sources
from baserate.pipeline.job import Job
from baserate.present.report import Report, Section
from baserate.store import reports, views
from baserate.store.file import WorkingCopy, for_writing, in_memory
from baserate.version import __version__

log = logging.getLogger("baserate")


@dataclass(frozen=True)
class Night:
    report: Report
    page: Path
    errors: list[str]  # the sources and deliveries that failed


def today_in(timezone: str) -> date:
    return datetime.now(ZoneInfo(timezone)).date()


def run_night(
    path: Path,
    tonight: date | None = None,
    since: date | None = None,
    send: bool = True,
    resend: bool = False,
) -> Night:
    started, clock = datetime.now(UTC).replace(tzinfo=None), time.monotonic()
    config = sources.load(path)
    tonight = tonight or today_in(config.timezone) - timedelta(1)
    with for_writing(config.store) as store:
        run = reports.next_run(store)
        views.add_metric_columns(store, sources.METRIC_TITLES)
        jobs = list(sources.jobs(store, config, path, tonight, since, run))
        sections = [_section(job, config, path) for job in jobs]
        errors = [section.error for section in sections if section.error]
        report = _report(store, config, tonight, sections)

        findings = {finding.id: vars(finding) for finding in report.findings}
        reports.save_report(store, tonight, report.level, report.headline, findings)
        outcome, rows = "source_failed" if errors else "ok", sum(job.rows_read for job in jobs)
        store.insert("runs", [(run, started, tonight, __version__, outcome, rows, time.monotonic() - clock)])
        views.publish(store, sources.METRIC_TITLES)
        nights = store.rows("reports.nights")
        history = {to: reports.deliveries(store, to) for to in _recipients(config)}
        store.save()

        page = outputs.write_night(config.output, report, nights)
        log.info("Wrote %s", page)
        if config.email:
            errors += _email(store, config, report, history, run, send, resend)
    return Night(report, page, errors)


def statements(path: Path, tonight: date | None, since: date | None) -> Iterator[tuple[str, str]]:
    """Each source's counting SQL, as a first run would send it."""
    config = sources.load(path)
    tonight = tonight or today_in(config.timezone) - timedelta(1)
    with in_memory() as store:
        for job in sources.jobs(store, config, path, tonight, since):
            try:
                yield job.plan.name, sources.reader_of(job).statement(job)
            except BaserateError as error:
                raise BaserateError(sources.placed(error, path, job.plan.name)) from None


def _section(job: Job, config: Config, path: Path) -> Section:
    name = job.plan.name
    log.info("Counting %s", name)
    try:
        sources.update(job)
        vocabulary = assess.settle(job, today_in(config.timezone))
    except BaserateError as error:
        message = sources.placed(error, path, name)
        return Section(name, [health.source_failed(name, message)], error=message, rejected=job.rejected)
    log.info("Judging %s (%s read)", name, words.plural(job.rows_read, "row"))
    return sources.section(job, vocabulary, config.window_days, nightly=True)


def _report(store: WorkingCopy, config: Config, tonight: date, sections: Sequence[Section]) -> Report:
    previous = [Finding(**fields) for fields in reports.previous_findings(store, tonight)]
    dated = []
    for section in sections:
        own = [finding for finding in previous if finding.source == section.name]
        findings = status.with_status(section.findings, own, tonight, section.could_not_judge)
        dated.append(replace(section, findings=worst_first(findings)))
    return Report(tonight, dated, config.timezone, nightly=True)


def _recipients(config: Config) -> list[str]:
    own = [address for source in config.sources.values() for address in source.to]
    return list(dict.fromkeys([*(config.email.to if config.email else ()), *own]))


def _email(
    store: WorkingCopy,
    config: Config,
    report: Report,
    history: dict[str, list[reports.Delivery]],
    run: int,
    send: bool,
    resend: bool,
) -> list[str]:
    from baserate.pipeline.mailing import mail

    attempts, errors = mail(config, report, history, send, resend)
    if attempts:
        store.open()
        reports.save_deliveries(store, run, attempts)
        store.save()
    return errors
