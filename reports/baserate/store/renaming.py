"""Moves a source's history to another name."""

from baserate.store.catalog import tables_by_day, tables_with
from baserate.store.connection import Store
from baserate.store.queries import views
from baserate.store.state import load_state, save_state, stored_sources


def take_over(store: Store, old: str, new: str, names_model: bool) -> None:
    """Gives `new` all that is stored for `old`. With `names_model`, the model of that name is renamed too.

    If `new` has been counted already, it keeps its cursors, and each day of which it has no fewer rows.
    """
    tables = list(tables_with(store, "source"))
    by_model = list(tables_with(store, "source", "model")) if names_model else []
    with store.transaction():
        if new in stored_sources(store):
            _make_room(store, old, new, tables)
        store.run("renaming.rename", old=old, new=new, tables=tables, by_model=by_model)
        views.drop(store, old)


def _make_room(store: Store, old: str, new: str, tables: list[str]) -> None:
    """Merges the two states. Where both sources have the same day or record, deletes one of the two."""
    earlier, state = load_state(store, old), load_state(store, new)
    state.segments += [
        name for name in earlier.segments if name.casefold() not in map(str.casefold, state.segments)
    ]
    state.scored, state.weighted = state.scored or earlier.scored, state.weighted or earlier.weighted
    state.pinned, state.measured_under = earlier.pinned or state.pinned, ""
    save_state(store, new, state)
    store.run("renaming.make_room", old=old, new=new, tables=tables, by_day=tables_by_day(store))
