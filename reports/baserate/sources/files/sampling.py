"""Reads the names and a sample of the rows of a log, before anything is known of its columns."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import duckdb

from baserate import resources
from baserate.sources.files import typed
from baserate.sources.files.conventions import Conventions
from baserate.sources.files.file_set import FileSet, fetch
from baserate.sources.files.formats import Opener
from baserate.sources.files.listing import LogFile
from baserate.sources.files.scan_groups import ScanGroup, union
from baserate.sources.files.settings import ReadSettings
from baserate.sources.files.table import Table, fold
from baserate.sources.guess import USUAL_NAMES

if TYPE_CHECKING:
    import pandas as pd

_FILES_SAMPLED = 4
_MOST_COLUMNS = 500
_MOST_VALUES_READ = 20_000_000


def column_names(
    db: duckdb.DuckDBPyConnection,
    data: "Sequence[LogFile] | pd.DataFrame",
    scratch: Path,
    sheet: str | None = None,
    encoding: str | None = None,
) -> list[str]:
    """The columns of the first and of the last file that has any."""
    if not isinstance(data, Sequence):
        return typed.open_frame(db, data, ()).names
    opener = Opener(db, scratch, USUAL_NAMES, sheet, encoding)
    distinct: dict[str, str] = {}
    for files in (data, data[:0:-1]):
        for name in next((names for file in files if (names := opener.peek([file])[0].names)), []):
            distinct.setdefault(fold(name), name)
    return list(distinct.values())


def sample(
    db: duckdb.DuckDBPyConnection,
    files: Sequence[LogFile],
    scratch: Path,
    most: int,
    encoding: str | None = None,
) -> tuple[list[str], list[tuple[str | None, ...]]]:
    """The columns that a few of the files share, and `most` of their rows as text, drawn at random."""
    filled = [file for file in files if file.size]
    last = len(filled) - 1
    places = sorted({round(last * i / (_FILES_SAMPLED - 1)) for i in range(_FILES_SAMPLED)}) if filled else []
    opener = Opener(db, scratch, USUAL_NAMES, encoding=encoding)
    tables = [table for table in opener.open([filled[place] for place in places]) if not table.is_empty]
    names = _shared_names(tables)[:_MOST_COLUMNS]
    if not names:
        return [], []
    opener = replace(opener, wanted=set(map(fold, names)))
    sampled = FileSet(opener, list(map(opener.check_decoded, tables)), ReadSettings([]), Conventions())

    def query() -> str:
        groups = [ScanGroup({number: table}, names) for number, table in enumerate(sampled.tables)]
        parts = [
            union([(each, {f"c{i}": each.text(name) for i, name in enumerate(names)})]) for each in groups
        ]
        read = _MOST_VALUES_READ // len(names) // len(parts)
        return resources.named_sql("files/look.sample", parts=parts, most=most, read=read)

    return names, fetch(query, sampled)


def _shared_names(tables: list[Table]) -> list[str]:
    """Where the files share no columns, the last one's: the first run will then name the odd file."""
    names = tables[-1].names if tables else []
    return [name for name in names if all(table.has(name) for table in tables)] or names
