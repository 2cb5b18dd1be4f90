"""Moves the table `counted` into the store, a whole day at a time, and refuses what cannot be trusted."""

import json
from collections import Counter
from collections.abc import Callable, Collection, Mapping
from datetime import date

from baserate import formatting as fmt
from baserate.config.classes import ClassSettings
from baserate.count.grains import GRAINS
from baserate.count.plan import Plan
from baserate.count.reading import REASONS, Rejected
from baserate.store import checks, labels
from baserate.store.connection import Store
from baserate.store.labels import Vocabulary
from baserate.store.state import State, counting_settings, save_state

SCORE_LADDER = 1
MOST_LOST = 0.1  # a recount that loses a larger share of a day's rows is held

# Given the spellings that are no use as a truth and as a prediction, lists the rejected rows.
Lister = Callable[[Collection[str], Collection[str]], list[Rejected]]


def stage(store: Store, plan: Plan) -> dict[date, int]:
    """Tidies `counted` into the table `staged`, and gives its rows by day."""
    store.run(
        "ingest.stage",
        blanks=labels.BLANKS,
        nameless=fmt.MISSING_VALUE if plan.columns.model else plan.name,
        segments=[*plan.segments, *plan.separate],
        missing=plan.assumes_labels and labels.MISSING,
        by_threshold=plan.threshold is not None,
        above=labels.ABOVE,
        below=labels.BELOW,
        start=plan.columns.time and plan.log.start,
    )
    return dict(store.rows("ingest.rows_by_day"))


def vocabulary_of(store: Store, plan: Plan, classes: ClassSettings, state: State) -> Vocabulary:
    rows = store.rows("ingest.spellings", source=plan.name)
    return Vocabulary(
        classes, plan, state, {text: n for text, n, _ in rows}, {text: n for text, _, n in rows}
    )


def relabel(store: Store, plan: Plan, classes: ClassSettings, state: State) -> Vocabulary:
    """Works out what the stored spellings mean under today's settings, and pins the result."""
    vocabulary = vocabulary_of(store, plan, classes, state)
    checks.check_predictions(vocabulary, {text: n for text, n in vocabulary.predicted.items() if n})
    checks.check_positive(vocabulary)
    meanings = vocabulary.meanings()
    state.positive = vocabulary.positive()
    state.pinned = vocabulary.spelling_of(state.positive) or state.pinned
    state.names = list(vocabulary.names.values())
    state.merges_booleans = vocabulary.merges_booleans
    store.run("ingest.forget_spellings", source=plan.name)
    store.insert(
        "spellings", [(plan.name, text, m.name, m.refused, m.once_mature) for text, m in meanings.items()]
    )
    save_state(store, plan.name, state)
    return vocabulary


class Ingest:
    """One transaction's changes to a source: `replace` days, as often as need be, then `verify`."""

    def __init__(
        self, store: Store, classes: ClassSettings, plan: Plan, state: State, stored: Collection[date]
    ) -> None:
        self.store, self.plan, self.state, self._stored = store, plan, state, stored
        self.classes = classes
        self.rows: dict[date, int] = {}  # the days replaced, with the rows read for each
        self.read_before = 0  # by earlier transactions of the same backfill
        self.rejected: list[Rejected] = []
        self._predictions: Counter[str] = Counter()
        self._fates_before: Counter[tuple[date, str]] = Counter()
        self._more_undated: Counter[str] = Counter()
        store.run("ingest.start")

    def replace(self, rows: Mapping[date, int]) -> None:
        """Replaces these days with what is staged. A day with no rows is erased."""
        store, plan, days = self.store, self.plan, sorted(rows)
        checks.check_thresholds(store, plan)
        self._predictions.update(dict(store.rows("ingest.predictions")))
        if again := [day for day in days if day in self._stored]:
            self._fates_before += self._fates(again)
            store.run("ingest.remember", source=plan.name, days=self._newsworthy(again))
            store.run("ingest.erase", source=plan.name, days=again, grains=GRAINS)
            store.run("ingest.forget_metrics", source=plan.name, days=again)
        self._fill(days)
        settings = counting_settings(plan)
        store.insert(
            "days",
            [
                (plan.name, day, n, settings, json.dumps(plan.threshold_on(day)), SCORE_LADDER)
                for day, n in rows.items()
                if n
            ],
        )
        self.rows |= rows

    def replace_undated(self, paths: list[str], gone: Collection[str] = ()) -> None:
        """Keeps the staged rows that have no day, by file. `paths` are the files read, or [""].

        The rows of the files that are `gone` are no news when they come back under another name.
        """
        source = self.plan.name
        self._more_undated.subtract(
            dict(self.store.rows("ingest.stored_undated", source=source, paths=[*paths, *gone]))
        )
        self.store.run("ledger.forget_rejected", source=source, paths=paths)
        found = self.store.rows("ingest.undated")
        self.store.insert("undated", [(source, paths[file or 0], problem, n) for file, problem, n in found])
        for _, problem, n in found:
            self._more_undated[problem] += n

    def labelled(self, days: Collection[date]) -> dict[date, tuple[int, int]]:
        """The rows of each day that have a label of their own: as stored, and as staged."""
        rows = self.store.rows(
            "ingest.labelled", source=self.plan.name, days=list(days), missing=labels.MISSING
        )
        return {day: (before, after) for day, before, after in rows}

    def hold(self, day: date, tonight: date, reason: str, before: int, after: int) -> None:
        """Records that a day keeps its counts, since its files are gone or shrunk."""
        values = {"date": tonight, "reason": reason, "n_before": before, "n_after": after}
        self.store.run("ingest.hold", source=self.plan.name, day=day, **values)

    def verify(self, run: int, tonight: date, lister: Lister | None) -> None:
        """Raises if the new counts show a mistake. Else records the rejected rows and the restated days."""
        vocabulary = relabel(self.store, self.plan, self.classes, self.state)
        checks.check_predictions(vocabulary, self._predictions)
        fates = self._fates(list(self.rows))
        undated = any(self.store.rows("rejected.undated", source=self.plan.name, first=date.min))
        if lister and (undated or any(fate in REASONS for _, fate in fates)):
            meanings = vocabulary.meanings()
            self.rejected = lister(
                [text for text, meaning in meanings.items() if meaning.refused],
                [text for text, meaning in meanings.items() if meaning.name is None],
            )
            rows = [(self.plan.name, r.file, r.line, r.day, r.reason, r.value) for r in self.rejected]
            self.store.insert("rejected", rows)
        self._check_rejected(fates, vocabulary)
        if again := self._newsworthy([day for day in self.rows if day in self._stored]):
            self.store.run("ingest.restate", source=self.plan.name, days=again, run=run, date=tonight)

    def _fill(self, days: list[date]) -> None:
        plan = self.plan
        for grain in GRAINS.values():
            if rollups := list(grain.rollups(plan)):
                self.store.run("ingest.fill", source=plan.name, days=days, grain=grain, rollups=rollups)
        known = {name.casefold() for name in plan.segments.values()}
        older = [name for name in self.state.segments if name.casefold() not in known]
        self.state.segments = [*plan.segments.values(), *older]
        self.state.scored |= bool(plan.columns.score)
        self.state.weighted |= bool(plan.columns.weight)

    def _check_rejected(self, fates: Counter[tuple[date, str]], vocabulary: Vocabulary) -> None:
        """Only what is new tonight is weighed, against the days that changed: a recount must not fail over
        rows that were let through before, nor a long file hide one bad night."""
        new = fates - self._fates_before
        changed = {day for day, _ in new}
        rejected = +self._more_undated
        read = self.read_before + rejected.total() + sum(self.rows[day] for day in changed)
        for (_, fate), n in new.items():
            if fate in REASONS:
                rejected[fate] += n
        checks.check_rejected(self.plan, read, dict(rejected.most_common()), self._example(vocabulary))

    def _example(self, vocabulary: Vocabulary) -> str:
        if self.rejected:
            first = self.rejected[0]
            line = f", line {first.line}" if first.line else ""
            value = f" ({fmt.quoted(first.value)})" if first.value else ""
            return f" The first is in {fmt.one_line(first.file)}{line}: {first.reason}{value}."
        refused = [text for text, meaning in vocabulary.meanings().items() if meaning.refused]
        return f" Outside `classes`: {fmt.listing(map(fmt.quoted, sorted(refused)))}." if refused else ""

    def _fates(self, days: list[date]) -> Counter[tuple[date, str]]:
        rows = self.store.rows("ingest.row_totals", source=self.plan.name, days=days)
        return Counter({(day, fate): n for day, fate, n in rows})

    def _newsworthy(self, days: list[date]) -> list[date]:
        return [day for day in days if day <= self.state.finished_through]
