"""One cause, one place: a change in one country also shows in the channels and cities that share its rows."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from baserate.judge.changes.values.days import BASELINE_DAYS
from baserate.judge.changes.values.replay import Test, ValueEpisode
from baserate.judge.finding import LARGE_SHARE

_WEEK = 7
_COST_OF_A_VALUE = 10  # a penalty on the deviance, so that one country is preferred to all of its cities
# Values come and go in a segment if, in 3 of the last 12 weeks, one vanished that is still gone.
_TURNOVER_WEEKS, _TURNOVER_MEMORY = 3, 12
# A change in another segment can explain an episode that has under this part of its depth, and that moves
# under this many times its rows.
_MOST_DEPTH, _MOST_ROWS = 0.9, 1.5
_MIRRORED = 0.5  # an episode mirrors an event if, without the event's values, under this part of it is left


class Placed(NamedTuple):
    """An episode that is reported, with those that it stands for."""

    episode: ValueEpisode
    followers: list[ValueEpisode]


@dataclass
class Event:
    """One model's episodes that may have one cause, in the order in which they opened."""

    test: Test
    episodes: list[ValueEpisode]
    _leaders: dict[int, str | None] = field(default_factory=dict)

    def takes(self, new: ValueEpisode) -> bool:
        """Whether an episode began with it, or is a weaker one in another segment that it could explain."""
        first = self.episodes[0]
        if self._is_opposite(new) or not any(each.is_open(new.opened) for each in self.episodes):
            return False
        is_known = any(each.key == new.key for each in self.episodes)
        return abs(new.began - first.began) <= _WEEK or is_known or self._outweighs(new)

    def mirrors(self, new: ValueEpisode) -> bool:
        """Whether an episode moved the other way only because the rest beside it holds these values."""
        if not self._is_opposite(new):
            return False
        current = (each for each in self.episodes if each.is_open(new.opened) and each.days is new.days)
        if not (rows := [each.row for each in current if each.key.segment == new.key.segment]):
            return self._outweighs(new)
        move = self.test.departure(*new.counts(new.opened, without=rows)).move
        return move / new.size.move < _MIRRORED

    def placed(self, day: int) -> list[Placed]:
        """The open values of the segment that explains it best. The others wait a week after those end."""
        if not (current := [each for each in self.episodes if each.is_open(day)]):
            return []
        # The choice is made again only when an episode opens, or has been over for a week.
        turns = (turn for each in self.episodes for turn in (each.opened, each.closed + _WEEK) if turn <= day)
        segment, chosen = self._leader(max(turns)), dict[str | None, ValueEpisode]()
        for each in current:
            if each.key.segment == segment:
                chosen.setdefault(each.key.value, each)
        followers = [each for each in current if each.key.segment != segment]
        return [Placed(each, followers) for each in chosen.values()]

    def _is_opposite(self, new: ValueEpisode) -> bool:
        return new.days is self.episodes[0].days and new.is_up != self.episodes[0].is_up

    def _outweighs(self, new: ValueEpisode) -> bool:
        """Whether a stronger change in another segment came after an episode's baseline began."""
        return any(
            each.is_open(new.opened)
            and new.began - each.began <= BASELINE_DAYS
            and each.key.segment != new.key.segment
            and _depth(new) < _MOST_DEPTH * _depth(each)
            and new.size.excess < _MOST_ROWS * each.size.excess
            for each in self.episodes
        )

    def _leader(self, day: int) -> str | None:
        """The segment whose values have the highest penalised likelihood, as of the last opening."""
        if day not in self._leaders:
            rivals = [each for each in self.episodes if each.opened <= day < each.closed + _WEEK]
            scores = dict.fromkeys((each.key.segment for each in rivals), 0.0)
            if len(scores) > 1:
                last = max(each.opened for each in self.episodes if each.opened <= day)
                for each in rivals:
                    deviance = self.test.departure(*each.counts(last)).deviance
                    scores[each.key.segment] += max(deviance - _COST_OF_A_VALUE, 0)
            self._leaders[day] = max(scores, key=scores.__getitem__)
        return self._leaders[day]


def events_of(episodes: Iterable[ValueEpisode], test: Test) -> list[Event]:
    """Groups the episodes of one test."""
    by_model: dict[str, list[Event]] = defaultdict(list)
    for new in sorted(episodes, key=lambda each: (each.opened, -each.size.deviance)):
        events = by_model[new.key.model]
        if event := next((each for each in events if each.takes(new)), None):
            event.episodes.append(new)
        elif not any(each.mirrors(new) for each in events):
            events.append(Event(test, [new]))
    return [event for events in by_model.values() for event in events]


def without_turnover(vanished: list[ValueEpisode]) -> list[ValueEpisode]:
    """Leaves out the small values of a segment whose values often end for good, as campaigns do."""
    weeks: dict[tuple[str, str | None], dict[int, int]] = defaultdict(dict)  # each with its last closing
    kept = []
    for new in sorted(vanished, key=lambda each: each.opened):
        own, week = weeks[new.key.model, new.key.segment], new.opened // _WEEK
        earlier = sum(own.get(each, 0) > new.opened for each in range(week - _TURNOVER_MEMORY, week))
        if earlier < _TURNOVER_WEEKS or new.share >= LARGE_SHARE:
            kept.append(new)
        own[week] = max(own.get(week, 0), new.closed)
    return kept


def _depth(episode: ValueEpisode) -> float:
    """From 0 for no change to 1 for a complete one."""
    return float(1 - np.exp(-abs(episode.size.move)))
