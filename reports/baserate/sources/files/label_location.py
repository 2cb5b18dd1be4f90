"""Labels in files, beside a log in files."""

from collections import Counter
from collections.abc import Collection
from datetime import date
from functools import partial

from baserate.count.plan import Plan
from baserate.sources.files import salvage
from baserate.sources.files.bad_files import finding_bad_files
from baserate.sources.files.changes.cursor import FileCursor, Share
from baserate.sources.files.changes.fingerprints import shares_by_day
from baserate.sources.files.changes.ledger import days_by_file
from baserate.sources.files.pairing import Pairing
from baserate.sources.files.source_files import SourceFiles
from baserate.sources.location import Batch, Changes, Integrity, Location, Progress, Request


class FileLabels(Location):
    """The label files. Each count reads those that the `Pairing` gives it."""

    def __init__(
        self, files: SourceFiles, pairing: Pairing, plan: Plan, request: Request, progress: Progress
    ) -> None:
        self._files, self._pairing = files, pairing
        self._plan, self._request, self._progress = plan, request, progress
        self._has_times = bool(plan.labels and plan.labels.time)
        self._ledger = files.labels
        self.cursor: FileCursor = self._ledger.cursor
        self._shares: dict[date, list[Share]] = {}
        self._touched: frozenset[date] = frozenset()

    def changes(self) -> Changes:
        """Matches the changed files with the whole log, to find the days that they label."""
        files, ledger, pairing = self._files, self._ledger, self._pairing
        changed, match, notes = self._changed(), None, []
        if changed:
            pairing.prepare_match()
            with finding_bad_files(files, pairing.logs_read_by_match, self._request, self._progress):
                match = files.reader.match_labels(pairing.whole_log(), ledger.files(changed))
                if not self._has_times and len(rivals := pairing.rivals_of(changed)) > 1:
                    notes = files.reader.disagreements(ledger.files(rivals), ledger.files(changed))
        self._touched = ledger.days_of(changed) | (match.days if match else frozenset())
        salvaged = {
            path: salvage.of_labels(files, path, pairing.whole_log(), self._plan, self._request)
            for path in ledger.set_aside
        }
        repaired = set(ledger.changed).intersection(self._progress.suspects)
        return Changes(self._touched, match, notes=notes, salvaged=salvaged, repaired=repaired)

    def integrity(self, batch: Batch) -> dict[date, Integrity]:
        """Looks for the labels that each day took, in the files that it takes them from now."""
        self._shares = shares_by_day(batch.counted, batch.label_parts, of_labels=True)
        search = partial(self._files.reader.look_for, paths=batch.label_parts, of_labels=True)
        return self._ledger.integrity(batch.days, self._shares, self._touched, search)

    def advance(self, batch: Batch, replaced: Collection[date]) -> None:
        """Records every file as read, and its share of each day that was replaced."""
        ledger = self._ledger
        ledger.days |= {
            path: days | ledger.days_of([path]) for path, days in days_by_file(self._shares).items()
        }
        ledger.record_days(self._shares, batch.days, replaced)
        ledger.record_files(ledger.present, self._files.reader.unfinished(), self._files.reader.repaired())
        self._files.check_in_place(self._request)

    def _changed(self) -> list[str]:
        """The files whose labels may be new, or may now take precedence where they did not."""
        ledger = self._ledger
        if self._progress.settings_changed:
            return list(ledger.present)
        times = Counter(file.modified for file in ledger.files())
        goes_by_name = [path for path, file in ledger.present.items() if times[file.modified] > 1]
        reordered = set() if self._has_times else set(ledger.renamed.values()).intersection(goes_by_name)
        wanted = reordered.union(ledger.changed)
        return [path for path in ledger.present if path in wanted]
