"""Weighs a sample of labels, so that it stands for all the rows. The `corrected_` views apply the weights."""

from baserate.count.plan import Plan
from baserate.store.connection import Store

REACH_DAYS = 28  # how far away a day may be, and still lend its labels to one that has none


def weigh(store: Store, plan: Plan) -> None:
    """Works out a source's weights again, and erases the daily metrics that they outdate."""
    store.run(
        "sampling.weigh",
        source=plan.name,
        is_declared=bool(plan.sampled_by),
        volume="n" if plan.labels_have_weights else "weight",
        # Until a day is mature, its only labels are then the exceptions, which are no sample.
        mature_only=plan.assumes_labels,
        reach=REACH_DAYS,
    )
    store.run("sampling.replace", source=plan.name)
