"""A first run on 20 classes' scores or 20 tags, beside a query that only reads those columns."""

import json
import sys
import tempfile
from pathlib import Path

NAMES = [f"t{i}" for i in range(20)]
ROWS, REPEATS = 10**7, 3
_TIME = {"time": "ts"}
SOURCES = {
    "20 classes' scores": {"columns": _TIME | {"actual": "y", "class_scores": {t: f"p_{t}" for t in NAMES}}},
    "20 tags in lists": {"columns": _TIME | {"actual": "tags", "predicted": "said"}, "multi_label": True},
    "20 tags in columns": {
        "columns": _TIME,
        "targets": {t: {"actual": t, "predicted": f"said_{t}"} for t in NAMES},
    },
    "20 tags with scores": {
        "columns": _TIME,
        "targets": {t: {"actual": t, "score": f"s_{t}"} for t in NAMES},
    },
}
# What the floor works out for each day, in the order of the sources. The first column is checked.
_SUMS = [
    ["count(*) filter (y = 't0')", *(f"sum(p_{t})" for t in NAMES)],
    ["count(*) filter (list_contains(tags, 't0'))", "count(*) filter (list_contains(said, 't0'))"],
    [f"sum({prefix}{t}::int)" for prefix in ("", "said_") for t in NAMES],
    [*(f"sum({t}::int)" for t in NAMES), *(f"sum(s_{t})" for t in NAMES)],
]


def main():
    from benchmarks.timing import first_run, header, row, side_by_side, timed

    def step(name, *arguments):
        return timed(sys.executable, __file__, name, *arguments)

    header("Ten million rows", "baserate", "Peak memory", "Floor", "Ratio")
    with tempfile.TemporaryDirectory() as scratch:
        folder, log = Path(scratch), Path(scratch, "log.parquet")
        step("generate", log)
        for number, (work, source) in enumerate(SOURCES.items()):
            mail = {"host": "localhost", "from": "a@example.com", "to": "b@example.com"}
            config = {"sources": {"log": {"path": str(log), **source}}, "email": mail}
            (folder / "config.yaml").write_text(json.dumps(config))
            steps = lambda: first_run(folder), lambda number=number: step("floor", log, number)
            ours, bare = side_by_side(*steps, repeats=REPEATS)
            step("floor", log, number, folder / "baserate.duckdb")
            ratio = f"{ours.seconds / bare.seconds:.1f}"
            row(work, f"{ours.seconds:.1f} s", f"{ours.megabytes:.0f} MB", f"{bare.seconds:.2f} s", ratio)


def generate(target):
    """30 seeded days. Tag number i is on 20% / (i + 1) of the rows, and the classes are skewed likewise."""
    import duckdb

    def each(template):
        return ", ".join(template.format(t=t, i=i) for i, t in enumerate(NAMES))

    duckdb.execute(f"""
        set enable_progress_bar = false;
        create macro draw(i, stream) as ((hash(i * 64 + stream) >> 16) % 999999 + 1) / 1e6;
        create macro noise(i, stream) as ln(draw(i, stream) / (1 - draw(i, stream)));
        copy (
            with drawn as (
                select i, floor(20 * draw(i, 60) * draw(i, 61))::int as class,
                    {each("draw(i, {i}) < 0.2 / ({i} + 1) as {t}")}
                from range({ROWS}) numbers(i)
            ),
            scored as (
                select *, {each("exp(noise(i, 20 + {i}) / 2 + 4 * (class = {i})::int) as odds_{t}")},
                    {each("(1 / (1 + exp(6 - 8 * {t}::int - noise(i, 40 + {i}))))::float as s_{t}")}
                from drawn
            )
            select timestamp '2026-01-01' - to_seconds((1 - i / {ROWS}) * 30 * 86400) as ts,
                't' || class as y,
                {each("{t}, s_{t}, s_{t} >= 0.5 as said_{t}, (odds_{t} / total)::float as p_{t}")},
                list_filter([{each("if({t}, '{t}', null)")}], lambda tag: tag is not null) as tags,
                list_filter([{each("if(s_{t} >= 0.5, '{t}', null)")}], lambda tag: tag is not null) as said
            from (select *, {each("odds_{t}").replace(",", " +")} as total from scored)
        ) to '{target}'
    """)


def floor(log, number, store=None):
    """Given a store, it checks that the first class or tag has as many rows there."""
    import duckdb

    sums = ", ".join(_SUMS[int(number)])
    days = duckdb.execute(f"select {sums}, ts::date from '{log}' group by all").fetchall()
    query = "select sum(n) from log_counts where actual = 't0'"
    if store and duckdb.connect(store, read_only=True).execute(query).fetchone()[0] != sum(
        d[0] for d in days
    ):
        sys.exit("The store's counts differ from the floor's.")


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
