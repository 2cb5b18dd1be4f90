"""After a count has failed, finds the files at fault by bisection, so that the others can be counted."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice

from baserate.count.faults import MOST_SET_ASIDE, CountFailed, Fault
from baserate.errors import SourceError, UsageError
from baserate.sources.files.changes.ledger import Ledger
from baserate.sources.files.listing.search import has_moved
from baserate.sources.files.log_file import LogFile
from baserate.sources.files.source_files import SourceFiles
from baserate.sources.location import Progress, Request

# Reads some files to their end, and says whether they have rows. It raises if they cannot be used.
Trial = Callable[[Sequence[LogFile]], bool]

FILE_ERRORS = (SourceError, UsageError)  # those that a bad file can cause, unlike a full temporary folder
_TRIED_FOR_A_GOOD_FILE = 3  # of the known files, and of the changed ones


@contextmanager
def finding_bad_files(
    files: SourceFiles, logs: Collection[str], request: Request, progress: Progress
) -> Iterator[None]:
    """Turns an error in reading these logs, or the labels, into a `CountFailed` that names the bad files."""
    try:
        yield
    except FILE_ERRORS as error:
        reader = files.reader
        if not request.sets_aside or any(map(has_moved, reader.opened)):
            raise
        faults = _faults(files.labels, files.labels.present, reader.try_labels, progress) or _faults(
            files.logs, logs, reader.try_logs, progress
        )
        if not faults:
            raise
        raise CountFailed(str(error), error.key, faults) from None


def _faults(ledger: Ledger, paths: Collection[str], trial: Trial, progress: Progress) -> list[Fault]:
    """The bad files in the first of three groups that has any: the last run's, the changed, the others."""
    good = _good_file(ledger, trial)
    # If no file can be read, and none ever was under these settings, then it is they that are at fault.
    if not good and (progress.settings_changed or not progress.days):
        return []
    suspects = [path for path in paths if path in progress.suspects]
    changed = sorted(set(paths).intersection(ledger.changed).difference(suspects))
    others = sorted(set(paths).difference(suspects, changed))
    # Beside a good file, one that is only ambiguous by itself can be read.
    for company in [good, []] if good else [[]]:
        for group in (suspects, changed, others):
            if found := list(islice(_bisect(ledger, group, company, trial), MOST_SET_ASIDE + 1)):
                return found
    return []


def _good_file(ledger: Ledger, trial: Trial) -> list[LogFile]:
    """One file that has rows and can be read, if a few tries find one."""
    changed = ledger.files(ledger.changed)
    known = sorted(set(ledger.files()).difference(changed), key=lambda file: -file.modified)
    spread = changed[:: max(len(changed) // _TRIED_FOR_A_GOOD_FILE, 1)]
    for file in [*known[:_TRIED_FOR_A_GOOD_FILE], *spread]:
        try:
            if trial([file]):
                return [file]
        except FILE_ERRORS:
            continue
    return []


def _bisect(ledger: Ledger, paths: list[str], company: list[LogFile], trial: Trial) -> Iterator[Fault]:
    try:
        if paths:
            trial(list(dict.fromkeys([*company, *ledger.files(paths)])))
    except FILE_ERRORS as error:
        if len(paths) == 1:
            yield Fault(paths[0], str(error))
        else:
            middle = len(paths) // 2
            yield from _bisect(ledger, paths[:middle], company, trial)
            yield from _bisect(ledger, paths[middle:], company, trial)
