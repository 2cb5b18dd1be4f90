"""Cuts a scratch copy of the store down to what a review may see."""

from datetime import date

from baserate.store.connection import Store
from baserate.store.forget.tables import tables_with


def cut_after(store: Store, source: str, first: date, last: date) -> None:
    """Deletes a source's days after `last`, so that nothing can rest on them. Those before `first` stay."""
    # The feed's days are those on which labels came, and later labels do count.
    tables = tables_with(store, "source", "day").keys() - {"label_feed"}
    store.run("review.cut", tables=sorted(tables), source=source, first=first, last=last)
