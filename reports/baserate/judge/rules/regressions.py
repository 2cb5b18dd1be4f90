"""The regressions and harder mixes that are open on a night, as findings."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property

import numpy as np

from baserate import formatting as fmt
from baserate.data.figures import RecallCounts
from baserate.data.keys import SLICE_COLUMNS, SliceKey
from baserate.judge.assessment import Assessment
from baserate.judge.changes import candidates
from baserate.judge.changes.breakdown import Breakdown
from baserate.judge.changes.causes import Cause
from baserate.judge.changes.regressions import Regressions
from baserate.judge.changes.series import SeriesKey
from baserate.judge.finding import IF_LASTING, REGRESSION_KINDS, Finding, Sentences, place_of
from baserate.judge.rules.registry import recheck, rule
from baserate.judge.rules.wording import MOST_AT_ONCE, on_days
from baserate.measure import tables

_STANDS_OUT = 0.1  # of the drop, beyond a value's share of it
_VERSION_GROWTH = 0.2  # the rise in a version's share of the cases that is worth mentioning


@rule(kinds=REGRESSION_KINDS)
def open_regressions(a: Assessment, on: date | None = None) -> Iterator[Finding]:
    """The drops in recall that are open `on` a day or else the window's last, one finding for each cause."""
    if not a.source.dated:
        return
    history = a.history.regressions
    day = history.series.last_day_by(on or a.window.last)
    for causes in history.open_on(day):
        together = [each for each in causes if a.is_fair((key := history.key(each).slice).model, key.segment)]
        shown = [_Wording(a, history, cause, day).finding() for cause in together[:MOST_AT_ONCE]]
        if more := [str(history.key(cause)) for cause in together[MOST_AT_ONCE:]]:
            also = f"Recall also dropped for {fmt.listing(more, 3)}."
            shown[-1] = replace(shown[-1], evidence=f"{shown[-1].evidence} {also}")
        yield from shown


@recheck(kinds=[*REGRESSION_KINDS, "score_regression"])
def why_it_closed(a: Assessment, earlier: Finding) -> Finding | None:
    """A drop is replayed to its end by its rule. This tells a recovery from the other ways to close."""
    history = a.history.score_drops if earlier.kind == "score_regression" else a.history.regressions
    if history is None or earlier.since is None:
        return earlier.resolved("settings")
    series = history.series
    own = [each for each in history.episodes if series.keys[each.row].slice == earlier.slice]
    # A recount can move the day on which it began, so any episode that has closed since will do.
    closed = [
        each for each in own if series.day_of(earlier.since) < each.closed <= series.day_of(a.window.last)
    ]
    if not (last := max(closed, key=lambda each: each.closed, default=None)):
        return earlier.resolved("settings")
    if last.closed in series.restarts.get(last.row, ()):
        return earlier.resolved("accepted")
    return None if series.daily(last.row)[1][last.closed] else earlier.resolved("no_rows")


@dataclass(frozen=True)
class _Wording:
    """Describes one cause as it stands on one day."""

    a: Assessment
    history: Regressions
    cause: Cause
    day: int

    @cached_property
    def of_false_alarms(self) -> bool:
        """Whether it is a drop in the negative class of two, whose misses are the false alarms."""
        return self.a.is_negative(self.history.key(self.cause).label)

    def finding(self) -> Finding:
        """The cause as a finding."""
        a, series, cause, episode = self.a, self.history.series, self.cause, self.cause.episode
        key, began = self.history.key(cause), self.history.began(cause)
        since, last = self.history.so_far(cause, self.day)
        span = fmt.plural(len(episode.baseline_days), "day")
        basis = f", {fmt.audited(_labels(a, key.slice, began, last))}" if a.is_estimated else ""
        now, before = (self._counts(each) for each in (since, episode.before))
        counts = f"{on_days(began, last)} it {self._verb} {now}{basis}; in the {span} before, {before}."
        what = f"finds fewer {fmt.label(key.label)} cases"
        if self.of_false_alarms:
            what, counts = "raises more false alarms", f"{counts} {self._cost_to_precision(since)}".strip()
        change = f"{fmt.name(key.slice.model)} {what}"
        headline, where, next_step = self._mix(change) if cause.is_mix else self._regression(change)
        followers = [
            series.keys[each.row].slice for each in cause.followers if each.opened <= self.day < each.closed
        ]
        return Finding(
            kind="mix_shift" if cause.is_mix else "regression",
            level="warning" if cause.is_mix else "alert",
            source=a.source.name,
            **place_of(key.slice),
            period="day",
            class_=key.label,
            metric="recall",
            headline=headline,
            evidence=f"{counts} {where}".strip(),
            next_step=next_step,
            details={
                "before": episode.before._asdict(),
                "after": since._asdict(),
                "resolves_at": episode.resolves_at,
                "also_fell": [{"segment": each.segment, "value": each.value} for each in followers[:20]],
            },
            since=began,
            size=episode.extra_misses if a.source.target else 0,  # tags are judged apart, and need an order
            days=a.history.biased_days.fair_days(key.slice.model, began, last),
        )

    @property
    def _verb(self) -> str:
        return "wrongly flagged" if self.of_false_alarms else "found"

    def _share(self, recall: float) -> str:
        """A recall, or else the false-positive rate that it stands for."""
        return (
            fmt.percent(1 - recall, 2 if recall > 0.99 else 1)
            if self.of_false_alarms
            else fmt.percent(recall)
        )

    def _counts(self, counts: RecallCounts) -> str:
        part = counts.support - counts.hits if self.of_false_alarms else counts.hits
        return f"{fmt.part_of(part, counts.support, self.a.is_estimated)} ({self._share(counts.recall)})"

    def _cost_to_precision(self, since: RecallCounts) -> str:
        """What the new false-positive rate would have made of the baseline's precision."""
        series, before = self.history.series, self.cause.episode.before
        row = series.rows.get(SeriesKey(self.history.key(self.cause).slice, str(self.a.source.positive)))
        found = 0 if row is None else series.daily(row)[0][self.cause.episode.baseline_days].sum()
        if not found:
            return ""
        old, new = (
            fmt.percent(found / (found + (1 - each.recall) * before.support)) for each in (before, since)
        )
        return f"If nothing else had changed, its precision would have gone from {old} to {new}."

    def _regression(self, change: str) -> Sentences:
        where, began = self.history.key(self.cause).slice.where, self.history.began(self.cause)
        return Sentences(
            f"{change}{where}.",
            self._elsewhere() if where else f"{self._largest_losses()} {self._new_version()}".strip(),
            f"Look at what changed{where} around {fmt.day(began)}: the model, its inputs or the labels. "
            f"{IF_LASTING}",
        )

    def _mix(self, change: str) -> Sentences:
        breakdown = self.cause.breakdowns[0]
        at = int(breakdown.mix.argmax())
        place, shares = self._place(breakdown, at), _from_to(breakdown.shares[0][at], breakdown.shares[1][at])
        part = min(1.0, float(breakdown.mix.sum()) / self.cause.episode.drop)
        return Sentences(
            f"{change}: its traffic got harder.",
            f"The share from {place}, where it {self._verb} {self._share(breakdown.recalls[0][at])} before, "
            f"went from {shares}. The change of mix accounts for {part:.0%} of the drop.",
            f"Find out why the share from {place} changed. {IF_LASTING}",
        )

    def _elsewhere(self) -> str:
        series, episode = self.history.series, self.cause.episode
        rest = np.subtract(series.daily(self.cause.whole), series.daily(episode.row))
        before = RecallCounts(*rest[:, episode.baseline_days].sum(1))
        since = RecallCounts(*rest[:, episode.began : self.day + 1].sum(1))
        if min(before.support, since.support) < candidates.FEWEST_RECENT_CASES:
            return ""
        return (
            f"Elsewhere it {self._verb} {self._share(since.recall)}, and {self._share(before.recall)} before."
        )

    def _largest_losses(self) -> str:
        """The values that lost clearly more than their share, in the segment that has the worst of them."""
        version = self.history.version
        # Over the same days as the counts beside it. The few that opened it may have told another story.
        so_far = replace(self.cause.episode, recent_days=np.arange(self.cause.episode.began, self.day + 1))
        breakdowns = [
            Breakdown.of(self.history.series, each.rows, so_far)
            for each in self.cause.breakdowns
            if each.segment != version and len(each.rows) > 1
        ]
        if not breakdowns:
            return ""
        breakdown = max(breakdowns, key=lambda each: float(each.excess.max()))
        excess = breakdown.excess
        places = [
            f"{self._place(breakdown, at)} ({self._change(breakdown, at)})"
            for at in np.argsort(-excess, kind="stable")[:3]
            if excess[at] >= _STANDS_OUT * self.cause.episode.drop
        ]
        most = "False alarms rose most" if self.of_false_alarms else "It lost most"
        return f"{most} in {fmt.listing(places)}." if places else "No single segment value stands out."

    def _change(self, breakdown: Breakdown, at: int) -> str:
        return (
            " to ".join(self._share(each[at]) for each in breakdown.recalls)
            if breakdown.before[at]
            else "new"
        )

    def _new_version(self) -> str:
        for breakdown in self.cause.breakdowns:
            growth = breakdown.shares[1] - breakdown.shares[0]
            if breakdown.segment == self.history.version and growth.max() >= _VERSION_GROWTH:
                at = int(growth.argmax())
                shares = _from_to(breakdown.shares[0][at], breakdown.shares[1][at])
                return f"Meanwhile {self._place(breakdown, at)} went from {shares} of these cases."
        return ""

    def _place(self, breakdown: Breakdown, at: int) -> str:
        return fmt.place(breakdown.segment, self.history.series.keys[breakdown.rows[at]].slice.value)


def _labels(a: Assessment, key: SliceKey, first: date, last: date) -> float:
    """A slice's labelled rows on these days."""
    table = tables.labelled(tables.between(a.counts.slices, first, last))
    own = [tables.equals(table[name], getattr(key, name)) for name in SLICE_COLUMNS]
    return float(tables.floats(table["n"])[np.all(own, axis=0)].sum())


def _from_to(before: float, after: float) -> str:
    return f"{fmt.percent(before)} to {fmt.percent(after)}"
