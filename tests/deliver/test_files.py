"""No output replaces an input, or is read as one by the next run."""

import json
import sqlite3
from contextlib import closing

import pandas as pd
import pytest

from baserate.own_files import is_own_output
from support import BLIND, SOUND, day, rows

NAMED = ("--actual", "truth", "--predicted", "said")
WITH_A_BAD_ROW = [*rows(1, BLIND), rows(1, BLIND)[0] | {"said": ""}]


def rows_read(path):
    return json.loads(path.read_text())["sources"][0]["rows"]["read"]


@pytest.mark.parametrize("given", ["rejected.csv", ".", "*.csv"])
def test_a_log_named_rejected_is_left_alone(project, given):
    log = project.log("rejected.csv", WITH_A_BAD_ROW)
    before = log.read_bytes()
    for _ in range(2):
        assert "Wrote rejected-2.csv" in project.cli("report", given, *NAMED).stdout
    assert log.read_bytes() == before
    assert sorted(path.name for path in project.folder.glob("*.csv")) == ["rejected-2.csv", "rejected.csv"]


def test_the_list_of_rejected_rows_replaces_no_other_file(project):
    project.log("a.csv", WITH_A_BAD_ROW)
    (project.folder / "rejected.csv").write_text("The user's own.")
    project.cli("report", "a.csv", *NAMED, "--json", "rejected-2.csv")
    assert (project.folder / "rejected.csv").read_text() == "The user's own."
    assert rows_read(project.folder / "rejected-2.csv") == 501
    assert "no usable prediction" in (project.folder / "rejected-3.csv").read_text()


@pytest.mark.parametrize("flag", ["-o", "--json"])
@pytest.mark.parametrize(
    ("given", "target"),
    [
        ("logs", "logs/a.csv"),
        ("logs/*", "logs/../logs/a.csv"),
        ("link.csv", "logs/a.csv"),
        ("-", "logs/a.csv"),
    ],
)
def test_an_input_is_refused_as_an_output(project, flag, given, target):
    log = project.log("logs/a.csv", rows(1, SOUND))
    (project.folder / "link.csv").symlink_to(log)
    before = log.read_bytes()
    with log.open() as redirected:
        assert (
            "is an input"
            in project.cli("report", given, *NAMED, flag, target, code=2, stdin=redirected).stderr
        )
    assert log.read_bytes() == before


def test_two_outputs_cannot_share_a_file(project):
    project.log("a.csv", rows(1, SOUND))
    assert "both name" in project.cli("report", "a.csv", *NAMED, "-o", "x", "--json", "./x", code=2).stderr


def test_outputs_among_the_logs_are_not_read_next_time(project):
    project.log("logs/a.csv", WITH_A_BAD_ROW)
    for _ in range(2):
        project.cli("report", "logs", *NAMED, "-o", "logs/page", "--json", "logs/figures.json")
        assert rows_read(project.folder / "logs/figures.json") == 501


@pytest.mark.parametrize("output", [".", "logs"])
def test_the_nightly_output_may_share_a_folder_with_the_logs(project, output):
    log = project.log(f"logs/{day(1)}/rejected.csv", WITH_A_BAD_ROW)
    before = log.read_bytes()
    mail = {"host": "127.0.0.1", "from": "a@example.com", "to": "b@example.com"}
    project.configure({"output": output, "email": mail}, path="logs")
    for _ in range(2):
        assert project.run(1, send=False).to_dict()["sources"][0]["rows"]["read"] == 501
        project.cli("backtest", "--json", "logs/nights.json")
    assert log.read_bytes() == before
    written = [path for path in project.folder.rglob("*.*") if path not in (log, project.config_path)]
    assert {path.name for path in written if not is_own_output(path)} <= {
        "baserate.duckdb",
        "baserate.duckdb.lock",
    }
    assert {path.suffix for path in written} >= {".html", ".json", ".csv", ".eml"}


def test_the_nightly_job_does_not_write_over_a_log(project):
    log = project.log(f"out/{day(1)}/summary.json", rows(1, SOUND))
    before = log.read_bytes()
    project.configure(path="out/*/*.json")
    assert "summary.json is an input" in project.error(1)
    assert (log.read_bytes(), project.days()) == (before, {1: 500})


@pytest.mark.parametrize("target", ["a.db", "config.yaml", "baserate.duckdb"])
def test_a_backtest_does_not_write_over_what_a_run_reads(project, target):
    with closing(sqlite3.connect(project.folder / "a.db")) as database:
        pd.DataFrame(rows(1, SOUND)).to_sql("log", database)
    project.configure(path=None, url="sqlite:///a.db", table="log")
    project.run(1)
    before = (project.folder / target).read_bytes()
    assert "is an input" in project.cli("backtest", "--json", target, code=2).stderr
    assert (project.folder / target).read_bytes() == before
