import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from baserate.config.load import load_config
from baserate.count.connection import connect
from baserate.count.plan import Plan
from baserate.errors import SourceError, UsageError
from baserate.pipeline.setup import write_config
from baserate.redaction import without_secrets
from baserate.sources.files.columns.conventions import Conventions
from baserate.sources.files.listing.search import find_files
from baserate.sources.files.reader import FileReader

CONFIG = Path("config.yaml")


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def counted(config):
    [(name, source)] = load_config(config, {}).sources.items()
    db = connect(Path("scratch"))
    FileReader(db, Plan.of(name, source), Path("scratch"), Conventions(), Conventions()).count(
        find_files(source.path, Path())[0]
    )
    return (
        name,
        source,
        db.sql("select sum(n) from counted where grain = 'cells' and day is not null").fetchall()[0][0],
    )


def test_the_config_counts_the_log_from_another_folder_whatever_the_names():
    rows = [
        f"13.03.2026;{'ab'[i % 2]};{'no' if i % 3 else 'yes'};{0.2 if i % 3 else 0.8};x{i % 4};{i % 5};u{i}\n"
        for i in range(60)
    ]
    Path("2026 Spam: log.csv").write_text(
        "Export\n\nsent;Model;Label;score;a: #b;weight;user\n" + "".join(rows)
    )
    *lines, warning = write_config("2026 Spam: log.csv", Path("etc/c.yaml"))
    name, source, rows = counted(Path("etc/c.yaml"))
    assert (name, rows, source.threshold, source.columns.segments) == (
        "spam_log",
        60,
        0.5,
        {"a: #b": "a: #b"},
    )
    assert [line.partition(":")[0] for line in lines] == [
        "time",
        "model",
        "actual",
        "score",
        "segments",
        "threshold",
    ]
    assert "never disagrees with the model" in warning


def test_a_segment_named_like_a_view_column_is_renamed():
    Path("a.csv").write_text("ts,day,y,p\n" + "2026-03-13,Fri,1,1\n2026-03-14,Sat,0,1\n" * 9)
    write_config("a.csv", CONFIG)
    assert counted(CONFIG)[1].columns.segments == {"log_day": "day"}


@pytest.mark.parametrize(
    ("log", "says"),
    [
        ("a,b\n1,x\n", "Set `actual`"),
        ("y,p\n1,1\n", "Set `time`"),
        ("ts,y,p\n03/04/2026,1,1\n", "date_format"),
        ("ts,y,p\n2026-03-13,fraud,block\n", "predicted_map"),
    ],
)
def test_what_cannot_be_guessed_is_said_and_marked(log, says):
    Path("a.csv").write_text(log)
    assert says in " ".join(write_config("a.csv", CONFIG))
    assert "FILL IN" in CONFIG.read_text()


def test_nothing_is_overwritten_and_nothing_written_without_rows():
    Path("a.csv").write_text("ts,y,p\n")
    with pytest.raises(SourceError, match="no rows"):
        write_config("a.csv", CONFIG)
    with pytest.raises(UsageError, match="no file matches"):
        write_config("b.csv", CONFIG)
    assert not CONFIG.exists()
    CONFIG.write_text("mine")
    with pytest.raises(UsageError, match=r"config\.yaml is there already"):
        write_config("a.csv", CONFIG)
    assert CONFIG.read_text() == "mine"


def test_a_database_is_surveyed_too():
    with closing(sqlite3.connect("log.db")) as db:
        db.executescript(
            "create table calls (created_at, y_true, y_pred);"
            "insert into calls values ('2026-03-13', 1, 0), ('2026-03-13', 0, 0)"
        )
    write_config("sqlite:///log.db", Path("etc/c.yaml"))
    source = load_config(Path("etc/c.yaml"), {}).sources["calls"]
    assert (source.url.get_secret_value(), source.table, source.columns.time) == (
        "sqlite:///../log.db",
        "calls",
        "created_at",
    )


def test_secrets_stay_out_of_the_config():
    assert without_secrets("trino://me:s%40/fe@host:8080/db?a=1&access_token=t") == (
        "trino://me:${DB_PASSWORD}@host:8080/db?a=1&access_token=${DB_ACCESS_TOKEN}"
    )


def test_an_encoding_is_used_and_written_down(project):
    lines = [f"2025-06-01,{label},{label}\n" for label in ("不正", "正常") * 20]
    (project.folder / "log.csv").write_bytes("".join(["date,actual,predicted\n", *lines]).encode("shift_jis"))
    assert "--encoding" in project.cli("init", "log.csv", code=1).stderr
    assert "nope" in project.cli("init", "log.csv", "--encoding", "nope", code=2).stderr
    project.cli("init", "log.csv", "--encoding", "shift_jis")
    project.run(1)
    assert project.sql("select class from class_metrics order by all") == [("不正",), ("正常",)]
    project.cli("report", "log.csv", "--encoding", "shift_jis")
    assert "不正" in (project.folder / "report.html").read_text(encoding="utf-8")
    assert "--encoding: " in project.cli("report", "log.csv", "--encoding", "nope", code=2).stderr
