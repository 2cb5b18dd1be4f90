"""Works out which days a file that is set aside bears on, from what can still be read of it."""

import gzip
import hashlib
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import date, datetime, timedelta
from functools import partial
from pathlib import Path
from typing import TypeVar

from baserate.count.faults import Salvage
from baserate.count.limits import LONGEST_LINE
from baserate.count.plan import Plan
from baserate.dates import load_zone
from baserate.errors import BaserateError
from baserate.sources.files.changes.id_index import IndexedIds
from baserate.sources.files.content.compression import compression_of, open_bytes
from baserate.sources.files.content.copies import write_temporary
from baserate.sources.files.log_file import LogFile, date_in
from baserate.sources.files.source_files import SourceFiles
from baserate.sources.location import Request

T = TypeVar("T")


def of_log(files: SourceFiles, path: str, plan: Plan) -> Salvage:
    """The days of its readable rows; failing that, those of its name or its time."""
    file = files.logs.set_aside[path]
    rows = _salvaged(files.reader.rows_by_day, file, files.reader.scratch) or {}
    if known := max(rows, default=None) or date_in(path):
        guessed = [known]  # the damage may hide more of the last day
    elif files.reader.is_foreign(file):
        guessed = []
    else:
        guessed = [_written_on(file, plan) - timedelta(back) for back in (0, 1)]
    return Salvage(rows, frozenset(guessed), _signature(file, rows))


def of_labels(
    files: SourceFiles, path: str, log: Sequence[LogFile] | IndexedIds, plan: Plan, request: Request
) -> Salvage:
    """The days of the `log` that its readable part labels.

    With `labels.missing`, a label that is not read would become the other class. So then every day is added
    that was still waiting for labels when the file was written.
    """
    file, reader = files.labels.set_aside[path], files.reader
    rows = _salvaged(partial(reader.labelled_by_day, log), file, reader.scratch) or {}
    written = date_in(path) or min(_written_on(file, plan), request.date)
    waiting = range(plan.label_delay_days + 2 if plan.assumes_labels else 0)
    return Salvage(rows, frozenset(written - timedelta(back) for back in waiting), _signature(file, rows))


def _signature(file: LogFile, rows: Mapping[date, int]) -> str:
    """Its rows outlast compression too. Without them, a rename keeps its size and time."""
    return hashlib.sha256(repr(sorted(rows.items()) or (file.size, file.modified)).encode()).hexdigest()[:16]


def _salvaged(read: Callable[[LogFile], T], file: LogFile, scratch: Path) -> T | None:
    """What `read` gives for the file, or else for a copy of its readable lines."""
    with suppress(BaserateError):
        return read(file)
    with suppress(BaserateError, OSError):
        copy = write_temporary(scratch, _readable_lines(file.path))
        status = copy.stat()
        return read(LogFile(copy, status.st_size, file.modified, status.st_ino))
    return None


def _readable_lines(path: Path) -> Iterator[bytes]:
    """The lines up to any damage, without those that are too long."""
    # The faster readers of gzip drop their whole buffer when they meet the damage.
    opened = gzip.open(path) if compression_of(path) == "gz" else open_bytes(path)  # noqa: SIM115
    with suppress(BaserateError, OSError, EOFError, zlib.error), opened as file:
        is_start = True
        for piece in iter(partial(file.readline, LONGEST_LINE), b""):
            if is_start and piece.endswith(b"\n"):
                yield piece
            is_start = piece.endswith(b"\n")


def _written_on(file: LogFile, plan: Plan) -> date:
    return datetime.fromtimestamp(file.modified // 10**9, load_zone(plan.timezone)).date()
