"""One cause, one finding: which of the episodes in one model's class lead, and which only follow.

A drop in one region also shows in the whole model, and in every channel that serves the region.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from heapq import heapify, heappop, heappush

import numpy as np

from baserate.judge.changes import drops
from baserate.judge.changes.breakdown import Breakdown, fall_between
from baserate.judge.changes.episodes import RECOVERY_SUPPORT, Episode, follow
from baserate.judge.changes.series import Series, deviance
from baserate.measure.arrays import Floats, Ints

MIX_PART = 0.8  # of the drop
REACH_DAYS = 21  # a slice that starts to fall later than this after a cause has a cause of its own
GRACE_DAYS = 7  # that a follower gets to recover after its cause is over


@dataclass(frozen=True, eq=False)
class Cause:
    episode: Episode
    opened: int  # later than its episode when that first followed another cause
    whole: int  # the whole model's series
    breakdowns: list[Breakdown] = field(default_factory=list)  # of a whole model's drop, by segment column
    is_mix: bool = False  # then the only breakdown is by the column whose mix changed
    followers: list[Episode] = field(default_factory=list)

    def is_open(self, day: int) -> bool:
        return self.opened <= day < self.episode.closed


def find(series: Series, episodes: Iterable[Episode], version: str | None = None) -> list[Cause]:
    """The causes, oldest first. `version` names a segment that is the model's own, not the traffic's."""
    by_class: dict[tuple[str, str], list[Episode]] = defaultdict(list)
    for episode in episodes:
        by_class[series.keys[episode.row][:2]].append(episode)
    columns: dict[tuple[str, str], dict[str | None, list[int]]] = {key: defaultdict(list) for key in by_class}
    for row, key in enumerate(series.keys):
        if key[:2] in columns:
            columns[key[:2]][key.segment].append(row)
    found: list[Cause] = []
    for family, its_episodes in by_class.items():
        whole = columns[family].pop(None)[0]
        values = {str(name): np.array(rows) for name, rows in columns[family].items()}
        found += _Class(series, whole, values, version, its_episodes).replay()
    return sorted(found, key=lambda cause: (cause.opened, -cause.episode.extra_misses))


@dataclass
class _Class:
    """One class of one model, with all of its slices."""

    series: Series
    whole: int
    columns: dict[str, Ints]
    version: str | None
    episodes: list[Episode]
    causes: list[Cause] = field(default_factory=list)

    def replay(self) -> list[Cause]:
        due: dict[int, list[Episode]] = defaultdict(list)
        for episode in self.episodes:
            due[episode.opened].append(episode)
        days = list(due)
        heapify(days)
        while days:
            day = heappop(days)
            for cause, follower in self._settle(day, due.pop(day)):
                cause.followers.append(follower)
                if (again := self._outlives(follower, cause)) is not None:
                    if again not in due:
                        heappush(days, again)
                    due[again].append(follower)
        return self.causes

    def _settle(self, day: int, waiting: list[Episode]) -> list[tuple[Cause, Episode]]:
        """Opens causes until each of the day's episodes leads or follows. Returns those that follow."""
        earlier, today = [cause for cause in self.causes if cause.is_open(day)], list[Cause]()
        while True:
            reach, leading = _Reach(self.series, earlier + today), {cause.episode for cause in today}
            placed = [(reach.cause_of(each), each) for each in waiting if each not in leading]
            unexplained = [each for cause, each in placed if not cause]
            if not unexplained:
                self.causes += today
                return [(cause, each) for cause, each in placed if cause]
            opened = self._open(day, unexplained, set(reach.by_row))
            # A regression of the whole model takes in the values that were blamed a moment ago.
            is_model = opened[0].episode.row == self.whole and not opened[0].is_mix
            today = opened if is_model else today + opened

    def _open(self, day: int, waiting: list[Episode], leading_rows: set[int]) -> list[Cause]:
        """Slices do not all fire on one night. The one that is to blame leads from the first of them."""
        whole = next((each for each in waiting if each.row == self.whole), None)
        values = [each for each in waiting if each.row != self.whole]
        if whole:
            as_whole = self._whole_cause(day, whole)
            values += self._suspect(as_whole, leading_rows | {each.row for each in values})
            if as_whole.is_mix or not values:
                return [as_whole]
        best = values[int(np.argmax(_strength(values)))]
        segment = str(self.series.keys[best.row].segment)
        siblings = [each for each in values if self.series.keys[each.row].segment == segment]
        column = Breakdown.of(self.series, self.columns[segment], best)
        rest = column.sure_fall(
            ~np.isin(column.rows, [best.row, *leading_rows]), self.series.worth[self.whole]
        )
        much = fall_between(best.before, best.during) / 2
        if len(siblings) > 1:
            much = min(much, drops.SMALLEST_FALL)
        # With no rest to compare it with, the value is the model.
        if self.whole not in leading_rows and (whole is not None if rest is None else rest >= much):
            whole = whole or follow(self.series, self.whole, best.baseline_days, best.window_days)
            if whole.drop > 0 and whole.closed > day:
                return [self._whole_cause(day, whole)]
        return [Cause(each, day, self.whole) for each in siblings]

    def _suspect(self, whole: Cause, known_rows: set[int]) -> list[Episode]:
        """A value that has not fired itself, though it shows the drop more strongly than the whole model."""
        strongest, row = float(_strength([whole.episode])[0]), None
        for column in whole.breakdowns:
            counts = column.hits_before, column.before, column.hits_during, column.during
            usable = (column.before >= drops.FEWEST_BEFORE) & (column.rate > 0)
            strength = deviance(*counts) * (usable & ~np.isin(column.rows, list(known_rows)))
            if strength.max() > strongest:
                strongest, row = float(strength.max()), int(column.rows[strength.argmax()])
        if row is None:
            return []
        episode = follow(self.series, row, whole.episode.baseline_days, whole.episode.window_days)
        return [episode] if episode.closed > whole.opened else []

    def _whole_cause(self, day: int, episode: Episode) -> Cause:
        columns = [Breakdown.of(self.series, rows, episode) for rows in self.columns.values()]
        traffic = [column for column in columns if column.segment != self.version]
        hardest = max(traffic, key=lambda column: float(column.mix.sum()), default=None)
        if hardest and hardest.mix.sum() >= MIX_PART * episode.drop:
            return Cause(episode, day, self.whole, [hardest], is_mix=True)
        return Cause(episode, day, self.whole, columns)

    def _outlives(self, follower: Episode, cause: Cause) -> int | None:
        """The day on which a follower is plainly still down although its cause is over."""
        over = cause.episode.closed
        if follower.closed <= over + GRACE_DAYS:
            return None
        hits, support = (np.cumsum(each[over : follower.closed]) for each in self.series.daily(follower.row))
        down = hits < support * (follower.before.recall - follower.drop / 2)
        down &= support * self.series.worth[follower.row] >= RECOVERY_SUPPORT
        days = np.flatnonzero(down[GRACE_DAYS:])
        return over + GRACE_DAYS + int(days[0]) if len(days) else None


class _Reach:
    """What a day's open causes can account for."""

    def __init__(self, series: Series, causes: list[Cause]) -> None:
        self.series = series
        self.by_row = {cause.episode.row: cause for cause in causes}
        self.followed = {each.row for cause in causes for each in cause.followers}
        self.whole = [cause for cause in causes if series.keys[cause.episode.row].segment is None]
        self.columns: dict[str, list[Cause]] = defaultdict(list)
        self.lost = defaultdict[str, Floats](lambda: np.zeros(series.length))  # extra misses by day
        self.steepest = defaultdict[str, float](float)
        for cause in causes:
            segment = cause.breakdowns[0].segment if cause.is_mix else series.keys[cause.episode.row].segment
            if segment is not None:
                hits, support = series.daily(cause.episode.row)
                self.columns[segment].append(cause)
                self.lost[segment] += support * cause.episode.before.recall - hits
                self.steepest[segment] = max(
                    self.steepest[segment], 1 if cause.is_mix else cause.episode.drop
                )

    def cause_of(self, episode: Episode) -> Cause | None:
        if episode.row in self.by_row:
            return self.by_row[episode.row]
        own = self.series.keys[episode.row].segment
        for cause in self.whole:
            if not cause.is_mix and self._is_in_time(episode, cause):
                return cause
        for segment, causes in self.columns.items():
            # Values of one column share no rows. Other slices can lose about what the cause lost, no more.
            if (
                segment != own
                and self._is_in_time(episode, causes[-1])
                and episode.extra_misses <= 2 * self.lost[segment][episode.window_days].sum()
                and episode.drop <= 2 * self.steepest[segment]
            ):
                return causes[-1]
        return None

    def _is_in_time(self, episode: Episode, cause: Cause) -> bool:
        """A slice that feels the cause only faintly seems to recover now and then, and falls again."""
        return episode.began <= cause.opened + REACH_DAYS or episode.row in self.followed


def _strength(episodes: list[Episode]) -> Floats:
    return deviance(*np.array([[*each.before, *each.during] for each in episodes]).T)
