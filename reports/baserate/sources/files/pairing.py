"""Works out which of a log's files and which label files have ids in common."""

import os
import shutil
from collections.abc import Collection, Sequence
from datetime import date
from pathlib import Path

import duckdb

from baserate.count.plan import Plan
from baserate.sources.files.bad_files import FILE_ERRORS, finding_bad_files
from baserate.sources.files.changes.id_index import IdIndex, IndexedIds
from baserate.sources.files.listing.cache import bytes_to_fetch
from baserate.sources.files.log_file import LogFile
from baserate.sources.files.source_files import SourceFiles
from baserate.sources.location import Progress, Request

INDEXED_FROM_BYTES = 2_000_000  # less than this is read as quickly as its index

_FOLDERS = ("ids", "label_ids")  # in the cache


class Pairing:
    """The plain way: any label may be for any row, so every file is read."""

    def __init__(self, files: SourceFiles) -> None:
        self._files = files

    @property
    def new_days(self) -> Collection[date]:
        """The days that the log's new files are known to hold, before they are counted."""
        return ()

    @property
    def logs_read_by_match(self) -> Collection[str]:
        """The log's files that a match with `whole_log` reads, and so may be at fault if it fails."""
        return self._files.logs.present

    def prepare_match(self) -> None:
        """Makes `whole_log` ready."""

    def whole_log(self) -> Sequence[LogFile] | IndexedIds:
        """The log, as labels are matched with it."""
        return self._files.logs.files()

    def labels_of(self, logs: Sequence[str]) -> list[str]:
        """The label files that a count of these files of the log must read, in rising order of precedence."""
        return list(self._files.labels.present)

    def rivals_of(self, labels: Sequence[str]) -> list[str]:
        """These label files, with all that may label the same ids, in rising order of precedence."""
        return list(self._files.labels.present)


class IndexedPairing(Pairing):
    """Goes by an `IdIndex` of each side, so that a night's work does not grow with the history."""

    def __init__(
        self,
        files: SourceFiles,
        plan: Plan,
        request: Request,
        progress: Progress,
        db: duckdb.DuckDBPyConnection,
    ) -> None:
        super().__init__(files)
        self._request, self._progress = request, progress
        log, columns, labels = plan.log, plan.columns, plan.labels
        assert labels
        of_log = [columns.id, columns.time, plan.timezone, sorted(log.derived.items())]
        of_log += [log.where, log.date_format, log.sheet, log.encoding]
        log_folder, label_folder = (files.cache.folder / name for name in _FOLDERS)
        self._logs = IdIndex(db, log_folder, files.logs, of_log)
        self._labels = IdIndex(db, label_folder, files.labels, [labels.id, labels.sheet, labels.encoding])
        for index in (self._logs, self._labels):
            index.load(rereads=request.since is not None)

    @property
    def new_days(self) -> Collection[date]:
        """Those of the changed files that have just been added to the index."""
        return {day for path in self._files.logs.changed for day in self._logs.days_added.get(path, ())}

    @property
    def logs_read_by_match(self) -> Collection[str]:
        """None, since it reads the index."""
        return ()

    def prepare_match(self) -> None:
        """Reads the ids that the index lacks, except those of the later groups that the count will fetch."""
        files, logs = self._files, self._files.logs
        to_count = logs.present if self._progress.settings_changed else logs.changed
        _, later = files.first_group(files.oldest_first(to_count))
        paths = files.oldest_first(self._logs.lacking(logs.present.keys() - set(later)))
        while paths:
            group, paths = files.first_group(paths)
            group += files.examples.intersection([*paths, *later])
            files.make_room(group)
            with finding_bad_files(files, group, self._request, self._progress):
                self._index_logs(sorted(group))

    def whole_log(self) -> IndexedIds:
        """As far as the index has it."""
        found = self._logs.ids(self._files.logs.present)
        return found._replace(is_partial=found.is_partial or self._files.is_sample)

    def labels_of(self, logs: Sequence[str]) -> list[str]:
        """Those that share an id with them."""
        self._index_logs(logs)
        self._index_labels()
        return self._labels_sharing(self._logs.ids(logs))

    def rivals_of(self, labels: Sequence[str]) -> list[str]:
        """Those that share an id with them."""
        self._index_labels()
        return self._labels_sharing(self._labels.ids(labels))

    def _labels_sharing(self, ids: IndexedIds) -> list[str]:
        """The changed files are always read, since labels that have left their file are looked for there."""
        ledger = self._files.labels
        unchanged = sorted(ledger.present.keys() - set(ledger.changed))
        return self._readable({*ledger.changed, *self._labels.sharing(unchanged, ids)})

    def _readable(self, labels: Collection[str]) -> list[str]:
        """These label files in order; or all, if these fail by themselves, as a few with bad lines may."""
        ledger = self._files.labels
        paths = [path for path in ledger.present if path in labels]
        try:
            self._files.reader.open_labels(ledger.files(paths))
        except FILE_ERRORS:
            return list(ledger.present)
        return paths

    def _index_logs(self, paths: Sequence[str]) -> None:
        if self._logs.lacking(paths):
            self._logs.add(paths, self._files.reader.open_logs(self._files.logs.files(paths)))

    def _index_labels(self) -> None:
        ledger = self._files.labels
        if lacking := self._labels.lacking(ledger.present):
            paths = self._readable(set(lacking))
            self._labels.add(paths, self._files.reader.open_labels(ledger.files(paths)))


def pairing_of(
    files: SourceFiles, plan: Plan, request: Request, progress: Progress, db: duckdb.DuckDBPyConnection
) -> Pairing:
    """An index spares a bucket's downloads. For files on disk it pays only if it is kept for later nights."""
    folders = [files.cache.folder / name for name in _FOLDERS]
    is_kept = request.holds_lock and plan.log.cache_mb > 0 and all(map(_can_write, folders))
    size = sum(file.size for file in (*files.listed, *files.labels.files()))
    pays = is_kept and len(files.listed) > 1 and size >= INDEXED_FROM_BYTES
    if plan.labels and (pays or any(map(bytes_to_fetch, files.listed))):
        return IndexedPairing(files, plan, request, progress, db)
    for folder in folders:
        shutil.rmtree(folder, ignore_errors=True)
    return Pairing(files)


def _can_write(folder: Path) -> bool:
    """It may be another user's, who runs the same job."""
    nearest = next(each for each in (folder, *folder.parents) if os.path.lexists(each))
    return nearest.is_dir() and os.access(nearest, os.W_OK)
