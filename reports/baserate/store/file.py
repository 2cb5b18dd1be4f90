"""The store's file. A run takes a lock, works on a copy and renames it into place.

Any open connection locks a DuckDB writer out, so writing in place would let an analyst stop the night's run.
"""

import logging
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb

from baserate import resources
from baserate.count.grains import GRAINS
from baserate.count.reading import connect
from baserate.errors import BaserateError
from baserate.store.connection import Store

LOCK_WAIT_SECONDS = 600
# Older clients can open this version. Small blocks keep a small history small.
_NEW_FILE = ", storage_version 'v1.4.0', block_size 16384"
# A copy that is cut short is thrown away, so it needs no write-ahead log.
_ANY_FILE = "recovery_mode 'no_wal_writes'"

log = logging.getLogger("baserate")


class WorkingCopy(Store):
    """A copy of the store at `path`, in the file `copy`. Nothing reaches the store's file until `save`."""

    def __init__(self, db: duckdb.DuckDBPyConnection, scratch: Path, path: Path | None, copy: Path) -> None:
        super().__init__(db, scratch, path)
        self._copy = copy

    def open(self) -> None:
        """Starts from the last saved store, at the newest format."""
        if not self.path:
            self.db.execute("attach ':memory:' as store; use store")
            self._migrate(0)
            return
        self.discard()
        exists = self.path.exists()
        if exists:
            check_signature(self.path)
            shutil.copyfile(self.path, self._copy)
        options = _ANY_FILE if exists else _ANY_FILE + _NEW_FILE
        try:
            self.db.execute(f"attach {resources.literal(str(self._copy))} as store ({options})")
        except duckdb.Error as error:
            if not exists:
                raise
            raise unreadable(self.path, error) from None
        self.db.execute("use store")
        self._migrate(format_of(self, self.path) if exists else 0)

    def save(self) -> None:
        """Makes the copy the store. Call `open` to go on working."""
        if not self.path:
            return
        self.db.execute("checkpoint store; use memory; detach store")
        self._copy.chmod(self._copy.stat().st_mode & 0o444)
        if self.path.exists():
            # Whoever was allowed to read the history still is, and nobody else.
            self._copy.chmod(self.path.stat().st_mode & 0o444)
        # A log that a writer left beside the old file would be replayed into the new one.
        _write_ahead_log(self.path).unlink(missing_ok=True)
        self._copy.replace(self.path)
        _sync(self.path.parent)

    def discard(self) -> None:
        """Deletes the copy."""
        self._copy.unlink(missing_ok=True)
        _write_ahead_log(self._copy).unlink(missing_ok=True)

    def _migrate(self, found: int) -> None:
        with self.transaction():
            for version in range(found + 1, newest_format() + 1):
                self.db.execute(_migration(version).read_text(encoding="utf-8"))
                self.run("state.set_format", version=version)
            self.db.execute(resources.sql("store/grains", grains=GRAINS.values()))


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
        with _locked(path), _working_copy(path, path.with_name(f"{path.name}.working")) as store:
            yield store
    except (OSError, duckdb.IOException, duckdb.FatalException, duckdb.TransactionException) as error:
        cause = error.strerror if isinstance(error, OSError) else str(error).splitlines()[0]
        raise BaserateError(
            f"{path}: the store could not be written: {cause}. The last good store is untouched. "
            "Check that its folder is writable and has room for a second copy."
        ) from None


@contextmanager
def for_reading(path: Path) -> Iterator[Store]:
    """The store's own file, read-only, in whichever format it has. Only its views are the same in all."""
    check_signature(path)
    with tempfile.TemporaryDirectory(prefix="baserate-") as scratch, connect(Path(scratch)) as db:
        try:
            db.execute(f"attach {resources.literal(str(path))} as store (read_only); use store")
        except duckdb.Error as error:
            raise unreadable(path, error) from None
        store = Store(db, Path(scratch), path)
        format_of(store, path)
        yield store


@contextmanager
def scratch_copy(path: Path) -> Iterator[WorkingCopy]:
    """A copy of the store, migrated to the newest format, that is thrown away afterwards."""
    check_signature(path)
    with _working_copy(path) as store:
        store.path = None  # so that nothing can save it
        yield store


def newest_format() -> int:
    """The format that this version writes: the number of its last migration."""
    return len(list(_migration(1).parent.glob("*.sql")))


def format_of(store: Store, path: Path) -> int:
    """The format of an open store. Refuses another database, and a format from a later version."""
    try:
        [(found,)] = store.rows("state.format")
    except (duckdb.CatalogException, duckdb.BinderException, ValueError):
        raise _not_a_store(path) from None
    if found > newest_format():
        raise BaserateError(
            f"{path}: a newer baserate wrote this store (format {found}; this one reads up to "
            f"{newest_format()}). It is untouched. Upgrade baserate."
        )
    return int(found)


def check_signature(path: Path) -> None:
    """Refuses a file that is absent or not DuckDB's."""
    try:
        with path.open("rb") as file:
            start = file.read(12)
    except FileNotFoundError:
        raise BaserateError(f"{path}: there is no store yet. `baserate run` makes it.") from None
    except OSError as error:
        raise BaserateError(f"{path}: the store cannot be read: {error.strerror}. Check `store`.") from None
    if start[8:] != b"DUCK":
        raise _not_a_store(path)


def unreadable(path: Path, error: duckdb.Error) -> BaserateError:
    """The error for a store that DuckDB cannot open."""
    cause = str(error).splitlines()[0]
    locked = "lock" in cause.lower()
    fix = "Close the client that opened it for writing." if locked else "Restore it from a backup."
    return BaserateError(f"{path}: the store cannot be opened, and is untouched: {cause} {fix}")


def _not_a_store(path: Path) -> BaserateError:
    return BaserateError(
        f"{path}: this is not a baserate store. It is untouched. Point `store` at another file."
    )


@contextmanager
def _working_copy(path: Path | None, copy: Path | None = None) -> Iterator[WorkingCopy]:
    with tempfile.TemporaryDirectory(prefix="baserate-") as scratch:
        store = WorkingCopy(
            connect(Path(scratch)), Path(scratch), path, copy or Path(scratch, "store.duckdb")
        )
        try:
            store.open()
            yield store
        finally:
            store.db.close()
            store.discard()


@contextmanager
def _locked(path: Path) -> Iterator[None]:
    from filelock import FileLock, Timeout

    lock = FileLock(path.with_name(f"{path.name}.lock"))
    try:
        lock.acquire(timeout=0)
    except Timeout:
        log.info("Another run is using %s. Waiting for it.", path)
        try:
            lock.acquire(timeout=LOCK_WAIT_SECONDS)
        except Timeout:
            raise BaserateError(
                f"{path}: another run has been using this store for over {LOCK_WAIT_SECONDS // 60} minutes. "
                "Let it finish, then run again."
            ) from None
    try:
        yield
    finally:
        lock.release()


def _migration(version: int) -> Path:
    return resources.folder("sql") / "store" / "migrations" / f"{version}.sql"


def companions(path: Path) -> list[Path]:
    """The store's file, and the files that a run makes beside it."""
    return [path.with_name(path.name + end) for end in ("", ".lock", ".working", ".working.wal")]


def _write_ahead_log(path: Path) -> Path:
    return path.with_name(f"{path.name}.wal")


def _sync(folder: Path) -> None:
    """Makes the rename outlast a power cut. Windows cannot open a folder, and has no need to."""
    if os.name == "posix":
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)
