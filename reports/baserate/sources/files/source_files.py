"""One source's files for one run: listed, named from the config's folder, and ready to read."""

import re
from bisect import bisect_left
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property
from pathlib import Path
from typing import Self

import duckdb

from baserate import formatting as fmt
from baserate import urls
from baserate.count.plan import Plan
from baserate.errors import BaserateError, SourceError, UsageError
from baserate.sources.files.changes.cursor import FileCursor
from baserate.sources.files.changes.ledger import Ledger
from baserate.sources.files.content.compression import SUFFIXES
from baserate.sources.files.listing.cache import Cache, bytes_to_fetch, fetch_copies
from baserate.sources.files.listing.search import find_files, has_moved, has_wildcard
from baserate.sources.files.log_file import LogFile, date_in, original
from baserate.sources.files.messages import short_name
from baserate.sources.files.reader import FileReader
from baserate.sources.location import Moved, Progress, Request

# Copies the labels of a database into the given folder, and lists the copies in rising order of precedence.
CopyLabels = Callable[[Path], list[LogFile]]

_EXAMPLES = 4
# A name, then the number or the date that a rotation gave it, as in a.csv.1 and a.csv-20260313.gz.
_ROTATED = re.compile(
    rf"(.*?\.[a-z]+)(?:\.(\d{{1,4}})|[-._](\d[\d_-]*))?(?:\.(?:{'|'.join(SUFFIXES)}))?", re.IGNORECASE
)


@dataclass(frozen=True)
class SourceFiles:
    """The log's files and the label files, each against its cursor, and the reader of both."""

    logs: Ledger
    labels: Ledger  # in rising order of precedence
    reader: FileReader
    notes: Sequence[str]  # on the files that were left out
    listed: Sequence[LogFile]  # all of the log's, even those that lack a column
    cache: Cache
    is_sample: bool  # only the newest of the log's files are present

    @classmethod
    def of(
        cls,
        plan: Plan,
        request: Request,
        progress: Progress,
        db: duckdb.DuckDBPyConnection,
        scratch: Path,
        copy_labels: CopyLabels | None = None,
    ) -> Self:
        """Lists a source's files, and fetches its labels, which any count may need."""
        cache, patterns = Cache.of(plan, request, scratch), plan.labels and plan.labels.path
        labels, notes = _list(patterns, "labels.path", request, cache) if patterns else ([], [])
        labels = copy_labels(cache.folder) if copy_labels else sorted(labels, key=_precedence)
        fetch_copies(labels)
        logs, log_notes = _list(plan.log.path or [], "path", request, cache, [each.path for each in labels])
        log_cursor, label_cursor = (_cursor(role, request, progress) for role in ("log", "labels"))
        is_fetched = any(map(bytes_to_fetch, logs))
        own_scratch = scratch / "unpacked" if is_fetched else scratch  # which `make_room` may delete
        reader = FileReader(db, plan, own_scratch, log_cursor.conventions, label_cursor.conventions)
        present, label_files = (
            {short_name(f.path, request.folder): f for f in own} for own in (logs, labels)
        )
        if request.is_trial:
            present = _newest(present, cache)
        if is_sample := len(present) < len(logs):
            tried = f"{fmt.count(len(present))} of its {fmt.count(len(logs))}"
            log_notes.append(f"Only the newest {tried} files were tried.")
        if progress.settings_changed:
            log_cursor.lacking_columns = _lacking_columns(present, log_cursor, reader)
        lacking = log_cursor.lacking_columns
        present = {path: file for path, file in present.items() if lacking.get(path) != _stamp(file)}
        return cls(
            Ledger(present, log_cursor, progress.set_aside, progress.settings_changed),
            Ledger(label_files, label_cursor, progress.set_aside, progress.settings_changed),
            reader,
            [*notes, *log_notes],
            logs,
            cache,
            is_sample,
        )

    def oldest_first(self, paths: Iterable[str]) -> list[str]:
        """The log's files in an order that keeps those of one day together."""
        present, days = self.logs.present, self.logs.days
        return sorted(set(paths), key=lambda path: _age(path, present[path], days.get(path, ())))

    def first_group(self, paths: list[str], at_least: int = 0) -> tuple[list[str], list[str]]:
        """The log's files that can be on disk together, and the rest."""
        fitting = self.cache.fitting(self.logs.files(paths), at_least)
        return paths[:fitting], paths[fitting:]

    @cached_property
    def examples(self) -> frozenset[str]:
        """A few files from all over the log, with the newest, to be read beside each group until their turn.

        They show what the oldest files alone cannot: a column that came later, or the order of day and month.
        """
        newest_first = self.oldest_first(self.logs.present)[::-1]
        spread = newest_first[:: max(len(newest_first) // _EXAMPLES, 1)][:_EXAMPLES]
        return frozenset(spread[: self.cache.fitting(self.logs.files(spread))])

    def make_room(self, paths: Iterable[str] = ()) -> None:
        """Trims the cache, so that these files of the log fit beside the newest of the others."""
        logs, labels = self.logs, self.labels
        copies = self.oldest_first(path for path, file in logs.present.items() if file.write_copy)
        others = [*logs.set_aside.values(), *logs.files(reversed(copies))]
        has_deleted = self.cache.trim(
            logs.files(paths), others, [*labels.files(), *labels.set_aside.values()]
        )
        if has_deleted and copies:
            self.reader.close_files()

    def check_in_place(self, request: Request) -> None:
        """Raises if a file that was read is not the one that was listed."""
        if moved := [short_name(file.path, request.folder) for file in self.reader.opened if has_moved(file)]:
            raise Moved(
                f"{fmt.one_line(fmt.listing(sorted(moved)))} moved while being read, on each of several "
                "tries. Run the job at a time when the logs are not being rotated.",
                key="path",
            )


def _list(
    patterns: list[Path], key: str, request: Request, cache: Cache, others: Iterable[Path] = ()
) -> tuple[list[LogFile], list[str]]:
    # The output folder is skipped whole, unless the logs are inside it. Outputs are then known by content.
    skipped = [own for own in request.own_files if not any(each.is_relative_to(own) for each in patterns)]
    try:
        files, notes = find_files(patterns, cache.folder, [*skipped, *others])
    except BaserateError as error:
        error.key = error.key or key
        raise
    # A name with no wildcard is a promise that the file is there. A glob may be empty if another is not.
    promised = [each for each in patterns if files and len(patterns) > 1 and not has_wildcard(each)]
    absent = [each for each in promised if not each.exists() and not find_files([each], cache.folder)[0]]
    if absent or not files:
        missing = absent or [each for each in patterns if not each.exists()] or patterns
        names = fmt.one_line(fmt.listing(short_name(each, request.folder) for each in missing))
        start = "" if all(map(urls.scheme, missing)) else f", from {request.folder}"
        raise UsageError(f"no file matches {names}. Check the path{start}.", key=key)
    return files, notes


def _age(path: str, file: LogFile, days: Collection[date] = ()) -> tuple[date, int, str]:
    """A file's first day: as it is known, or else by its name, or else by its time."""
    written = date(1970, 1, 1) + timedelta(seconds=file.modified // 10**9)
    return min(days, default=None) or date_in(path) or written, file.modified, path


def _newest(files: Mapping[str, LogFile], cache: Cache) -> dict[str, LogFile]:
    paths = sorted(files, key=lambda path: _age(path, files[path]), reverse=True)
    kept = set(paths[: cache.fitting([files[path] for path in paths])])
    return {path: file for path, file in files.items() if path in kept}


def _precedence(file: LogFile) -> tuple[object, ...]:
    """Sorts by modification time, then in natural order, with a file after those it was rotated into."""
    found = _ROTATED.fullmatch(file.path.name)
    name, number, dated = found.groups() if found else (file.path.name, None, None)
    parts = re.split(r"([0-9]+)", str(original(file.path).with_name(name)))
    natural = [int(part) if place % 2 else part for place, part in enumerate(parts)]
    return file.modified, natural, not (number or dated), -int(number or 0), dated or ""


def _cursor(role: str, request: Request, progress: Progress) -> FileCursor:
    """Only a count can show what is wrong inside a file, so a trial reads them all again."""
    cursor = FileCursor.load(progress.cursors.get(role))
    return cursor.model_copy(update={"files": {}, "shares": {}}) if request.is_trial else cursor


def _lacking_columns(
    files: Mapping[str, LogFile], cursor: FileCursor, reader: FileReader
) -> dict[str, tuple[int, int]]:
    """The files from earlier runs that lack a column which is new to the config.

    The column may be new to the log too. Such files are treated as gone, so their days keep their counts.
    """
    earlier = cursor.lacking_columns | {
        path: (file.size, file.modified) for path, file in cursor.files.items()
    }

    def lacks(path: str) -> bool:
        with suppress(SourceError):  # the count will come upon it too
            return not reader.has_columns(files[path])
        return False

    known = [path for path, file in files.items() if earlier.get(path) == _stamp(file)]
    fetched = sorted(
        (path for path in known if files[path].write_copy), key=lambda path: _age(path, files[path])
    )
    # To look at each object would download them all, so the column is taken to have stayed once it came.
    oldest = fetched[: bisect_left(fetched, True, key=lambda path: not lacks(path))]
    others = [path for path in known if not files[path].write_copy and lacks(path)]
    lacking = {path: _stamp(files[path]) for path in [*oldest, *others]}
    # When every file lacks it, the config is at fault, and the count will say how.
    return lacking if len(lacking) < len(files) else {}


def _stamp(file: LogFile) -> tuple[int, int]:
    return file.size, file.modified
