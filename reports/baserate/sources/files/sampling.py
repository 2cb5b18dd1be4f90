"""Reads the names and a sample of the rows of a log, before anything is known of its columns."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

import duckdb

from baserate import resources
from baserate.count.roles import Role
from baserate.sources.files.columns import cells, formulas
from baserate.sources.files.columns.conventions import Conventions
from baserate.sources.files.columns.scan_groups import ScanGroup, union
from baserate.sources.files.columns.settings import ReadSettings
from baserate.sources.files.file_sets import inference
from baserate.sources.files.file_sets.checks import check_columns
from baserate.sources.files.file_sets.file_set import FileSet, fetch
from baserate.sources.files.formats import typed, zip_tables
from baserate.sources.files.formats.opener import Opener
from baserate.sources.files.formats.table import HEAD_ROWS, Table, fold
from baserate.sources.files.log_file import LogFile
from baserate.sources.guess.names import USUAL_NAMES, Name, Strength

if TYPE_CHECKING:
    import pandas as pd

Sample = tuple[list[str], Sequence[Sequence[object]]]  # the columns' names, and the rows

_FILES_SAMPLED, _SAMPLED_ROWS = 4, 20_000
_MOST_COLUMNS = 500
_MOST_VALUES_READ = 20_000_000
_NUMPY_ARRAY = re.compile(r"\[\s*[-+.\de]+(\s+[-+.\de]+)+\s*\]")
_SPARK_VECTOR = re.compile(r"""\{["']type["']: ?1,.*["']values["']:""")


@dataclass(frozen=True)
class Sampler:
    """Looks at files or a DataFrame. `named` are the columns that the user has named."""

    db: duckdb.DuckDBPyConnection
    scratch: Path
    sheet: str | None = None
    encoding: str | None = None
    named: Collection[str] = ()
    derived: Mapping[str, str] = field(default_factory=dict)
    time: str | None = None  # with `date_format`, for the derived columns that use it
    date_format: str | None = None

    def first_values(self, data: "Sequence[LogFile] | pd.DataFrame") -> dict[str, list[str]]:
        """The columns of the last file that has any, with the values that can be had at no cost."""
        if isinstance(data, Sequence):
            opener = self._opener(self.named)
            tables: Iterator[Table] = (opener.peek([file])[0] for file in reversed(data))
        else:
            tables = iter([self._open_frame(data.head(HEAD_ROWS))])
        return next(({name: each.values(name) for name in each.names} for each in tables if each.names), {})

    def sample(self, data: "Sequence[LogFile] | pd.DataFrame") -> Sample:
        """The columns that a few of the files share, and some of their rows as text, drawn at random.

        The derived columns are among them, and so are the named paths that find something.
        """
        settings = self._settings()
        opener = self._opener([*USUAL_NAMES, *self.named, *settings.columns])
        if isinstance(data, Sequence):
            opened = opener.open(_spread([file for file in data if file.size]))
        else:
            some = data.sample(min(len(data), _SAMPLED_ROWS), random_state=0)
            opened = [self._open_frame(some, opener.wanted)]
        tables = [table for table in opened if not table.is_empty]
        zip_tables.check_alike(tables, opener.wanted)
        if not (names := _shared_names(tables)[:_MOST_COLUMNS]):
            return [], []
        paths = [name for name in dict.fromkeys(self.named) if _is_path(name, tables, settings)]
        names += [*settings.derived, *paths]
        opener = replace(opener, wanted=set(map(fold, [*names, *settings.columns])))
        sampled = FileSet(opener, tables, settings, Conventions())
        check_columns(sampled)
        inference.infer(sampled)
        rows = _rows(sampled, names)
        kept = [i for i, name in enumerate(names) if name not in paths or any(row[i] for row in rows)]
        if len(kept) == len(names):
            return names, rows
        return [names[i] for i in kept], [[row[i] for i in kept] for row in rows]

    def _settings(self) -> ReadSettings:
        """What the derived columns need. The time has not been guessed yet, so its name must tell."""
        derived = formulas.parse_derived(self.db, self.derived)
        used = [use.column for formula in derived.values() for use in formula.uses if not use.implied]
        times = [
            Role("time", name, "time", "columns.time")
            for name in used
            if (
                fold(name) == fold(self.time) if self.time else Name(name).points_to("time") == Strength.USUAL
            )
        ]
        return ReadSettings(times[:1], date_format=self.date_format, derived=derived)

    def _opener(self, wanted: Collection[str]) -> Opener:
        return Opener(self.db, self.scratch, set(map(fold, wanted)), self.sheet, self.encoding)

    def _open_frame(self, frame: "pd.DataFrame", wanted: Collection[str] = ()) -> Table:
        names = typed.open_frame(self.db, frame, ()).names
        return typed.open_frame(self.db, frame, {*map(fold, names[:_MOST_COLUMNS]), *wanted})


def _spread(files: Sequence[LogFile]) -> list[LogFile]:
    last = len(files) - 1
    places = {round(last * i / (_FILES_SAMPLED - 1)) for i in range(_FILES_SAMPLED)} if files else ()
    return [files[place] for place in sorted(places)]


def _is_path(name: str, tables: list[Table], settings: ReadSettings) -> bool:
    into_derived = settings.derived_path(name)
    return bool(into_derived.steps) if into_derived else any(table.inner_path(name) for table in tables)


def _rows(sampled: FileSet, names: list[str]) -> list[tuple[str | None, ...]]:
    def query() -> str:
        groups = [each.with_names(names) for number in sampled.with_rows for each in sampled.groups([number])]
        parts = [
            union([(each, {f"c{i}": _text(each, name) for i, name in enumerate(names)})]) for each in groups
        ]
        read = _MOST_VALUES_READ // len(names) // len(parts)
        return resources.named_sql("files/look.sample", parts=parts, most=_SAMPLED_ROWS, read=read)

    return fetch(query, sampled)


def _text(group: ScanGroup, name: str) -> str:
    """A column as text, in which a vector looks like any other list."""
    first = next(iter(group.first.values(name)), "")
    if _SPARK_VECTOR.match(first):
        return cells.follow(group.value(name), ["values"]).sql
    return cells.as_json(group.value(name)) if _NUMPY_ARRAY.fullmatch(first) else group.text(name)


def _shared_names(tables: list[Table]) -> list[str]:
    """JSON leaves out what is null. Where the files share no columns, the count will name the odd file."""
    names = list({fold(name): name for table in tables for name in table.names}.values())
    return [name for name in names if all(t.has(name) or t.layout.is_json for t in tables)] or names
