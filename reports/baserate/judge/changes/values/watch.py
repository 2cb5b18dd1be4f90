"""A source's whole history of changes in single segment values, from which each night's are read."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta

import numpy as np
import pandas as pd

from baserate.config.alerts import AcceptedChange
from baserate.judge.changes import weekday_baseline
from baserate.judge.changes.accepted import for_any_class, with_restarts
from baserate.judge.changes.shifts import Shift
from baserate.judge.changes.values import flag_rates, replay, vanishing
from baserate.judge.changes.values.days import ValueDays, each_model
from baserate.judge.changes.values.events import Event, Placed, events_of, without_turnover
from baserate.judge.changes.values.replay import Test, ValueEpisode
from baserate.measure.arrays import Floats, Ints
from baserate.measure.distributions import normal_quantile
from baserate.measure.recall import log_odds

# Each kind's test, and its level for all of a night's values together.
_TESTS: dict[str, tuple[Test, float]] = {
    "prediction_shift": (flag_rates, 3e-4),
    "volume_shift": (vanishing, 1e-5),
}
_MODEL_BASELINE_DAYS = 7 * weekday_baseline.WEEKS  # of a whole model's shift


@dataclass(frozen=True)
class ValueShifts:
    """The events of each kind of shift. Days are numbered from `start`."""

    start: date
    events: dict[str, list[Event]]
    # By kind and model: the values that changed or were accepted, each with its first and last such day.
    unsteady: dict[tuple[str, str], list[tuple[ValueDays, int, int, int]]]

    @classmethod
    def of(
        cls,
        slices: pd.DataFrame,
        start: date,
        last: date,
        positive: str | None,
        accepted: Sequence[AcceptedChange],
        tests: int,
    ) -> "ValueShifts":
        """Replays a table like `SourceCounts.traffic` from its first day. The `tests` share each level."""
        # A change that is accepted for one true class moves the predictions of all.
        accepted = for_any_class(accepted)
        watched: dict[str, list[ValueDays]] = {kind: [] for kind in _TESTS}
        for model in each_model(slices, start, last):
            model.volume = replace(model.volume, series=with_restarts(model.volume.series, accepted))
            watched["volume_shift"].append(model.volume)
            watched["prediction_shift"] += map(model.predictions_of, model.watched_classes(positive))
        events, unsteady = {}, defaultdict(list)
        for kind, (test, level) in _TESTS.items():
            z = _critical_z(watched[kind], (last - start).days + 1, level / tests)
            found = [each for days in watched[kind] for each in replay.episodes(days, test, z)]
            events[kind] = events_of(without_turnover(found) if test is vanishing else found, test)
            for each in found:
                unsteady[kind, each.key.model].append((each.days, each.row, each.opened, each.closed))
            for days in watched[kind]:
                for row, since in _accepted_values(days, accepted):
                    unsteady[kind, days.key(row).model].append((days, row, since, since + 7))
        return cls(start, events, dict(unsteady))

    def day_of(self, when: date) -> int:
        """The number of a date."""
        return (when - self.start).days

    def date_of(self, day: int) -> date:
        """The date of a day's number."""
        return self.start + timedelta(day)

    def episodes(self, kind: str) -> list[ValueEpisode]:
        """All of one kind, reported or not."""
        return [each for event in self.events[kind] for each in event.episodes]

    def open_on(self, kind: str, day: int) -> list[Placed]:
        """The values to report on a night, in the order in which they opened."""
        found = [each for event in self.events[kind] for each in event.placed(day)]
        return sorted(found, key=lambda each: (each.episode.opened, -each.episode.size.deviance))

    def explains(self, shift: Shift) -> bool:
        """Whether a whole model's shift is that of values which changed, or came back.

        Without them, the model must have moved under half as far from the same weekdays.
        """
        day = self.day_of(shift.day)
        began = self.day_of(shift.baseline_ends or shift.day)
        before = weekday_baseline.same_weekdays_before(day, began)
        by_segment: dict[int, tuple[ValueDays, set[int]]] = {}
        for days, row, first, last in self.unsteady.get((shift.kind, shift.model), ()):
            if first <= day and began <= last + _MODEL_BASELINE_DAYS and days.label == shift.label:
                by_segment.setdefault(int(days.segment[row]), (days, set()))[1].add(row)
        for segment, (days, rows) in by_segment.items():
            whole = np.array([days.segment_flagged[segment], days.segment_rows[segment]])
            rest = np.maximum(whole - np.sum(days.series.grid(np.array(sorted(rows))), axis=1), 0)
            if len(known := before[rest[1, before] > 0]):
                moved, rest_moved = (_move(each, day, known, shift.label is None) for each in (whole, rest))
                if rest_moved * np.sign(moved) < abs(moved) / 2:
                    return True
        return False


def _move(counts: Floats, day: int, before: Ints, of_rows: bool) -> float:
    figure = np.log(counts[1] + 0.5) if of_rows else log_odds(np.minimum(*counts), counts[1])
    return float(figure[day] - np.median(figure[before]))


def _critical_z(watched: Sequence[ValueDays], length: int, level: float) -> Floats:
    """For each day, with a Bonferroni correction for the series that are large enough by then."""
    tests = np.zeros(length)
    for days in watched:
        tests += np.cumsum(np.bincount(days.tested_from, minlength=length))[:length]
    return -normal_quantile(level / 2 / np.maximum(tests, 1))


def _accepted_values(days: ValueDays, accepted: Sequence[AcceptedChange]) -> list[tuple[int, int]]:
    """The series that `accept_changes` names by their value, each with the day."""
    return [
        (row, days.series.day_of(change.since))
        for change in accepted
        if change.value is not None
        for row, (key, _) in enumerate(days.series.keys)
        if change.covers(key.model, key.segment, key.value, None)
    ]
