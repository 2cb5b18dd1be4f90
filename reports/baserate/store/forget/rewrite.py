"""Copies the store's contents to a fresh file. DuckDB leaves deleted rows in the blocks of an old one."""

import shutil

from baserate.store.file.opening import WorkingCopy


def rewrite(store: WorkingCopy) -> None:
    """Replaces the working copy by a fresh file with the same storage version and block size."""
    [(path, version, block_size)] = store.rows("forget.file")
    fresh = store.scratch / "fresh.duckdb"
    store.run("forget.copy", fresh=str(fresh), version=version, block_size=block_size)
    shutil.copyfile(fresh, path)
    store.run("forget.attach", path=path)
