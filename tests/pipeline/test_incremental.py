import gzip
import sqlite3
from contextlib import closing

import pandas as pd
import pytest

from support import COLUMNS, SOUND, actionable, cells_of, day, of_kind, rows

pytestmark = pytest.mark.slow


def rows_read(project):
    return project.sql("select rows from runs order by run desc limit 1")[0][0]


def at(hour, records):
    return [record | {"at": f"{record['at'][:10]} {hour:02}:00:00"} for record in records]


@pytest.fixture
def two_days(project):
    project.log("logs/1.csv", rows(1, SOUND))
    project.log("logs/2.csv", rows(2, SOUND))
    project.configure()
    project.run(2)
    return project


def test_a_night_reads_only_what_changed(two_days):
    two_days.log("logs/3.csv", rows(3, SOUND))
    two_days.run(3)
    assert rows_read(two_days) == 500
    (two_days.folder / "logs/1.csv").rename(two_days.folder / "logs/0.csv")
    (two_days.folder / "logs/2.csv").rename(two_days.folder / "logs/1.csv")
    two_days.run(3)
    assert rows_read(two_days) == 0
    assert two_days.days() == {1: 500, 2: 500, 3: 500}


def test_late_rows_restate_a_finished_day_but_not_a_running_one(two_days):
    two_days.log("logs/3.csv", rows(3, SOUND))
    two_days.run(2)
    two_days.log("logs/late.csv", rows(1, (1, 0, 0, 0)) + rows(3, SOUND))
    assert "1 Jun" in of_kind(two_days.run(3), "restated")[0].message
    assert two_days.sql("select day, n_before, n_after from restatements") == [(day(1), 500, 501)]


def test_a_log_that_grew_and_was_compressed_is_counted_once(two_days):
    grown = two_days.log("logs/2.csv", rows(2, SOUND) + at(20, rows(2, SOUND)))
    grown.with_suffix(".csv.gz").write_bytes(gzip.compress(grown.read_bytes()))
    grown.unlink()
    assert not of_kind(two_days.run(2), "recount_held")
    assert two_days.days() == {1: 500, 2: 1000}


def test_other_rows_cannot_stand_in_for_a_deleted_file(two_days):
    (two_days.folder / "logs/1.csv").unlink()
    two_days.log("logs/other.csv", at(15, rows(1, SOUND) * 2))
    assert "recount_held" in actionable(two_days.run(2)) and "recount_held" in actionable(two_days.run(3))
    assert two_days.days() == {1: 500, 2: 500}


def test_a_shrunken_day_warns_until_it_is_forced(two_days):
    two_days.log("logs/1.csv", rows(1, SOUND)[:400])
    assert "recount_held" in actionable(two_days.run(2)) and "recount_held" in actionable(two_days.run(3))
    assert two_days.days()[1] == 500
    assert not of_kind(two_days.run(2, since=1), "recount_held")
    assert two_days.days()[1] == 400


def test_since_never_erases_a_day_whose_files_are_gone(two_days):
    (two_days.folder / "logs/1.csv").unlink()
    two_days.run(2, since=0)
    assert two_days.days() == {1: 500, 2: 500}


def test_new_settings_recount_what_they_can_and_name_the_rest(two_days):
    (two_days.folder / "logs/1.csv").unlink()
    two_days.configure(where="truth = 1")
    [note] = of_kind(two_days.run(2), "settings_changed")
    assert "1 Jun" in note.message and "2 Jun" not in note.message
    assert two_days.days() == {1: 500, 2: 50}


def test_a_new_time_zone_moves_rows_without_doubling_them(project):
    project.log("logs/a.csv", [row | {"at": f"{day(2)}T02:00:00Z"} for row in rows(2, SOUND)])
    project.configure()
    project.run(2)
    project.configure({"timezone": "America/Denver"})
    project.run(2)
    assert project.days() == {1: 500}


def test_a_new_threshold_applies_from_then_on(project):
    def scored(number):
        return [{"at": day(number), "y": y, "s": s} for y, s in [(1, 0.9), (1, 0.4), (0, 0.1)]]

    columns = {"time": "at", "actual": "y", "score": "s"}
    project.log("logs/a.csv", scored(1))
    project.configure(columns=columns, threshold=0.5)
    project.run(1)
    project.log("logs/a.csv", scored(1) + scored(2))
    project.configure(columns=columns, threshold=0.3)
    assert "threshold 0.5 → 0.3" in project.run(2).to_html()
    assert project.sql("select tp from daily_metrics order by day") == [(1,), (2,)]
    project.run(2, since=1)
    assert project.sql("select tp from daily_metrics order by day") == [(2,), (2,)]


def test_a_model_without_a_threshold_is_named(project):
    project.log("logs/a.csv", rows(1, SOUND, "a") + rows(1, SOUND, "b"))
    project.configure(
        columns={"time": "at", "model": "model", "actual": "truth", "score": "said"}, threshold={"a": 0.5}
    )
    assert 'no threshold for "b"' in project.error(1)


def test_a_retry_counts_once_within_the_horizon(project):
    def write(number, identity, said):
        return {
            "at": f"{day(number)} 23:59:00",
            "model": "m",
            "shop": "a",
            "truth": 1,
            "said": said,
            "id": identity,
        }

    project.log("logs/1.csv", [write(1, "a", 0), write(1, "b", 0), write(1, "", 0), write(1, "", 0)])
    project.configure(columns=COLUMNS | {"id": "id"})
    project.run(1)
    project.log("logs/2.csv", [write(2, "a", 1), write(4, "b", 1)])
    report = project.run(4)
    assert project.days() == {1: 3, 2: 1, 4: 1}
    assert (cells_of(report), report.to_dict()["sources"][0]["rows"]["duplicate"]) == ((2, 0, 3, 0), 1)


def test_one_bad_night_in_a_long_file_is_set_aside_and_loses_nothing(project):
    good = [row for number in range(1, 12) for row in rows(number, SOUND)]
    project.log("logs/a.csv", good)
    project.configure()
    project.run(11)
    project.log("logs/a.csv", good + rows(12, SOUND) + [rows(12, SOUND)[0] | {"said": ""}] * 100)
    assert "line 6002" in project.error(12)
    assert max(project.days()) == 11
    assert "6002" in project.output(12, "rejected.csv").read_text()


def test_rejected_rows_are_still_listed_on_a_night_that_does_not_read_them(two_days):
    two_days.log("logs/3.csv", [*rows(3, SOUND), rows(3, SOUND)[0] | {"at": "=soon"}])
    two_days.run(3)
    report = two_days.run(3)
    assert actionable(report) == ["rejected_rows"]
    assert (
        two_days.output(3, "rejected.csv").read_text().splitlines()[1]
        == "pay,logs/3.csv,502,no usable time,'=soon,1"
    )


def test_start_leaves_older_rows_out(two_days):
    two_days.store.unlink()
    two_days.configure(start=day(2))
    two_days.run(2)
    assert two_days.days() == {2: 500}


@pytest.mark.parametrize("same_night", [False, True])
def test_new_settings_erase_no_day_of_a_file_that_was_overwritten(project, same_night):
    project.configure()
    for number in (1, 2):
        project.log("logs/app.csv", rows(number, SOUND))
        if same_night and number == 2:
            break
        project.run(number)
    project.configure(where="shop = 'a'")
    project.run(2)
    assert project.days() == {1: 500, 2: 500}


def test_a_column_that_older_files_lack_keeps_their_days(two_days):
    two_days.log("logs/3.csv", rows(3, SOUND, w=2))
    two_days.configure(columns=COLUMNS | {"weight": "wieght"})
    assert "wieght" in two_days.error(3)
    two_days.configure(columns=COLUMNS | {"weight": "w"})
    assert "1 Jun to 2 Jun" in of_kind(two_days.run(3), "settings_changed")[0].message
    assert cells_of(two_days.run(3))[0] == 40 + 40 + 80


def test_compressing_a_log_with_a_bad_row_is_no_news(project):
    log = project.log("logs/1.csv", [*rows(1, SOUND), rows(1, SOUND)[0] | {"at": "soon"}])
    project.configure()
    project.run(1)
    log.with_suffix(".gz").write_bytes(gzip.compress(log.read_bytes()))
    log.unlink()
    assert project.run(1).to_dict()["sources"][0]["rows"]["rejected"] == 1


@pytest.mark.parametrize(
    ("top", "source", "days"),
    [({}, {"where": "at >= '2025-06-02'"}, {2: 500}), ({"timezone": "Asia/Tokyo"}, {}, {2: 500, 3: 500})],
)
def test_new_settings_empty_a_day_in_a_database_too(project, top, source, days):
    log = pd.DataFrame(rows(1, SOUND) + rows(2, SOUND))
    with closing(sqlite3.connect(project.folder / "a.db")) as database:
        log.assign(at=log["at"].str[:10] + "T20:00:00Z").to_sql("log", database)
    place = {"path": None, "url": "sqlite:///a.db", "table": "log"}
    project.configure(**place)
    project.run(3)
    project.configure(top, **place, **source)
    project.run(3)
    assert project.days() == days


def test_a_new_time_zone_erases_no_day_that_a_database_has_purged(project):
    def load(*numbers):
        with closing(sqlite3.connect(project.folder / "a.db")) as database:
            pd.DataFrame([row for n in numbers for row in rows(n, SOUND)]).to_sql(
                "log", database, if_exists="replace"
            )

    place = {"path": None, "url": "sqlite:///a.db", "table": "log"}
    load(1, 2)
    project.configure(**place)
    project.run(2)
    load(2)
    project.configure({"timezone": "Europe/Paris"}, **place)
    project.run(2)
    assert project.days() == {1: 500, 2: 500}


def test_a_model_that_stopped_on_a_missed_night_is_still_told_of(two_days):
    two_days.log("logs/3.csv", rows(3, SOUND, "other") + rows(4, SOUND, "other"))
    assert [finding.model for finding in of_kind(two_days.run(4), "no_data")] == ["m"]


def test_a_mistyped_year_does_not_stay_the_latest(two_days):
    two_days.run(36_500)
    two_days.run(2)
    assert two_days.is_latest(2)


def minutes(number, cells):
    """A day's rows, each at its own time."""
    return [
        row | {"at": f"{day(number)} {i // 60:02}:{i % 60:02}:00"}
        for i, row in enumerate(rows(number, cells))
    ]


def compress(path):
    path.with_suffix(".gz").write_bytes(gzip.compress(path.read_bytes()))
    path.unlink()


def test_retention_that_splits_a_day_is_no_news_until_the_day_changes(project):
    records = minutes(1, SOUND)
    first, second = project.log("logs/a.csv", records[:200]), project.log("logs/b.csv", records[200:])
    project.configure()
    project.run(1)
    first.unlink()
    assert project.run(1).findings == []
    compress(second)
    assert project.run(1).findings == []
    project.log("logs/late.csv", rows(1, (1, 0, 0, 0)))
    assert actionable(project.run(1)) == ["recount_held"] and project.days() == {1: 500}
    project.log("logs/restored.csv", records[:200])
    assert actionable(project.run(1)) == [] and project.days() == {1: 501}


def test_two_servers_with_the_same_times_are_no_copies(project):
    first = project.log("logs/a.csv", minutes(1, SOUND))
    project.log("logs/b.csv", minutes(1, (35, 9, 15, 441)))
    project.configure()
    project.run(1)
    first.unlink()
    assert not of_kind(project.run(1), "recount_held") and project.days() == {1: 1000}


@pytest.mark.parametrize("at_once", [True, False])
def test_a_compaction_caught_half_done_is_put_right(project, at_once):
    records = minutes(1, SOUND)
    parts = [project.log("logs/a.csv", records[:200]), project.log("logs/b.csv", records[200:])]
    project.log("logs/both.csv", records)
    project.configure()
    project.run(1)
    parts[0].unlink()
    if not at_once:
        assert "a copy" in of_kind(project.run(1), "recount_held")[0].message
    parts[1].unlink()
    assert actionable(project.run(1)) == [] and project.days() == {1: 500}


def test_a_copy_that_goes_while_the_other_moves_is_a_warning(project):
    copy, other = (project.log(f"logs/{name}.csv", minutes(1, SOUND)) for name in "ab")
    project.configure()
    project.run(1)
    copy.unlink()
    compress(other)
    assert "a copy" in of_kind(project.run(1), "recount_held")[0].message


def test_a_rotation_that_drops_the_oldest_file_is_not_a_rewrite(project):
    records = minutes(1, SOUND)
    project.log("logs/app.csv.1", records[:20])
    live = project.log("logs/app.csv", records[20:300])
    project.configure()
    project.run(1)
    project.log("logs/app.csv", records[20:])
    live.replace(project.folder / "logs/app.csv.1")
    assert actionable(project.run(1)) == ["recount_held"] and project.days() == {1: 300}


def test_a_partition_that_is_written_again_under_a_new_name_is_a_restatement(project):
    old = project.log("logs/part-a.csv", minutes(1, SOUND))
    project.configure()
    project.run(1)
    old.unlink()
    project.log("logs/part-b.csv", minutes(1, (45, 4, 5, 446)))
    assert cells_of(project.run(1)) == (45, 4, 5, 446)


@pytest.mark.parametrize("is_moved", [False, True])
def test_new_settings_follow_a_file_that_was_compressed_or_moved(two_days, is_moved):
    log = two_days.folder / "logs/1.csv"
    (two_days.folder / "logs/old").mkdir()
    log.rename(two_days.folder / "logs/old/1.csv") if is_moved else compress(log)
    two_days.configure(where="truth = 1")
    assert not of_kind(two_days.run(2), "settings_changed")
    assert two_days.days() == {1: 50, 2: 50}


def test_another_database_is_counted_from_its_start(project):
    for name, numbers, cells in [("a", range(1, 10), SOUND), ("b", range(2, 10), (1, 1, 1, 1))]:
        with closing(sqlite3.connect(project.folder / f"{name}.db")) as database:
            pd.DataFrame([row for n in numbers for row in rows(n, cells)]).to_sql("log", database)
        project.configure(path=None, url=f"sqlite:///{name}.db", table="log")
        report = project.run(9)
    # The first day of a table that lacks older ones may be half purged.
    assert "1 Jun to 2 Jun" in of_kind(report, "settings_changed")[0].message
    assert project.days() == {1: 500, 2: 500} | dict.fromkeys(range(3, 10), 4)


def test_a_name_that_is_not_utf8_is_remembered(two_days):
    two_days.log("logs/caf\udce9.csv", [*rows(3, SOUND), rows(3, SOUND)[0] | {"at": "soon"}])
    two_days.run(3)
    two_days.run(3)
    assert rows_read(two_days) == 0 and two_days.days()[3] == 500
    assert "logs/caf\\xe9.csv" in two_days.output(3, "rejected.csv").read_text()


def test_a_mistyped_url_outdates_nothing(project):
    with closing(sqlite3.connect(project.folder / "a.db")) as database:
        pd.DataFrame([row for n in range(1, 10) for row in rows(n, SOUND)]).to_sql("log", database)
    for name in ("a", "typo", "a"):
        project.configure(path=None, url=f"sqlite:///{name}.db", table="log")
        night = project.night(9)
    assert night.errors == [] and rows_read(project) == 2000
