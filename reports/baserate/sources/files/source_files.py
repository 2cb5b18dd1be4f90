"""One source's files for one run: listed, named from the config's folder, and ready to read."""

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import duckdb

from baserate import formatting as fmt
from baserate.count.plan import Plan
from baserate.errors import SourceError, UsageError
from baserate.sources.files import FileReader, LogFile, find_files
from baserate.sources.files.cursor import FileCursor
from baserate.sources.files.ledger import Ledger
from baserate.sources.files.messages import path_text
from baserate.sources.location import Progress, Request

_ROTATED = re.compile(
    r"(.*?\.[a-z]+)(?:\.(\d{1,4})|[-._](\d[\d_-]*))?(?:\.(?:gz|zst|bz2|xz))?", re.IGNORECASE
)


@dataclass(frozen=True)
class SourceFiles:
    """The log's files and the label files, each against its cursor, and the reader of both."""

    logs: Ledger
    labels: Ledger  # in rising order of precedence
    reader: FileReader
    notes: Sequence[str]  # on the files that were left out

    @classmethod
    def of(
        cls, plan: Plan, request: Request, progress: Progress, db: duckdb.DuckDBPyConnection, scratch: Path
    ) -> Self:
        """Lists a source's files."""
        patterns = plan.labels and plan.labels.path
        labels, notes = _list(patterns, "labels.path", request) if patterns else ({}, [])
        labels = dict(sorted(labels.items(), key=lambda pair: _precedence(pair[1])))
        logs, log_notes = _list(plan.log.path or [], "path", request, [each.path for each in labels.values()])
        log_cursor, label_cursor = (_cursor(role, request, progress) for role in ("log", "labels"))
        reader = FileReader(db, plan, scratch, log_cursor.conventions, label_cursor.conventions)
        if progress.settings_changed:
            log_cursor.lacking_columns = _lacking_columns(logs, log_cursor, reader)
        lacking = log_cursor.lacking_columns
        logs = {path: file for path, file in logs.items() if lacking.get(path) != _stamp(file)}
        return cls(
            Ledger(logs, log_cursor, progress.set_aside, progress.settings_changed),
            Ledger(labels, label_cursor, progress.set_aside, progress.settings_changed),
            reader,
            [*notes, *log_notes],
        )


def short_name(path: Path, folder: Path) -> str:
    """Relative to the config where it can be, so that the project's folder can move."""
    return path_text(path.relative_to(folder) if path.is_relative_to(folder) else path)


def _list(
    patterns: list[Path], key: str, request: Request, others: Iterable[Path] = ()
) -> tuple[dict[str, LogFile], list[str]]:
    # The output folder is skipped whole, unless the logs are inside it. Outputs are then known by content.
    skipped = [own for own in request.own_files if not any(each.is_relative_to(own) for each in patterns)]
    files, notes = find_files(patterns, [*skipped, *others])
    # A name with no wildcard is a promise that the file is there. A glob may be empty if another is not.
    promised = [each for each in patterns if not (files and set("*?[") & set(str(each)))]
    absent = [each for each in promised if not each.exists() and not find_files([each])[0]]
    if absent or not files:
        names = fmt.one_line(fmt.listing(short_name(each, request.folder) for each in absent or patterns))
        raise UsageError(f"no file matches {names}. Check the path, from {request.folder}.", key=key)
    return {short_name(file.path, request.folder): file for file in files}, notes


def _precedence(file: LogFile) -> tuple[object, ...]:
    """Sorts by modification time, then in natural order, with a file after those it was rotated into."""
    found = _ROTATED.fullmatch(file.path.name)
    name, number, dated = found.groups() if found else (file.path.name, None, None)
    parts = re.split(r"([0-9]+)", str(file.path.with_name(name)))
    natural = [int(part) if place % 2 else part for place, part in enumerate(parts)]
    return file.modified, natural, not (number or dated), -int(number or 0), dated or ""


def _cursor(role: str, request: Request, progress: Progress) -> FileCursor:
    """Only a count can show what is wrong inside a file, so a trial reads them all again."""
    cursor = FileCursor.load(progress.cursors.get(role))
    return cursor.model_copy(update={"files": {}, "shares": {}}) if request.is_trial else cursor


def _lacking_columns(
    files: Mapping[str, LogFile], cursor: FileCursor, reader: FileReader
) -> dict[str, tuple[int, int]]:
    """The files from earlier runs that lack a column which is new to the config.

    The column may be new to the log too. Such files are treated as gone, so their days keep their counts.
    """
    earlier = cursor.lacking_columns | {
        path: (file.size, file.modified) for path, file in cursor.files.items()
    }
    lacking = {}
    for path, file in files.items():
        with suppress(SourceError):  # the count will come upon it too
            if earlier.get(path) == _stamp(file) and not reader.has_columns(file):
                lacking[path] = _stamp(file)
    # When every file lacks it, the config is at fault, and the count will say how.
    return lacking if len(lacking) < len(files) else {}


def _stamp(file: LogFile) -> tuple[int, int]:
    return file.size, file.modified
