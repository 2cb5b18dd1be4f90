"""One opened file: its columns, its first rows, and how DuckDB scans it."""

import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Literal
from urllib.parse import unquote

from baserate import formatting as fmt
from baserate import resources
from baserate.count.reading import MOST_LISTED
from baserate.errors import UsageError, suggest
from baserate.sources.files import packing

HEAD_ROWS = 100


@lru_cache(maxsize=4096)
def fold(name: str) -> str:
    """A column's name without what saving and typing change: case, outer spaces and the form of accents."""
    return unicodedata.normalize("NFC", " ".join(name.split())).casefold()


@dataclass(frozen=True)
class Column:
    path: tuple[str, ...]  # more than one name for a nested field
    position: int  # of its outermost name. A scan renames those c0, c1, ..., so none can hide `file_index`
    type: str = "VARCHAR"

    @property
    def name(self) -> str:
        return ".".join(self.path)

    @property
    def sql(self) -> str:
        return ".".join([f"c{self.position}", *map(resources.identifier, self.path[1:])])


@dataclass(frozen=True)
class Layout:
    """Files with equal layouts are read in one scan."""

    format: Literal["csv", "json_lines", "json_array", "parquet", "frame"]
    columns: tuple[Column, ...]
    compression: str = "none"
    delimiter: str = ","
    skip: int = 0  # lines above the header
    is_copy: bool = False  # a tidy copy: it has one more column, `line`


@dataclass
class Table:
    path: Path | None  # None for a DataFrame
    stored: Path | None  # what DuckDB reads: the file itself, or its copy
    layout: Layout
    head: dict[Column, list[str]] = field(default_factory=dict)  # the first rows' values, without blanks
    is_empty: bool = False
    is_foreign: bool = False  # only Python can read it, because of its encoding, line ends or shape
    writer: str = ""  # "excel" or "text" when a person's locale may have spelled the numbers
    malformed: int = 0
    faults: list[tuple[int, str]] = field(default_factory=list)  # the first malformed lines, and why
    notes: list[str] = field(default_factory=list)

    @property
    def name(self) -> str:
        return packing.shown(self.path) if self.path else "the DataFrame"

    @property
    def modified(self) -> int:
        return self.path.stat().st_mtime_ns if self.path else 0

    @cached_property
    def folder_values(self) -> dict[str, str | None]:
        """The columns that `key=value` folders stand for."""
        pairs = [part.partition("=") for part in (self.path.parent.parts if self.path else ())]
        return {
            unquote(key): None if value == "__HIVE_DEFAULT_PARTITION__" else unquote(value)
            for key, sign, value in pairs
            if key and sign
        }

    @property
    def names(self) -> list[str]:
        own = {fold(column.name): column.name for column in reversed(self.layout.columns) if column.name}
        return [*reversed(own.values()), *(key for key in self.folder_values if fold(key) not in own)]

    def find(self, name: str) -> list[Column]:
        """The columns of that name: those spelled exactly so, or else those that fold to it."""
        near = [column for column in self.layout.columns if fold(column.name) == fold(name)]
        return [column for column in near if column.name == name] or near

    def folder_key(self, name: str) -> str | None:
        return next((key for key in self.folder_values if fold(key) == fold(name)), None)

    def has(self, name: str) -> bool:
        return bool(self.find(name) or self.folder_key(name))

    def values(self, name: str) -> list[str]:
        """What the first rows hold in a column."""
        if found := self.find(name):
            return self.head.get(found[0], [])
        value = self.folder_values.get(self.folder_key(name) or "")
        return [value] if value else []

    def missing(self, name: str, key: str) -> UsageError:
        hint = suggest(name, self.names, "columns")
        return UsageError(f"{self.name} has no column {fmt.quoted(name)}. {hint}", key=key)

    def keep_head(self, columns: Sequence[Column], rows: Iterable[Sequence[str | None]]) -> None:
        for column, values in zip(columns, zip(*rows, strict=True), strict=False):
            self.head[column] = [text for value in values if value and (text := value.strip())]

    def add_fault(self, line: int, why: str) -> None:
        self.malformed += 1
        if len(self.faults) < MOST_LISTED:
            self.faults.append((line, why))


def named_columns(names: Iterable[str]) -> tuple[Column, ...]:
    return tuple(Column((name.strip(),), position) for position, name in enumerate(names))
