import gzip
from datetime import date

import duckdb

LOG = "ts,Region,y,p,score,file\n2026-03-13T23:30:00Z, north,1,0,0.25,x\n2026-03-13T10:00:00Z,test,1,1,1,x\n"
SETTINGS = {
    "columns": {"segments": ["region"], "score": "score"},
    "where": "region <> 'test'",
    "timezone": "Europe/Paris",
}


def test_the_view_shows_the_rows_as_they_were_counted(bench):
    path = bench.write("a.csv", LOG + "cut")
    rows = bench.view(**SETTINGS).sql("from rows")
    assert dict(zip(rows.columns, *rows.fetchall(), strict=True)) == {
        "day": date(2026, 3, 14),
        "model": "s",
        "region": "north",
        "actual": "1",
        "predicted": "0",
        "file": str(path),
        "ts": "2026-03-13T23:30:00Z",
        "y": "1",
        "p": "0",
        "score": 0.25,
        "log_file": "x",
    }


def test_the_view_follows_the_glob_when_files_are_alike(bench):
    first = bench.write("a.csv", LOG)
    bench.write("a0.csv.gz", gzip.compress(LOG.encode()))
    bench.write("a1.csv", LOG)
    bench.write("b.csv", LOG)
    client = bench.view(path="logs/*.csv*", **SETTINGS)
    first.rename(first.with_name("old.csv"))
    bench.write("c.csv", LOG)
    assert client.sql("select count(distinct file) from rows").fetchall() == [(5,)]


def test_the_view_covers_files_that_differ(bench):
    bench.write("logs/env=dev/a.csv.gz", gzip.compress(("Title\n\n" + LOG).replace(",", ";").encode()))
    bench.write(
        "logs/env=dev/b.jsonl", '{"ts": 1773444600, "region": "north", "y": 1, "p": 0, "score": 0.5}\nbad\n'
    )
    bench.parquet(
        "logs/env=prod/c.parquet",
        "select date '2026-03-14' as ts, 'north' as region, 1 as y, 0 as p, 0.5 as score",
    )
    found = bench.view(**SETTINGS).sql(
        "select day, region, actual, env, count(*) from rows group by all order by all"
    )
    assert found.fetchall() == [
        (date(2026, 3, 14), "north", "1", "dev", 2),
        (date(2026, 3, 14), "north", "1", "prod", 1),
    ]


def test_there_is_no_view_that_would_lack_rows(bench):
    bench.write(
        "a.csv", (LOG + LOG.partition("\n")[2] * 300 + "2026-03-13,Zürich,1,1,1,x\n").encode("cp1252")
    )
    assert bench.view(**SETTINGS) is None
    bench.write("b.csv", LOG)
    assert bench.view(**SETTINGS) is None


def test_the_statement_runs_in_a_plain_client(bench):
    bench.write("a.csv", LOG)
    found = duckdb.connect().sql(bench.open(**SETTINGS).statement(bench.files(), []))
    assert found.filter("grain = 'cells'").select("day, n").fetchall() == [(date(2026, 3, 14), 1)]
