"""Random logs and settings, each made from one seed. Most of the settings fit the log; a few do not."""

import json
import random
import sqlite3
from contextlib import closing
from datetime import timedelta

import duckdb
import numpy as np
import pandas as pd

from baserate.config.options import OPTIONS
from baserate.judge.finding import KINDS
from baserate.judge.segments.rates import RATES
from baserate.measure.slices import METRICS
from support import day

LARGE_BYTES = 2_000_000  # the reader takes another path from here on
CLASSES = [["1", "0"], ["true", "false"], ["fraud", "legit"], ["a", "b", "c"], [f"c{i}" for i in range(40)]]


class Combination:
    """A log with its labels, and a source's settings for it."""

    def __init__(self, seed):
        self.random, self.rng = random.Random(seed), np.random.default_rng(seed)
        self.is_large = seed % 5 == 4
        self.format = ("csv", "sqlite", "parquet", "jsonl")[seed % 4]
        self.days = self.pick(1, 2, 5, 12, 12, 40)
        self.classes = self.pick(*CLASSES[:3], *CLASSES)
        self.log = self._log(30_000 if self.is_large else self.pick(1, 12, 300, 300, 3000, 3000))
        self.top = self.some(0.4, timezone=self.pick("Asia/Kolkata", "America/New_York", "Pacific/Apia"))
        self.top |= self.some(0.4, window_days=self.pick(1, 3, 7, 90))
        self.columns = self._columns()
        self.segments = [
            *self.columns.get("segments", []),
            *self.columns.get("separate_segments", []),
            *self.columns.keys() & {"version"},
        ]
        self.source = {"columns": self.columns}
        for group in (self._truth, self._rows, self._classes, self._objectives, self._alerts):
            self.source |= group()

    def pick(self, *choices):
        return self.random.choice(choices)

    def chance(self, share):
        return self.random.random() < share

    def some(self, share, **keys):
        return {key: value for key, value in keys.items() if self.chance(share)}

    def write(self, folder, last_day):
        """Writes the config, and the rows up to a day. Returns the log's file."""
        log = self.log[self.log["at"].fillna("") < str(last_day + timedelta(1))]
        labels = log.loc[log["truth"].notna(), ["id", "truth", "came", "w"]]
        source, path = dict(self.source), folder / f"log.{self.format}"
        for name, table in {"log": log, "labels": labels}.items():
            if self.format == "sqlite":
                with closing(sqlite3.connect(path)) as db:
                    table.to_sql(name, db, index=False, if_exists="replace")
                place = {"table": name} | ({"url": f"sqlite:///{path.name}"} if name == "log" else {})
            else:
                place = {"path": f"{name}.{self.format}"}
                with duckdb.connect() as db:
                    db.register("records", table)
                    db.execute(f"copy records to '{folder / place['path']}'")
            if name == "log":
                source |= place
            elif "labels" in source:
                source["labels"] = source["labels"] | place
        config = {"sources": {"s": source}, **self.top}
        (folder / "config.yaml").write_text(json.dumps(config, default=str))
        return path

    def report_options(self):
        """The settings that `report` also takes, often without the time."""
        given = {f"columns.{key}": value for key, value in self.columns.items()} | self.source | self.top
        given.pop("labels", None)  # the log has the truth too
        options = {name: given[option.key] for name, option in OPTIONS.items() if option.key in given}
        if "version" in self.columns:
            options["segment"] = {name: name for name in options.get("segment", [])} | {"version": "release"}
        return options | {"actual": "truth"} | ({"time": None, "from_": None} if self.chance(0.5) else {})

    def _log(self, n):
        rng, classes = self.rng, np.array(self.classes)
        days = np.sort(rng.integers(self.days, size=n))
        is_late = days >= self.days * 0.7
        others = rng.integers(1, len(classes), size=n)
        truth = np.where(rng.random(n) < self.pick(0, 0.02, 0.2, 0.2, 0.5, 0.5, 1), 0, others)
        noise = self.pick(0, 0.1, 0.1, 0.5) + is_late * self.pick(0, 0.4)
        times = pd.Timestamp(day(1)) + pd.to_timedelta(days * 86400 + rng.integers(86400, size=n), "s")
        log = {
            "id": [f"r{i}" for i in np.where(rng.random(n) < self.pick(0, 0.1), 0, 1) + np.arange(n)],
            "at": times.astype(str),
            "came": (times + pd.to_timedelta(rng.integers(4, size=n), "D")).astype(str),
            "model": rng.choice(self.pick(["m1"], ["m1", "m2"], ["m1", "m2", "m3"]), n),
            "release": np.where(is_late if self.chance(0.7) else rng.random(n) < 0.5, "v2", "v1"),
            "shop": rng.choice(self.pick(["east"], ["east", "west", "Zürich <&>"]), n),
            "tier": rng.integers(3, size=n),
            "city": [f"city {i}" for i in rng.integers(self.pick(2, 60), size=n)],
            "truth": classes[truth],
            "n": rng.choice(self.pick([1, 2, 5], [0, 1, 1000], [10**9]), n),
            "w": rng.choice(self.pick([1.0], [0.5, 1, 40], [0, 1.0], [1e-6, 1e6]), n),
            "amount": rng.choice(self.pick([0.0], [1, 25.5, 900], [-5.0, 10]), n),
        }
        scale, digits = self.pick(*[1] * 6, 100, -8), self.pick(0, 1, 6, 6)
        for model in ("1", "2"):
            said = np.where(rng.random(n) < noise, rng.integers(len(classes), size=n), truth)
            said = np.ones(n, int) if self.chance(0.1) else said
            worded = self.pick("Unsure", f"**{classes[0]}**")
            log[f"said{model}"] = np.where(
                rng.random(n) < self.pick(0, 0, 0, 0.02, 0.3), worded, classes[said]
            )
            log[f"score{model}"] = np.round((rng.random(n) + (said == 0)) / 2, digits) * scale
            log[f"confidence{model}"] = 0.5 + abs(log[f"score{model}"] / scale - 0.5)
        if self.is_large:
            log["padding"] = [rng.bytes(40).hex() for _ in range(n)]
        return self._with_gaps(pd.DataFrame(log), is_late)

    def _with_gaps(self, log, is_late):
        def rows(share):
            return self.rng.random(len(log)) < share

        is_passed = log["said1"] != self.classes[0]
        unlabelled = self.pick(
            rows(0), rows(0), rows(0.5), rows(0.98), is_passed, is_passed & rows(0.9), is_late
        )
        log["truth"] = log["truth"].mask(unlabelled)
        for name in (
            "id",
            "at",
            "model",
            "release",
            "shop",
            "city",
            "said1",
            "score1",
            "score2",
            "w",
            "amount",
        ):
            log[name] = log[name].mask(rows(self.pick(0, 0, 0, 0.01)))
        if self.chance(0.1):
            name = self.pick("shop", "release", "amount", "score1")
            log[name] = log[name].mask(self.pick(is_late, ~is_late, rows(1)))
        return log

    def _columns(self):
        is_per_model = self.chance(0.25)
        columns = {"time": "at"} | ({} if is_per_model else self.some(0.6, model="model"))
        for key in self.pick(["predicted"], ["score"], ["predicted", "score"], ["predicted", "confidence"]):
            name = "said" if key == "predicted" else key
            columns[key] = {"m1": f"{name}1", "m2": f"{name}2"} if is_per_model else f"{name}1"
        columns |= self.some(0.6, segments=self.pick(["shop"], ["shop", "tier"]))
        columns |= self.some(0.3, separate_segments=["city"], version="release", count="n", weight="w")
        return columns | self.some(0.85, id="id")

    def _truth(self):
        settings = self.some(0.3, label_delay_days=self.pick(1, 3, 30))
        strata = ["predicted", *(self.columns.keys() & {"score"}), *self.segments]
        settings |= self.some(
            0.35, sampled_by=self.random.sample(strata, min(len(strata), self.pick(1, 2, 3)))
        )
        if "id" not in self.columns or self.chance(0.5):
            self.columns["actual"] = "truth"
            return settings
        labels = {"id": "id", "actual": "truth"} | self.some(0.6, time="came")
        labels |= self.some(0.02 if "weight" in self.columns else 0.3, weight="w")
        if self.chance(0.4):
            labels |= {"missing": self.classes[-1]} | self.some(0.4, missing_where="tier < 2")
        return settings | {"labels": labels}

    def _rows(self):
        where = self.pick("tier > 0", "shop <> 'west'", "amount >= 0 or tier = 1", "tier = 9")
        settings = self.some(0.2, where=where, start=day(self.pick(1, 2, 9)), retry_days=self.pick(0, 3))
        settings |= self.some(0.3, chunk_days=self.pick(4, 9), recount_days=self.pick(0, 5))
        return settings | self.some(0.6, max_rejected=self.pick(0.5, 1))

    def _classes(self):
        first, last = self.classes[0], self.classes[-1]
        settings = self.some(0.9 if "score" in self.columns else 0.5, positive=self.pick(first, first, last))
        label_map = self.pick({last: "renamed"}, {last: first}, {last: "NA"})
        settings |= self.some(0.15, label_map=label_map, case_sensitive=True)
        settings |= self.some(0.2 * ("predicted" in self.columns), predicted_map={"unsure": last})
        settings |= self.some(
            0.3, classes=self.pick(self.classes, self.classes[:2], [*self.classes, "unseen"])
        )
        if "score" in self.columns:
            by_model = {"m1": 0.3, "m2": 0.6, "m3": 1} | dict.fromkeys(
                ["(missing)", "s", "log", "model"], 0.5
            )
            threshold = self.pick(0.5, 0.5, 0.9, 0, 50, by_model)
            settings |= self.some(0.8, threshold=threshold)
            settings |= self.some(0.3, review_capacity=self.pick(0.5, 20, 10**6))
        return settings

    def _objectives(self):
        costs = {error: self.pick(0, 1, 30, "amount") for error in ("fp", "fn")}
        settings = self.some(0.35, beta=self.pick(0.5, 2), costs=costs)
        has = {"matrix", "positive", *settings}

        def bounds(names):
            return {self.pick(*names): self.pick(0, 0.3, 0.9, 1) for _ in range(self.pick(1, 3))}

        def goals(needs):
            return bounds([name for name, metric in METRICS.items() if metric.needs in needs])

        class_goals = {self.pick(*self.classes, "unseen"): bounds(["precision", "recall", "f1"])}
        settings |= self.some(0.4, goal=goals(has | self.columns.keys()), class_goals=class_goals)
        if self.segments:
            segment_goals, max_gap = (
                {self.pick(*self.segments): each} for each in (goals(has), bounds(RATES))
            )
            settings |= self.some(0.4, segment_goals=segment_goals, max_gap=max_gap)
        return settings

    def _alerts(self):
        def scope():
            return self.some(0.3, model="m1", segment="shop", value="east", **{"class": self.classes[0]})

        return self.some(
            0.2,
            acknowledge=[{"kind": self.pick(*KINDS), **scope(), **self.some(0.3, until=day(3))}],
            accept_changes=[{"since": day(self.pick(1, 4, 30)), **scope()}],
            min_drop=self.pick(0, 0.2),
        )
