"""The alerts on real histories, as they were and with faults planted. Seeded; prints Markdown.

`HISTORIES` names a folder of Parquet logs. Each has `day`, `actual` (0 or 1), a probability `score`, and
segment columns. `broken_score` is the score with one input lost, on the rows of one segment value, and else
null.
"""

import json
import os
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from datetime import timedelta
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd

import baserate
from baserate.pipeline.backtest import backtest
from benchmarks.timing import header, row
from judge.builder import assessed

DAYS_BEFORE, FIRST_WEEKS = 112, 28
CHANGES = {"regression", "score_regression", "prediction_shift"}
OWN_COLUMNS = {"day", "t", "actual", "score", "broken_score", "predicted"}


def lost_input(log, rng, age):
    return log.assign(score=log["score"].mask((age > 0) & log["broken_score"].notna(), log["broken_score"]))


def threshold_at(cut):
    return lambda log, rng, age: log.assign(predicted=log["score"] >= np.where(age > 0, cut, 0.5))


def misses_more(over_days):
    def plant(log, rng, age):
        missed = rng.random(len(log)) < 0.3 * np.clip(age / over_days, 0, 1)
        return log.assign(score=log["score"].mask(missed, log.loc[log["actual"] == 0, "score"].median()))

    return plant


def false_alarms_triple(log, rng, age):
    negative = log["actual"] == 0
    rate = (log.loc[negative, "score"] >= 0.5).mean()
    flagged = negative & (age > 0) & (rng.random(len(log)) < 2 * rate / (1 - rate))
    return log.assign(score=log["score"].mask(flagged, log["score"].clip(lower=0.6)))


def ranking_decays(log, rng, age):
    """Each day's scores are shuffled on each side of the threshold."""
    shuffled = log.groupby(["t", log["score"] >= 0.5])["score"].transform(lambda own: rng.permutation(own))
    return log.assign(score=log["score"].mask(age > 0, shuffled))


def calibration_decays(log, rng, age):
    """The scores' log-odds shrink to 30% over a month."""
    share = log["score"].clip(0.0005, 0.9995)
    log_odds = np.log(share / (1 - share)) * (1 - 0.7 * np.clip(age / 30, 0, 1))
    return log.assign(score=1 / (1 + np.exp(-log_odds)))


# Each fault, with the nights that it may take to be caught.
FAULTS = {
    "An input is lost in one segment value": (lost_input, 28),
    "The threshold moves up, to 0.7": (threshold_at(0.7), 28),
    "The threshold moves down, to 0.3": (threshold_at(0.3), 28),
    "Recall falls by 30% of itself": (misses_more(1), 28),
    "The same over 60 days": (misses_more(60), 90),
    "False alarms triple": (false_alarms_triple, 28),
    "Ranking decays": (ranking_decays, 28),
    "Calibration decays": (calibration_decays, 28),
}
# These are also planted with labels that come so late that only the predictions can show them.
WITHOUT_LABELS = list(FAULTS)[:3]
LABEL_DELAY, NIGHTS_WITHOUT_LABELS = 60, 7


def load(path):
    log = duckdb.read_parquet(str(path)).df()
    return log.assign(t=(log["day"] - log["day"].min()).dt.days)


def replayed(log, delay=0):
    """The alerts and warnings of each night, by its number, and the nights on which `changes` sends."""
    segments = [name for name in log if name not in OWN_COLUMNS]
    predicted = log["predicted"] if "predicted" in log else log["score"] >= 0.5
    log = log.assign(predicted=predicted.astype(int), score=np.floor(log["score"] * 1000 + 1e-6) / 1000)
    counted = log.value_counts(["day", *segments, "actual", "predicted", "score"]).reset_index()
    columns = {name: name for name in ("actual", "predicted", "score", "count")}
    source = {"path": "log.csv", "positive": 1, "columns": columns | {"time": "day", "segments": segments}}
    source["label_delay_days"] = delay
    with tempfile.TemporaryDirectory() as folder:
        counted.to_csv(Path(folder, "log.csv"), index=False)
        (config := Path(folder, "config.yaml")).write_text(json.dumps({"sources": {"s": source}}))
        baserate.run(config, date=log["day"].max().date())
        nights, emails = backtest(config)
    day_0 = log["day"].min().date() - timedelta(int(log["t"].min()))
    loud = {(day - day_0).days: [f for f in found if f.level != "note"] for day, found in nights.items()}
    return loud, {(day - day_0).days for day in emails["changes"]}


def open_changes(findings):
    return {f.id: f for f in findings if f.kind in CHANGES and f.is_actionable}


def quiet(path):
    nights, emails = replayed(load(path))
    return pd.DataFrame(
        {
            "history": path.stem,
            "opens": any(f.status == "new" for f in found),
            "email": night in emails,
            "open": bool(open_changes(found)),
        }
        for night, found in nights.items()
        if night >= FIRST_WEEKS
    )


def trials(path, onset, delay=0):
    """Each fault from one day on. It is caught when a change is open that is not open without it."""
    faults = {name: (FAULTS[name][0], NIGHTS_WITHOUT_LABELS) for name in WITHOUT_LABELS} if delay else FAULTS
    end = onset + max(horizon for _, horizon in faults.values())
    log = load(path).query(f"{onset - DAYS_BEFORE} <= t < {end}")
    control, broken, found = replayed(log, delay)[0], log.dropna(subset="broken_score"), []
    place = next((name, broken[name].iloc[0]) for name in broken if broken[name].nunique() == 1)
    for name, (plant, horizon) in faults.items():
        own, span = log[log["t"] < onset + horizon], range(onset, onset + horizon)
        nights = replayed(plant(own, np.random.default_rng(onset), own["t"] - onset + 1), delay)[0]
        now = [open_changes(nights.get(night, [])) for night in span]
        extra = [
            own.keys() - open_changes(control.get(t, [])).keys() for t, own in zip(span, now, strict=True)
        ]
        first = next((i for i, ids in enumerate(extra) if ids), None)
        found.append({"fault": name, "caught": first is not None})
        if first is not None:
            named = {(now[first][each].segment, now[first][each].value) for each in extra[first]}
            right = place if plant is lost_input else (None, None)
            closed = any(set().union(*extra).isdisjoint(each) for each in now[first:])
            placed = right in named and named <= {right, (None, None)}
            found[-1] |= {"night": first + 1, "placed": placed, "closed": closed}
    return pd.DataFrame(found)


def periods(path):
    """Each week: whether recall's interval holds the twelve weeks' around it, and a new name's verdict."""
    log = load(path).assign(predicted=lambda log: (log["score"] >= 0.5).astype(int))
    log = (
        log.value_counts(["t", "actual", "predicted"]).rename("n").reset_index().rename(columns={"t": "day"})
    )
    log, found = log.astype({"actual": str, "predicted": str}), []
    for day in range(56, int(log["day"].max()) - 28, 7):
        around = log.query(f"{day - 56} < day <= {day + 28} and actual == '1'")
        _, low, high = assessed(log[log["day"] <= day]).figure("m", "recall")
        found.append({"held": low <= np.average(around["predicted"] == "1", weights=around["n"]) <= high})
        for before, after in ((182, 28), (182, 7), (28, 28)):
            own = log.query(f"{day - before} < day <= {day + after}")
            (comparison,) = assessed(own.assign(version=np.where(own["day"] > day, "b", "a"))).comparisons
            found[-1][f"{before} and {after}"] = comparison.sign != 0
    return pd.DataFrame(found).assign(history=path.stem)


def shares(table, by, columns):
    for name, own in [*table.groupby(by, sort=False), ("All", table)]:
        yield name, own, [f"{own[column].astype(float).mean():.0%}" for column in columns]


def main():
    paths = sorted(Path(os.environ.get("HISTORIES", "histories")).glob("*.parquet"))
    if not paths:
        sys.exit("Set HISTORIES to a folder of logs. tests/benchmarks/histories.py describes them.")
    onsets = [
        (path, int(t)) for path in paths for t in np.linspace(DAYS_BEFORE, load(path)["t"].max() - 90, 3)
    ]
    with ProcessPoolExecutor(2, get_context("spawn")) as pool:  # DuckDB's threads do not survive a fork
        header("History", "Nights", "One opens", "`when: changes` sends", "A change is open")
        for name, own, cells in shares(
            pd.concat(pool.map(quiet, paths)), "history", ["opens", "email", "open"]
        ):
            row(name, f"{len(own):,}", *cells)
        print()
        table = pd.concat(pool.map(periods, paths))
        header(
            "History",
            "Weeks",
            "The interval holds",
            *(f"Days old and new: {each}" for each in table.columns[1:4]),
        )
        for name, own, cells in shares(table, "history", table.columns[:4]):
            row(name, str(len(own)), *cells)
        print()
        for delay, caught in ((0, "Caught"), (LABEL_DELAY, "Caught without labels")):
            table = pd.concat(pool.map(partial(trials, delay=delay), *zip(*onsets, strict=True)))
            header("Fault", "Trials", "Median night", caught, "Placed right", "Closed while broken")
            for name, own, cells in shares(table, "fault", ["caught", "placed", "closed"]):
                row(name, str(len(own)), f"{own['night'].median():g}", *cells)
            print()
