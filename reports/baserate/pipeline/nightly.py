"""The nightly job: update each source, save the counts, analyse them, write the files and send.

The steps after the update are imported when they are reached, since they load pandas and SciPy.
"""

import logging
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from baserate import formatting as fmt
from baserate.config.model import Config
from baserate.count.faults import CountFailed
from baserate.count.memory import within_budget
from baserate.count.plan import Plan
from baserate.errors import BaserateError
from baserate.pipeline import job_config
from baserate.pipeline.counting import renames
from baserate.pipeline.counting.update import update
from baserate.pipeline.counting.write_counts import save_counts
from baserate.pipeline.isolation import failing_alone
from baserate.pipeline.updated import Updated
from baserate.sources.location import Progress, Request
from baserate.sources.registry import open_locations
from baserate.store import reports
from baserate.store.file.companions import clear_cache
from baserate.store.file.opening import WorkingCopy, for_writing, in_memory
from baserate.version import __version__

if TYPE_CHECKING:
    from baserate.deliver.dispatch import SendTo
    from baserate.present.contents.report import Section
    from baserate.present.report import Report

log = logging.getLogger("baserate")

_SAVED_EVERY_SECONDS = 60  # between sources, since each save copies the store


@dataclass(frozen=True)
class RunResult:
    """What a run of the nightly job produced."""

    report: "Report"
    page: Path | None  # None if it could not be written
    errors: list[str]  # the sources and deliveries that failed
    notes: list[str]  # what whoever runs the job should know, besides the report


def run_night(
    path: Path, night: date | None = None, since: date | None = None, send: bool = True, resend: bool = False
) -> RunResult:
    """Runs the job for the config at `path`. A source or a delivery that fails does not stop the others."""
    config, started = job_config.load(path), datetime.now(UTC)
    request = job_config.request(config, path, night, since)
    with for_writing(config.store) as store:
        run = reports.next_run(store)
        clear_cache(config.store, except_sources=config.sources)
        updates = _count(store, config, replace(request, holds_lock=True), run)

        from baserate.pipeline import delivery
        from baserate.pipeline.analysis import analyse

        sections = [_section(store, config, path, plan, outcome, request.date) for plan, outcome in updates]
        report = analyse.nightly_report(store, sections, request.date, config.timezone)
        rows = sum(outcome.rows_read for _, outcome in updates if isinstance(outcome, Updated))
        _record_run(store, run, started, report, rows)
        analyse.publish_views(store)
        send_to: SendTo = "nobody" if not send else "everyone" if resend else "those due"
        errors = list(_source_errors(report))
        page, failures = delivery.save_and_deliver(store, config, path, run, report, send_to, not errors)
        notes = [f"Migrated {config.store} from format {old}."] if (old := store.migrated_from) else []
        return RunResult(report, page, [*errors, *failures], notes)


def statements(path: Path, night: date | None, since: date | None) -> Iterator[tuple[str, str]]:
    """Each source's name and counting SQL, as a first run would send it."""
    config = job_config.load(path)
    request = job_config.request(config, path, night, since)
    with in_memory() as store:
        for plan in job_config.plans(config):
            try:
                with open_locations(plan, request, Progress(), store.db, store.scratch) as locations:
                    yield plan.name, locations.log.statement()
            except BaserateError as error:
                raise BaserateError(job_config.placed(error, path, plan.name)) from None


def _count(
    store: WorkingCopy, config: Config, request: Request, run: int
) -> list[tuple[Plan, Updated | BaserateError]]:
    """Updates every source, and saves the counts: logs rotate away, so they must outlast whatever follows."""
    updates: list[tuple[Plan, Updated | BaserateError]] = []
    plans, unsaved_rows, saved_at = job_config.plans(config), 0, time.monotonic()
    left_behind = renames.follow(store, config)
    for plan in plans:
        log.info("Counting %s", plan.name)
        try:
            with failing_alone():
                updated = update(store, plan, config.sources[plan.name], request, run)
        except BaserateError as error:
            updates.append((plan, error))
        else:
            updates.append((plan, replace(updated, left_behind=left_behind)))
            left_behind, unsaved_rows = [], unsaved_rows + updated.rows_read
        if unsaved_rows and (plan is plans[-1] or time.monotonic() - saved_at > _SAVED_EVERY_SECONDS):
            save_counts(store)
            unsaved_rows, saved_at = 0, time.monotonic()
    return updates


def _section(
    store: WorkingCopy, config: Config, path: Path, plan: Plan, outcome: Updated | BaserateError, night: date
) -> "Section":
    from baserate.pipeline.analysis import analyse

    if isinstance(outcome, BaserateError):
        message = job_config.placed(outcome, path, plan.name)
        rejected = outcome.rejected if isinstance(outcome, CountFailed) else ()
        return analyse.failed_section(store, plan.name, night, message, rejected, was_counted=False)
    read = f"{fmt.plural(outcome.rows_read, 'row')} read" if outcome.rows_read else "no new rows"
    log.info("Judging %s (%s)", plan.name, read)
    source = config.sources[plan.name]
    try:
        with failing_alone():
            judge = partial(analyse.nightly_section, store, plan, source, outcome, night, config.window_days)
            return within_budget(store.db, judge)
    except BaserateError as error:
        message = job_config.placed(error, path, plan.name)
        return analyse.failed_section(store, plan.name, night, message, outcome.rejected, was_counted=True)


def _source_errors(report: "Report") -> Iterator[str]:
    """A line for each source that failed, and for each file or day that is set aside and not acknowledged."""
    for section in report.sections:
        failed = [each for each in section.findings if each.kind == "source_failed" and each.is_actionable]
        yield from [section.error] if section.error else (each.message for each in failed)


def _record_run(store: WorkingCopy, run: int, started: datetime, report: "Report", rows: int) -> None:
    outcome = "source_failed" if any(_source_errors(report)) else "ok"
    seconds = (datetime.now(UTC) - started).total_seconds()
    store.insert(
        "runs", [(run, started.replace(tzinfo=None), report.date, __version__, outcome, rows, seconds)]
    )
