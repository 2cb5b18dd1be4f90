"""`baserate check`: tries all that a night needs, and changes and sends nothing."""

import os
from collections.abc import Iterator
from datetime import timedelta
from pathlib import Path

from baserate import formatting as fmt
from baserate.config.model import Config
from baserate.errors import BaserateError
from baserate.pipeline import mailing, sources
from baserate.pipeline.job import Job, today_in
from baserate.present import smtp
from baserate.store.file import in_memory, scratch_copy
from baserate.store.state import State, load_state

Result = tuple[bool, str]


def check(path: Path) -> Iterator[Result]:
    config = sources.load(path)
    yield True, f"{path} is valid."
    states: dict[str, State] = {}
    try:
        if config.store.exists():
            with scratch_copy(config.store) as stored:
                states = {name: load_state(stored, name) for name in config.sources}
        yield _writable(config.store.parent, f"The store, {config.store},")
    except BaserateError as error:
        yield False, str(error)
    yield _writable(config.output, f"The output folder, {config.output},")
    with in_memory() as store:
        for job in sources.jobs(store, config, path, today_in(config.timezone) - timedelta(1)):
            # What earlier nights settled, such as the order of day and month, holds for the trial too.
            known = states.get(job.plan.name, State())
            job.state.names, job.state.merges_booleans, job.state.pinned = (
                known.names,
                known.merges_booleans,
                known.pinned,
            )
            job.state.memory = known.memory if job.plan.log.path else {}
            yield _source(job, path)
    yield from _mail(config, path)


def _writable(folder: Path, what: str) -> Result:
    nearest = next(each for each in (folder, *folder.parents) if each.exists())
    if nearest.is_dir() and os.access(nearest, os.W_OK | os.X_OK):
        return True, f"{what} can be written."
    return False, f"{what} cannot be written: {nearest} is not a writable folder. Choose another place."


def _source(job: Job, path: Path) -> Result:
    name = job.plan.name
    try:
        sources.guarded(sources.reader_of(job).probe, job)
    except BaserateError as error:
        return False, sources.placed(error, path, name)
    if not job.stored:
        return True, " ".join([f"{name} can be read, but no rows were found.", *job.notes])
    days = list(job.stored)
    [(cells,)] = job.store.rows("state.most_cells", source=name)
    positive = f" The positive class is {fmt.label(job.state.positive)}." if job.state.positive else ""
    rejected = f" Some rows will be rejected, the first for {job.rejected[0].reason}." if job.rejected else ""
    read = f"{fmt.plural(job.rows_read, 'row')} from {fmt.days(days[0], days[-1], year=True)}"
    return True, " ".join(
        [
            f"{name}: read {read}, in up to {fmt.plural(cells, 'cell')} a day.{positive}{rejected}",
            *job.notes,
        ]
    )


def _mail(config: Config, path: Path) -> Iterator[Result]:
    if config.email is None:
        yield True, "No email is configured."
        return
    recipients = [to for audience in mailing.audiences(config).values() for to in audience]
    failed = smtp.probe(config.email, recipients)
    yield from ((False, f"{path.name}, {line}") for line in mailing.explain(failed, "could not be sent"))
    if not failed:
        yield True, f"{config.email.host} accepts mail for {fmt.listing(recipients)}. None was sent."
