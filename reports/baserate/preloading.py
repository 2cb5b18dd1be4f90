"""Loads the steps after the count while a query runs, since Python would otherwise sit idle."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from importlib import import_module

_LATER_STEPS = "baserate.pipeline.analysis.analyse"  # with pandas, the slowest to load


@contextmanager
def preloading() -> Iterator[None]:
    """Imports the later steps on another thread, and waits for that at the end of the block.

    Wrap only a query in it: two threads that import the same packages can see them half loaded.
    """
    with ThreadPoolExecutor() as pool:
        pool.submit(import_module, _LATER_STEPS)
        yield
