"""Writes the SQL that reads a table's columns as times, numbers and ids. Start at `projection.py`."""
