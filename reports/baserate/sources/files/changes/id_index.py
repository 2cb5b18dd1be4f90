"""Hashes of each file's ids, kept in the cache. They show which files a join needs, without reading any."""

import shutil
from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import date
from pathlib import Path
from typing import NamedTuple

import duckdb

from baserate import resources
from baserate.sources.files.changes.ledger import Ledger
from baserate.sources.files.file_sets import inference
from baserate.sources.files.file_sets.file_set import Fetched, FileSet, fetch
from baserate.sources.files.listing.cache import entries_of, writing_cache
from baserate.sources.files.listing.search import has_moved
from baserate.sources.files.log_file import LogFile, digest, escape_glob


class IndexedIds(NamedTuple):
    """What stands for some files in a join."""

    sql: str  # a SELECT of `file`, `day`, the hash `id`, and an `example` of an id
    is_partial: bool  # some of the files have yet to be read


class IdIndex:
    """A folder of Parquet for each version of each of a ledger's files."""

    def __init__(
        self, db: duckdb.DuckDBPyConnection, folder: Path, ledger: Ledger, settings: Sequence[object]
    ) -> None:
        """`settings` are those that decide the rows' ids and days."""
        self._db, self._folder, self._ledger = db, folder, ledger
        self._settings = digest(*settings, duckdb.__version__)  # its hash function may change
        self._parts: dict[str, list[Path]] = {}  # of each file that is in the index
        self.days_added: dict[str, set[date]] = {}  # for each file that this run has added

    def load(self, rereads: bool) -> None:
        """Follows renamed files, and deletes what is damaged or of no present file.

        A file on disk can change without a sign, so when a run `rereads` those, they are dropped too.
        """
        present, there = self._ledger.present, entries_of(self._folder)
        with writing_cache(self._folder):
            for old, new in self._ledger.renamed.items():
                if new in present and (name := self._name(old, present[new])) in there:
                    shutil.rmtree(self._entry(new), ignore_errors=True)
                    (self._folder / name).rename(self._entry(new))
            for path, file in present.items():
                parts = _parts_in(entry := self._entry(path))
                if (file.is_versioned or not rereads) and _seal(entry, parts).exists():
                    self._parts[path] = parts
        for name in entries_of(self._folder).difference(self._entry(path).name for path in self._parts):
            shutil.rmtree(self._folder / name, ignore_errors=True)

    def lacking(self, paths: Iterable[str]) -> list[str]:
        """Those of these files that are not in the index."""
        return [path for path in paths if path not in self._parts]

    def add(self, paths: Sequence[str], opened: FileSet) -> None:
        """Reads the ids that it lacks of these files, which are those of `opened`."""
        numbers = {path: number for number, path in enumerate(paths) if path not in self._parts}
        unfinished = self._folder / "unfinished"
        folders = {path: unfinished / f"file={number}" for path, number in numbers.items()}

        def run(statement: str, **values: object) -> Fetched:
            def query() -> str:
                rows = opened.projection.rows(opened.groups(set(numbers.values())))
                return resources.named_sql(f"files/id_index.{statement}", rows=rows, **values)

            return fetch(query, opened)

        [(example,)] = run("example")
        with writing_cache(self._folder):
            unfinished.mkdir(parents=True, exist_ok=True)
            while True:
                run("write", folder=str(unfinished), example=example)
                days = self._query("days", {path: _parts_in(folder) for path, folder in folders.items()})
                undated = {numbers[path] for path, day in days if day is None}
                if not inference.infer_from_unread_times(opened, undated):
                    break
            for path, day in days:
                self.days_added.setdefault(path, set()).update([day] if day else [])
            for path, folder in folders.items():
                if not has_moved(self._ledger.present[path]):  # what was read may be another file
                    folder.mkdir(exist_ok=True)
                    _seal(folder, _parts_in(folder)).touch()
                    self._parts[path] = _parts_in(folder.rename(self._entry(path)))
            shutil.rmtree(unfinished)

    def ids(self, paths: Collection[str]) -> IndexedIds:
        """The ids of those of these files that are in the index."""
        parts = [part for path in paths for part in self._parts.get(path, ())]
        return IndexedIds(_read(parts), is_partial=bool(self.lacking(paths)))

    def sharing(self, paths: Collection[str], others: IndexedIds) -> set[str]:
        """Those of these files that may have one of the others' ids."""
        if others.is_partial or not paths:
            return set(paths)
        found = self._query("sharing", {path: self._parts.get(path, []) for path in paths}, others=others.sql)
        return {path for (path,) in found}.union(self.lacking(paths))

    def _query(self, statement: str, parts: Mapping[str, list[Path]], **values: object) -> Fetched:
        """Queries some files' parts. The result has a file's path in place of its first column, `file`."""
        paths = {part: path for path, own in parts.items() for part in own}
        query = resources.named_sql(f"files/id_index.{statement}", ids=_read(paths), **values)
        by_number = list(paths.values())
        return [(by_number[number], *rest) for number, *rest in self._db.execute(query).fetchall()]

    def _entry(self, path: str) -> Path:
        return self._folder / self._name(path, self._ledger.present[path])

    def _name(self, path: str, file: LogFile) -> str:
        return digest(path, file.size, file.modified, file.is_versioned and file.inode, self._settings)


def _parts_in(folder: Path) -> list[Path]:
    return [folder / name for name in sorted(entries_of(folder)) if name.endswith(".ids")]


def _seal(folder: Path, parts: Iterable[Path]) -> Path:
    """An empty file whose name shows that none of the folder's parts has been lost or cut short."""
    return folder / digest([(part.name, part.stat().st_size) for part in parts])


def _read(parts: Iterable[Path]) -> str:
    return resources.named_sql("files/id_index.read", paths=list(map(escape_glob, parts)))
