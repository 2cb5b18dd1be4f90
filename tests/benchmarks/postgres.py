"""The job on PostgreSQL beside the bare GROUP BY that it stands on, both measured in one run."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from engines import servers
from engines.tables import Engine

ROWS = 10_000_000  # over 30 days
REPEATS = 3
BASERATE = Path(sys.executable).parent / "baserate"
COLUMNS = {"time": "ts", "model": "model", "predicted": "p", "segments": ["region", "channel", "device"]}
KEYS = "ts::date, model, region, channel, device, p"

LOG = """
create unlogged table {name} as
select i as id, timestamp '2026-03-01' + i * (interval '30 days' / {rows}) as ts,
    'm' || abs(hashint4(i) % 3) as model, 'r' || abs(hashint4(i + 1) % 8) as region,
    'c' || abs(hashint4(i + 2) % 4) as channel, 'd' || abs(hashint4(i + 3) % 3) as device,
    (hashint4(-i) % 50 = 0)::int as y, (hashint4(-i - 1) % 50 = 0)::int as p,
    abs(hashint4(i + 4) % 1000000) / 1e6::float as score
from generate_series(0, {rows} - 1) i;
create index on {name} (ts)
"""
# As with chargebacks: only the true cases get a label, a week later.
LABELS = """
create unlogged table labels as select id, y, ts + interval '7 days' as came from log where y = 1;
create index on labels (came); create index on labels (id); create index on log (id)
"""
# What a night reads: the day that matures, and from four days before the last one counted.
NIGHT = "ts >= '2026-03-23' and ts < '2026-03-24' or ts >= '2026-03-25'"


def main(rows=ROWS):
    with servers.postgresql() as url, tempfile.TemporaryDirectory() as scratch:
        server, folder = Engine("postgresql", url), Path(scratch)
        for name, size in {"tiny": 1000, "tenth": rows // 10, "log": rows}.items():
            server.execute(LOG.format(name=name, rows=size))
        server.execute(LABELS, "analyze")
        plain = {"url": url, "columns": COLUMNS | {"actual": "y"}}
        scored = {"url": url, "columns": COLUMNS | {"actual": "y", "score": "score"}}
        binned = scored | {"segment_scores": COLUMNS["segments"]}

        start_up, _ = first_run(folder, plain | {"table": "tiny"})
        tenth = first_run(folder, plain | {"table": "tenth"})
        bare = best(lambda: query(server, f"select {KEYS}, y, count(*) from log group by {KEYS}, y"))
        bare_tenth = best(lambda: query(server, f"select {KEYS}, y, count(*) from tenth group by {KEYS}, y"))
        joined = f"select {KEYS}, l.y, count(*) from log left join labels l using (id) where {NIGHT}"
        bare_night = best(lambda: query(server, f"{joined} group by {KEYS}, l.y"))
        cases = {
            f"First run, {rows // 10:,} rows": (*tenth, bare_tenth),
            f"First run, {rows:,} rows": (*first_run(folder, plain | {"table": "log"}), bare),
            "The same, with score histograms": (*first_run(folder, scored | {"table": "log"}), bare),
            "The same, with bins by segment": (
                *first_run(folder, binned | {"table": "log"}),
                bare,
            ),
            f"A night with ids and joined labels, {rows // 30 * 7:,} rows": (
                *night(folder, server),
                bare_night,
            ),
        }
    print(f"Start-up, as the whole job on 1,000 rows: {start_up:.2f} s.\n")
    print("| PostgreSQL | Job | Bare `GROUP BY` | Job ÷ (bare + start-up) | Peak memory |")
    print("|---|--:|--:|--:|--:|")
    for name, (seconds, megabytes, floor) in cases.items():
        ratio = seconds / (floor + start_up)
        print(f"| {name} | {seconds:.2f} s | {floor:.2f} s | {ratio:.2f} | {megabytes:.0f} MB |")


def best(measure):
    return min(measure() for _ in range(REPEATS))


def query(server, statement):
    started = time.perf_counter()
    server.execute(statement)
    return time.perf_counter() - started


def job(folder, source, date):
    """The seconds and peak megabytes of one `baserate run`."""
    (folder / "config.yaml").write_text(json.dumps({"sources": {"s": source}}))
    env = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    started = time.perf_counter()
    process = subprocess.Popen([BASERATE, "run", "--quiet", "--date", date], cwd=folder, env=env)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit("The job failed.")
    return time.perf_counter() - started, usage.ru_maxrss / 1024


def first_run(folder, source):
    def once():
        (folder / "baserate.duckdb").unlink(missing_ok=True)
        return job(folder, source, "2026-03-30")

    return best(once)


def night(folder, server):
    """The night of 30 March, after a first run that saw the labels up to the 29th."""
    labels = {"table": "labels", "id": "id", "actual": "y", "time": "came", "missing": 0}
    source = {"url": server.url, "table": "log", "columns": COLUMNS | {"id": "id"}}
    source |= {"labels": labels, "label_delay_days": 7}
    store, kept = folder / "baserate.duckdb", folder / "kept.duckdb"
    store.unlink()
    server.execute(
        "create table held as select * from labels where came >= '2026-03-30' and came < '2026-03-31'",
        "delete from labels where came >= '2026-03-30'",
    )
    job(folder, source, "2026-03-29")
    server.execute("insert into labels select * from held", "analyze labels")
    store.rename(kept)

    def once():
        store.unlink(missing_ok=True)
        shutil.copyfile(kept, store)
        return job(folder, source, "2026-03-30")

    return best(once)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
