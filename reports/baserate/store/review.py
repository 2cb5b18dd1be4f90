"""Cuts a scratch copy of the store down to what a review may see."""

from datetime import date

from baserate.store.catalog import tables_by_day
from baserate.store.connection import Store


def cut_after(store: Store, source: str, first: date, last: date) -> None:
    """Deletes a source's days after `last`, so that nothing can rest on them. Those before `first` stay."""
    store.run("review.cut", tables=tables_by_day(store), source=source, first=first, last=last)
