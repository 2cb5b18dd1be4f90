"""The nightly job. This half counts and stores; `concluding` judges, writes and sends."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING

from baserate.config.model import Config
from baserate.errors import BaserateError
from baserate.pipeline import sources
from baserate.pipeline.job import Job, today_in
from baserate.store import reports
from baserate.store.file import for_writing, in_memory

if TYPE_CHECKING:
    from baserate.pipeline.concluding import Night

log = logging.getLogger("baserate")


@dataclass
class Run:
    path: Path
    config: Config
    date: date
    send: bool
    resend: bool
    started: datetime = field(default_factory=lambda: datetime.now(UTC))
    jobs: list[Job] = field(default_factory=list)
    failures: dict[str, BaserateError] = field(default_factory=dict)  # by source


def run_night(
    path: Path,
    tonight: date | None = None,
    since: date | None = None,
    send: bool = True,
    resend: bool = False,
) -> "Night":
    config = sources.load(path)
    run = Run(path, config, tonight or today_in(config.timezone) - timedelta(1), send, resend)
    with for_writing(config.store) as store:
        number = reports.next_run(store)
        for job in sources.jobs(store, config, path, run.date, since, number):
            log.info("Counting %s", job.plan.name)
            run.jobs.append(job)
            try:
                sources.update(job)
            except BaserateError as error:
                run.failures[job.plan.name] = error
        # Imported only now, so that pandas and the later steps could load while DuckDB counted.
        from baserate.pipeline.concluding import conclude

        return conclude(store, run, number)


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
