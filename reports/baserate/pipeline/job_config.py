"""A config as the commands use it: loaded and checked, with what it asks of its sources."""

from datetime import date, timedelta
from pathlib import Path

from baserate import formatting as fmt
from baserate.config.load import load_config
from baserate.config.model import Config
from baserate.count.plan import Plan
from baserate.dates import today_in
from baserate.errors import BaserateError, UsageError
from baserate.pipeline.objectives import KNOWN, check_objectives
from baserate.sources.location import Request
from baserate.sources.registry import input_paths
from baserate.store.file.companions import cache_of, companions


def load(path: Path, offline: bool = False) -> Config:
    """Reads a config, and checks all that the nightly job needs of it. If `offline`, it needs no secret."""
    config = load_config(path, KNOWN, offline)
    for name, source in config.sources.items():
        try:
            if not source.columns.time:
                raise UsageError("the nightly job needs each row's time. Add `time: COLUMN`.", key="columns")
            check_objectives(source)
        except UsageError as error:
            raise UsageError(placed(error, path, name)) from None
    return config


def plans(config: Config) -> list[Plan]:
    """Each source's plan."""
    return [Plan.of(name, source, config.timezone) for name, source in config.sources.items()]


def request(config: Config, path: Path, night: date | None = None, since: date | None = None) -> Request:
    """What a run of the config at `path` asks of its sources. It is for yesterday unless `night` is given."""
    own_files = [path.absolute(), config.output, *companions(config.store)]
    night = night or today_in(config.timezone) - timedelta(1)
    return Request(
        night, path.absolute().parent, since, own_files, sets_aside=True, cache=cache_of(config.store)
    )


def inputs(config: Config, path: Path) -> list[Path]:
    """Every file, glob and folder that a run of the config at `path` reads."""
    folder = path.absolute().parent
    return [path, config.store, *(each for plan in plans(config) for each in input_paths(plan, folder))]


def placed(error: BaserateError, path: Path, source: str) -> str:
    """The error's message, led by the config's file and key."""
    key = ".".join(filter(None, ["sources", source, error.key]))
    return f"{path.name}, {key}: {fmt.one_line(str(error))}"
