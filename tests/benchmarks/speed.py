"""A first `baserate run` beside the bare GROUP BY, and beside pandas with scikit-learn."""

import sys
import tempfile
from pathlib import Path

from benchmarks.timing import (
    BASERATE,
    REPEATS,
    configure,
    first_run,
    header,
    program,
    row,
    side_by_side,
    timed,
)


def main():
    header("Work", "baserate", "Peak memory", "Baseline", "Ratio")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        small, large, text = (folder / name for name in ("small.parquet", "large.parquet", "small.csv"))
        for log, rows in ((small, 10**7), (large, 10**8), (text, 10**7)):
            program("generate", target=log, rows=rows)
        first_run(configure(folder / "warm", small))
        compare("10 million Parquet rows", folder, small)
        compare("100 million Parquet rows", folder, large)
        compare("The same with scores", folder, large, score="score")
        compare("10 million CSV rows", folder, text)
        compare("10 million Parquet rows", folder, small, "pandas_and_sklearn", repeats=3)
    ours, bare = side_by_side(
        lambda: timed(BASERATE, "--help"), lambda: timed(sys.executable, "-c", "pass"), repeats=15
    )
    report("`baserate --help`", ours, bare, "`python -c pass`")


def compare(work, scratch, log, baseline="floor", repeats=REPEATS, **columns):
    folder, result = configure(scratch / "job", log, **columns), scratch / "result.json"
    steps = lambda: first_run(folder), lambda: program(baseline, log=log, result=result)
    ours, theirs = side_by_side(*steps, repeats=repeats)
    program("same_counts", store=folder / "baserate.duckdb", result=result, baseline=baseline)
    report(work, ours, theirs, {"floor": "floor"}.get(baseline, "pandas with scikit-learn"))


def report(work, ours, theirs, name):
    ratio = ours.seconds / theirs.seconds
    row(
        work,
        f"{ours.seconds:.2f} s",
        f"{ours.megabytes:.0f} MB",
        f"{name}: {theirs.seconds:.2f} s, {theirs.megabytes:,.0f} MB",
        f"{ratio:.2f} times the time" if ratio > 1 else f"{1 / ratio:.1f} times as fast",
    )
