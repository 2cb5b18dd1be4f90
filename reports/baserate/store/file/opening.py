"""The store's file. A run takes a lock, works on a copy and renames it into place.

Any open connection locks a DuckDB writer out, so writing in place would let an analyst stop the night's run.
"""

import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb

from baserate import resources
from baserate.count.connection import connect
from baserate.count.grains import GRAINS
from baserate.count.memory import beyond_budget
from baserate.errors import (
    BaserateError,
    is_failed_spill,
    temporary_folder_error,
    writing_temporary,
)
from baserate.signals import removed_on_signal
from baserate.store.connection import Store
from baserate.store.file.companions import working_copy_of, write_ahead_log
from baserate.store.file.damage import (
    cause_of,
    check_intact,
    damaged,
    explaining_damage,
    not_written,
    shows_damage,
)
from baserate.store.file.lock import locked
from baserate.store.file.replacing import delete, replace_read_only
from baserate.store.file.versions import check_signature, format_of, migration, newest_format

# A copy that is cut short is thrown away, so it needs no write-ahead log.
_ANY_FILE = "recovery_mode 'no_wal_writes'"
# Older clients can open this version. Small blocks keep a small history small.
_NEW_FILE = f"{_ANY_FILE}, storage_version 'v1.4.0', block_size 16384"

_FILE_ERRORS = (duckdb.IOException, duckdb.FatalException, duckdb.TransactionException)
_IN_USE = re.compile("Could not set lock on file|File is already open in")


class WorkingCopy(Store):
    """A copy of the store at `path`, in the file `copy`. Nothing reaches the store's file until `save`."""

    def __init__(self, db: duckdb.DuckDBPyConnection, scratch: Path, path: Path | None, copy: Path) -> None:
        super().__init__(db, scratch, path)
        self._copy = copy
        self._original = path  # for errors, since a scratch copy has no `path`
        self._is_checked = False  # every table has been read once, to find any damage
        self._has_saved = False  # this run saved the store's file, so it has the newest format
        self.migrated_from: int | None = None  # the format that the file had, if it was an older one

    def open(self) -> None:
        """Starts from the last saved store, at the newest format."""
        if not self.path:
            self.db.execute("attach ':memory:' as store; use store")
            self._migrate(0)
            return
        with self._writing():
            self.discard()
            exists = self.path.exists()
            if exists:
                check_signature(self.path)
                shutil.copyfile(self.path, self._copy)
                found = _attach(self, self.path, self._copy, _ANY_FILE)
            else:
                self.db.execute(f"attach {resources.literal(str(self._copy))} as store ({_NEW_FILE})")
                self.db.execute("use store")
                found = 0
            if exists and not self._is_checked:
                check_intact(self)
            self._is_checked = True
            if not self._has_saved:
                self._migrate(found)

    def save(self) -> None:
        """Makes the copy the store. Call `open` to go on working."""
        if not self.path:
            return
        with self._writing(), beyond_budget(self.db):
            self.db.execute("checkpoint store; use memory; detach store")
            # A log that a writer left beside the old file would be replayed into the new one.
            write_ahead_log(self.path).unlink(missing_ok=True)
            replace_read_only(self._copy, self.path)
        self._has_saved = True

    def discard(self) -> None:
        """Deletes the copy."""
        delete(self._copy)
        delete(write_ahead_log(self._copy))

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except (OSError, *_FILE_ERRORS) as error:
            raise self.explain(error) from None

    def explain(self, error: OSError | duckdb.Error) -> BaserateError:
        """The user's error for a failure to read or write the copy or the temporary folder."""
        if self._original and shows_damage(error):
            return damaged(self._original, error)
        if self._copy.parent == self.scratch or is_failed_spill(str(error)):
            return temporary_folder_error(self.scratch.parent, cause_of(error))
        return not_written(self._original, error)

    def _migrate(self, found: int) -> None:
        with self.transaction():
            for version in range(found + 1, newest_format() + 1):
                self.db.execute(migration(version).read_text(encoding="utf-8"))
                self.run("state.set_format", version=version)
            if found < newest_format():
                self.migrated_from = found or None
                self.run("definitions.forget")
            self.define("kept", resources.sql("store/grains", grains=GRAINS.values()))


@contextmanager
def in_memory() -> Iterator[WorkingCopy]:
    """A new, empty store that is never saved."""
    with _working_copy(None) as store:
        yield store


@contextmanager
def for_writing(path: Path) -> Iterator[WorkingCopy]:
    """A working copy of the store, under its lock. The store is made if it is not there."""
    path = path.resolve()
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise not_written(path, error) from None
    copy = working_copy_of(path)
    with locked(path), removed_on_signal(copy), _working_copy(path, copy) as store:
        yield store


@contextmanager
def for_reading(path: Path) -> Iterator[Store]:
    """The store's own file, read-only, in whichever format it has. Only its views are the same in all."""
    check_signature(path)
    with _scratch_folder() as scratch, connect(scratch) as db:
        store = Store(db, scratch, path)
        _attach(store, path, path, "read_only")
        with explaining_damage(store):
            yield store


@contextmanager
def scratch_copy(path: Path) -> Iterator[WorkingCopy]:
    """A copy of the store, migrated to the newest format, that is thrown away afterwards."""
    check_signature(path)
    with _working_copy(path) as store:
        store.path = None  # so that nothing can save it
        yield store


def _attach(store: Store, path: Path, file: Path, options: str) -> int:
    """Opens `file`, which is the store at `path` or a copy of it, and returns its format."""
    try:
        store.db.execute(f"attach {resources.literal(str(file))} as store ({options}); use store")
        return format_of(store, path)
    except duckdb.Error as error:
        if _IN_USE.search(str(error)):
            raise BaserateError(
                f"{path}: the store cannot be opened, and is untouched: {cause_of(error)}. "
                "Close the client that opened it for writing."
            ) from None
        raise damaged(path, error) from None


@contextmanager
def _scratch_folder() -> Iterator[Path]:
    with writing_temporary(None):
        parent = Path(tempfile.gettempdir())
    with writing_temporary(parent):
        folder = tempfile.TemporaryDirectory(prefix="baserate-", dir=parent)
    with folder as name:
        yield Path(name)


@contextmanager
def _working_copy(path: Path | None, copy: Path | None = None) -> Iterator[WorkingCopy]:
    with _scratch_folder() as scratch:
        store = WorkingCopy(connect(scratch), scratch, path, copy or scratch / "store.duckdb")
        try:
            store.open()
            yield store
        except _FILE_ERRORS as error:
            raise store.explain(error) from None
        except OSError as error:  # not the store's, since `open` and `save` explain theirs
            if not error.filename:
                raise
            if Path(os.fsdecode(error.filename)).is_relative_to(scratch):
                raise temporary_folder_error(scratch.parent, cause_of(error)) from None
            raise BaserateError(f"{error.filename}: {cause_of(error)}. Check it, and run again.") from None
        finally:
            store.db.close()
            store.discard()
