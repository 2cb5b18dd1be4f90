"""The record of whom each report was sent to."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from baserate.store.connection import Store


@dataclass(frozen=True)
class Delivery:
    """One try at sending a report to one recipient."""

    recipient: str
    date: date  # the report's
    sent: bool
    open: frozenset[str]  # the id and level of each alert and warning in the report


def load_deliveries(store: Store) -> list[Delivery]:
    """Every try so far, oldest first."""
    return [Delivery(to, day, sent, frozenset(told)) for to, day, sent, told in store.rows("deliveries.load")]


def save_deliveries(store: Store, run: int, deliveries: Sequence[Delivery]) -> None:
    """Records a run's tries, and marks the run as failed if any was not sent."""
    rows = [(each.date, each.recipient, run, each.sent, sorted(each.open)) for each in deliveries]
    store.insert("deliveries", rows)
    if not all(each.sent for each in deliveries):
        store.run("deliveries.mark_run_failed", run=run)
