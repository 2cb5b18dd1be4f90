"""The second half of the nightly job: judge what was counted, save the store, write the files and send."""

import logging
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from baserate import formatting as fmt
from baserate.errors import BaserateError
from baserate.pipeline import analyse, mailing, outputs, sources
from baserate.pipeline.job import Job
from baserate.pipeline.nightly import Run
from baserate.pipeline.updated import Updated
from baserate.present.report import Report, Section
from baserate.store.deliveries import load_deliveries, save_deliveries
from baserate.store.file import WorkingCopy
from baserate.store.state import save_state
from baserate.version import __version__

log = logging.getLogger("baserate")


@dataclass(frozen=True)
class Night:
    report: Report
    page: Path
    errors: list[str]  # the sources and deliveries that failed


def conclude(store: WorkingCopy, run: Run, number: int) -> Night:
    config = run.config
    report = analyse.nightly_report(
        store, [_section(run, job) for job in run.jobs], run.date, config.timezone
    )
    errors = [each.error for each in report.sections if each.error]
    _record(store, run, number, "source_failed" if errors else "ok")
    nights = store.rows("reports.nights")
    history = load_deliveries(store)
    # The counts are safe before anything is written or sent.
    store.save()

    page = outputs.write_night(config.output, report, nights)
    log.info("Wrote %s", page)
    attempts, undelivered = mailing.mail(config, report, history, run.send, run.resend)
    if attempts:
        store.open()
        save_deliveries(store, number, attempts)
        store.save()
    return Night(report, page, [*errors, *undelivered])


def _section(run: Run, job: Job) -> Section:
    name = job.plan.name
    try:
        if name in run.failures:
            raise run.failures[name]
        log.info("Judging %s (%s read)", name, fmt.plural(job.rows_read, "row"))
        save_state(job.store, name, job.state)
        updated = Updated(job.rows_read, job.notes, job.rejected, job.rescan)
        return analyse.nightly_section(
            job.store, job.plan, job.source, updated, run.date, run.config.window_days
        )
    except BaserateError as error:
        return analyse.failed_section(name, sources.placed(error, run.path, name), job.rejected)


def _record(store: WorkingCopy, run: Run, number: int, outcome: str) -> None:
    rows, seconds = sum(job.rows_read for job in run.jobs), (datetime.now(UTC) - run.started).total_seconds()
    started = run.started.replace(tzinfo=None)
    store.insert("runs", [(number, started, run.date, __version__, outcome, rows, seconds)])
    analyse.publish_views(store)
