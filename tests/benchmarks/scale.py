"""What ten times the cells costs, in each of the ways that a log can be wide."""

import tempfile
from functools import partial
from pathlib import Path

from benchmarks.timing import configure, first_run, header, program, row, side_by_side

FIVE = {"segments": [f"s{k}" for k in range(5)]}
# The columns, then the smaller and the larger log.
SHAPES = {
    "10,000 values in a separate segment": (
        {"segments": ["s1", "s2"], "separate_segments": ["s0"]},
        {"rows": 300_000, "values": (1000, 4, 3)},
        {"rows": 3_000_000, "values": (10_000, 4, 3)},
    ),
    "Five crossed segments": (
        FIVE,
        {"rows": 10**6, "values": (5, 5, 5, 4, 2)},
        {"rows": 10**7, "values": (10, 10, 5, 5, 4)},
    ),
    "1,000 classes": (
        {"segments": ["s2"]},
        {"rows": 300_000, "classes": 100},
        {"rows": 3_000_000, "classes": 1000},
    ),
    "Three years": ({}, {"rows": 10**6, "days": 110}, {"rows": 10**7, "days": 1095}),
}


def main():
    header("Log", "Cells", "Time", "Against a tenth of it", "Peak memory", "Page")
    for name, (columns, *logs) in SHAPES.items():
        with tempfile.TemporaryDirectory() as scratch:
            folders = [
                configure(Path(scratch, size), "log.parquet", **columns) for size in ("small", "large")
            ]
            for folder, log in zip(folders, logs, strict=True):
                program("generate", target=folder / "log.parquet", **log)
            small, large = side_by_side(*(partial(first_run, folder) for folder in folders), repeats=1)
            few, many = map(cells, folders)
            row(
                name,
                f"{many:,}",
                f"{large.seconds:.1f} s",
                f"{many / few:.1f} times the cells, {large.seconds / small.seconds:.1f} times the time",
                f"{large.megabytes:,.0f} MB",
                f"{(folders[1] / 'out/latest.html').stat().st_size / 1e6:.2f} MB",
            )


def cells(folder):
    program("count_cells", store=folder / "baserate.duckdb", result=folder / "cells")
    return int((folder / "cells").read_text())
