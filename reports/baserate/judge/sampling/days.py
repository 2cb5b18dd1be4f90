"""The single days on which a model's labels depended on its predictions."""

from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd

from baserate.data.selection import Days
from baserate.data.source_counts import SourceInfo
from baserate.judge.sampling.evenness import Stratified
from baserate.judge.sampling.search import weights_stand_for_the_rest
from baserate.measure import tables
from baserate.measure.arrays import Flags
from baserate.measure.slices import MetricSettings

_KEYS = ["model", "day"]


@dataclass(frozen=True)
class BiasedDays:
    """Pairs of a model and a day. Such a day has no verdict, and is in no baseline or comparison."""

    pairs: frozenset[tuple[str, date]] = frozenset()

    @classmethod
    def of(cls, slices: pd.DataFrame, source: SourceInfo, settings: MetricSettings) -> "BiasedDays":
        """From a table like `SourceCounts.slices`."""
        table = tables.whole_models(slices)
        if tables.is_labelled(table).all() or not len(table := tables.with_labels(table, _KEYS)):
            return cls()
        days = Stratified(table, _KEYS, settings)
        if source.sampled_by:
            is_biased = days.plain.lacks_labels()
        else:
            is_biased = days.is_biased & ~weights_stand_for_the_rest(days, source)
        return cls(frozenset(map(tuple, tables.distinct(table, _KEYS)[0][is_biased].to_numpy())))

    def covers(self, table: pd.DataFrame) -> Flags:
        """The rows of a table that are on these days."""
        if not self.pairs or not len(table):
            return np.zeros(len(table), bool)
        groups = tables.Groups.of(table, _KEYS)
        keys = zip(*(tables.plain(table[name], groups.member) for name in _KEYS), strict=True)
        return np.array([key in self.pairs for key in keys], bool)[groups.number]

    def removed_from(self, table: pd.DataFrame) -> pd.DataFrame:
        """A table without these days."""
        return tables.where(table, ~self.covers(table)) if self.pairs else table

    def fair_days(self, model: str, first: date, last: date) -> Days:
        """A span of a model's days, without these."""
        return Days(first, last, frozenset(day for name, day in self.pairs if name == model))

    def any_before(self, model: str, first: date, days: int) -> bool:
        """Whether a model has such a day among so many before `first`."""
        return any(name == model and 0 < (first - day).days <= days for name, day in self.pairs)
