"""A project folder to run the real job in, and small logs to put in it."""

import csv
import json
import os
import subprocess
import sys
from datetime import date, timedelta
from pathlib import Path

import duckdb
import pandas as pd
import pytest

import forked
from baserate.deliver.output.night_links import without_links
from baserate.measure.slices import MetricSettings, measure
from baserate.pipeline.nightly import run_night

ROOT = Path(__file__).resolve().parents[1]
PUBLIC_DATA = ROOT.parent / "shared" / "data"
BASERATE = str(Path(sys.executable).with_name("baserate"))
needs_public_data = pytest.mark.skipif(not PUBLIC_DATA.is_dir(), reason="the public logs are not here")

COLUMNS = {"time": "at", "model": "model", "actual": "truth", "predicted": "said", "segments": ["shop"]}
SOUND = (40, 4, 10, 446)  # tp, fp, fn, tn
BLIND = (0, 0, 20, 480)
OF_MATRICES = ("matrix", "positive", "beta", "costs")  # what the metrics of one confusion matrix need


def day(number):
    return date(2025, 5, 31) + timedelta(number)


def rows(number, cells, model="m", shop="a", labels=(1, 0), **more):
    """One day's log rows for a confusion matrix."""
    yes, no = labels
    outcomes = [(yes, yes), (no, yes), (yes, no), (no, no)]
    return [
        {"at": f"{day(number)} 09:00:00", "model": model, "shop": shop, "truth": truth, "said": said, **more}
        for (truth, said), times in zip(outcomes, cells, strict=True)
        for _ in range(times)
    ]


def measured(matrices, settings=None):
    """Each matrix is (tp, fp, fn, tn), or a dict of rows by (actual, predicted)."""
    order = [("1", "1"), ("0", "1"), ("1", "0"), ("0", "0")]
    cells = [
        (i, *pair, n)
        for i, matrix in enumerate(matrices)
        for pair, n in (matrix.items() if isinstance(matrix, dict) else zip(order, matrix, strict=True))
        if n
    ]
    frame = pd.DataFrame(cells, columns=["slice", "actual", "predicted", "n"])
    return measure(
        frame.assign(weight=frame.n, weight_squares=frame.n), ["slice"], settings or MetricSettings("1")
    )


def slice_of(report, model=None, segment=None, value=None, period="window", target=None):
    [found] = [
        each
        for source in report.to_dict()["sources"]
        for each in source["slices"]
        if model in (None, each["model"])
        and (each["segment"], each["value"], each["period"], each["target"])
        == (segment, value, period, target)
    ]
    return found


def cells_of(report, *where, **more):
    found = slice_of(report, *where, **more)
    return tuple(found[cell] for cell in ("tp", "fp", "fn", "tn"))


def of_kind(report, kind):
    return [finding for finding in report.findings if finding.kind == kind]


def actionable(report):
    return [finding.kind for finding in report.findings if finding.is_actionable]


class Project:
    def __init__(self, folder):
        self.folder = folder
        self.config_path = folder / "config.yaml"
        self.store = folder / "baserate.duckdb"

    def log(self, name, records):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, list(records[0]), lineterminator="\n")
            writer.writeheader()
            writer.writerows(records)
        return path

    def configure(self, top=None, **source):
        settings = {"sources": {"pay": {"path": "logs/*", "columns": COLUMNS, **source}}, **(top or {})}
        self.config_path.write_text(json.dumps(settings, default=str))

    def night(self, number, since=None, **options):
        return run_night(self.config_path, day(number), None if since is None else day(since), **options)

    def run(self, number, **options):
        night = self.night(number, **options)
        assert night.errors == [], night.errors
        return night.report

    def error(self, number):
        [error] = self.night(number).errors
        return error

    def sql(self, query):
        with duckdb.connect(str(self.store), read_only=True) as db:
            return db.execute(query).fetchall()

    def days(self):
        """Counted rows by day number."""
        found = self.sql("select day, sum(n) from pay_counts group by day")
        return {(when - day(0)).days: n for when, n in found}

    def output(self, number, name):
        return self.folder / "out" / str(day(number)) / name

    def is_latest(self, number):
        """Whether latest.html is this night's page, apart from the paths of its links."""
        pages = self.folder / "out/latest.html", self.output(number, "report.html")
        return len({without_links(page.read_text(encoding="utf-8")) for page in pages}) == 1

    def cli(self, *args, code=0, env=None, **options):
        """Runs the command. With `env` or an option of `subprocess.run`, the installed script starts anew."""
        arguments = [BASERATE, *map(str, args)]
        if env is None and not options:
            done = forked.run(arguments, self.folder)
        else:
            options = ({} if "input" in options else {"stdin": subprocess.DEVNULL}) | options
            environment = os.environ | (env or {})
            done = subprocess.run(
                arguments, cwd=self.folder, env=environment, capture_output=True, text=True, **options
            )
        assert "Traceback" not in done.stderr, done.stderr
        assert done.returncode == code, done.stderr
        return done
