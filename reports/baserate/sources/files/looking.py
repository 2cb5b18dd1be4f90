"""A first look at a log, before anything is known of its columns."""

from collections.abc import Sequence
from pathlib import Path

import duckdb

from baserate import resources
from baserate.sources.files import expressions, selecting, typed
from baserate.sources.files.conventions import Conventions
from baserate.sources.files.finding import LogFile
from baserate.sources.files.opening import Data, Opener
from baserate.sources.files.side import Side
from baserate.sources.files.table import Table, fold
from baserate.sources.guess import USUAL_NAMES

_FILES_SAMPLED = 4
_MOST_SAMPLED_COLUMNS = 500


def column_names(
    db: duckdb.DuckDBPyConnection, data: Data, scratch: Path, sheet: str | None = None
) -> list[str]:
    """The columns of the first and of the last file that has any."""
    if not isinstance(data, Sequence):
        return typed.open_frame(db, data, ()).names
    opener = Opener(db, scratch, USUAL_NAMES, sheet)
    ends = [
        next((names for file in files if (names := opener.peek([file])[0].names)), [])
        for files in (data, data[:0:-1])
    ]
    return _distinct([*ends[0], *ends[1]])


def sample(
    db: duckdb.DuckDBPyConnection, files: Sequence[LogFile], scratch: Path, most: int
) -> tuple[list[str], list[tuple[str | None, ...]]]:
    """The columns that a few of the files share, and `most` of their rows as text, drawn at random."""
    opener = Opener(db, scratch, USUAL_NAMES)
    filled = [file for file in files if file.size]
    last = len(filled) - 1
    places = sorted({round(last * i / (_FILES_SAMPLED - 1)) for i in range(_FILES_SAMPLED)}) if filled else []
    side = Side(
        opener,
        opener.open([filled[place] for place in places]),
        [],
        "UTC",
        (None, "date_format"),
        Conventions(),
    )
    names = _shared(list(side.full.values()))[:_MOST_SAMPLED_COLUMNS]

    def query() -> str:
        parts = [
            selecting.union(
                selecting.batches({number: table}, {}),
                lambda part: {f"c{i}": expressions.text(part.value(name)) for i, name in enumerate(names)},
            )
            for number, table in side.full.items()
        ]
        return resources.named_sql(
            "files/look.sample", parts=parts, most=most, read=20_000_000 // len(names) // len(parts)
        )

    return names, side.fetch(query) if names else []


def _shared(tables: list[Table]) -> list[str]:
    """Where the files share no columns, the last one's: the first run will then name the odd file."""
    names = tables[-1].names if tables else []
    return [name for name in names if all(table.has(name) for table in tables)] or names


def _distinct(names: list[str]) -> list[str]:
    first: dict[str, str] = {}
    for name in names:
        first.setdefault(fold(name), name)
    return list(first.values())
