"""Counting inside the user's database. Only counts come back."""

from baserate.sources.database.sample import only_table, sample

__all__ = ["only_table", "sample"]
