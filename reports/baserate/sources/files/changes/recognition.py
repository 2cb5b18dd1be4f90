"""Decides whether the rows that a stored day was counted from are still in the files, wherever they went."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from baserate.sources.files.changes.cursor import Share
from baserate.sources.files.changes.fingerprints import CHECKSUM_MODULUS, Sighting, key_of
from baserate.sources.location import Integrity


@dataclass(frozen=True)
class RecountedDay:
    """One day's shares as they were stored and as they were just counted.

    A stored share is *displaced* if its file has gone, or has changed other than by growing.
    """

    stored: Sequence[Share]
    counted: Sequence[Share]
    displaced: Sequence[Share]
    sightings: Sequence[Sighting]  # of the displaced shares' fingerprints
    changed: Collection[str]  # the files that are new or have changed
    is_touched: bool  # something that changed tonight bears on the day
    has_new_settings: bool  # since the last run, so checksums cannot be compared

    def integrity(self) -> Integrity:
        """What has become of the stored rows."""
        # A day with no shares was counted from a database, before the source moved to files.
        if not self.stored:
            return Integrity.UNKNOWN
        if not self.displaced:
            return Integrity.INTACT
        missing = [share for share in self.displaced if not self._is_found(share)]
        if not missing and self._adds_up(leaving_out=()):
            return Integrity.MOVED
        rewritten = {share.path for share in self.displaced if self._is_in_place(share)}
        vanished = [share for share in self.displaced if share.path not in rewritten]
        if not vanished or (set(vanished).isdisjoint(missing) and self._adds_up(rewritten)):
            return Integrity.UNKNOWN
        if self._may_be_copies:
            return Integrity.COPY_GONE
        # Rows that only look like those of a vanished file do not make it less lost.
        possible = [[each for each in vanished if each in missing], self._repeated, vanished]
        is_as_it_was = not self.is_touched or any(map(self._has_only_lost, possible))
        return Integrity.GONE if is_as_it_was else Integrity.DIVERGED

    def _is_found(self, share: Share) -> bool:
        """A row whose content differs is still the same row, if it is in a file that was just written."""
        wanted = share.fingerprints.split()
        return all(each in self._contents or key_of(each) in self._new_keys for each in wanted)

    def _is_in_place(self, share: Share) -> bool:
        """Whether a file was rewritten, and not replaced by another of the day's files in a rotation."""
        held = {key_of(each.fingerprint) for each in self.sightings if each.path == share.path}
        is_replaced = bool(held) and held.isdisjoint(map(key_of, share.fingerprints.split()))
        return any(each.path == share.path for each in self.counted) and not is_replaced

    def _adds_up(self, leaving_out: Collection[str]) -> bool:
        """Whether the day has no fewer rows than before, apart from retries and copies."""
        before = [each for each in self.stored if each.path not in leaving_out]
        now = [each for each in self.counted if each.path not in leaving_out]
        copies = _rows(self._repeated) if self._are_copies else 0
        return _rows(now) >= _rows(before) - max(copies, sum(each.retries for each in before))

    def _has_only_lost(self, lost: Collection[Share]) -> bool:
        """Whether the new counts are those of the other stored shares."""
        rest = [each for each in self.stored if each not in lost]
        if self.has_new_settings or any(each.checksum is None for each in rest):
            return _rows(self.counted) <= _rows(rest)
        return _checksum(self.counted) == _checksum(rest)

    @cached_property
    def _contents(self) -> set[str]:
        return {each.fingerprint for each in self.sightings}

    @cached_property
    def _new_keys(self) -> set[str]:
        return {key_of(each.fingerprint) for each in self.sightings if each.path in self.changed}

    # A compaction that was caught half done left the same rows in two files, and both were counted.

    @cached_property
    def _in_unchanged_files(self) -> list[Sighting]:
        paths = {each.path for each in self.stored if each not in self.displaced}
        return [each for each in self.sightings if each.path in paths and each.path not in self.changed]

    @cached_property
    def _repeated(self) -> list[Share]:
        """The displaced shares whose rows seem to have been in other files too."""
        seen = {each.fingerprint for each in self._in_unchanged_files}
        return [each for each in self.displaced if seen.issuperset(each.fingerprints.split() or [""])]

    @cached_property
    def _repeated_rows(self) -> Counter[str]:
        """How many rows of the other files have each fingerprint of those shares."""
        wanted = {each for share in self._repeated for each in share.fingerprints.split()}
        rows: Counter[str] = Counter()
        for each in self._in_unchanged_files:
            rows[each.fingerprint] += each.n * (each.fingerprint in wanted)
        return +rows

    @cached_property
    def _have_equal_counts(self) -> bool:
        """Whether those shares add up, cell by cell, to the other files or to one of them."""
        paths = {each.path for each in self._in_unchanged_files if each.fingerprint in self._repeated_rows}
        others = [each for each in self.stored if each.path in paths]
        return any(_checksum(some) == _checksum(self._repeated) for some in [others, *zip(others)] if some)

    @cached_property
    def _are_copies(self) -> bool:
        """Rows that all have one time, or are all in one cell, can be equal without being copies."""
        rows = self._repeated_rows
        return len(rows) > 2 and len(set(map(key_of, rows))) > 1 and self._have_equal_counts

    @cached_property
    def _may_be_copies(self) -> bool:
        """Whether the day has lost rows that nonetheless seem to be there.

        Where many rows have one time, those of two servers look alike, so a match alone means nothing.
        """
        unseen = [each for each in self.displaced if not self._contents >= set(each.fingerprints.split())]
        by_key: Counter[str] = Counter()
        for each in self.sightings:
            by_key[key_of(each.fingerprint)] += each.n
        seen = [
            each for share in self.displaced if share not in unseen for each in share.fingerprints.split()
        ]
        are_rare = 2 * sum(by_key[key_of(each)] == 1 for each in seen) > len(seen)
        retries = sum(each.retries for each in self.stored)
        is_short = _rows(self.counted) < _rows(self.stored) - _rows(unseen) - retries
        return is_short and (are_rare or (len(self._repeated) > 1 and self._have_equal_counts))


def _rows(shares: Iterable[Share]) -> int:
    return sum(each.n for each in shares)


def _checksum(shares: Iterable[Share]) -> int:
    return sum(each.checksum or 0 for each in shares) % CHECKSUM_MODULUS
