"""The DuckDB connection that counts files and holds the store."""

from pathlib import Path

import duckdb


def connect(scratch: Path) -> duckdb.DuckDBPyConnection:
    """A connection in memory that downloads nothing, and spills to `scratch`."""
    db = duckdb.connect(
        config={
            "autoinstall_known_extensions": False,
            # It would keep a log's bytes in memory, though each is read only once.
            "enable_external_file_cache": False,
            "temp_directory": str(scratch / "spill"),
        }
    )
    db.execute("set TimeZone = 'UTC'; set enable_progress_bar_print = false; set enable_progress_bar = true")
    return db
