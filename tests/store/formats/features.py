"""A project that fills every table of the store. To write its fixture, run it when a format is released."""

import gzip
import json
import os
import random
import sqlite3
import sys
import tempfile
from contextlib import closing
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[2]))

from baserate.store.file.versions import newest_format
from deliver.web import serving
from support import Project, day

LAST = 16  # the day of the last night
TAGS = ("billing", "login", "refund")
KEYS = {"time": "at", "id": "id"}
LABELS = {"id": "id", "actual": "truth", "time": "came"}
SOURCES = {
    "audited": {
        "path": "log.csv",
        "columns": KEYS | {"model": "model", "score": "score", "segments": ["shop"]},
        "labels": LABELS | {"path": "audit.csv"},
        "sampled_by": ["predicted", "score"],
        "model_map": {"old": "new"},
    },
    "late": {
        "path": "log.csv",
        "columns": KEYS | {"score": "score", "separate_segments": ["shop"]},
        "labels": LABELS | {"url": "sqlite:///log.db", "table": "labels"},
        "label_delay_days": 2,
        "costs": {"fp": 1, "fn": "id"},
    },
    "rivals": {
        "path": "daily",
        "columns": {"time": "at", "actual": "truth", "predicted": {"a": "said", "b": "never"}},
        "acknowledge": [{"kind": "source_failed", "value": "daily/99.csv"}],
    },
    "tickets": {
        "path": "log.csv",
        "columns": KEYS | {"actual": "queue", "predicted": "routed", "class_scores": {t: t for t in TAGS}},
        "abstain": "unsure",
        "top_k": 2,
    },
    "posts": {
        "path": "log.csv",
        "columns": {"time": "at", "actual": "tags", "predicted": "tagged"},
        "multi_label": True,
    },
    "tables": {
        "url": "sqlite:///log.db",
        "table": "log",
        "columns": KEYS | {"predicted": "said"},
        "labels": LABELS | {"table": "labels"},
    },
}


def _row(number, draw):
    """Only `random` gives the same draws in every version of Python."""
    truth, queue, routed = int(draw() < 0.3), TAGS[int(3 * draw())], (*TAGS, "unsure")[int(4 * draw())]
    score = round(0.35 * truth + 0.65 * draw(), 2)
    return {
        "id": number,
        "at": str(day(1 + number // 100)),
        "came": str(day(1 + number // 100 + number % 3)),
        "model": "old" if number < 500 else "new",
        "shop": "ab"[number % 2],
        "truth": truth,
        "score": score,
        "said": int(score >= 0.5),
        "never": 0,
        "queue": queue,
        "routed": routed,
        **{tag: 0.5 if tag == queue else 0.25 for tag in TAGS},
        "tags": json.dumps([queue]),
        "tagged": json.dumps(sorted({queue, routed} & {*TAGS[:2]})),
    }


def write_project(project, hook, is_final=True):
    """The files of the last night; or of the night before it, since when some have changed."""
    draw = random.Random(2).random
    rows = [_row(number, draw) for number in range(100 * LAST)]
    labelled = [row for row in rows if row["came"] <= str(day(LAST))]
    project.log("log.csv", rows)
    project.log("audit.csv", [row for row in labelled if row["said"] or row["id"] % 5 < 2])
    # One day is restated, and one loses so many rows that it is held.
    project.log("daily/1.csv", rows[: 100 if is_final else 95])
    project.log("daily/2.csv", rows[100 : 150 if is_final else 200])
    project.log("daily/3.csv", [*rows[200:], rows[-1] | {"at": "soon"}])
    project.log("daily/99.csv", [{"at": day(3), "truth": 1}])
    for path in project.folder.rglob("*.csv"):
        os.utime(path, (1_750_000_000 + is_final,) * 2)
    with closing(sqlite3.connect(project.folder / "log.db")) as db, db:
        db.executescript(
            "drop table if exists log; create table log (id integer, at text, said integer);"
            "drop table if exists labels; create table labels (id integer, truth integer, came text);"
        )
        db.executemany("insert into log values (:id, :at, :said)", rows)
        db.executemany("insert into labels values (:id, :truth, :came)", labelled)
    project.config_path.write_text(json.dumps({"sources": SOURCES, "webhooks": [{"name": "w", "url": hook}]}))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary, serving() as web:
        made = Project(Path(temporary))
        for night in (LAST - 1, LAST):
            write_project(made, web.url, is_final=night == LAST)
            made.run(night)
        fixture = Path(__file__).with_name(f"{newest_format()}-features.duckdb.gz")
        fixture.write_bytes(gzip.compress(made.store.read_bytes(), mtime=0))
