from datetime import UTC, datetime, timedelta

import pytest

from baserate.count.zones import offset_spans
from baserate.dates import load_zone
from baserate.errors import SourceError, UsageError
from baserate.sources.files.columns.expressions import convert_zone


def log(*times):
    return "ts,y,p\n" + "".join(f'"{time}",1,1\n' for time in times)


# Each is 23:30 on 13 March 2026 in New York, which is already the 14th in UTC.
SAME_MOMENT = [
    "2026-03-13 23:30:00",
    "2026-03-13T23:30",
    " 2026/3/13 23:30:00.000 ",
    "2026-03-13 23:30:00,000",
    "2026-03-13 11:30:00 PM",
    "2026-03-13T23:30:00.000000000",
    "2026-03-14T03:30:00Z",
    "2026-03-14T03:30:00.0000000Z",
    "2026-03-14 03:30:00 UTC",
    "2026-03-14T04:30:00+01:00",
    "2026-03-14T04:30:00.000000000+01:00",
    "2026-03-14 09:00+0530",
    "2026-03-14 03:30:00 +0000 UTC",
    "2026-03-14T04:30:00+01:00[Europe/Paris]",
    "20260314T033000Z",
    "20260313233000",
    "13/03/2026 23:30",
    "13.03.26 23:30",
    "3/13/26 11:30 pm",
    "13-Mar-26 23:30",
    "13 March 2026, 23:30",
    "Mar 13, 2026 11:30 PM",
    "Sat, 14 Mar 2026 03:30:00 GMT",
    "14/Mar/2026:03:30:00 +0000",
    "1773459000",
    "1773459000.0",
    "1773459000000",
    "1773459000000000",
    "1773459000000000000",
    "46094.979166667",
]


@pytest.mark.parametrize("time", SAME_MOMENT)
def test_every_spelling_gives_the_same_moment(bench, time):
    bench.write("a.csv", log(time))
    assert list(bench.count(timezone="America/New_York").by("day", "earliest")) == [
        ("2026-03-13", "2026-03-13 23:30:00")
    ]


def test_spellings_that_first_occur_far_into_the_file(bench):
    bench.write("a.csv", log(*["2026-03-01 10:00:00"] * 3000, *SAME_MOMENT[:18], *SAME_MOMENT[19:-1], "soon"))
    assert bench.count(timezone="America/New_York").by("day") == {
        "2026-03-01": 3000,
        "2026-03-13": len(SAME_MOMENT) - 2,
        None: 1,
    }


@pytest.mark.parametrize("zone", ["Europe/Berlin", "Australia/Lord_Howe", "Asia/Kolkata"])
def test_days_are_cut_as_the_zone_has_it_in_any_year(bench, zone):
    moments = [datetime(2026, 1, 1, tzinfo=UTC) + timedelta(minutes=1471 * step) for step in range(2500)]
    bench.write("a.csv", log(*(moment.isoformat() for moment in moments)))
    want = sorted(str(moment.astimezone(load_zone(zone)).date()) for moment in moments)
    assert sorted(bench.count(timezone=zone).by("day").elements()) == want


@pytest.mark.parametrize(
    "time",
    [
        "2026-02-30",
        "0001-01-01",
        "9999-12-31",
        "1970-01-01",
        "1900-01-01 10:00",
        "infinity",
        "2026-03-13 10:00 EST",
        "12",
        "",
    ],
)
def test_what_is_no_time_has_no_day(bench, time):
    bench.write("a.csv", log("2026-03-13", "1773403200", "20260313", time))
    assert bench.count().by("day") == {"2026-03-13": 3, None: 1}


@pytest.mark.parametrize(
    ("times", "date_format", "day"),
    [
        (["03/04/2026"], "%d/%m/%Y", "2026-04-03"),
        (["03/04/26 10:00"], "%m/%d/%Y", "2026-03-04"),
        (["26-03-13", "26-03-14 10:00"], "%y-%m-%d", "2026-03-13"),
        (["2026031312"], "%Y%m%d%H", "2026-03-13"),
        (["1.7734E+12"], "epoch", "2026-03-13"),
    ],
)
def test_an_ambiguous_time_needs_its_format(bench, times, date_format, day):
    bench.write("a.csv", log(*times))
    with pytest.raises(SourceError, match="date_format") as caught:
        bench.count()
    assert times[0].split()[0] in str(caught.value)
    days = bench.count(date_format=date_format).by("day")
    assert None not in days
    assert min(days) == day


def test_a_word_among_epoch_times_is_only_rejected(bench):
    bench.write("a.csv", log("1773403200", "soon"))
    assert bench.count().by("day") == {"2026-03-13": 1, None: 1}


def test_one_late_value_settles_the_order_and_is_remembered(bench):
    bench.write("a.csv", log(*["03/04/2026"] * 3000, "13/04/2026"))
    assert bench.count().by("day") == {"2026-04-03": 3000, "2026-04-13": 1}
    bench.write("b.csv", log("01/05/2026"))
    assert bench.count(path="logs/b.csv").by("day") == {"2026-05-01": 1}


def test_each_file_may_have_its_own_order_but_must_then_show_it(bench):
    bench.write("a.csv", log("03/04/2026", "13/04/2026"))
    bench.write("b.csv", log("04/03/2026", "04/13/2026"))
    assert bench.count().by("day") == {"2026-04-03": 2, "2026-04-13": 2}
    bench.write("c.csv", log("01/05/2026"))
    with pytest.raises(SourceError, match=r'c.csv has the date "01/05/2026".*both ways'):
        bench.count()


def test_both_orders_in_one_file_are_refused(bench):
    bench.write("a.csv", log("13/04/2026", "04/14/2026"))
    with pytest.raises(SourceError, match=r'"13/04/2026".*"04/14/2026"'):
        bench.count()


def test_a_column_without_any_time_is_quoted(bench):
    bench.write("a.csv", log("week 11"))
    with pytest.raises(SourceError, match=r'"week 11".*date_format'):
        bench.count()
    with pytest.raises(UsageError, match="is not a format"):
        bench.count(date_format="%Q")


@pytest.mark.parametrize(
    "time",
    [
        "timestamp '2026-03-13 23:30:00'",
        "timestamptz '2026-03-14 03:30:00+00'",
        "timestamp_ns '2026-03-13 23:59:59.999999999'",
        "timestamp_ms '2026-03-13 23:30:00'",
        "date '2026-03-13'",
        "20260313",
        "1773459000",
        "1773459000000::bigint",
        "1773459000.5::double",
        "1773459000000000000::ubigint",
        "'2026-03-14T03:30:00Z'",
    ],
)
def test_times_in_parquet(bench, time):
    bench.parquet("a.parquet", f"select {time} as ts, 1 as y, 1 as p")
    assert bench.count(timezone="America/New_York").by("day") == {"2026-03-13": 1}


@pytest.mark.parametrize("zone", ["America/Vancouver", "Australia/Lord_Howe", "Pacific/Apia"])
def test_duckdb_converts_by_pythons_rules_in_likely_and_unlikely_years(bench, zone):
    changes = [start for start, _ in offset_spans(zone, 1970, 2060)]
    moments = [each + timedelta(minutes=step) for each in changes[1:] for step in (-61, -1, 0, 61)]

    def converted(times, to_local):
        sql = convert_zone("t", zone, range(2025, 2028), to_local)
        assert "timezone" not in sql
        return [t for (t,) in bench.db.execute(f"select {sql} from unnest($1) as _(t)", [times]).fetchall()]

    local = [each.replace(tzinfo=UTC).astimezone(load_zone(zone)) for each in moments]
    naive = [each.replace(tzinfo=None) for each in local]
    assert converted(moments, to_local=True) == naive
    first = [each.replace(fold=0).astimezone(UTC).replace(tzinfo=None) for each in local]
    assert converted(naive, to_local=False) == first


@pytest.mark.parametrize(("kind", "unit"), [("timestamp_ms", b"\x1c"), ("timestamp", b"\x2c")])
def test_a_parquet_time_with_only_the_legacy_mark_is_in_utc(bench, kind, unit):
    bench.parquet("new.parquet", f"select '2026-03-13 23:30'::{kind} as ts, 1 as y, 1 as p")
    content = (bench.folder / "logs/new.parquet").read_bytes()
    # The schema's `logicalType`, in Thrift's compact protocol: a timestamp that is not adjusted to UTC.
    logical_type = b"\x4c\x8c\x12\x1c" + unit + b"\0\0\0\0"
    footer_size = int.from_bytes(content[-8:-4], "little") - len(logical_type)
    legacy = content[:-8].replace(logical_type, b"") + footer_size.to_bytes(4, "little") + b"PAR1"
    bench.write("old.parquet", legacy)
    assert set(bench.count(timezone="Asia/Tokyo").by("file", "day")) == {
        ("0", "2026-03-13"),
        ("1", "2026-03-14"),
    }
