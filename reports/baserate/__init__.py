"""baserate says whether a classifier is as good as its accuracy claims, and if not, where."""

from importlib import import_module
from typing import TYPE_CHECKING

from baserate.version import __version__ as __version__

if TYPE_CHECKING:
    from baserate.errors import BaserateError
    from baserate.judge.finding import Finding
    from baserate.pipeline.api import evaluate, run
    from baserate.present.report import Report

__all__ = ["BaserateError", "Finding", "Report", "evaluate", "run"]

_HOMES = {
    "BaserateError": "errors",
    "Finding": "judge.finding",
    "Report": "present.report",
    "evaluate": "pipeline.api",
    "run": "pipeline.api",
}


def __getattr__(name: str) -> object:
    # Loaded on first use, so that `baserate --help` imports neither DuckDB nor pandas.
    if name not in _HOMES:
        raise AttributeError(f"module 'baserate' has no attribute {name!r}")
    return getattr(import_module(f"baserate.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
