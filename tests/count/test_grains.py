"""A grain needs nothing but its declaration."""

import sqlite3
from contextlib import closing

import pandas as pd
import pytest

from baserate.count.grains import GRAINS, Grouping, Rollup, grain
from support import day

COLUMNS = {"time": "at", "actual": "y", "score": "s", "segments": ["shop"]}


@pytest.fixture
def fine_scores_by_shop():
    @grain({"value": "varchar", "edge": "double"})
    def shop_scores(plan):
        keys = (next(iter(plan.segments)), "edge")
        yield Rollup(Grouping("shop_scores", keys), keys, {"value": keys[0]})

    yield
    del GRAINS["shop_scores"]


@pytest.mark.parametrize("place", [{}, {"path": None, "url": "sqlite:///a.db", "table": "log"}])
def test_a_declared_grain_is_counted_stored_replaced_and_viewed(project, fine_scores_by_shop, place):
    def night(cases):
        log = [{"at": str(day(1)), "shop": shop, "y": y, "s": s} for shop, y, s in cases]
        project.log("logs/1.csv", log)
        with closing(sqlite3.connect(project.folder / "a.db")) as database:
            pd.DataFrame(log).to_sql("log", database, if_exists="replace")
        project.run(1)
        return project.sql("select value, edge, actual, n from kept.clean_shop_scores order by all")

    project.configure(columns=COLUMNS, **place)
    cases = [("a", 1, 0.9), ("a", 1, 0.9), ("b", 0, 0.2)]
    assert night(cases) == [("a", 0.9, "1", 2), ("b", 0.2, "0", 1)]
    assert night([*cases, ("b", 0, 0.2)]) == [("a", 0.9, "1", 2), ("b", 0.2, "0", 2)]
