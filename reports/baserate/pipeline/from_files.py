"""Brings a source in files up to date, reading only the files that hold a day which changed."""

import json
from collections.abc import Collection, Iterable
from dataclasses import replace
from datetime import date, timedelta
from pathlib import Path
from typing import TYPE_CHECKING

from baserate import formatting as fmt
from baserate.count.reading import Rejected
from baserate.errors import UsageError
from baserate.pipeline.job import Job
from baserate.sources.files import FileReader, LogFile, find_files, first_bytes
from baserate.sources.files.conventions import Conventions
from baserate.store import ingest, ledger, views
from baserate.store.ledger import Ledger, Seen, Share

if TYPE_CHECKING:
    import pandas as pd


def update(job: Job) -> None:
    _Update(job).run()


def statement(job: Job) -> str:
    logs, labels = _find(job)
    return _reader(job).statement(list(logs.values()), list(labels.values()))


def probe(job: Job) -> None:
    """For `check`. Only a count can show what is wrong inside a file, so this is one, on a scratch store."""
    update(job)


def update_from_frame(job: Job, frame: "pd.DataFrame") -> None:
    reader = _reader(job)
    job.notes += reader.count(frame).notes
    rows = ingest.stage(job.store, job.plan)
    with job.transaction(reader.rejected) as changes:
        changes.replace(rows)
        changes.replace_undated([""])


class _Update:
    def __init__(self, job: Job) -> None:
        self.conventions = _conventions(job)
        self.job, self.reader = job, _reader(job, *self.conventions)
        self.log_files, self.label_files = _find(job)
        self._leave_out_older_layouts()
        self.logs, self.labels = _ledger(job, "log", self.log_files), _ledger(job, "labels", self.label_files)
        self.read: list[str] = []
        self.rows: dict[date, int] = {}
        self.shares: list[Share] = []
        self.notes: list[str] = []

    def run(self) -> None:
        job = self.job
        dirty = self.logs.days_of(self.logs.fresh) | self._days_with_new_labels()
        everything = job.rescan or job.since is not None
        self._count(self.log_files if everything else [*self.logs.fresh, *self._files_for(dirty)])
        dirty |= self.logs.days_of(self.logs.fresh)
        dirty |= {day for day in [*self.rows, *job.stored] if job.rescan or job.is_forced(day)}
        # Only now is it known which days the new files hold, and so which other files share them.
        dirty = self._with_retries(dirty, -1)
        self._count([*self.read, *self._files_for(dirty)])
        job.notes += self.notes
        with job.transaction(self._list_rejected if self.read else None) as changes:
            if self.read:
                self._replace(changes, dirty)
                changes.replace_undated(self.read, self.logs.gone)
            self.logs.record(self.read)
            self._record_labels()
            self._keep_conventions()
        if self.read and job.store.path and (everything or not self.reader.rows_view_is_current()):
            files = [self.log_files[path] for path in self.read]
            others = [*job.own_files, *(file.path for file in self.label_files.values())]
            views.publish_rows(job.store, job.plan.name, self.reader.rows_view(files, ignore=others))
            self._keep_conventions()

    def _keep_conventions(self) -> None:
        for role, conventions in zip(("log", "labels"), self.conventions, strict=True):
            self.job.state.memory[role] = conventions.model_dump_json()

    def _leave_out_older_layouts(self) -> None:
        """A column that is new to the config may be new to the log too. Files that were counted without it
        are then as good as gone: their days keep their counts."""
        job = self.job
        stamps = {path: [file.size, file.modified] for path, file in self.log_files.items()}
        lacking = json.loads(job.state.memory.get("lacking", "{}"))
        if job.rescan:
            counted = {
                path: list(seen) for path, *seen in job.store.rows("ledger.stamps", source=job.plan.name)
            }
            old = [path for path in stamps if (lacking | counted).get(path) == stamps[path]]
            lacking = {
                path: stamps[path] for path in old if not self.reader.has_columns(self.log_files[path])
            }
            # When every file lacks it, the config is at fault, and the count will say how.
            lacking = lacking if len(lacking) < len(stamps) else {}
            job.state.memory["lacking"] = json.dumps(lacking)
        self.log_files = {
            path: file for path, file in self.log_files.items() if lacking.get(path) != stamps[path]
        }

    def _days_with_new_labels(self) -> set[date]:
        changed = list(self.label_files) if self.job.rescan else self.labels.fresh
        if not changed:
            return set()
        match = self.reader.match_labels(
            list(self.log_files.values()), [self.label_files[p] for p in changed]
        )
        self.job.take_labels(match)
        return self.labels.days_of(changed) | match.days if self.job.stored else set()

    def _files_for(self, days: Collection[date]) -> list[str]:
        return self.logs.holding(self._with_retries(days, +1))

    def _with_retries(self, days: Collection[date], direction: int) -> set[date]:
        """A row can be a retry of one from a few days before, so such days are counted together."""
        source = self.job.source
        reach = source.retry_days if source.columns.id else 0
        return {day + timedelta(direction * step) for day in days for step in range(reach + 1)}

    def _count(self, wanted: Iterable[str]) -> None:
        paths = sorted(set(wanted))
        if paths == self.read:
            return
        self.read = paths
        files = [self.log_files[path] for path in paths]
        self.notes = self.reader.count(files, list(self.label_files.values())).notes
        self.rows = ingest.stage(self.job.store, self.job.plan)
        self.shares = ledger.staged_shares(self.job.store, {"log": paths, "labels": list(self.label_files)})
        self.logs.days |= {path: set() for path in paths}
        for share in self.shares:
            if share.role == "log":
                self.logs.days[share.path].add(share.day)

    def _replace(self, changes: ingest.Ingest, dirty: set[date]) -> None:
        job = self.job
        before, after = ledger.stored_shares(job.store, job.plan.name, dirty), ledger.by_day(self.shares)
        safe = {}
        for day in dirty:
            rows = self.rows.get(day, 0)
            if self._only_settings_changed(day, before[day]):
                safe[day] = rows
            elif not rows:
                continue  # A day is never erased because its rows have left the log.
            elif (loss := ledger.loss(before[day], after[day], self.label_files)) and not job.is_forced(day):
                changes.hold(day, job.date, *loss)
            else:
                safe[day] = rows
        changes.replace(safe)
        ledger.replace_shares(job.store, job.plan.name, safe, self.shares)
        if kept := [day for day in dirty if before[day] and day not in safe]:
            changed = [*self.logs.fresh, *self.labels.fresh]
            job.store.run("ledger.outdate", source=job.plan.name, days=kept, paths=changed)

    def _only_settings_changed(self, day: date, before: list[Share]) -> bool:
        """With all of a day's files whole, any rows that it loses are those that the user asked to lose."""
        ledgers = {"log": self.logs, "labels": self.labels}
        whole = all(ledgers[share.role].is_whole(share.path) and not share.outdated for share in before)
        return self.job.rescan and bool(before) and whole and day >= (self.job.plan.log.start or day)

    def _record_labels(self) -> None:
        for share in self.shares:
            if share.role == "labels":
                self.labels.days.setdefault(share.path, set()).add(share.day)
        self.labels.record(self.label_files if self.read else self.labels.fresh)

    def _list_rejected(self, bad_actual: Collection[str], bad_predicted: Collection[str]) -> list[Rejected]:
        listed = self.reader.rejected(bad_actual, bad_predicted)
        return [replace(row, file=_short(Path(row.file), self.job.folder)) for row in listed]


def _reader(job: Job, *conventions: Conventions) -> FileReader:
    return FileReader(job.store.db, job.plan, job.store.scratch, *(conventions or _conventions(job)))


def _conventions(job: Job) -> list[Conventions]:
    return [Conventions.model_validate_json(job.state.memory.get(role, "{}")) for role in ("log", "labels")]


def _find(job: Job) -> tuple[dict[str, LogFile], dict[str, LogFile]]:
    source = job.source
    labels = _files(job, source.labels.path, "labels.path") if source.labels and source.labels.path else {}
    logs = _files(job, source.path or [], "path", [file.path for file in labels.values()])
    return logs, labels


def _files(job: Job, patterns: list[Path], key: str, others: Iterable[Path] = ()) -> dict[str, LogFile]:
    files, notes = find_files(patterns, [*job.own_files, *others])
    job.notes += notes
    # A name with no wildcard is a promise that the file is there. A glob may be empty if another is not.
    absent = [each for each in patterns if not each.exists() and not (files and set("*?[") & set(str(each)))]
    if absent or not files:
        names = fmt.listing(_short(each, job.folder) for each in absent or patterns)
        raise UsageError(
            f"no file matches {fmt.one_line(names)}. Check the path, from {job.folder}.", key=key
        )
    return {_short(file.path, job.folder): file for file in files}


def _short(path: Path, folder: Path) -> str:
    """Relative to the config where it can be, so that the project's folder can move."""
    return str(path.relative_to(folder) if path.is_relative_to(folder) else path)


def _ledger(job: Job, role: str, files: dict[str, LogFile]) -> Ledger:
    present = {path: Seen(file.size, file.modified, _inode(file.path)) for path, file in files.items()}
    return Ledger(job.store, job.plan.name, role, present, lambda path: first_bytes(files[path].path))


def _inode(path: Path) -> str:
    try:
        return str(path.stat().st_ino)
    except OSError:
        return ""
