"""A config as the commands use it: loaded and checked, with what it asks of its sources."""

from datetime import date, timedelta
from pathlib import Path
from typing import TYPE_CHECKING

from baserate import formatting as fmt
from baserate.config.load import load_config
from baserate.config.model import Config, Source
from baserate.count.plan import Plan
from baserate.dates import today_in
from baserate.errors import BaserateError, UsageError
from baserate.judge.finding import KINDS
from baserate.sources.location import Request
from baserate.sources.registry import input_paths
from baserate.store.file import companions

if TYPE_CHECKING:
    from baserate.measure.registry import Metric


def load(path: Path) -> Config:
    """Reads a config, and checks all that the nightly job needs of it."""
    config = load_config(path, {"metrics": _metrics, "kinds of finding": KINDS.keys})
    for name, source in config.sources.items():
        try:
            _check(source)
        except UsageError as error:
            raise UsageError(placed(error, path, name)) from None
    return config


def plans(config: Config) -> list[Plan]:
    """Each source's plan."""
    return [Plan.of(name, source, config.timezone) for name, source in config.sources.items()]


def request(config: Config, path: Path, night: date | None = None, since: date | None = None) -> Request:
    """What a run of the config at `path` asks of its sources. It is for yesterday unless `night` is given."""
    own_files = [path.absolute(), config.output, *companions(config.store)]
    return Request(
        night or today_in(config.timezone) - timedelta(1), path.absolute().parent, since, own_files
    )


def inputs(config: Config, path: Path) -> list[Path]:
    """Every file, glob and folder that a run of the config at `path` reads."""
    folder = path.absolute().parent
    return [path, config.store, *(each for plan in plans(config) for each in input_paths(plan, folder))]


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
