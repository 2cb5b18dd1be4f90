"""One opened file: its columns, its first values, and how DuckDB scans it."""

import unicodedata
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Literal
from urllib.parse import unquote

from baserate import formatting as fmt
from baserate import resources
from baserate.count.reading import MOST_LISTED
from baserate.errors import UsageError
from baserate.sources.files.content.compression import Compression
from baserate.sources.files.content.text import TextFile
from baserate.sources.files.content.zip_files import members, on_disk
from baserate.sources.files.messages import display_path, path_text, unreadable
from baserate.sources.paths import ColumnPath, readings, suggest_column

HEAD_ROWS = 100

# The type given to Parquet's old kinds of timestamp, which are in UTC though DuckDB reads them as local.
UTC_TIMESTAMP = "INT96"


@lru_cache(maxsize=4096)
def fold(name: str) -> str:
    """A column's name in the form that is compared: without case or extra spaces, and in Unicode NFC."""
    return unicodedata.normalize("NFC", " ".join(name.split())).casefold()


@dataclass(frozen=True)
class Column:
    """A column of a file, or a nested field."""

    path: tuple[str, ...]  # more than one name for a nested field
    position: int  # of its outermost name. A scan renames those c0, c1, ..., so none can hide `file_index`
    type: str = "VARCHAR"
    pointers: tuple[str, ...] = ()  # in a tolerant JSON scan: a JSON Pointer for each spelling of its name

    @property
    def name(self) -> str:
        """The name as the user writes it, with dots for nesting."""
        return ".".join(self.path)

    @property
    def sql(self) -> str:
        """The expression that selects it from a scan."""
        return ".".join([f"c{self.position}", *map(resources.identifier, self.path[1:])])


@dataclass(frozen=True)
class Layout:
    """How DuckDB reads a file. Files with equal layouts are read in one scan.

    A scan stops with an error at a malformed line unless it is *tolerant*, which it is only once the
    malformed lines have been counted.
    """

    format: Literal["csv", "json_lines", "json_array", "parquet", "frame"]
    columns: tuple[Column, ...]
    compression: Compression | Literal["by name"] | None = None
    delimiter: str = ","
    skip: int = 0  # lines above the header
    is_tolerant: bool = False
    is_rewritten: bool = False  # a CSV file of ours, with only well-formed rows, and the column `line`

    @property
    def is_json(self) -> bool:
        """Whether the rows are JSON objects."""
        return self.format in ("json_lines", "json_array")


@dataclass
class MalformedLines:
    """How many of a file's lines are malformed, and the number and cause of the first ones."""

    count: int = 0
    first: list[tuple[int, str]] = field(default_factory=list)

    def add(self, line: int, cause: str) -> None:
        """Counts one more."""
        self.count += 1
        if len(self.first) < MOST_LISTED:
            self.first.append((line, cause))


@dataclass(frozen=True)
class Table:
    """A file, a sheet or a DataFrame that DuckDB can scan."""

    path: Path | None  # None for a DataFrame
    stored: Path | None  # what DuckDB reads: the file itself, or a temporary copy
    layout: Layout
    head: Mapping[Column, list[str]] = field(default_factory=dict)  # the first values that are not blank
    is_empty: bool = False
    text: TextFile | None = None  # for CSV and JSON
    is_workbook: bool = False
    is_irregular: bool = False  # DuckDB would misread the file's structure, and might not say so
    skipped: MalformedLines = field(default_factory=MalformedLines)  # by a tolerant scan, or in a copy
    lacks_cut_lines: bool = False  # `stored` is the text with just those lines emptied
    notes: Sequence[str] = ()
    table_columns: Sequence[str] = ()  # see `LogFile`

    @property
    def malformed(self) -> MalformedLines:
        """The lines that were skipped, and a cut last line that can no longer be expected to grow."""
        cut = self.text and self.text.cut_line
        if not cut or cut.waits:
            return self.skipped
        found = MalformedLines(self.skipped.count, list(self.skipped.first))
        found.add(cut.number, "it has no line break, and looks cut short")
        return found

    @property
    def is_unfinished(self) -> bool:
        """Whether a cut last line was left out for now. The file must be read again, even unchanged."""
        return bool(self.text and self.text.cut_line and self.text.cut_line.waits)

    @property
    def name(self) -> str:
        """What messages call it."""
        return display_path(self.path) if self.path else "the DataFrame"

    @property
    def paths(self) -> dict[Path, Path]:
        """The user's file, by the one that DuckDB reads."""
        return {self.stored: self.path} if self.stored and self.path else {}

    @property
    def modified(self) -> int:
        """When the file last changed, in nanoseconds since 1970."""
        if not self.path:
            return 0
        try:
            return on_disk(self.path).stat().st_mtime_ns
        except OSError as error:
            raise unreadable(self.path, error) from None

    @cached_property
    def folder_values(self) -> dict[str, str | None]:
        """The columns that `key=value` folders stand for."""
        pairs = [path_text(part).partition("=") for part in (self.path.parent.parts if self.path else ())]
        return {
            unquote(key): None if value == "__HIVE_DEFAULT_PARTITION__" else unquote(value)
            for key, sign, value in pairs
            if key and sign
        }

    @property
    def names(self) -> list[str]:
        """The names of the columns, each once, and then those that folders add."""
        own = {fold(column.name): column.name for column in reversed(self.layout.columns) if column.name}
        return [*reversed(own.values()), *(key for key in self.folder_values if fold(key) not in own)]

    def find(self, name: str) -> list[Column]:
        """The columns of that name: those spelled exactly so, or else those that fold to it."""
        folded = fold(name)
        near = [column for column in self.layout.columns if fold(column.name) == folded]
        return [column for column in near if column.name == name] or near

    def inner_path(self, name: str) -> ColumnPath | None:
        """A name as a path into the cells of a column; None if it is a column's own, or leads into none."""
        inner = readings(name)[1:]
        if not inner or self.find(name) or self.folder_key(name):
            return None
        return next((path for path in inner if self._columns_at(path)), None)

    def columns_for(self, name: str) -> list[Column]:
        """The columns that a scan needs for a name or a path."""
        return self._columns_at(path) if (path := self.inner_path(name)) else self.find(name)

    def columns_among(self, folded_names: Collection[str]) -> list[Column]:
        """The columns whose names fold to one of these, and those that the paths among them lead into."""
        own = {column: fold(column.name) for column in self.layout.columns}
        entered = {each for name in set(folded_names) - set(own.values()) for each in self.columns_for(name)}
        return [column for column, name in own.items() if name in folded_names or column in entered]

    def _columns_at(self, path: ColumnPath) -> list[Column]:
        """Spark stores a vector as a struct, whose items are in `values`."""
        found = self.find(path.column)
        if not found and isinstance(path.steps[0], int):
            vector = [self.find(f"{path.column}.{part}")[:1] for part in ("values", "type")]
            return [*vector[0], *vector[1]] if all(vector) else []
        return found

    def folder_key(self, name: str) -> str | None:
        """The key of the `key=value` folder that stands for a column, if there is one."""
        return next((key for key in self.folder_values if fold(key) == fold(name)), None)

    def has(self, name: str) -> bool:
        """Whether the file, or a folder above it, gives this column, or the one that a path leads into.

        A column that its Delta table gained after it was written counts too, and is null.
        """
        if self.columns_for(name) or self.folder_key(name):
            return True
        in_file = {fold(column.path[0]) for column in self.layout.columns}
        added = set(map(fold, self.table_columns)) - in_file
        return bool(added) and any(fold(path.column) in added for path in readings(name))

    def values(self, name: str) -> list[str]:
        """What the first rows hold in a column."""
        if found := self.find(name):
            return self.head.get(found[0], [])
        value = self.folder_values.get(self.folder_key(name) or "")
        return [value] if value else []

    def missing(self, name: str, key: str, derived: Iterable[str] = ()) -> UsageError:
        """The error for a column that the setting `key` names and this table lacks."""
        hint = suggest_column(name, dict.fromkeys([*self.names, *self.table_columns, *derived]))
        if self.path and len(members(archive := on_disk(self.path))) > 1:
            hint += f" To read only one file of the zip archive, name it: {display_path(archive / 'NAME')}"
        return UsageError(f"{self.name} has no column {fmt.quoted(name)}. {hint}", key=key)


def empty_table(path: Path) -> Table:
    """A file with no header and no rows."""
    return Table(path, path, Layout("csv", ()), is_empty=True)


def named_columns(names: Iterable[str]) -> tuple[Column, ...]:
    """Columns of text, for the names in a header."""
    return tuple(Column((name.strip(),), position) for position, name in enumerate(names))


def head_of(columns: Sequence[Column], rows: Iterable[Sequence[str | None]]) -> dict[Column, list[str]]:
    """Rows as `Table.head` holds them."""
    return {
        column: [text for value in values if value and (text := value.strip())]
        for column, values in zip(columns, zip(*rows, strict=True), strict=False)
    }
