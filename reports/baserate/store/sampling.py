"""A sample of labels in the store: the weights that make it stand for all rows, and the rows to label."""

from collections.abc import Sequence
from datetime import date
from typing import TYPE_CHECKING

from baserate.count.plan import Plan
from baserate.store.connection import Store

if TYPE_CHECKING:
    import pandas as pd

REACH_DAYS = 28  # how far away a day may be, and still lend its labels to one that has none


def weigh(store: Store, plan: Plan) -> None:
    """Works out a source's weights for the `corrected_` views, and erases the metrics that they outdate."""
    store.run(
        "sampling.weigh",
        source=plan.name,
        is_declared=bool(plan.sampled_by),
        volume=_volume(plan),
        # Until a day is mature, its only labels are then the exceptions, which are no sample.
        mature_only=plan.assumes_labels,
        reach=REACH_DAYS,
    )
    store.run("sampling.replace", source=plan.name)


def strata(store: Store, plan: Plan, days: Sequence[date], positive: str | None) -> "pd.DataFrame":
    """The table that `judge.sampling.allocation` takes. With one column per model, it has only the first."""
    first = next(iter(plan.columns.models), None)
    values = {"source": plan.name, "days": list(days), "model": first, "positive": positive}
    return store.frame("sampling.strata", volume=_volume(plan), **values)


def staged_candidates(store: Store, source: str) -> "pd.DataFrame":
    """The rows to choose from, once `ingest.tidy` has staged them."""
    return store.frame("sampling.candidates", source=source)


def _volume(plan: Plan) -> str:
    """The stored sum that says how many rows there were."""
    return "n" if plan.labels_have_weights else "weight"
