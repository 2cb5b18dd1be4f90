"""Replaces and deletes read-only files, on POSIX, on Windows and on network shares."""

import logging
import os
import stat
from contextlib import suppress
from pathlib import Path

log = logging.getLogger("baserate")


def replace_read_only(new: Path, path: Path) -> None:
    """Renames `new` to `path`, read-only. Whoever could read the old file can read it, and nobody else."""
    old = path.stat() if path.exists() else None
    if old:
        _keep_owner(new, old, path)
    mode = (old or new.stat()).st_mode & 0o444
    _set_mode(new, mode)
    try:
        new.replace(path)
    except PermissionError:  # Windows and SMB refuse to replace a file that is read-only
        _set_mode(path, mode | stat.S_IWUSR)
        try:
            new.replace(path)
        finally:
            _set_mode(path, mode)
    _sync(path.parent)


def delete(path: Path) -> None:
    """Deletes a file if it is there, even if it is read-only."""
    try:
        path.unlink(missing_ok=True)
    except PermissionError:
        _set_mode(path, stat.S_IRUSR | stat.S_IWUSR)
        path.unlink(missing_ok=True)


def _keep_owner(new: Path, old: os.stat_result, path: Path) -> None:
    """Only root can keep the owner, and only root or a member can keep the group."""
    if not hasattr(os, "chown"):
        return
    for owner, group in ((-1, old.st_gid), (old.st_uid, -1)):
        with suppress(OSError):
            os.chown(new, owner, group)
    if new.stat().st_gid != old.st_gid:
        log.warning("%s could not keep its group, %d. Add the job's user to that group.", path, old.st_gid)


def _set_mode(path: Path, mode: int) -> None:
    with suppress(OSError):  # a share may have fixed modes
        path.chmod(mode)


def _sync(folder: Path) -> None:
    """Makes a rename outlast a power cut. Windows cannot open a folder, and some shares cannot sync one."""
    with suppress(OSError):
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)
