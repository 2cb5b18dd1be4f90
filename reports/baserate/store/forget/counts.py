"""Erases a target's rows from one source's counts, and from the tables that are derived from them."""

from dataclasses import dataclass, field
from datetime import date
from typing import Any, NamedTuple

from baserate import formatting as fmt
from baserate.count.grains import GRAINS
from baserate.store.catalog import tables_by_day, tables_with
from baserate.store.connection import Store
from baserate.store.forget.target import Target, model_names
from baserate.store.labels.placeholders import MISSING
from baserate.store.state import load_state, save_state


class DayRows(NamedTuple):
    """The rows that one day loses."""

    erased: int
    at_most: int  # with its duplicates and rejected rows, which may have had the segment's value too


@dataclass(frozen=True)
class ErasedCounts:
    """What one source's counts lost."""

    days: dict[date, DayRows] = field(default_factory=dict)
    # With a segment, the number of days that also lost all of a grain, or all slices of another segment,
    # since those were not kept by the segment.
    lost_grains: dict[str, int] = field(default_factory=dict)
    lost_segments: dict[str, int] = field(default_factory=dict)
    uncosted_days: int = 0  # on which other segments' costs are now unknown
    unsegmented_days: int = 0  # that were counted without the segment, and so are as they were

    @property
    def rows(self) -> int:
        """How many rows were erased."""
        return sum(each.erased for each in self.days.values())


def erase_counts(store: Store, source: str, target: Target) -> ErasedCounts:
    """Takes the target's rows out of every table that has a day or a model."""
    values: dict[str, Any] = {
        "source": source,
        "day": target.day,
        "models": sorted(model_names(store, source, target)),
        "segment": target.segment,
        "value": target.value,
        "none": fmt.MISSING_VALUE,
        "assumed": MISSING,
    }
    store.run("forget.choose", **values)
    days = {day: DayRows(*rows) for day, *rows in store.rows("forget.rows_by_day")}
    if target.is_whole_source:
        store.run("forget.source", tables=tables_with(store, "source"), **values)
        return ErasedCounts(days)
    erased = _subtract_segment(store, values) if target.segment else ErasedCounts()
    if target.model is not None:
        store.run("forget.model", tables=tables_with(store, "source", "model"), **values)
        for model in values["models"]:
            store.run("forget.model_in_others", grains=GRAINS, source=source, model=model)
    store.run("forget.days", tables=tables_by_day(store), **values)
    _erase_spellings(store, source)
    erased.days.update(days)
    return erased


def _subtract_segment(store: Store, values: dict[str, Any]) -> ErasedCounts:
    [(unsegmented,)] = store.rows("forget_segment.unsegmented_days", **values)
    store.run("forget_segment.groups", **values)
    lost = {
        name: days
        for name, grain in GRAINS.items()
        if name not in ("cells", "slices")
        and (days := store.rows("forget_segment.grain", grain=grain, **values)[0][0])
    }
    store.run("forget_segment.cells", **values)
    [(uncrossed,)] = store.rows("forget_segment.uncrossed_days", **values)
    store.run("forget_segment.slices", **values)
    [(uncosted,)] = store.rows("forget_segment.uncosted_days", **values)
    segments = dict(store.rows("forget_segment.lost_segments"))
    derived = sorted(tables_with(store, "source", "day", "model").keys() - GRAINS.keys())
    store.run("forget_segment.derived", tables=derived, **values)
    return ErasedCounts(
        {}, lost | ({"cells": uncrossed} if uncrossed else {}), segments, uncosted, unsegmented
    )


def _erase_spellings(store: Store, source: str) -> None:
    """Erases the spellings that no row has any more, and unpins the classes that go with them."""
    before = dict(store.rows("forget.spellings", source=source))
    store.run("forget.unused_spellings", source=source)
    after = dict(store.rows("forget.spellings", source=source))
    if before == after:
        return
    state, gone = load_state(store, source), set(before.values()) - set(after.values())
    state.names = [name for name in state.names if name not in gone]
    if state.positive in gone:
        state.positive = state.pinned = None
    elif state.pinned in before.keys() - after.keys():
        spellings = (text for text, name in after.items() if name == state.positive and text.isprintable())
        state.pinned = next(spellings, state.positive)
    save_state(store, source, state)
