"""Applies `accept_changes`: a series' history starts again on the day of a change that is meant to last."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from baserate.config.alerts import AcceptedChange
from baserate.judge.changes.series import Series


def with_restarts(series: Series, accepted: Sequence[AcceptedChange]) -> Series:
    """The series, each with the days on which it starts again.

    A change in one value restarts all the series that share its rows.
    """
    found = defaultdict(list)
    for change in accepted:
        day = series.day_of(change.since)
        if not 0 < day < series.length:
            continue
        for row, (key, label) in enumerate(series.keys):
            is_in_segment = not key.is_whole and change.segment in (None, key.segment)
            # The whole model, and every value of another segment, share rows with the changed value.
            segment, value = (key.segment, key.value) if is_in_segment else (change.segment, change.value)
            if change.covers(key.model, segment, value, label):
                found[row].append(day)
    return replace(series, restarts=dict(found))


def for_any_class(accepted: Sequence[AcceptedChange]) -> list[AcceptedChange]:
    """The entries without their `class`, for series that are not about one true class."""
    return [each.model_copy(update={"label": None}) for each in accepted]
