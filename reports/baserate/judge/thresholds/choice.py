"""The best threshold by the owner's objectives: first the capacity, then the goals, then cost or F-score."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from baserate.config.objectives import Objectives
from baserate.data.curves import Curve, OperatingPoint
from baserate.data.figures import Floats
from baserate.judge.thresholds.goals import Goal
from baserate.measure.arrays import Flags, ratio
from baserate.measure.slices import Measured
from baserate.measure.thresholds import at_every_threshold, at_point

CLEAR = 3.0  # standard errors: a difference that chance seldom gives, even at the best of many thresholds
_LEAST_CAPACITY_SLACK = 0.05  # of the capacity, since real traffic varies more than counting noise
# Among the few rows with the highest scores, some threshold meets a goal on precision by luck.
_FEWEST_FOUND, _LEAST_RECALL_WITHOUT_ROOM = 10, 0.1


@dataclass(frozen=True)
class Choice:
    """A curve's thresholds, held against the objectives."""

    curve: Curve
    objectives: Objectives
    goals: Sequence[Goal]

    @cached_property
    def measured(self) -> Measured:
        """Any metric at every threshold."""
        return at_every_threshold(self.curve, self.objectives.beta)

    def at(self, point: OperatingPoint) -> Measured:
        """Any metric at one operating point."""
        return at_point(self.curve, point, self.objectives.beta)

    def room(self, point: OperatingPoint) -> float:
        """The standard errors by which a point meets its hardest goal; negative if it misses one."""
        return min(self._room_to_each(point), default=math.inf)

    def gives_up_a_goal(self, before: OperatingPoint, after: OperatingPoint) -> bool:
        """Whether a change misses a goal that was met, or misses one by more than before."""
        rooms = zip(self._room_to_each(before), self._room_to_each(after), strict=True)
        return any(now < min(earlier, 0) for earlier, now in rooms)

    @property
    def capacity(self) -> float:
        """The rows that can be reviewed on all the curve's days."""
        return (self.objectives.review_capacity or math.inf) * self.curve.days

    @property
    def is_over_capacity(self) -> bool:
        """Whether today's decisions flag clearly more rows than can be reviewed."""
        return self.curve.today.flagged > self.capacity + self._capacity_slack

    @cached_property
    def least_for_goals(self) -> OperatingPoint | None:
        """The highest threshold that meets every goal, whatever the capacity; None if none does."""
        meeting = np.flatnonzero(self._least_room >= 0)
        return self.curve.point(int(meeting[0])) if len(meeting) else None

    @property
    def goals_exceed_capacity(self) -> bool:
        """Whether the goals can be met, but only by flagging more rows than can be reviewed."""
        return self.least_for_goals is not None and self.least_for_goals.flagged > self.capacity

    def best(self, cautious: bool = False) -> OperatingPoint:
        """The cheapest threshold, or else that of the best F-score, among those that the limits allow.

        It is within the capacity, and meets the goals with `CLEAR` room, or as nearly as any does.
        A `cautious` one keeps a further `CLEAR` standard errors away from each limit.
        """
        curve, wanted = self.curve, CLEAR * (1 + cautious)
        allowed = curve.flagged <= max(self.capacity - cautious * self._capacity_slack, 0)
        worth = np.nan_to_num(self.measured["f_beta"].value) if curve.cost is None else -curve.cost
        if not self.goals or self.least_for_goals is None:
            sparing = allowed & self._sparing_goals(wanted)
            allowed = sparing if sparing.any() else allowed
        elif (most_room := self._least_room[allowed].max()) >= 0:
            allowed &= self._least_room >= min(wanted, most_room)
        else:  # The goals need more rows flagged, so the nearest is the one that finds most.
            worth = curve.tp
        return curve.point(int(np.where(allowed, worth, -np.inf).argmax()))

    def _sparing_goals(self, wanted: float) -> Flags:
        """The thresholds that give up no goal that today's meets, or nearly does."""
        today = self.curve.today
        rooms = np.array(self._room_to_each(today))
        is_kept = (rooms >= -CLEAR) & _finds_enough(today.tp, today.tp_squares)
        return np.asarray((self._rooms >= np.minimum(rooms, wanted)[:, None])[is_kept].all(axis=0))

    def _room_to_each(self, point: OperatingPoint) -> list[float]:
        measured = self.at(point)
        return [float(goal.room(measured)[0]) for goal in self.goals]

    @cached_property
    def _rooms(self) -> Floats:
        """By goal and threshold."""
        return np.reshape([goal.room(self.measured) for goal in self.goals], (-1, len(self.curve.tp)))

    @cached_property
    def _least_room(self) -> Floats:
        """By threshold: the room to the hardest goal, or -inf where meeting it may be luck."""
        curve, least = self.curve, self._rooms.min(axis=0, initial=np.inf)
        is_reliable = (least >= CLEAR) | (curve.tp >= _LEAST_RECALL_WITHOUT_ROOM * curve.positives)
        return np.where(is_reliable & _finds_enough(curve.tp, curve.tp_squares), least, -np.inf)

    @cached_property
    def _capacity_slack(self) -> float:
        """How far the flagged rows may be from the capacity by chance, as a Poisson count."""
        if not self.objectives.review_capacity:
            return 0
        variance = self.curve.flagged_squares[self.curve.flagged <= self.capacity][-1]
        return max(CLEAR * math.sqrt(variance), _LEAST_CAPACITY_SLACK * self.capacity)


def _finds_enough(tp: Floats | float, tp_squares: Floats | float) -> Flags:
    """By Kish's effective sample size."""
    return ratio(np.square(tp), tp_squares, 0) >= _FEWEST_FOUND
