"""DuckDB's budget of memory never fails a run, and is gone afterwards."""

import duckdb
import pytest

from baserate.count import memory
from baserate.count.connection import connect
from support import SOUND, rows


def limit(db):
    return db.execute("select parse_formatted_bytes(current_setting('memory_limit'))").fetchall()[0][0]


@pytest.fixture
def db(tmp_path):
    with connect(tmp_path) as made:
        yield made.execute("set threads = 2")


def test_the_budget_holds_within_the_step_alone(db):
    whole, seen = limit(db), []

    def step():
        seen.append(limit(db))
        with memory.beyond_budget(db):
            seen.append(limit(db))
        seen.append(limit(db))

    memory.within_budget(db, step)
    assert [*seen, limit(db)] == pytest.approx([200e6, whole, 200e6, whole], rel=0.01)


def test_a_step_that_cannot_spill_is_run_again_without_it(db, monkeypatch):
    monkeypatch.setattr(memory, "BYTES_A_THREAD", 10_000_000)
    tries = []

    def step():
        tries.append(limit(db))
        return db.execute("select median(i) > 0, len(list(i)) from range(5000000) t(i)").fetchall()

    assert memory.within_budget(db, step) == [(True, 5_000_000)]
    assert len(tries) == 2 and tries[0] < tries[1]


def test_another_error_is_not_tried_again(db):
    tries = []
    with pytest.raises(duckdb.CatalogException):
        memory.within_budget(db, lambda: tries.append(1) or db.execute("from absent"))
    assert tries == [1]


@pytest.mark.parametrize("budget", [1, 2_000_000, 10_000_000])
def test_a_night_that_needs_more_blames_no_file(project, monkeypatch, budget):
    monkeypatch.setattr(memory, "BYTES_A_THREAD", budget)
    project.configure()
    for number in (1, 2):
        project.log(f"logs/{number}.csv", rows(number, SOUND))
        project.run(number)
    assert project.days() == {1: 500, 2: 500}
    assert project.sql("select count(*) from pay_cases") == [(1000,)]
