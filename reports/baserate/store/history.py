"""The stored counts, in the shapes from which changes are judged. `sql/history/` states each one's grain."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

import pandas as pd

from baserate.store.connection import Store

Days = tuple[date, date]


@dataclass(frozen=True)
class History:
    store: Store
    source: str

    def series(self, days: Days) -> tuple[pd.DataFrame, dict[str, Any]]:
        """Every series, and their counts by day, with the first of the days as day 0."""
        keys = self._read("series.keys", days)
        found = self.store.run("history/series.days", source=self.source, first=days[0], last=days[1])
        counts = found.fetchnumpy()
        self.store.run("history/series.forget")
        return keys, counts

    def classes(self, days: Days) -> pd.DataFrame:
        return self._read("series.classes", days)

    def crossed(self, days: Days, segments: Sequence[str]) -> pd.DataFrame:
        return self._read("spots.cells", days, crossed=segments)

    def separate(self, days: Days, segment: str) -> pd.DataFrame:
        return self._read("spots.cells", days, crossed=[], separate=segment)

    def models(self, days: Days, segments: Sequence[str]) -> pd.DataFrame:
        return self._read("rivals.models", days, segments=list(segments))

    def oldest_first(self) -> list[str]:
        return [model for (model,) in self.store.rows("history/rivals.oldest_first", source=self.source)]

    def pairs(self, days: Days, rival: str) -> pd.DataFrame:
        return self._read("rivals.pairs", days, rival=rival)

    def lives(self, last: date) -> pd.DataFrame:
        return self.store.frame("history/rivals.lives", source=self.source, last=last)

    def versions(self, days: Days, model: str, segments: Sequence[str]) -> pd.DataFrame:
        return self._read("rivals.versions", days, model=model, segments=list(segments))

    def versions_at_age(self, days: Days, model: str, age: int) -> pd.DataFrame:
        return self._read("rivals.versions_at_age", days, model=model, age=age)

    def _read(self, name: str, days: Days, **values: object) -> pd.DataFrame:
        return self.store.frame(f"history/{name}", source=self.source, first=days[0], last=days[1], **values)
