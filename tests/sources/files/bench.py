"""A folder, a connection and a reader, for tests that write a log and count it."""

from collections import Counter
from pathlib import Path

import duckdb

from baserate.config.model import Source
from baserate.count.connection import connect
from baserate.count.plan import Plan
from baserate.sources.files.columns.conventions import Conventions
from baserate.sources.files.listing.search import find_files
from baserate.sources.files.reader import FileReader
from baserate.sources.files.sampling import Sampler

COLUMNS = {"time": "ts", "actual": "y", "predicted": "p"}
NO_TIME = {"time": None}


class Bench:
    def __init__(self, folder: Path):
        self.folder = folder
        self.db = connect(folder / "scratch")
        self.conventions = Conventions(), Conventions()
        self.notes = []

    def write(self, name, content):
        path = self.folder / (name if "/" in name else f"logs/{name}")
        path.parent.mkdir(parents=True, exist_ok=True)
        content = content.encode() if isinstance(content, str) else content
        path.write_bytes(content)
        return path

    def parquet(self, name, query):
        self.db.sql(query).write_parquet(str(self.write(name, b"")))

    def files(self, pattern="logs"):
        return find_files([self.folder / pattern], self.folder / "cache")[0]

    def rows_view(self, pattern="logs"):
        return self.reader.row_views(self.files(pattern), [], []).rows

    def open(self, timezone="UTC", columns=None, path="logs", **settings):
        columns = {role: name for role, name in (COLUMNS | (columns or {})).items() if name}
        source = Source(path=self.folder / path, columns=columns, **settings)
        self.reader = FileReader(
            self.db, Plan.of("s", source, timezone), self.folder / "scratch", *self.conventions
        )
        return self.reader

    def count(self, data=None, **settings):
        """Counts everything under logs/, with the labels under labels/."""
        files = self.files(settings.get("path", "logs")) if data is None else data
        self.notes = self.open(**settings).count(files, self.files("labels")).notes
        return self

    def sample(self, data=None, **settings):
        """The names and rows from which the columns would be guessed."""
        sampler = Sampler(self.db, self.folder / "scratch", **settings)
        return sampler.sample(self.files() if data is None else data)

    def view(self, **settings):
        """The rows view in a plain client, made on a night that counted only the last file."""
        path = settings.get("path", "logs")
        select = self.count(self.files(path)[-1:], **settings).rows_view(path)
        if select is None:
            return None
        client = duckdb.connect()
        client.execute(f"set TimeZone = 'Asia/Tokyo'; create view rows as {select}")
        return client

    def by(self, *keys, of="n"):
        """The sums of the cells by these keys, as text."""
        listed = ", ".join(f"cast({key} as varchar)" for key in keys)
        query = f"select {listed}, sum({of}) from counted where grain = 'cells' group by all"
        return Counter(
            {row[0] if len(keys) == 1 else row[:-1]: row[-1] for row in self.db.sql(query).fetchall()}
        )

    def copies(self):
        """The content of each temporary copy that the reader has made."""
        return [path.read_bytes() for path in self.folder.glob("scratch/copy-*")]

    def rejected(self, bad_actual=(), bad_predicted=()):
        return [(row.line, row.reason, row.value) for row in self.reader.rejected(bad_actual, bad_predicted)]
