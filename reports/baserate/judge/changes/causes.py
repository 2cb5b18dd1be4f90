"""Which of the episodes in one model's class are causes, and which only follow from one.

A drop in one region also shows in the whole model, and in every channel that serves the region. Only the
cause becomes a finding.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from heapq import heapify, heappop, heappush

import numpy as np

from baserate.judge.changes import candidates, recovery
from baserate.judge.changes.breakdown import Breakdown, log_odds_drop
from baserate.judge.changes.episodes import Episode
from baserate.judge.changes.series import Series, SeriesKey
from baserate.measure.arrays import Floats, Ints
from baserate.measure.recall import deviance

MIX_PART = 0.8  # the share of a drop that a change of mix must explain to be its cause
REST_PART = 1 / 3  # a value is the place of a drop only if the rest of the model dropped less than this of it
FOLLOW_DAYS = 21  # a slice that starts to drop later than this after a cause has a cause of its own
GRACE_DAYS = 7  # how long a follower may take to recover after its cause is over


@dataclass(frozen=True, eq=False)
class Cause:
    """An episode that is reported, with the episodes that it explains."""

    episode: Episode
    opened: int  # later than its episode when that first followed another cause
    whole: int  # the whole model's series
    breakdowns: list[Breakdown] = field(default_factory=list)  # of a whole model's drop, by segment
    is_mix: bool = False  # then the only breakdown is by the segment whose mix changed
    followers: list[Episode] = field(default_factory=list)

    def is_open(self, day: int) -> bool:
        """Whether it is a finding on this day."""
        return self.opened <= day < self.episode.closed


def find(series: Series, episodes: Iterable[Episode], version: str | None) -> list[Cause]:
    """The causes, oldest first. `version` names a segment that is the model's own, not the traffic's."""
    by_class: dict[SeriesKey, list[Episode]] = defaultdict(list)
    for episode in episodes:
        by_class[series.keys[episode.row].whole].append(episode)
    rows_by_segment: dict[SeriesKey, dict[str | None, list[int]]] = {
        key: defaultdict(list) for key in by_class
    }
    for row, key in enumerate(series.keys if by_class else ()):
        if (its_rows := rows_by_segment.get(key.whole)) is not None:
            its_rows[key.slice.segment].append(row)
    found: list[Cause] = []
    for model_class, its_episodes in by_class.items():
        whole = rows_by_segment[model_class].pop(None)[0]
        values = {str(name): np.array(rows) for name, rows in rows_by_segment[model_class].items()}
        found += _ModelClass(series, whole, values, version, its_episodes).replay()
    return sorted(found, key=lambda cause: (cause.opened, -cause.episode.extra_misses))


@dataclass
class _ModelClass:
    """One class of one model, with all of its slices."""

    series: Series
    whole: int  # the whole model's series
    segments: dict[str, Ints]  # the series of each segment's values
    version: str | None
    episodes: list[Episode]
    causes: list[Cause] = field(default_factory=list)

    def replay(self) -> list[Cause]:
        """The causes, from going through the episodes in the order in which they opened."""
        due: dict[int, list[Episode]] = defaultdict(list)
        for episode in self.episodes:
            due[episode.opened].append(episode)
        days = list(due)
        heapify(days)
        while days:
            day = heappop(days)
            for cause, follower in self._attribute(day, due.pop(day)):
                cause.followers.append(follower)
                if (again := self._still_down_on(follower, cause)) is not None:
                    if again not in due:
                        heappush(days, again)
                    due[again].append(follower)
        return self.causes

    def _attribute(self, day: int, waiting: list[Episode]) -> list[tuple[Cause, Episode]]:
        """Opens causes until each of the day's episodes is one or follows one. Returns the followers."""
        earlier, today = [cause for cause in self.causes if cause.is_open(day)], list[Cause]()
        while True:
            open_causes = _OpenCauses(self.series, earlier + today)
            are_causes = {cause.episode for cause in today}
            placed = [(self._cause_of(each, open_causes), each) for each in waiting if each not in are_causes]
            unexplained = [each for cause, each in placed if not cause]
            if not unexplained:
                self.causes += today
                return [(cause, each) for cause, each in placed if cause]
            opened = self._open(day, unexplained, set(open_causes.by_row))
            # A regression of the whole model replaces the day's causes in single values.
            is_model = opened[0].episode.row == self.whole and not opened[0].is_mix
            today = opened if is_model else today + opened

    def _open(self, day: int, waiting: list[Episode], cause_rows: set[int]) -> list[Cause]:
        """The causes for some unexplained episodes.

        Slices do not all become significant on one night. So the cause may be a slice that has no episode
        yet, and it then gets one from today.
        """
        whole = next((each for each in waiting if each.row == self.whole), None)
        values = [each for each in waiting if each.row != self.whole]
        if whole:
            as_whole = self._whole_cause(day, whole)
            values += self._stronger_value(as_whole, cause_rows | {each.row for each in values})
            if as_whole.is_mix or not values:
                return [as_whole]
        best = values[int(np.argmax(_deviances(values)))]
        segment = str(self.series.keys[best.row].slice.segment)
        siblings = [each for each in values if self.series.keys[each.row].slice.segment == segment]
        is_wider = self._rest_dropped(best, cause_rows, with_siblings=len(siblings) > 1)
        if is_wider is None:  # this value holds nearly all the rows
            is_wider = whole is not None
        if self.whole not in cause_rows and is_wider:
            whole = whole or best.in_series(self.series, self.whole)
            if whole.drop > 0 and whole.closed > day:
                return [self._whole_cause(day, whole)]
        return [Cause(each, day, self.whole) for each in siblings]

    def _cause_of(self, episode: Episode, open_causes: "_OpenCauses") -> Cause | None:
        """The open cause that explains an episode. In a slow slide, small values follow the model late."""
        cause, of_model = open_causes.cause_of(episode), open_causes.by_row.get(self.whole)
        if cause or not of_model or of_model.is_mix:
            return cause
        return of_model if self._rest_dropped(episode, set(open_causes.by_row)) else None

    def _rest_dropped(self, value: Episode, cause_rows: set[int], with_siblings: bool = False) -> bool | None:
        """Whether the other values of its segment dropped too; None if they have too few rows to show it."""
        segment = str(self.series.keys[value.row].slice.segment)
        breakdown = Breakdown.of(self.series.tested, self.segments[segment], value)
        rest = breakdown.drop_at_fixed_mix(~np.isin(breakdown.rows, [value.row, *cause_rows]))
        enough = REST_PART * log_odds_drop(value.before, value.during)
        return (
            None
            if rest is None
            else rest >= (min(enough, candidates.SMALLEST_DROP) if with_siblings else enough)
        )

    def _stronger_value(self, whole: Cause, known_rows: set[int]) -> list[Episode]:
        """A value that has no episode, though its G statistic is larger than the whole model's."""
        largest, row = float(_deviances([whole.episode])[0]), None
        for breakdown in whole.breakdowns:
            counts = breakdown.hits_before, breakdown.before, breakdown.hits_during, breakdown.during
            usable = (breakdown.before >= candidates.FEWEST_BASELINE_CASES) & (breakdown.rate > 0)
            statistic = deviance(*counts) * (usable & ~np.isin(breakdown.rows, list(known_rows)))
            if statistic.max() > largest:
                largest, row = float(statistic.max()), int(breakdown.rows[statistic.argmax()])
        if row is None:
            return []
        episode = whole.episode.in_series(self.series, row)
        return [episode] if episode.closed > whole.opened else []

    def _whole_cause(self, day: int, episode: Episode) -> Cause:
        breakdowns = [Breakdown.of(self.series, rows, episode) for rows in self.segments.values()]
        traffic = [each for each in breakdowns if each.segment != self.version]
        hardest = max(traffic, key=lambda each: float(each.mix.sum()), default=None)
        if hardest and hardest.mix.sum() >= MIX_PART * episode.drop:
            return Cause(episode, day, self.whole, [hardest], is_mix=True)
        return Cause(episode, day, self.whole, breakdowns)

    def _still_down_on(self, follower: Episode, cause: Cause) -> int | None:
        """The day on which a follower is clearly still down although its cause is over, if there is one."""
        over = cause.episode.closed
        if follower.closed <= over + GRACE_DAYS:
            return None
        daily = self.series.tested.daily(follower.row)
        hits, support = (np.cumsum(each[over : follower.closed]) for each in daily)
        down = (hits < support * (follower.before.recall - follower.drop / 2)) & (
            support >= recovery.FEWEST_CASES
        )
        days = np.flatnonzero(down[GRACE_DAYS:])
        return over + GRACE_DAYS + int(days[0]) if len(days) else None


class _OpenCauses:
    """The causes that are open on one day, and what they can explain."""

    def __init__(self, series: Series, causes: list[Cause]) -> None:
        self.series = series
        self.by_row = {cause.episode.row: cause for cause in causes}
        self.followed = {each.row for cause in causes for each in cause.followers}
        self.whole = [cause for cause in causes if series.keys[cause.episode.row].slice.is_whole]
        self.by_segment: dict[str, list[Cause]] = defaultdict(list)
        self.lost = defaultdict[str, Floats](lambda: np.zeros(series.length))  # extra misses by day
        self.steepest = defaultdict[str, float](float)
        for cause in causes:
            segment = (
                cause.breakdowns[0].segment if cause.is_mix else series.keys[cause.episode.row].slice.segment
            )
            if segment is not None:
                hits, support = series.daily(cause.episode.row)
                self.by_segment[segment].append(cause)
                self.lost[segment] += support * cause.episode.before.recall - hits
                self.steepest[segment] = max(
                    self.steepest[segment], 1 if cause.is_mix else cause.episode.drop
                )

    def cause_of(self, episode: Episode) -> Cause | None:
        """The open cause that explains an episode, if any does."""
        if episode.row in self.by_row:
            return self.by_row[episode.row]
        own = self.series.keys[episode.row].slice.segment
        for cause in self.whole:
            if not cause.is_mix and self._is_in_time(episode, cause):
                return cause
        for segment, causes in self.by_segment.items():
            # Values of one segment share no rows. A slice of another can lose only about what the cause lost.
            if (
                segment != own
                and self._is_in_time(episode, causes[-1])
                and episode.extra_misses <= 2 * self.lost[segment][episode.recent_days].sum()
                and episode.drop <= 2 * self.steepest[segment]
            ):
                return causes[-1]
        return None

    def _is_in_time(self, episode: Episode, cause: Cause) -> bool:
        """Whether it began soon after the cause, or has followed before: a faint effect comes and goes."""
        return episode.began <= cause.opened + FOLLOW_DAYS or episode.row in self.followed


def _deviances(episodes: list[Episode]) -> Floats:
    return deviance(*np.array([[*each.before, *each.during] for each in episodes]).T)
