"""The regressions and harder mixes that are open on a night, as findings."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from typing import Any

import numpy as np

from baserate import formatting as fmt
from baserate.config.alerts import AcceptedChange
from baserate.config.model import Source
from baserate.judge.changes import causes, drops, episodes
from baserate.judge.changes.breakdown import Breakdown
from baserate.judge.changes.causes import Cause
from baserate.judge.changes.series import Key, Pooled, Series
from baserate.judge.finding import Finding

MOST_AT_ONCE = 3  # findings for one model's drops that opened within a week of each other
_WEEK = 7
_STANDS_OUT = 0.1  # of the drop, beyond a value's share of it
_IF_LASTING = "If the change is meant to last, add it to `accept_changes`."


class Regressions:
    """A source's whole history of drops. Each night's findings are read from it."""

    def __init__(self, name: str, source: Source, series: Series) -> None:
        self.name = name
        self.series = replace(series, restarts=_restarts(series, source.accept_changes))
        self.version = "version" if source.columns.version else None
        self.causes = causes.find(self.series, episodes.replay(self.series, source.min_drop), self.version)

    def findings(self, judged_through: date) -> list[Finding]:
        day = min(self.series.day_of(judged_through), self.series.length - 1)
        found = []
        for together in self._waves(day):
            shown = [self._finding(cause, day) for cause in together[:MOST_AT_ONCE]]
            if more := [self._key(cause) for cause in together[MOST_AT_ONCE:]]:
                also = f"Recall also fell for {fmt.listing(map(_name, more), 3)}."
                shown[-1] = replace(shown[-1], evidence=f"{shown[-1].evidence} {also}")
            found += shown
        return found

    def marks(self, first: date) -> list[tuple[str, date, str]]:
        """The model, first day and name of each drop that began on `first` or later. One a model and day."""
        marks: dict[tuple[str, date], str] = {}
        for cause in self.causes:
            key, began = self._key(cause), self.series.date_of(cause.episode.began)
            what = "Harder traffic for" if cause.is_mix else "Recall fell for"
            marks.setdefault((key.model, began), f"{what} {_name(key)}")
        return [(model, began, text) for (model, began), text in marks.items() if began >= first]

    def untested(self) -> list[Key]:
        """The whole models' classes that had rows in the last week, but too little history for any test."""
        series = self.series
        rows = np.array([row for row, key in enumerate(series.keys) if key.segment is None], dtype=np.int64)
        last = np.arange(max(0, series.length - 2 * drops.BASELINE_DAYS), series.length)
        support = series.grid(rows, first=int(last[0]))[1] * series.worth[rows, None]
        for at, row in enumerate(rows.tolist()):
            support[at, last < max(series.restarts.get(row, [0]))] = 0
        tested = np.any([drops.has_history(support, width)[:, -1] for width in drops.WIDTHS], axis=0)
        return [series.keys[row] for row in rows[~tested & support[:, -_WEEK:].any(axis=1)]]

    def _waves(self, day: int) -> Iterator[list[Cause]]:
        """The open causes, in groups that one event may be behind: one model's, within a week."""
        by_model: dict[str, list[list[Cause]]] = defaultdict(list)
        for cause in self.causes:
            if cause.is_open(day):
                waves = by_model[self._key(cause).model]
                if not waves or cause.opened - waves[-1][0].opened >= _WEEK:
                    waves.append([])
                waves[-1].append(cause)
        for waves in by_model.values():
            yield from waves

    def _key(self, cause: Cause) -> Key:
        return self.series.keys[cause.episode.row]

    def _finding(self, cause: Cause, day: int) -> Finding:
        episode, key = cause.episode, self._key(cause)
        hits, support = (each[episode.began : day + 1] for each in self.series.daily(episode.row))
        since = Pooled(float(hits.sum()), float(support.sum()))
        began = self.series.date_of(episode.began)
        last = self.series.date_of(episode.began + int(np.flatnonzero(support)[-1]))
        when = f"On {fmt.day(began)}" if began == last else f"From {fmt.days(began, last)}"
        span = fmt.plural(len(episode.baseline_days), "day")
        counts = f"{when} it found {since}; in the {span} before, {episode.before}."
        headline, where, next_step = self._mix(cause) if cause.is_mix else self._regression(cause, day)
        return Finding(
            kind="mix_shift" if cause.is_mix else "regression",
            level="warning" if cause.is_mix else "alert",
            source=self.name,
            headline=headline,
            evidence=f"{counts} {where}".strip(),
            next_step=next_step,
            model=key.model,
            segment=key.segment,
            value=key.value,
            period="day",
            class_=key.label,
            metric="recall",
            details={
                "before": episode.before._asdict(),
                "after": since._asdict(),
                **self._details(cause, day),
            },
            since=began,
        )

    def _details(self, cause: Cause, day: int) -> dict[str, Any]:
        others = [self.series.keys[each.row] for each in cause.followers if each.opened <= day < each.closed]
        return {
            "resolves_at": cause.episode.before.recall - cause.episode.drop / 4,
            "also_fell": [{"segment": key.segment, "value": key.value} for key in others[:20]],
        }

    def _regression(self, cause: Cause, day: int) -> tuple[str, str, str]:
        key, began = self._key(cause), self.series.date_of(cause.episode.began)
        place = "" if key.segment is None else f" in {fmt.place(key.segment, key.value)}"
        return (
            f"{fmt.name(key.model)} finds fewer {fmt.label(key.label)} cases{place}.",
            self._the_rest(cause, day)
            if place
            else f"{self._fell_most(cause)} {self._new_version(cause)}".strip(),
            f"Look at what changed{place} around {fmt.day(began)}: the model, its inputs or the labels. "
            f"{_IF_LASTING}",
        )

    def _the_rest(self, cause: Cause, day: int) -> str:
        episode = cause.episode
        rest = np.subtract(self.series.daily(cause.whole), self.series.daily(episode.row))
        before = Pooled(*rest[:, episode.baseline_days].sum(1))
        since = Pooled(*rest[:, episode.began : day + 1].sum(1))
        if min(before.support, since.support) < drops.FEWEST_NOW:
            return ""
        return f"Elsewhere it found {fmt.percent(since.recall)}, and {fmt.percent(before.recall)} before."

    def _fell_most(self, cause: Cause) -> str:
        """The values that lost clearly more than their share, in the column that has the worst of them."""
        columns = [each for each in cause.breakdowns if each.segment != self.version and len(each.rows) > 1]
        if not columns:
            return ""
        column = max(columns, key=lambda each: float(each.excess.max()))
        (r0, r1), excess = column.recalls, column.excess
        places = [
            f"{self._place(column, at)} ({_from_to(r0[at], r1[at]) if column.before[at] else 'new'})"
            for at in np.argsort(-excess, kind="stable")[:3]
            if excess[at] >= _STANDS_OUT * cause.episode.drop
        ]
        return f"It lost most in {fmt.listing(places)}." if places else "No one segment value stands out."

    def _new_version(self, cause: Cause) -> str:
        for column in cause.breakdowns:
            growth = column.shares[1] - column.shares[0]
            if column.segment == self.version and growth.max() >= 0.2:
                at = int(growth.argmax())
                shares = _from_to(column.shares[0][at], column.shares[1][at])
                return f"Meanwhile {self._place(column, at)} went from {shares} of these cases."
        return ""

    def _mix(self, cause: Cause) -> tuple[str, str, str]:
        key, column = self._key(cause), cause.breakdowns[0]
        at = int(column.mix.argmax())
        place, shares = self._place(column, at), _from_to(column.shares[0][at], column.shares[1][at])
        part = min(1.0, float(column.mix.sum()) / cause.episode.drop)
        return (
            f"{fmt.name(key.model)} finds fewer {fmt.label(key.label)} cases: its traffic got harder.",
            f"The share from {place}, where it usually finds {fmt.percent(column.recalls[0][at])}, "
            f"went from {shares}. The change of mix accounts for {part:.0%} of the drop.",
            f"Find out why the share from {place} changed. {_IF_LASTING}",
        )

    def _place(self, column: Breakdown, at: int) -> str:
        return fmt.place(column.segment, self.series.keys[column.rows[at]].value)


def _from_to(before: float, after: float) -> str:
    return f"{fmt.percent(before)} to {fmt.percent(after)}"


def _name(key: Key) -> str:
    return fmt.label(key.label) + ("" if key.segment is None else f" in {fmt.place(key.segment, key.value)}")


def _restarts(series: Series, accepted: Sequence[AcceptedChange]) -> dict[int, list[int]]:
    """The days on which each series starts anew. A change in one value moves all that share its rows."""
    found = defaultdict(list)
    for change in accepted:
        day = series.day_of(change.since)
        if not 0 < day < series.length:
            continue
        for row, key in enumerate(series.keys):
            in_column = key.segment is not None and change.segment in (None, key.segment)
            is_sibling = in_column and change.value not in (None, key.value or fmt.MISSING_VALUE)
            if change.model in (None, key.model) and change.label in (None, key.label) and not is_sibling:
                found[row].append(day)
    return dict(found)
