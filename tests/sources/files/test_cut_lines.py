"""The quick repair of cut lines gives what the examination of the whole file gives."""

import json
import random

import duckdb
import pytest

from baserate.sources.files.formats import cut_lines
from baserate.sources.files.formats.opener import Opener

NOTES = ["x", "Malmö", "a, b", "{", 'say "hi"', ""]


def as_csv(row):
    note = '"{}"'.format(row["note"].replace('"', '""')) if set(row["note"]) & set(',"') else row["note"]
    return f"{row['ts']},{row['y']},{row['p']},{note}"


def damaged_log(chance, kind, end):
    """Some lines are cut at any byte, and may run on into the next. Some rows have no usable time."""
    rows = [
        {
            "ts": "soon" if chance.random() < 0.001 else f"2026-03-{chance.randint(10, 12)}",
            "y": chance.randint(0, 1),
            "p": chance.randint(0, 1),
            "note": chance.choice(NOTES) if chance.random() < 0.05 else "x",
        }
        for _ in range(6000)
    ]
    write = as_csv if kind == "csv" else lambda row: json.dumps(row, ensure_ascii=False)
    lines = [write(row).encode() + end for row in rows]
    for place in [*chance.sample(range(150, 5999), chance.randint(1, 6)), *[-1] * chance.randint(0, 1)]:
        lines[place] = lines[place][: chance.randrange(1, len(lines[place]) - 2)] + chance.choice([end, b""])
    return b"".join([b"ts,y,p,note" + end] * (kind == "csv") + lines)


@pytest.mark.parametrize("seed", range(16))
def test_both_repairs_agree(bench, monkeypatch, seed):
    kind, end = ["csv", "json"][seed % 2], [b"\n", b"\r\n"][seed // 2 % 2]
    bench.write("a", damaged_log(random.Random(seed), kind, end))
    quickly = bench.count().by("day", "actual", "predicted", "problem"), bench.rejected()
    monkeypatch.setattr(cut_lines, "_lines_of", lambda *_: None)
    assert (bench.count().by("day", "actual", "predicted", "problem"), bench.rejected()) == quickly


ROW, RECORD = (
    '2026-03-13,1,1,"a, b"\n',
    '{"ts": "2026-03-13", "y": 1, "p": 1, "note": {"a": "}"}, "b": "{"}\n',
)


@pytest.mark.parametrize(
    ("start", "line", "cut"),
    [
        ("ts,y,p,note\n", ROW, ROW[:12] + "\n"),
        ("ts,y,p,note\n", ROW, ROW[:13] + ROW),
        ("", RECORD, RECORD[:12] + "\n"),
        ("", RECORD, RECORD[:12] + RECORD),
    ],
)
@pytest.mark.parametrize("after", [0, 5000])
def test_a_cut_line_spares_the_examination(bench, monkeypatch, start, line, cut, after):
    monkeypatch.setattr(Opener, "check", lambda *_: pytest.fail("the whole file was examined"))
    bench.write("a", start + line * 5000 + cut + line * after)
    assert bench.count().by("problem") == {None: 5000 + after, "malformed": 1}
    assert [row[:2] for row in bench.rejected()] == [(5001 + bool(start), "a malformed line")]


def test_a_cut_last_line_is_found_before_the_count(bench, monkeypatch):
    monkeypatch.setattr(
        "baserate.sources.files.file_sets.file_set._recover", lambda *_: pytest.fail("a scan stopped")
    )
    bench.write("a", RECORD * 200 + RECORD[:12])
    assert bench.count().by("problem") == {None: 200, "malformed": 1}


def test_json_that_only_duckdb_takes_is_not_cut(bench):
    bench.write("a", RECORD * 200 + '{"ts": "2026-03-13", "y": 1, "p": 1, "b": "{",}\n' + RECORD[:12])
    assert bench.count().by("problem") == {None: 201, "malformed": 1}


def test_a_csv_file_with_cut_lines_keeps_its_views(bench):
    bench.write("a.csv", "ts,y,p,note\n" + ROW * 200 + ROW[:12] + "\n" + ROW[:13] + ROW + ROW)
    assert bench.count().by("problem") == {None: 201, "malformed": 2}
    assert bench.copies() and not bench.reader.repaired()
    assert duckdb.sql(f"select count(*) from ({bench.rows_view()})").fetchall() == [(201,)]
