"""The counting query on DuckDB, from rows that a reader has already selected."""

import math
from bisect import bisect
from collections import Counter
from dataclasses import replace
from datetime import date

import duckdb
import numpy as np
import pandas as pd
import pytest

from baserate.config.model import Source
from baserate.count.counted import Counted
from baserate.count.plan import Plan
from baserate.count.query import Rows, counting_query

DAY = date(2026, 3, 1)
SCORED = {"actual": "y", "score": "s"}


def count(log, columns, past_thresholds=(), single=False, **settings):
    plan = Plan.of("s", Source(path="log", columns=columns, **settings))
    plan = replace(plan, past_thresholds=past_thresholds)
    db = duckdb.connect()
    db.register("log", pd.DataFrame({"day": DAY, "actual": 1} | log))
    rows = Rows("from log", single_scores=frozenset(["score_0"] if single else []))
    Counted(db, plan)
    db.execute(f"insert into counted by name {counting_query(plan, rows, None)}")
    return db


def by(db, key, grain="cells", figure="n"):
    return dict(
        db.execute(f"select {key}, sum({figure}) from counted where grain = '{grain}' group by 1").fetchall()
    )


@pytest.mark.parametrize(
    ("score", "edge"),
    [
        (0.29, 0.29),
        (0.8999999999999999, 0.899),
        (0.99949, 0.99949),
        (620.7, 620),
        (-2.345, -2.35),
        (0.0000123456, 0.000012),
        (1e-300, 0),
        (1e300, 1e9),
        (-1e300, -1e308),
    ],
)
def test_a_score_falls_in_the_bin_named_by_its_lower_edge(score, edge):
    assert by(count({"score_0": [score]}, SCORED), "edge", "scores") == {edge: 1}


@pytest.mark.parametrize("width", [np.float64, np.float32])
def test_at_every_edge_the_histogram_equals_a_direct_count(width):
    chance = np.random.default_rng(0)
    typed = [float(f"{digits}e{power}") for digits in range(1, 1000, 7) for power in range(-9, 6)]
    near = [math.nextafter(score, side) for score in typed for side in (-math.inf, math.inf)]
    crowded = chance.random(2000) ** 12
    scores = np.concatenate([typed, near, crowded, 1 - crowded, chance.normal(0, 50, 2000)]).astype(width)
    bins = by(count({"score_0": scores}, SCORED, single=width is np.float32), "edge", "scores")
    edges = np.array(sorted(bins))
    at_or_above = np.cumsum([bins[edge] for edge in edges[::-1]])[::-1]
    # Near 1 a 32-bit float cannot tell some edges apart: the lowest of them then stands for all.
    distinct = np.concatenate([[True], np.diff(edges.astype(width)) > 0])
    direct = len(scores) - np.searchsorted(np.sort(scores), edges.astype(width))
    assert len(edges) > 2000
    assert at_or_above[distinct].tolist() == direct[distinct].tolist()


@pytest.mark.parametrize("width", [np.float64, np.float32])
def test_a_coarse_bin_is_whole_fine_bins(width):
    typed = [float(f"{digits}e{power}") for digits in range(-1000, 1000, 5) for power in range(-10, 9)]
    near = [math.nextafter(score, side) for score in typed for side in (-math.inf, math.inf)]
    crowded = np.random.default_rng(0).random(2000) ** 12
    scores = np.concatenate([typed, near, crowded, 1 - crowded]).astype(width)
    db = count({"score_0": scores, "segment_0": "a"}, SCORED | {"segments": "r"}, single=width is np.float32)
    fine, coarse = by(db, "edge", "scores"), by(db, "coarse_edge", "segment_0_scores")
    edges = sorted(coarse)
    assert Counter(coarse) == sum(
        (Counter({edges[bisect(edges, edge) - 1]: n}) for edge, n in fine.items()), Counter()
    )
    assert [edge for edge in edges if 0.08 < edge < 0.25] == [0.09, 0.1, 0.15, 0.2]
    assert all(edge == float(f"{edge:.{9 if 0.9 < abs(edge) < 1 else 2}g}") for edge in edges)


@pytest.mark.parametrize(
    ("score", "edge"),
    [(0.00037, 0.0003), (0.29, 0.25), (0.9, 0.9), (0.99949, 0.9994), (620.7, 600), (-2.345, -2.5), (72, 70)],
)
def test_a_coarse_edge_is_a_round_number(score, edge):
    db = count({"score_0": [score], "segment_0": "a"}, SCORED | {"segments": "r"})
    assert by(db, "coarse_edge", "segment_0_scores") == {edge: 1}


def test_a_32_bit_score_on_the_threshold_is_positive():
    db = count({"score_0": np.float32([0.7, 0.6999999])}, SCORED, single=True, threshold=0.7)
    assert by(db, "predicted") == {"1": 1, "0": 1}


def test_a_past_day_keeps_the_threshold_that_it_had():
    log = {"day": [DAY, date(2026, 3, 2)], "score_0": 0.3}
    db = count(log, SCORED, past_thresholds=((DAY, 0.2),), threshold=0.5)
    assert by(db, "day", figure="predicted::int") == {DAY: 1, date(2026, 3, 2): 0}


def test_every_grain_holds_every_row_once():
    log = {"segment_0": list("aab"), "separate_0": list("xyz"), "score_0": [0.1, 0.6, None], "score_1": 0.9}
    columns = {"actual": "y", "score": {"old": "a", "new": "b"}, "segments": "r", "separate_segments": "m"}
    totals = count(log, columns).execute("select grain, sum(n) from counted group by grain").fetchall()
    assert dict(totals) == {"cells": 6, "separate_0": 6, "scores": 6, "segment_0_scores": 6, "pairs": 6}


def test_the_latest_label_wins_and_multiplies_no_row():
    given = "select 'a' as id, unnest([0, 1, 0]) as actual, unnest([1, 2, null]) as moment, null as day"
    source = Source(
        path="log",
        columns={"id": "id", "predicted": "p"},
        labels={"path": "labels", "id": "id", "actual": "y", "time": "came"},
    )
    log = Rows("select unnest(['a', 'b']) as id, 1 as predicted_0, date '2026-03-01' as day")
    query = counting_query(Plan.of("s", source), log, Rows(given))
    assert dict(duckdb.sql(f"select actual, n from ({query})").fetchall()) == {1: 1, None: 1}
