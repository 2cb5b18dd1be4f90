import gzip
import json
import subprocess
import sys
from datetime import date, datetime

import numpy as np
import openpyxl
import pandas as pd
import pytest

from baserate.errors import SourceError, UsageError

RECORDS = [
    {"ts": "2026-03-13", "y": True, "out": {"p": 1, "City": "Zürich"}},
    {"out": {"p": 0}, "ts": "2026-03-13", "y": None, "file_index": 7},
]
LINES = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in RECORDS)
NESTED = {"predicted": "out.p", "segments": {"city": "out.city"}}
JSON = {
    "lines": LINES,
    "gzip": gzip.compress(LINES.encode()),
    "marked": LINES.replace("\n", "\r\n").encode("utf-8-sig"),
    "old mac": LINES.replace("\n", "\r"),
    "utf-16": LINES.encode("utf-16"),
    "windows-1252": LINES.encode("cp1252"),
    "blank lines": "\n" + LINES.replace("\n", "\n  \n{}\n"),
    "keys respelled": LINES.replace('"ts"', '"TS"', 1),
    "commented": "// export\n" + LINES.replace("\n", ",\n"),
    "half a character": LINES.replace("file_index", "\\ud83d"),
    "array": json.dumps(RECORDS),
    "spread array": json.dumps(RECORDS, indent=1).replace("}\n]", "},\n]"),
    "spread objects": "\n".join(json.dumps(record, indent=1) for record in RECORDS),
    "wrapped": json.dumps({"data": RECORDS, "more": False}),
}


@pytest.mark.parametrize("how", JSON)
def test_json_counts_the_same_however_it_was_saved(bench, how):
    bench.write("log", JSON[how])
    assert bench.count(columns=NESTED).by("file", "day", "actual", "predicted", "segment_0") == {
        ("0", "2026-03-13", "true", "1", "Zürich"): 1,
        ("0", "2026-03-13", None, "0", None): 1,
    }


def test_bad_json_lines_are_counted_even_under_a_condition(bench):
    good = '{"ts": "2026-03-13", "y": 1, "p": 1, "env": "prod"}\n'
    bench.write("a.jsonl", good * 300 + "[1]\n\n" + good.replace('"p": 1,', "") + good[:20] + "\n")
    assert bench.count(where="env = 'prod'").by("problem") == {None: 301, "malformed": 2}
    assert [line for line, _, _ in bench.rejected()] == [301, 303, 304]


def test_a_key_may_come_late_or_not_at_all_tonight(bench):
    unlabelled = '{"ts": "2026-03-13", "p": 1}\n'
    bench.write("a.jsonl", unlabelled * 300 + unlabelled.replace("}", ', "y": 1}'))
    assert bench.count().by("actual") == {None: 300, "1": 1}
    bench.write("b.jsonl", unlabelled)
    assert bench.count(path="logs/b.jsonl").by("actual") == {None: 1}


def test_a_long_array_lists_its_records_and_must_be_whole(bench):
    records = [{"ts": "2026-03-13", "y": 1, "p": 1}] * 5000 + [{"ts": "soon", "y": 1, "p": 1}]
    bench.write("a.json", json.dumps(records))
    assert bench.count().by("day") == {"2026-03-13": 5000, None: 1}
    assert bench.rejected() == [(5001, "no usable time", "soon")]
    bench.write("a.json", json.dumps(records)[:-9])
    with pytest.raises(SourceError, match="record 5,001"):
        bench.count()


def workbook(bench, **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(bench.write("a.xlsx", b""))


def test_a_workbook_is_read_from_the_sheet_with_the_columns(bench):
    rows = [
        ["ts", "y", "p"],
        [datetime(2026, 3, 13, 9), True, 1.0],
        [],
        [date(2026, 3, 14), "07", 0],
        ["soon", 1, 1],
    ]
    workbook(bench, notes=[["Made by", "us"]], log=[[], [None, "Export"], *([None, *row] for row in rows)])
    assert set(bench.count().by("day", "actual", "predicted")) == {
        ("2026-03-13", "true", "1"),
        ("2026-03-14", "07", "0"),
        (None, "1", "1"),
    }
    assert bench.rejected() == [(7, "no usable time", "soon")]


def test_a_sheets_real_numbers_are_not_read_as_its_text_is(bench):
    workbook(bench, log=[["y", "p", "s", "w", "cost"], [1, 1, "0,5", "1.234", 1.234]])
    bench.count(columns={"time": None, "score": "s", "weight": "w"}, costs={"fp": 1, "fn": "cost"})
    assert bench.by("weight", of="fn_cost / weight") == {"1234.0": pytest.approx(1.234)}


def test_of_two_fitting_sheets_one_must_be_named(bench):
    workbook(
        bench, march=[["ts", "y", "p"], ["2026-03-13", 1, 1]], april=[["ts", "y", "p"], ["2026-04-13", 1, 1]]
    )
    with pytest.raises(SourceError, match='"march" and "april"'):
        bench.count()
    with pytest.raises(UsageError, match='Did you mean "april"'):
        bench.count(sheet="apri")
    assert bench.count(sheet="april").by("day") == {"2026-04-13": 1}


def test_parquet_files_that_differ(bench):
    bench.parquet("[a].parquet", "select date '2026-03-13' as ts, 1 as y, {p: 1} as out, 9 as file_index")
    bench.parquet(
        "b.parquet", "select {q: 1, P: 'yes'::blob} as out, 'x' as Y, unnest(['2026-03-14', 'soon']) as ts"
    )
    bench.parquet("c.parquet", "select 1 as other limit 0")
    assert set(bench.count(columns={"predicted": "out.p"}).by("file", "day", "actual", "predicted")) == {
        ("0", "2026-03-13", "1", "1"),
        ("1", "2026-03-14", "x", "yes"),
        ("1", None, "x", "yes"),
    }
    assert bench.rejected() == [(2, "no usable time", "soon")]
    assert bench.sample()[0] == ["ts", "Y", "out.P"]  # those shared


def test_a_dataframe_with_every_kind_of_column(bench):
    frame = pd.DataFrame(
        {
            "y": [1, "1", None],
            0: pd.Categorical([1, 0, 1]),
            "kind": pd.Categorical(["a", None, "a"]),
            "band": pd.cut([1, 5, 5], [0, 2, 9]),
            "few": pd.array([1, None, 1], dtype="Int8"),
            "s": np.array([0.7, 0.1, np.nan], dtype="float32"),
            "unused": [object(), {}, 1j],
        },
        index=pd.DatetimeIndex(["2026-03-14 04:30", "2026-03-14 05:30", None], tz="Europe/Paris", name="ts"),
    )
    columns = {"predicted": "0", "score": "s", "segments": ["kind", "band", "few"]}
    bench.count(frame, columns=columns, timezone="America/New_York")
    assert set(bench.by("day", "actual", "predicted", "segment_0", "segment_1", "segment_2")) == {
        ("2026-03-13", "1", "1", "a", "(0, 2]", "1"),
        ("2026-03-14", "1", "0", None, "(2, 9]", None),
        (None, None, "1", "a", "(2, 9]", "1"),
    }
    assert bench.rejected() == [(3, "no usable time", "")]
    assert bench.sample(frame)[0][-2:] == ["unused", "ts"]


def test_a_dataframes_rejected_row_keeps_its_number_under_a_condition(bench):
    frame = pd.DataFrame({"ts": ["2026-03-13", "2026-03-13", "soon"], "y": [0, 1, 1], "p": 1})
    assert bench.count(frame, where="y = 1").rejected() == [(3, "no usable time", "soon")]


def test_counting_clean_files_waits_for_no_slow_import(bench):
    bench.write("c.jsonl", '{"ts": "2026-03-13", "y": 1, "p": 1, "city": "Zürich"}\n')
    bench.write("a.csv", "ts,y,p\n13/03/2026,1,1\n")
    bench.parquet("b.parquet", "select now() as ts, 1 as y, 1 as p")
    code = """
import pathlib, threading
waited_for = set()
def record(event, arguments):
    if event == "import" and threading.current_thread() is threading.main_thread():
        waited_for.add(arguments[0].split(".")[0])
sys.addaudithook(record)
from sources.files.bench import Bench
rows = Bench(pathlib.Path.cwd()).count().by("actual")["1"]
print(rows, {"pandas", "numpy", "chardet", "xopen"} & waited_for)
"""
    done = subprocess.run(
        [sys.executable, "-c", f"import sys; sys.path[:0] = {sys.path!r}\n{code}"],
        capture_output=True,
        text=True,
    )
    assert (done.stdout.strip(), done.stderr) == ("3 set()", "")


def with_cell(bench, sheet, cell, value, number_format="General"):
    workbook(bench, log=[["ts", "y", "p"], ["2026-03-13", 1, 1], ["2026-03-13", 0, 1]], notes=[["a"]])
    book = openpyxl.load_workbook("logs/a.xlsx")
    book[sheet][cell] = value
    book[sheet][cell].number_format = number_format
    book.save("logs/a.xlsx")


def test_a_far_cell_is_refused_unless_its_sheet_is_not_read(bench):
    with_cell(bench, "notes", "XFD6000", "x")
    with pytest.raises(SourceError, match='sheet "notes", reaches to column XFD and row 6,000'):
        bench.count()
    assert bench.count(sheet="log").by("actual") == {"0": 1, "1": 1}


def test_a_far_cell_with_only_a_style_does_no_harm(bench):
    with_cell(bench, "log", "XFD1048576", None, "0.00")
    assert bench.count().by("actual") == {"0": 1, "1": 1}


@pytest.mark.parametrize(("days", "style"), [(1e10, "[h]:mm"), (-1e300, "[h]:mm"), (-1e300, "yyyy-mm-dd")])
def test_a_time_too_large_to_read_is_named(bench, days, style):
    with_cell(bench, "log", "D3", days, style)
    with pytest.raises(SourceError, match=r'^logs/a.xlsx, sheet "log", row 3, has a number'):
        bench.count()
