"""A project whose store holds every kind of cursor. Run it to write the fixture `1-cursors.duckdb.gz`:

python tests/store/formats/cursors.py PATH_OF_A_BASERATE_THAT_WRITES_FORMAT_1
"""

import gzip
import json
import os
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

FIXTURE = Path(__file__).with_name("1-cursors.duckdb.gz")
FILES = {
    "logs/old.csv": "id;at;s\n"
    + "".join(f"{i};13/01/2025;0,{i % 9 + 1}5\n" for i in range(50))
    + "50;soon;0,5\n",
    "logs/new.csv": "id;at;s;shop\n" + "".join(f"{i};13/06/2025;0,{i % 9 + 1}5;a\n" for i in range(100, 150)),
    "labels/a.csv": "id,y,came\n"
    + "".join(f"{i},{i % 2},06/14/2025\n" for i in (*range(50), *range(100, 150))),
}
SOURCES = {
    "files": {
        "path": "logs",
        "columns": {"time": "at", "id": "id", "score": "s", "segments": ["shop"]},
        "labels": {"path": "labels", "id": "id", "actual": "y", "time": "came"},
    },
    "tables": {
        "url": "sqlite:///log.db",
        "table": "log",
        "columns": {"time": "at", "id": "id", "predicted": "p"},
        "labels": {"table": "labels", "id": "id", "actual": "y", "time": "came"},
        "label_delay_days": 2,
    },
}


def write_project(folder):
    for name, text in FILES.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)
        os.utime(folder / name, (1_750_000_000 - (name == "logs/old.csv"),) * 2)
    with closing(sqlite3.connect(folder / "log.db")) as db:
        db.executescript(
            "create table log (id integer, at text, p integer);"
            "insert into log values (1, '2025-05-01', 1), (2, '2025-06-13', 0);"
            "create table labels (id integer, y integer, came text);"
            "insert into labels values (1, 1, '2025-06-13'), (2, 0, '2025-06-14');"
        )
    (folder / "config.yaml").write_text(json.dumps({"sources": SOURCES}))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        write_project(Path(temporary))
        subprocess.run([sys.argv[1], "run", "--date", "2025-06-14"], cwd=temporary, check=True)
        FIXTURE.write_bytes(gzip.compress(Path(temporary, "baserate.duckdb").read_bytes(), mtime=0))
