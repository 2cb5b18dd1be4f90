"""One source as the store holds it, for the steps that analyse it."""

from dataclasses import dataclass
from datetime import date as Day

from baserate.config.model import Source
from baserate.count.plan import Plan
from baserate.pipeline.updated import Updated
from baserate.store.connection import Store
from baserate.store.state import load_state, stored_days


@dataclass
class StoredSource:
    """A source's settings with its state and days in the store, and the date to report on."""

    store: Store
    source: Source
    plan: Plan
    date: Day
    updated: Updated

    def __post_init__(self) -> None:
        self.state = load_state(self.store, self.plan.name)
        self.stored = stored_days(self.store, self.plan.name)
