"""Works out what the stored days lack while files or days are set aside, and after those have left."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date

from baserate.count.faults import Fault, Salvage
from baserate.sources.location import Changes, Integrity, Request
from baserate.store.connection import Store
from baserate.store.state import stored_days
from baserate.store.write import holds
from baserate.store.write.holds import Evidence


class Shortfalls:
    """One update's account of missing rows. Show it each recounted day with `observe`."""

    def __init__(
        self,
        store: Store,
        source: str,
        faults: Mapping[str, Fault],
        earlier: Mapping[str, Fault],
        changes: Sequence[Changes],
    ) -> None:
        """`earlier` are the last run's faults. `changes` are the log's, and then the labels'."""
        self._store, self._source, self._faults, self._earlier = store, source, faults, earlier
        self._salvaged = [each.salvaged for each in changes]
        self._repaired = {name for each in changes for name in each.repaired}
        self._unread = store.rows("set_aside.unread", source=source)
        self._evidence: dict[date, Sequence[Evidence]] = {
            day: [Evidence(Integrity.UNKNOWN, each.rows, 0)]
            for day, each in stored_days(store, source).items()
        }
        self._replaced: set[date] = set()

    @property
    def days(self) -> set[date]:
        """Those to count again: the days that were set aside, and those that a bad file has rows for."""
        retried = {day for each in self._earlier.values() if each.is_day for day in each.days}
        return retried.union(*(each.rows for own in self._salvaged for each in own.values()))

    def observe(self, day: date, evidence: Sequence[Evidence], is_replaced: bool) -> None:
        """Notes a day's size at each location, as stored and as recounted."""
        self._evidence[day] = evidence
        self._replaced |= {day} if is_replaced else set()

    def faults(self) -> list[Fault]:
        """What is set aside, with the days that are incomplete for it."""
        faults = dict(self._faults)
        for location, own in enumerate(self._salvaged):
            unread = sum((Counter(each.rows) for each in own.values()), Counter[date]())
            for name, each in own.items():
                short = {day: min(n, unread[day] - self._kept(day, location)) for day, n in each.rows.items()}
                faults[name] = self._completed(faults[name], each, +Counter(short))
        return list(faults.values())

    def hold_unread(self, request: Request) -> None:
        """Holds the stored days whose missing rows have left the log uncounted, until they come back."""
        store, source = self._store, self._source
        owed = {day: (since, n) for day, since, n in self._unread}
        for fault in self._earlier.values():
            if fault.name not in self._repaired:
                owed = {day: (request.date, n) for day, n in fault.lacking.items()} | owed
        if not owed:
            return
        store.run("set_aside.forget_unread", source=source)
        stored = stored_days(store, source)
        still_lacking = {day for each in self.faults() for day in each.lacking}
        for day, (since, n) in owed.items():
            is_settled = day in still_lacking or request.forces(day)
            if day in stored and not is_settled and not self._has_gained(day, n):
                hold = holds.Hold("unread", stored[day].rows + n, stored[day].rows)
                holds.record(store, source, day, hold, since)

    def _kept(self, day: date, location: int) -> int:
        """The stored rows that the readable files do not account for: a bad file gave them earlier."""
        evidence = self._evidence.get(day, ())
        if day in self._replaced or location >= len(evidence):
            return 0
        return evidence[location].stored - evidence[location].counted

    def _has_gained(self, day: date, n: int) -> bool:
        gain = max((each.counted - each.stored for each in self._evidence.get(day, ())), default=0)
        return day in self._replaced and (not n or gain >= (1 - holds.MOST_LOST) * n)

    def _completed(self, fault: Fault, salvage: Salvage, lacking: Mapping[date, int]) -> Fault:
        alike = [each for each in self._earlier.values() if each.signature == salvage.signature]
        before = next(iter(alike), self._earlier.get(fault.name, fault))
        is_free = before.known_as not in self._faults
        return replace(
            fault,
            # A file that grows while it is bad was written on its earlier days too.
            days=salvage.guessed.union(lacking, before.days.difference(before.lacking)),
            lacking=lacking,
            signature=salvage.signature,
            first_name=before.known_as if is_free else "",
        )
