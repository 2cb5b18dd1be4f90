"""The lock that lets one run at a time write the store."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from baserate.errors import BaserateError
from baserate.store.file.companions import lock_of
from baserate.store.file.damage import cause_of, not_written

LOCK_WAIT_SECONDS = 600

log = logging.getLogger("baserate")


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Holds the lock of the store at `path`, after waiting for any run that has it."""
    from filelock import FileLock, Timeout

    lock_path = lock_of(path)
    lock = FileLock(lock_path)
    try:
        try:
            lock.acquire(timeout=0)
        except Timeout:
            log.info("Another run is using %s. Waiting for it.", path)
            lock.acquire(timeout=LOCK_WAIT_SECONDS)
    except Timeout:
        raise BaserateError(
            f"{path}: another run has been using this store for over {LOCK_WAIT_SECONDS // 60} minutes. "
            "Let it finish, then run again."
        ) from None
    except OSError as error:
        if not os.path.lexists(lock_path):
            raise not_written(path, error) from None
        raise BaserateError(
            f"{lock_path}: the store's lock file cannot be used: {cause_of(error)}. If another user's run "
            "made it, let this user write to it, or delete it while no run is going on."
        ) from None
    try:
        yield
    finally:
        lock.release()
