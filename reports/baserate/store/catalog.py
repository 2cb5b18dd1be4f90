"""The store's tables as DuckDB lists them, so that a new table is erased, renamed and cut like the rest."""

from baserate.store.connection import Store


def tables_with(store: Store, *columns: str) -> dict[str, list[str]]:
    """The tables that have all of these columns, each with its columns that can hold text."""
    return dict(store.rows("catalog.tables_with", columns=list(columns)))


def tables_by_day(store: Store) -> list[str]:
    """The tables that are kept by source and by the day of the log's rows."""
    # The feed's days are those on which labels came.
    return sorted(tables_with(store, "source", "day").keys() - {"label_feed"})
