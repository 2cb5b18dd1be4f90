"""A zip archive may hold one log in parts, or unlike files such as train.csv and test.csv."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

from baserate import formatting as fmt
from baserate.errors import SourceError
from baserate.sources.files.content import zip_files
from baserate.sources.files.formats.table import Table
from baserate.sources.files.messages import display_path


def with_notes(tables: Sequence[Table]) -> list[Table]:
    """The tables, with a note on each archive of which several files are read."""
    notes = {
        next(iter(own)): f"{_listed(archive, own)} were read as one log. {_fix(own)}"
        for archive, own in _by_archive(tables).items()
    }
    return [replace(t, notes=[notes[t.path], *t.notes]) if t.path in notes else t for t in tables]


def check_alike(tables: Sequence[Table], wanted: Collection[str]) -> None:
    """Refuses an archive whose files differ in the wanted columns, since a guess would suit only some."""
    for archive, own in _by_archive(tables).items():
        held = {path: frozenset(filter(table.has, wanted)) for path, table in own.items()}
        if len(set(held.values())) > 1:
            fullest = sorted(own, key=lambda path: -len(held[path]))
            raise SourceError(f"{_listed(archive, own)} have different columns. {_fix(fullest)}")


def _by_archive(tables: Sequence[Table]) -> dict[Path, dict[Path, Table]]:
    """The tables of each archive that has several."""
    found: dict[Path, dict[Path, Table]] = defaultdict(dict)
    for table in tables:
        if table.path and not table.is_empty:
            found[zip_files.on_disk(table.path)][table.path] = table
    return {archive: own for archive, own in found.items() if len(own) > 1}


def _listed(archive: Path, paths: Collection[Path]) -> str:
    names = fmt.listing(fmt.quoted(str(path.relative_to(archive))) for path in paths)
    return f"The files {names} in {display_path(archive)}"


def _fix(paths: Collection[Path]) -> str:
    return f"To read only one, name it: {display_path(next(iter(paths)))}"
