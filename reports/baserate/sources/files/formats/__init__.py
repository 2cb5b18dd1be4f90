"""Opens each file as a `Table` that DuckDB can scan. Start at `opener.py`."""
