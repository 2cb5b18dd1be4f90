"""`keep_reports`: which nights leave the output folder, and which of their files."""

import re
from contextlib import suppress
from datetime import date
from pathlib import Path

from baserate.deliver.files import Outputs
from baserate.own_files import is_own_output

_NIGHTLY_NAME = re.compile(
    r"report\.html|(summary|webhook-[-\w]+)\.json|rejected(-\d+)?\.csv|email(-[-\w]+)?\.eml"
)


def dated_folders(root: Path) -> dict[date, Path]:
    """What is named as a night's folder, by its date. Empty if `root` cannot be listed."""
    found = {}
    for folder in root.glob("????-??-??"):
        with suppress(ValueError):
            if folder.name == str(day := date.fromisoformat(folder.name)):
                found[day] = folder
    return found


def expired(root: Path, keep: int, tonight: date, today: date) -> list[Path]:
    """The folders of the nights before the newest `keep`, except tonight's.

    A night after `today` has a mistyped date. It takes no real night's place, and is left alone.
    """
    nights = {}
    for day, folder in dated_folders(root).items():
        with suppress(OSError):  # not a folder that this user wrote
            if day <= today and not folder.is_symlink() and _own_files(folder):
                nights[day] = folder
    return [nights[day] for day in sorted(nights, reverse=True)[keep:] if day != tonight]


def delete_night(folder: Path, outputs: Outputs) -> None:
    """Deletes what the job wrote in a night's folder, and the folder if that leaves it empty."""
    for path in _own_files(folder):
        if not outputs.is_input(path):
            path.unlink()
    if not any(folder.iterdir()):
        folder.rmdir()


def _own_files(folder: Path) -> list[Path]:
    """The files with both the name and the content of the job's. A user's copy of a page has one only."""
    named = (path for path in folder.iterdir() if _NIGHTLY_NAME.fullmatch(path.name))
    return [path for path in named if not path.is_symlink() and is_own_output(path)]
