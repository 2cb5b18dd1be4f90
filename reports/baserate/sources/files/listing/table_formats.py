"""Recognises the folders of Delta, Iceberg and Hudi tables, whose files also hold rows that are deleted."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from baserate.errors import SourceError
from baserate.sources.files.messages import display_path

# Some of the names in a folder; None if there is no such folder.
NamesIn = Callable[[Path], list[str] | None]

READ_ELSEWHERE = "Read it through a database such as Trino, or export it as plain Parquet."

# The folder in which each format keeps its metadata. Iceberg's name is common, so its files must show it too.
_DELTA, _HUDI, _ICEBERG = "_delta_log", ".hoodie", "metadata"
_ICEBERG_VERSION = re.compile(r"v?\d.*\.metadata\.json(\.gz)?")
_DATA_FILES = (".parquet", ".orc", ".avro", ".bin")


class TableFolder(NamedTuple):
    """The folder of a table, and its format's name."""

    path: Path
    format: str

    def owns(self, file: Path, root: Path) -> bool:
        """Whether a file inside it is the table's, for a pattern that starts at `root`.

        A file of another type is not, if the user has named it or a folder inside the table.
        """
        return file.suffix in _DATA_FILES or self.path.is_relative_to(root)

    def refusal(self) -> SourceError:
        """The error for a table that is not read."""
        return SourceError(
            f"{display_path(self.path)} is a table in the {self.format} format, whose files also hold rows "
            f"that were replaced or deleted. {READ_ELSEWHERE}"
        )


class TableFolders:
    """Finds the tables on this machine, or in one bucket. It looks at each folder once."""

    def __init__(self, names_in: NamesIn) -> None:
        self._names_in = names_in
        self._nearest: dict[Path, TableFolder | None] = {}

    def around(self, folder: Path) -> TableFolder | None:
        """The nearest table, from this folder up."""
        if folder not in self._nearest:
            found = self._at(folder)
            self._nearest[folder] = found if found or folder.parent == folder else self.around(folder.parent)
        return self._nearest[folder]

    def _at(self, folder: Path) -> TableFolder | None:
        """Delta comes first, since a Delta table may also keep the others' metadata."""
        if self._names_in(folder / _DELTA) is not None:
            return TableFolder(folder, "Delta")
        if self._names_in(folder / _HUDI) is not None:
            return TableFolder(folder, "Hudi")
        is_iceberg = any(map(_ICEBERG_VERSION.fullmatch, self._names_in(folder / _ICEBERG) or ()))
        return TableFolder(folder, "Iceberg") if is_iceberg else None


def is_metadata(member: Path) -> bool:
    """Whether a file in an archive is part of a table's metadata, to judge by its path there."""
    parts = member.parts
    return any(
        folder in (_DELTA, _HUDI) or (folder == _ICEBERG and _ICEBERG_VERSION.match("/".join(parts[depth:])))
        for depth, folder in enumerate(parts[:-1], 1)
    )
