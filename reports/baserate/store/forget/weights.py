"""Works out a sample's weights again without the config, which may no longer have the source."""

from typing import NamedTuple

from baserate.store.connection import Store
from baserate.store.sampling import REACH_DAYS


class Weighing(NamedTuple):
    """The settings that a source's weights were made with, named as `sql/store/sampling.sql` takes them."""

    volume: str  # the sum that says how many rows there were: n or weight
    mature_only: bool  # provisional days get no weights


def weighing_of(store: Store, source: str) -> Weighing | None:
    """Reads the settings from the weights. None if the source has none."""
    return next((Weighing(*row) for row in store.rows("forget.weighing", source=source)), None)


def weigh_again(store: Store, source: str, weighing: Weighing) -> None:
    """Replaces the weights, and erases the daily figures of the days whose weights changed."""
    store.run("sampling.weigh", source=source, is_declared=True, reach=REACH_DAYS, **weighing._asdict())
    store.run("sampling.replace", source=source)
    store.run("forget.outdated_scores", source=source)
