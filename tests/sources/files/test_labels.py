from datetime import date

import pytest

from baserate.count.values import MISSING_LABELS
from baserate.errors import SourceError

JOINED = {"actual": None, "id": "id"}
UUID = "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"


def count(bench, timezone="UTC", **labels):
    given = {"path": bench.folder / "labels", "id": "id", "actual": "y", **labels}
    return bench.count(columns=JOINED, labels=given, timezone=timezone)


def log(bench, *ids):
    bench.write("a.csv", "id,ts,p\n" + "".join(f"{each},2026-03-13,{each}\n" for each in ids))


def test_ids_meet_in_one_form(bench):
    log(bench, "7", "007", " 8.0", UUID.upper(), "NULL", "9007199254740993", "1.50")
    bench.parquet("labels/a.parquet", "select unnest(['7', 'nan']::double[]) as id, 'float' as y")
    bench.parquet("labels/b.parquet", "select unnest([8, 9007199254740992]) as id, 'whole' as y")
    bench.parquet("labels/c.parquet", f"select uuid '{UUID}' as id, 'uuid' as y")
    bench.write("labels/d.csv", "id,y\n1.5,text\n")
    met = {predicted: actual for predicted, actual in count(bench).by("predicted", "actual") if actual}
    assert met == {"7": "float", " 8.0": "whole", UUID.upper(): "uuid"}


@pytest.mark.parametrize("word", [*sorted(MISSING_LABELS), "None"])
def test_an_empty_id_makes_no_row_a_retry(bench, word):
    bench.write("a.csv", "id,ts,y,p\n" + f"{word},2026-03-13,1,1\n" * 2 + "7,2026-03-13,1,1\n" * 2)
    assert bench.count(columns={"id": "id"}).by("problem") == {None: 3, "duplicate": 1}


def test_whole_ids_meet_as_numbers(bench):
    bench.parquet("a.parquet", "select range::int as id, date '2026-03-13' as ts, 1 as p from range(3)")
    assert count(bench).by("actual") == {None: 3}
    bench.parquet("labels/a.parquet", "select 2::bigint as id, 1 as y")
    assert count(bench).by("actual") == {None: 2, "1": 1}


def test_ids_that_lost_digits_are_refused(bench):
    log(bench, "1.23457E+15")
    with pytest.raises(SourceError, match="lost its last digits"):
        count(bench)


def test_without_a_time_the_last_label_wins(bench):
    log(bench, 1, 2)
    bench.write("labels/a.csv", "id,y\n1,z\n2,z\n2,b\n")
    bench.write("labels/b.csv", "y;id\na;1\n")
    assert set(count(bench).by("predicted", "actual")) == {("1", "a"), ("2", "b")}


def test_the_latest_label_wins_across_spellings_and_the_repeated_hour(bench):
    log(bench, 1, 2)
    bench.write(
        "labels/a.csv",
        "id,y,at\n1,a,2026-10-25T02:10:00+01:00\n1,z,2026-10-25T02:50:00+02:00\n2,a,2026-10-25T09:30:00Z\n",
    )
    bench.write("labels/b.csv", "id,y,at\n2,z,25.10.2026 10:00\n")
    assert count(bench, "Europe/Berlin", time="at").by("actual") == {"a": 2}


def test_unusable_labels_get_a_note_or_an_error(bench):
    log(bench, 1)
    good = "id,y\n" + "".join(f"{i},1\n" for i in range(300))
    bench.write("labels/a.csv", good + ",\nID,Y\n,1\n5\n")
    assert count(bench).notes == [
        "2 of 302 labels in labels/a.csv (line 305) cannot be used: 1 malformed and 1 without an id."
    ]
    bench.write("labels/a.csv", good + ",1\n" * 30)
    with pytest.raises(SourceError, match="30 of 330 labels"):
        count(bench)


def test_only_some_rows_may_take_the_missing_label(bench):
    bench.write("a.csv", "id,ts,p,declined\n1,2026-03-13,1,true\n2,2026-03-13,1,false\n3,2026-03-13,1,\n")
    assert count(bench, missing=0, missing_where="not declined").by("eligible") == {"1": 1, "0": 2}


def test_a_refused_label_lists_the_row_that_it_met(bench):
    log(bench, 1, 2)
    bench.write("labels/a.csv", "id,y\n2,maybe\n")
    assert count(bench).rejected({"maybe"}) == [(3, "a label outside `classes`", "maybe")]


def test_the_match_gives_the_days_that_labels_reach(bench):
    bench.write("a.csv", "id,ts,p\n" + "1,2026-03-13,1\n" * 300 + "2,14 Mar 2026,1\n3,2026-03-15,1\n")
    bench.write("labels/a.csv", "id,y,at\n1,1,2026-03-20\n1,0,2026-03-21\n2,1,2026-03-21\n9,1,2026-03-21\n")
    labels = {"path": "labels", "id": "id", "actual": "y", "time": "at"}
    match = bench.open(columns=JOINED, labels=labels).match_labels(bench.files(), bench.files("labels"))
    assert (match.labels, match.matched, match.log_rows, match.label_id, match.log_id) == (
        3,
        2,
        302,
        "1",
        "1",
    )
    assert match.days == {date(2026, 3, 13), date(2026, 3, 14)}
    assert match.feed == {date(2026, 3, 20): 1, date(2026, 3, 21): 3}
