"""What every command does with a source: load it, and count it with the right reader."""

from collections.abc import Callable, Iterator
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

import duckdb

from baserate import formatting as fmt
from baserate.config.load import load_config
from baserate.config.model import Config, Source
from baserate.count.plan import Plan
from baserate.errors import BaserateError, SourceError, UsageError
from baserate.judge.finding import KINDS
from baserate.pipeline import from_files
from baserate.pipeline.job import Job
from baserate.store.connection import Store
from baserate.store.file import companions

if TYPE_CHECKING:
    from baserate.measure.registry import Metric


class Reader(Protocol):
    """The shape of the modules `from_files` and `from_database`."""

    def update(self, job: Job) -> None: ...
    def statement(self, job: Job) -> str: ...
    def probe(self, job: Job) -> None: ...


def load(path: Path) -> Config:
    config = load_config(path, {"metrics": _metrics, "kinds of finding": KINDS.keys})
    for name, source in config.sources.items():
        try:
            _check(source)
        except UsageError as error:
            raise UsageError(placed(error, path, name)) from None
    return config


def jobs(
    store: Store, config: Config, path: Path, tonight: date, since: date | None = None, run: int = 1
) -> Iterator[Job]:
    own_files = [path.absolute(), config.output, *companions(config.store)]
    for name, source in config.sources.items():
        yield Job(
            store,
            source,
            Plan.of(name, source, config.timezone),
            tonight,
            path.absolute().parent,
            since,
            run,
            own_files,
        )


def reader_of(job: Job) -> Reader:
    if job.plan.log.url is None:
        return from_files
    from baserate.pipeline import from_database

    return from_database


def update(job: Job) -> None:
    guarded(reader_of(job).update, job)


def guarded(step: Callable[[Job], None], job: Job) -> None:
    try:
        step(job)
    except (duckdb.OutOfMemoryException, duckdb.DataError, duckdb.InvalidInputException) as error:
        # The readers explain the errors that they foresee. Any other still fails only its own source.
        raise SourceError(f"the log could not be counted: {str(error).splitlines()[0]}") from None


def placed(error: BaserateError, path: Path, source: str) -> str:
    """The error's message, led by the config's file and key."""
    key = ".".join(filter(None, ["sources", source, error.key]))
    return f"{path.name}, {key}: {fmt.one_line(str(error))}"


def _metrics() -> "dict[str, Metric]":
    """Loaded on demand: a config without goals can start counting before NumPy is imported."""
    from baserate.measure.slices import METRICS

    return METRICS


def _check(source: Source) -> None:
    """The rules for a config that take knowledge of the nightly job or of the metrics."""
    if not source.columns.time:
        raise UsageError("the nightly job needs each row's time. Add `time: COLUMN`.", key="columns")
    given = {"beta": source.beta, "costs": source.costs, "score": source.columns.score}
    for name, bound in source.goal.items():
        metric = _metrics()[name]
        if not given.get(metric.needs, True):
            raise UsageError(
                f"a goal on {name} needs `{metric.needs}`. Add it, or remove the goal.", key="goal"
            )
        if metric.needs != "costs":
            _check_share(bound, f"goal.{name}")
    for label, own in source.class_goals.items():
        for bound in own.values():
            _check_share(bound, f"class_goals.{label}")


def _check_share(bound: float, key: str) -> None:
    if bound > 1:
        raise UsageError(f"{bound:g} is out of reach. Write it as a share of 1, such as 0.8.", key=key)
