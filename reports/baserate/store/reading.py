"""Reads one source's counts out of the store, as a `SourceCounts`."""

from collections.abc import Mapping, Sequence
from datetime import date, timedelta
from typing import Any

import pandas as pd

from baserate.config.objectives import Costs
from baserate.count.reading import MOST_LISTED, Rejected
from baserate.data.keys import TAGGED, UNTAGGED, VERSION
from baserate.data.row_totals import Outcome
from baserate.data.run_record import Held, Restated, RunRecord
from baserate.data.source_counts import AGE_DAYS, DECISION_DAYS, SourceCounts, SourceInfo, Stratum
from baserate.data.window import Window
from baserate.store import reports
from baserate.store.connection import Store
from baserate.store.labels.placeholders import OTHER_CLASS
from baserate.store.state import StoredDay


class CountReader:
    """Reads a source's tables of counts, with the meaning that its labels have now.

    The enums that it declares belong to the connection, so finish with one reader before making the next.
    """

    def __init__(self, store: Store, source: SourceInfo, weighted: bool, costs: Costs | None) -> None:
        """`weighted` says whether any stored day was counted with weights."""
        self.store, self.source = store, source
        prices = {"fp_cost": costs.fp, "fn_cost": costs.fn} if costs else {}
        self._values: dict[str, Any] = {
            "source": source.name,
            "segments": list(source.columns.segments),
            "version": VERSION,
            "kept": "kept.corrected_" if source.is_sampled else "kept.clean_",
            "weighted": weighted or source.is_sampled,
            "has_own_volume": source.is_sampled and bool(source.columns.weight),
            "cost_columns": [name for name, price in prices.items() if isinstance(price, str)],
            "abstains": bool(source.tasks.abstain),
            "has_tags": source.tasks.has_tags,
            "has_class_scores": bool(source.columns.class_scores),
            "of_tags": [TAGGED, UNTAGGED] if source.tasks.has_tags else [],
            "tagged": TAGGED,
            "untagged": UNTAGGED,
            "other_class": OTHER_CLASS,
        }
        store.run("read.declare_names", **self._values)

    def slices(self, days: Sequence[date]) -> pd.DataFrame:
        """`SourceCounts.measured` for these days."""
        return self._table("slices", days)

    def scores(self, days: Sequence[date]) -> pd.DataFrame:
        """`SourceCounts.scores` for these days."""
        return self._table("scores", days)

    def class_scores(self, days: Sequence[date]) -> pd.DataFrame | None:
        """`SourceCounts.class_scores` for these days."""
        return self._table("class_scores", days) if self.source.columns.class_scores else None

    def confidences(self, days: Sequence[date]) -> pd.DataFrame | None:
        """`SourceCounts.confidences` for these days."""
        if not self.source.columns.confidence:
            return None
        return self.store.frame("read.confidences", days=list(days), **self._values)

    def counts(
        self,
        stored: Mapping[date, StoredDay],
        window: Window,
        *,
        nightly: bool,
        label_feed: Sequence[date],
        run: RunRecord | None = None,
        since: date | None = None,
    ) -> SourceCounts:
        """The counts for the report on `window`; with `since`, for the windows from that day on too."""
        source, columns, first = self.source, self.source.columns, since or window.first
        history = [day for day in stored if day <= window.date]
        recent = [day for day in history if day >= first]
        version_days = self._version_days(history, first, window) if columns.version else []
        # A sample's weights are for all of a day's labels, not for those that had come by some age.
        has_ages = source.labels_have_times and not source.is_sampled
        age_days = sorted({*version_days, *(day for day in history if (first - day).days <= AGE_DAYS)})
        has_estimates = source.has_scores and window.provisional and since is None
        learning_days = [day for day in history if window.estimated_from <= day < first]
        gives_advice = source.has_scores and since is None
        span = {"first": first, "last": window.date}
        slices, mature = self.slices(history), [day for day in recent if day <= window.last]
        return SourceCounts(
            source=source,
            window=window,
            nightly=nightly,
            thresholds={day: each.threshold for day, each in stored.items()},
            outcomes=[Outcome(*row) for row in self.store.rows("read.outcomes", **self._values, **span)],
            slices=answered(slices),
            all_slices=slices if source.tasks.abstain or source.tasks.has_tags else None,
            class_scores=self.class_scores(mature),
            confidences=self.confidences(mature),
            answer_scores=self._table("answer_scores", mature, has_confidence=bool(columns.confidence))
            if columns.confidence or columns.class_scores
            else None,
            cells=self._table("cells", recent) if columns.segments else None,
            scores=self.scores(recent) if source.has_scores else None,
            segment_scores=self._table("segment_scores", recent) if gives_advice else None,
            earlier_scores=self.scores(learning_days) if has_estimates else None,
            score_days=self.store.frame("read.score_days", **self._values, **span)
            if source.has_scores
            else None,
            decisions=self._decisions(first, window),
            pairs=self._table("pairs", recent, reference=columns.models[0]) if columns.models else None,
            assumed=self._table("assumed", recent) if source.assumes_labels else None,
            versions=self._table("versions", version_days) if version_days else None,
            ages=self._table("ages", age_days) if has_ages else None,
            unmeasured_strata=self._unmeasured_strata(span) if source.sampled_by else (),
            label_feed=label_feed,
            run=run,
            is_replay=since is not None,
        )

    def _decisions(self, first: date, window: Window) -> pd.DataFrame | None:
        source = self.source
        is_logged = source.columns.predicted or any(each.predicted for each in source.tasks.targets.values())
        if not (source.has_scores and is_logged and source.dated) or source.positive is None:
            return None
        span = {"first": min(first, window.date - timedelta(DECISION_DAYS)), "last": window.date}
        return self.store.frame("read.decisions", positive=source.positive, **self._values, **span)

    def _unmeasured_strata(self, span: Mapping[str, date]) -> list[Stratum]:
        return [Stratum(*row) for row in self.store.rows("read.unmeasured_strata", **self._values, **span)]

    def _version_days(self, history: Sequence[date], first: date, window: Window) -> list[date]:
        """The days on which the versions that ran since `first`, and their predecessors, may be compared."""
        span = {"first": first, "last": window.date}
        [(ended,)] = self.store.rows("read.replaced_version_ended", **self._values, **span)
        if ended is None:
            return []
        return [day for day in history if (min(ended, first) - day).days <= window.version_days]

    def _table(self, name: str, days: Sequence[date], **values: object) -> pd.DataFrame:
        table = self.store.frame(f"read.{name}", days=list(days), **self._values, **values)
        # pandas copies a column only when it is changed, so sums that are equal share one array.
        if not self._values["weighted"]:
            table = table.assign(weight=table["n"], weight_squares=table["n"])
        if not self._values["has_own_volume"]:
            volume, squares = ("n", "n") if self.source.is_sampled else ("weight", "weight_squares")
            table = table.assign(volume=table[volume], volume_squares=table[squares])
        return table


def answered(slices: pd.DataFrame) -> pd.DataFrame:
    """A table like `SourceCounts.measured`, without the rows on which a model abstained."""
    return slices[~slices["abstained"]].drop(columns="abstained") if "abstained" in slices else slices


def run_record(store: Store, source: str, window: Window) -> RunRecord:
    """The part of the record that the store keeps. The run adds what only it knows."""
    span = {"source": source, "first": window.first, "last": window.date}
    listed = store.rows("rejected.listed", most=MOST_LISTED, **span)
    return RunRecord(
        previous_report=reports.previous_date(store, window.date),
        held=[Held(*row) for row in store.rows("read.held", source=source)],
        restated=[Restated(*row) for row in store.rows("read.restated", source=source, date=window.date)],
        undated=dict(store.rows("rejected.undated", **span)),
        rejected=[Rejected(*row) for row in listed],
    )
