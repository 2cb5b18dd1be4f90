"""Whatever happens to the files, the store equals one count of everything.

BASERATE_SEEDS=1000 runs more sequences than the suite does.
"""

import csv
import gzip
import io
import json
import os
import random
import uuid
from collections import Counter
from dataclasses import replace
from itertools import pairwise

import duckdb
import pandas as pd
import pytest

from baserate.pipeline import job_config
from baserate.pipeline.counting.update import update
from baserate.sources.files.reader import FileReader
from baserate.store.file.opening import in_memory
from support import Project, day

pytestmark = pytest.mark.slow

COLUMNS = {"time": "at", "predicted": "said", "segments": ["shop"]}
LABELS = {"path": "labels", "id": "id", "actual": "truth"}
SOURCES = {
    "random ids": {"columns": COLUMNS | {"id": "id", "actual": "truth"}},
    "no ids": {"columns": COLUMNS | {"actual": "truth"}},
    "dates alone": {"columns": COLUMNS | {"actual": "truth", "time": "on"}},
    "late labels": {"columns": COLUMNS | {"id": "id"}, "labels": LABELS | {"time": "came"}},
    "labels without times": {"columns": COLUMNS | {"id": "id"}, "labels": LABELS},
}
SOURCES |= {f"{kind}, by an index": SOURCES[kind] for kind in ("late labels", "labels without times")}


class Folder:
    """A folder of logs or labels, with each file's records."""

    def __init__(self, root, rng):
        self.root, self.random, self.files, self.made = root, rng, {}, 0
        self.copied = []  # the inputs of a compaction that is half done

    def append(self, records):
        self._write("app.csv", self.files.get("app.csv", []) + records)

    def rotate(self):
        """As logrotate does: each file takes the next one's name."""
        names = ["app.csv", *(f"app.csv.{number}" for number in range(1, 40))]
        for old, new in reversed(list(pairwise(names))):
            if old in self.files:
                self._rename(old, new)

    def copy_and_truncate(self):
        if records := self.files.get("app.csv"):
            self._write(self._name(".csv"), records)
            self.files["app.csv"] = []
            (self.root / "app.csv").write_text("")

    def rename(self):
        self._rename(name := self._any(), self._name(self._suffix(name)))

    def move(self):
        self._rename(name := self._any(), f"archive/{self._name(self._suffix(name))}")

    def compress(self):
        self._replace([self._any()], self._name(".csv.gz"))

    def merge(self):
        names = self._some()
        self._replace(names, self.random.choice([names[0], self._name(".csv")]))

    def compact(self):
        self._replace(self._some(), self._name(self.random.choice([".parquet", ".jsonl"])))

    def split(self):
        records = self.files[name := self._any()]
        if len(records) > 1:
            cut = self.random.randrange(1, len(records))
            self._remove(name)
            self._write(self.random.choice([name, self._name(".csv")]), records[:cut])
            self._write(self._name(".csv"), records[cut:])

    def start_compaction(self):
        self.copied = self._some()
        self._write(self._name(".csv"), [each for name in self.copied for each in self.files[name]])

    def finish_compaction(self):
        while self.copied:
            self._remove(self.copied.pop())

    def operation(self):
        operations = [self.rotate, self.copy_and_truncate, self.rename, self.move, self.compress]
        return self.random.choice([*operations, self.merge, self.compact, self.split])

    def _any(self):
        return self.random.choice([name for name, records in self.files.items() if records])

    def _some(self):
        return list(dict.fromkeys(self._any() for _ in range(3)))

    def _name(self, suffix):
        self.made += 1
        return f"{self.random.getrandbits(16):x}-{self.made}{suffix}"

    def _suffix(self, name):
        return next((each for each in (".csv.gz", ".parquet", ".jsonl") if name.endswith(each)), ".csv")

    def _replace(self, names, target):
        records = [each for name in names for each in self.files[name]]
        for name in names:
            self._remove(name)
        self._write(target, records)

    def _rename(self, old, new):
        (self.root / new).parent.mkdir(exist_ok=True)
        (self.root / old).rename(self.root / new)
        self.files[new] = self.files.pop(old)

    def _remove(self, name):
        (self.root / name).unlink()
        del self.files[name]

    def _write(self, name, records):
        path, self.files[name] = self.root / name, records
        path.parent.mkdir(parents=True, exist_ok=True)
        text = io.StringIO()
        writer = csv.DictWriter(text, list(records[0]), lineterminator="\n")
        writer.writeheader()
        writer.writerows(records)
        if name.endswith(".parquet"):
            table = pd.DataFrame(records)
            duckdb.from_df(table.astype({"at": "datetime64[us]"} if "at" in table else {})).to_parquet(
                str(path)
            )
        elif name.endswith(".jsonl"):
            path.write_text("".join(f"{json.dumps(each)}\n" for each in records))
        else:
            path.write_bytes((gzip.compress if name.endswith(".gz") else bytes)(text.getvalue().encode()))


class World:
    """A model that writes rows, a feed that labels them, and the job."""

    def __init__(self, folder, kind, seed, store, monkeypatch):
        self.random, self.kind, self.store, self.monkeypatch = random.Random(seed), kind, store, monkeypatch
        self.project = Project(folder)
        self.project.configure(path="logs", **SOURCES[kind])
        self.logs, self.labels = Folder(folder / "logs", self.random), Folder(folder / "labels", self.random)
        self.has_ids, self.joins = "id" in SOURCES[kind]["columns"], "labels" in SOURCES[kind]
        self.writes, self.truths, self.today, self.clock = [], {}, 1, 0
        self.has_doubled = False
        # Warnings that cannot be ruled out, though the counts must be right. Two lone rows can be equal.
        self.needless = {"copied"} if kind == "dates alone" else set()

    def predict(self):
        rng, records = self.random, []
        self.today += rng.random() < 0.4
        for _ in range(rng.randint(1, 25)):
            is_retry = self.writes and rng.random() < 0.1
            identity = (
                rng.choice(self.writes[-20:])["id"] if is_retry else str(uuid.UUID(int=rng.getrandbits(128)))
            )
            on = day(max(self.today - (rng.random() < 0.1), 1))
            answers = {"truth": rng.randint(0, 1), "said": rng.randint(0, 1), "shop": rng.choice("ab")}
            records.append({"id": identity, "on": str(on), "at": self._tick(on), **answers})
        self.writes += records
        self.logs.append(records)

    def label(self):
        if not self.joins:
            return
        chosen = sorted({self.random.choice(self.writes)["id"] for _ in range(self.random.randint(1, 15))})
        # Without times, a correction would be undone by merging the files in another order.
        kept = self.truths if self.kind.startswith("labels without times") else {}
        self.truths |= {each: kept.get(each, self.random.randint(0, 1)) for each in chosen}
        came = day(self.today)
        self.labels.append(
            [{"id": each, "truth": self.truths[each], "came": self._tick(came)} for each in chosen]
        )

    def operate(self):
        self._folder().operation()()

    def run_while_files_move(self):
        """The operation comes after the files are listed, and before they are read."""
        count = FileReader.count

        def counting(*args):
            self.monkeypatch.undo()
            self.predict()
            self.operate()
            return count(*args)

        self.monkeypatch.setattr(FileReader, "count", counting)
        self.run()
        self.monkeypatch.undo()

    def run_during_compaction(self):
        folder = self._folder()
        folder.start_compaction()
        self.has_doubled |= not self.has_ids
        self.run()
        folder.finish_compaction()

    def run_with_a_damaged_file(self):
        folder = self._folder()
        path = folder.root / self.random.choice(list(folder.files))
        content = path.read_bytes()
        if folder is self.labels:  # labels that overrule others add none, so a repair may not be seen
            self.needless.add("unread")
        path.write_bytes(gzip.compress(content)[:-9])
        assert [each.name for each in self.run().set_aside] == [str(path.relative_to(self.project.folder))]
        path.write_bytes(content)

    def run(self):
        config = job_config.load(self.project.config_path)
        request = job_config.request(config, self.project.config_path, day(self.today))
        if self.kind.endswith("by an index"):
            request = replace(request, holds_lock=True)
        return update(self.store, job_config.plans(config)[0], config.sources["pay"], request)

    def expected(self):
        """Rows by day, shop, truth and prediction, without the retried ones."""
        cells, next_day = Counter(), {}
        for row in sorted(self.writes, key=lambda each: each["at"], reverse=True):
            on = pd.Timestamp(row["on"]).date()
            if not (self.has_ids and row["id"] in next_day and (next_day[row["id"]] - on).days <= 1):
                truth = self.truths.get(row["id"], "") if self.joins else row["truth"]
                cells[on, row["shop"], str(truth), str(row["said"])] += 1
            next_day[row["id"]] = on
        return cells

    def check(self):
        db = self.store.db
        holds = dict(db.sql("select day, reason from kept.held").fetchall())
        # Without ids, a copy that was counted cannot always be told from other rows. That must be a warning.
        held = holds.keys() if self.has_doubled else set()
        assert {holds[on] for on in holds.keys() - held} <= self.needless
        stored = db.sql(
            "select day, segments['shop'], actual, predicted, sum(n) from kept.cells group by all"
        )
        cells = {row[:4]: row[4] for row in stored.fetchall() if row[0] not in held}
        assert cells == {key: n for key, n in self.expected().items() if key[0] not in held}
        rows = {str(on): n for on, n in db.sql("select day, n from kept.days").fetchall() if on not in held}
        assert rows.items() <= Counter(each["on"] for each in self.writes).items()

    def _folder(self):
        return self.labels if self.joins and self.random.random() < 0.5 else self.logs

    def _tick(self, on):
        self.clock += self.random.randint(1, 9)
        return f"{on} {self.clock // 3600:02}:{self.clock // 60 % 60:02}:{self.clock % 60:02}"


@pytest.fixture(autouse=True)
def small_logs_get_an_index():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("baserate.sources.files.pairing.INDEXED_FROM_BYTES", 0)
        yield


@pytest.mark.parametrize("seed", range(*map(int, os.environ.get("BASERATE_SEEDS", "14").split(":"))))
def test_any_history_equals_one_count_from_scratch(tmp_path, monkeypatch, seed):
    kind = list(SOURCES)[seed % len(SOURCES)]
    with in_memory() as store:
        world = World(tmp_path, kind, seed, store, monkeypatch)
        steps = {world.predict: 8, world.label: 5, world.operate: 10, world.run: 3}
        steps |= {world.run_while_files_move: 1, world.run_with_a_damaged_file: 0.5}
        # Rows that have only a date look so alike that a copy of them cannot be known for one.
        steps |= {world.run_during_compaction: kind != "dates alone"}
        chosen = world.random.choices(list(steps), list(steps.values()), k=28)
        for step in [world.predict, world.label, world.run, *chosen, world.run]:
            step()
        world.check()
        # Deleting old files, as retention does, changes nothing and is no news.
        for folder in (world.logs, world.labels):
            for name in world.random.sample(list(folder.files), len(folder.files) // 2):
                if len([each for each in folder.files.values() if each]) > 1:
                    folder._remove(name)
        world.run()
        world.check()
