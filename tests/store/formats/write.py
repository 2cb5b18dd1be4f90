"""Writes the fixture for the newest store format. Run it once, when a migration is added."""

import gzip
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[2]))

from baserate.store.file.versions import newest_format
from support import BLIND, Project, rows

with tempfile.TemporaryDirectory() as folder:
    project = Project(Path(folder))
    project.log("logs/1.csv", rows(1, BLIND) + rows(2, BLIND))
    project.configure()
    project.run(2)
    Path(__file__).with_name(f"{newest_format()}.duckdb.gz").write_bytes(
        gzip.compress(project.store.read_bytes(), mtime=0)
    )
