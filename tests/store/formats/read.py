"""Reads the demo's views and macros with whichever DuckDB is on the path. CI gives it an old one."""

import sys

import duckdb

with duckdb.connect(sys.argv[1], read_only=True) as store:
    views = store.execute("select view_name from duckdb_views() where schema_name = 'main' and not internal")
    names = [name for (name,) in views.fetchall()]
    for name in names:
        store.execute(f"from {name} limit 1").fetchall()
    macros = "accuracy_score(tp, fp, fn, tn), mcc_score(tp, fp, fn, tn), f1_score(tp, fp, fn)"
    assert all(store.execute(f"select {macros} from payments_counts").fetchall()[0])
print(f"DuckDB {duckdb.__version__} read {len(names)} views.")
