"""What a night recounts. A test changes old rows in place: the days that show it are those read again."""

from datetime import date

import pytest

from baserate import BaserateError
from engines.nights import Nights, day, noon
from engines.tables import Engine, Table

pytestmark = pytest.mark.slow

COLUMNS = {"time": "ts", "actual": "y", "predicted": "p"}
JOINED = {"time": "ts", "id": "id", "predicted": "p"}


def log(*days, each=4):
    """One true case a day, and nothing flagged."""
    rows = [(100 * n + i, noon(n), int(i == 0), 0) for n in days for i in range(each)]
    return Table({"id": "integer", "ts": "timestamp", "y": "integer", "p": "integer"}, rows)


def labels(*rows):
    return Table({"id": "integer", "y": "integer", "came": "timestamp"}, list(rows))


def flagged_days(nights):
    return sorted(n for n, flagged in nights.by_day("tp + fp").items() if flagged)


@pytest.fixture
def sqlite(tmp_path):
    return Engine("sqlite", f"sqlite:///{tmp_path}/log.db")


@pytest.fixture
def nights(sqlite, tmp_path):
    return Nights(tmp_path, url=sqlite.url, table="log", columns=COLUMNS)


def test_late_rows_and_missed_nights_catch_up(engine, tmp_path):
    table = engine.create(log(1, 7, 10))
    nights = Nights(tmp_path, url=engine.url, table=table, columns=COLUMNS)
    nights.run(10)
    engine.append(table, log(1, 7, 11, 200))
    nights.run(200)
    assert nights.by_day() == {1: 4, 7: 8, 10: 4, 11: 4, 200: 4}


def test_new_labels_recount_only_their_own_days(engine, tmp_path):
    table = engine.create(log(*range(1, 31)))
    given = engine.create(labels((100, 1, noon(20)), (500, 1, noon(30))))
    joined = {"table": given, "id": "id", "actual": "y", "time": "came", "missing": 0}
    nights = Nights(tmp_path, url=engine.url, table=table, columns=JOINED, labels=joined)
    nights.run(30)
    engine.append(table, Table(log().columns, [(100 * n + 9, noon(n), 0, 1) for n in range(1, 32)]))
    # One is stamped before the newest that was seen, as when two writers commit out of order.
    engine.append(given, labels((900, 1, noon(31)), (1400, 1, noon(29))))
    nights.run(31)
    assert flagged_days(nights) == [9, 14, *range(26, 32)]
    assert [n for n, missed in sorted(nights.by_day("fn").items()) if missed] == [1, 5, 9, 14]


def test_the_days_that_matured_since_the_last_run_are_recounted(sqlite, nights):
    sqlite.create(log(*range(1, 71)), "log")
    nights.change(label_delay_days=60, recount_days=1)
    nights.run(70)
    sqlite.execute("update log set p = 1")
    nights.run(72)
    assert flagged_days(nights) == [11, 12, 69, 70]


def test_a_row_from_the_future_does_not_end_the_counting(sqlite, nights):
    sqlite.create(log(1, 9000), "log")
    nights.run(1)
    sqlite.append("log", log(2))
    nights.run(2)
    assert nights.by_day() == {1: 4, 2: 4, 9000: 4}


@pytest.fixture
def clock(monkeypatch):
    """Sets the machine's date to a day's number."""

    def set_to(number):
        stopped = type("StoppedClock", (date,), {"today": staticmethod(lambda: day(number))})
        monkeypatch.setattr("baserate.sources.database.location.date", stopped)

    return set_to


@pytest.mark.parametrize(
    ("wrong_clock", "right", "wrong", "stray"),
    [
        (False, [20], [385], 380),
        (False, [20], [385], 35),  # the stray row is in the past by the next run
        (False, [], [385], 380),
        (True, [20], [385, 386], 380),
        (True, [20], range(385, 392), 35),  # more wrong runs than are remembered
    ],
)
def test_runs_dated_ahead_do_not_end_the_counting(sqlite, nights, clock, wrong_clock, right, wrong, stray):
    sqlite.create(log(1, 20, stray), "log")
    sqlite.create(labels((2000, 1, noon(20)), (2001, 0, noon(stray))), "labels")
    joined = {"table": "labels", "id": "id", "actual": "y", "time": "came"}
    nights.change(columns=JOINED, labels=joined)
    for night in [*right, *wrong]:
        clock(night + 1 if wrong_clock else 21)
        nights.run(night)
    sqlite.append("log", log(21, 40))
    sqlite.append("labels", labels((100, 1, noon(21))))
    clock(41)
    nights.run(40)
    assert dict(nights.sql("select day, n from kept.days")) == {day(n): 4 for n in (1, 20, 21, 40, stray)}
    assert [n for n, missed in sorted(nights.by_day("fn").items()) if missed] == [1, 20]


def test_after_a_run_dated_ahead_a_night_reads_what_it_would_have_read(sqlite, nights, clock):
    sqlite.create(log(*range(1, 71), 400), "log")
    nights.change(label_delay_days=60, recount_days=1)
    clock(71)
    nights.run(70)
    nights.run(435)
    sqlite.execute("update log set p = 1")
    clock(73)
    nights.run(72)
    assert flagged_days(nights) == [11, 12, 69, 70, 400]


def test_a_run_for_an_earlier_date_does_not_go_back(sqlite, nights):
    sqlite.create(log(1, 10, 20), "log")
    nights.run(20)
    sqlite.execute("update log set p = 1")
    nights.run(10)
    assert flagged_days(nights) == [20]


def test_start_bounds_a_backfill_and_since_reaches_back(sqlite, nights):
    sqlite.create(log(1, 2, 3, 20), "log")
    nights.change(start=str(day(2)))
    nights.run(20)
    sqlite.execute("update log set p = 1")
    nights.run(20, since=3)
    assert (sorted(nights.by_day()), flagged_days(nights)) == ([2, 3, 20], [3, 20])


def test_a_purged_day_is_kept_and_a_half_purged_one_is_held(sqlite, nights):
    sqlite.create(log(1, 2, 3), "log")
    nights.run(3)
    sqlite.execute("delete from log where id < 202")
    assert "recount_held" in [finding["kind"] for finding in nights.run(3)["findings"]]
    assert nights.by_day() == {1: 4, 2: 4, 3: 4}


def test_new_settings_recount_all_but_what_was_purged(sqlite, nights):
    sqlite.create(log(1, 2, 3, 20), "log")
    nights.run(20)
    sqlite.execute("delete from log where id < 201")
    nights.change(where="id % 100 < 2")
    nights.run(20)
    assert nights.by_day() == {1: 4, 2: 4, 3: 2, 20: 2}


def test_a_failure_in_a_later_chunk_leaves_the_stored_counts(sqlite, nights):
    sqlite.create(log(1, 2), "log")
    nights.change(chunk_days=1, where="json(case when id = 300 then 'broken' else '1' end)")
    nights.run(2)
    sqlite.append("log", log(1, 3))
    with pytest.raises(BaserateError, match="malformed JSON"):
        nights.run(3)
    assert nights.by_day() == {1: 4, 2: 4}


def test_a_backfill_resumes_after_its_last_saved_chunk(sqlite, nights, caplog):
    columns = {"ts": "date", "y": "integer", "p": "integer", "n": "integer", "note": "text"}
    rows = [(day(n), y, 0, 9000 - 5000 * y, "1") for n in range(1, 21) for y in (0, 1)]
    sqlite.create(Table(columns, [*rows, (day(20), 0, 0, 0, "broken"), (None, 0, 0, 9000, "1")]), "log")
    sqlite.execute("create index by_time on log (ts)")
    nights.change(columns=COLUMNS | {"count": "n"}, where="json(note)", chunk_days=6, recount_days=0)
    with caplog.at_level("INFO", "baserate"), pytest.raises(BaserateError, match="malformed JSON"):
        nights.run(20)
    assert "Counted 5 Mar to 10 Mar 2026 of s (78,000 rows)" in caplog.messages
    sqlite.execute("update log set note = '1', p = 1")
    # The rows with no time are a sixth of the last chunk, and only a thirtieth of the backfill.
    assert nights.run(20)["sources"][0]["rows"]["rejected"] == 9000
    assert (len(nights.by_day()), flagged_days(nights)) == (20, list(range(16, 21)))


def test_labels_whose_ids_do_not_match_show_one_from_each_side(sqlite, nights):
    sqlite.create(log(1), "log")
    sqlite.create(Table({"id": "text", "y": "integer"}, [("txn-100", 1)]), "labels")
    nights.change(columns=JOINED, labels={"table": "labels", "id": "id", "actual": "y"})
    with pytest.raises(BaserateError, match=r'labels\.id: only 0 of 1 .* "txn-100".* "100"'):
        nights.run(1)


def test_labels_for_rows_before_start_are_no_mismatch(sqlite, nights):
    sqlite.create(log(1, 9), "log")
    sqlite.create(labels((100, 1, noon(9)), (101, 0, noon(9))), "labels")
    joined = {"table": "labels", "id": "id", "actual": "y", "time": "came", "missing": 0}
    nights.change(columns=JOINED, labels=joined, start=str(day(9)))
    nights.run(9)
    assert nights.by_day() == {9: 4}
