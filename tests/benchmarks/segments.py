"""What score bins by segment cost: a first run without them, by default, and with both segments named."""

import tempfile
from functools import partial
from pathlib import Path

from benchmarks.timing import configure, first_run, header, program, row, side_by_side

COLUMNS = {"score": "score", "segments": ["s0", "s1"]}
SETTINGS = {"none": "none", "the default": None, "both": ["s0", "s1"]}
LOGS = {
    "10 million rows; 8 and 4 values": {"rows": 10**7, "values": (8, 4)},
    "3 million rows; 5,000 and 4 values": {"rows": 3 * 10**6, "values": (5000, 4)},
    "3 million rows; 100 models": {"rows": 3 * 10**6, "values": (8, 4), "models": 100},
}


def main():
    header("Log", "`segment_scores`", "Time", "CPU time", "Peak memory", "Store")
    for name, shape in LOGS.items():
        with tempfile.TemporaryDirectory() as scratch:
            log = Path(scratch, "log.parquet")
            program("generate", target=log, **shape)
            folders = [
                configure(Path(scratch, title), log, {"segment_scores": given}, **COLUMNS)
                for title, given in SETTINGS.items()
            ]
            costs = side_by_side(*(partial(first_run, folder) for folder in folders), repeats=3)
            for folder, cost in zip(folders, costs, strict=True):
                row(
                    name,
                    folder.name,
                    f"{cost.seconds:.1f} s ({cost.seconds / costs[0].seconds:.2f})",
                    f"{cost.cpu_seconds:.1f} s ({cost.cpu_seconds / costs[0].cpu_seconds:.2f})",
                    f"{cost.megabytes:,.0f} MB",
                    f"{(folder / 'baserate.duckdb').stat().st_size / 1e6:.1f} MB",
                )
