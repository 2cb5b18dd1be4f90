"""The progress bar."""

import logging
from collections.abc import Callable
from typing import Self

from rich.console import Console, RenderableType
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from baserate import formatting as fmt


class Bar(logging.Handler):
    """Shows the latest log line. A record's `progress` is a function that gives the percentage done."""

    def __init__(self) -> None:
        super().__init__()
        self._step = "Starting"
        self._done: Callable[[], float] | None = None
        self._live = Live(
            console=Console(stderr=True), get_renderable=self._draw, transient=True, redirect_stdout=False
        )

    def emit(self, record: logging.LogRecord) -> None:
        """Takes a log record as the current step."""
        self._step, self._done = fmt.one_line(record.getMessage()), getattr(record, "progress", None)

    def _draw(self) -> RenderableType:
        done = self._done() if self._done else -1
        line = Table.grid(padding=(0, 1))
        line.add_row(ProgressBar(total=100 if done > 0 else None, completed=done, width=24), Text(self._step))
        return line

    def __enter__(self) -> Self:
        self._live.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._live.stop()
