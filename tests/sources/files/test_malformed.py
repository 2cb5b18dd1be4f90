"""A bad line is counted and listed, spoils no other, and does not make Python rewrite the file."""

import gzip

import pytest

from baserate.count.limits import LONGEST_LINE
from baserate.errors import SourceError

HEADER, ROW = "ts,y,p,note\n", "2026-03-13,1,1,x\n"
RECORD = '{"ts": "2026-03-13", "y": 1, "p": 1}\n'
MALFORMED = "a malformed line"


@pytest.mark.parametrize("save", [bytes, gzip.compress])
@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_csv_with_bad_rows_is_read_in_place(bench, no_room, save, end):
    text = HEADER + ROW * 200 + "\ncut\n  \n" + "soon,1,1,x\n" + ROW + "1,2,3,4,5\n" + "2026-03-13,1"
    bench.write("a", save(text.replace("\n", end).encode()))
    assert bench.count().by("problem") == {None: 202, "malformed": 3}
    assert bench.rejected() == [
        (203, MALFORMED, "fields: 1, in the header: 4"),
        (205, "no usable time", "soon"),
        (207, MALFORMED, "fields: 5, in the header: 4"),
        (208, MALFORMED, "fields: 2, in the header: 4"),
    ]
    assert bench.copies() == []


def test_json_with_bad_rows_is_read_in_place(bench, no_room):
    bench.write("a", RECORD * 200 + "\nnull\n" + RECORD.replace("2026-03-13", "soon") + RECORD + RECORD[:12])
    assert bench.count().by("problem") == {None: 202, "malformed": 2}
    assert bench.rejected() == [
        (202, MALFORMED, "not a JSON object"),
        (203, "no usable time", "soon"),
        (205, MALFORMED, "not JSON: Unterminated string starting at"),
    ]
    assert bench.copies() == []


@pytest.mark.parametrize(
    ("text", "line"),
    [
        (HEADER + '2026-03-13,0,1,"a\nb"\n\n2026-03-13,0,,x\n2026-03-13,1,,x\n', 6),
        (RECORD.replace("1,", "0,") + " \n\n" + RECORD.replace("1}", "null}"), 4),
    ],
)
def test_a_bad_value_has_its_true_line_under_a_condition(bench, text, line):
    bench.write("a", text)
    assert bench.count(where="y = 1").rejected() == [(line, "no usable prediction", "")]
    assert bench.copies() == []


@pytest.mark.parametrize("row", [ROW, '"2026-03-13","1","1","x"\n'])
@pytest.mark.parametrize("after", [0, 10, 700_000])
def test_an_unclosed_quote_spoils_only_its_line(bench, row, after):
    bench.write("a.csv", HEADER + row * 200 + '2026-03-13,1,1,"open\n' + row * after)
    assert bench.count().by("problem") == {None: 200 + after, "malformed": 1}
    assert bench.rejected() == [(202, MALFORMED, "a quote is not closed")]
    assert bench.copies() == [(HEADER + row * 200 + "\n" + row * after).encode()]


def test_many_unclosed_quotes_are_all_found(bench):
    bench.write("a.csv", HEADER + (ROW * 50 + '2026-03-13,1,1,"open\n') * 9)
    assert bench.count().by("problem") == {None: 450, "malformed": 9}


def test_the_lines_inside_a_quoted_value_never_become_rows(bench):
    """The file is large enough for DuckDB to start a thread inside such a value."""
    row = f'2026-03-13,1,1,"{"x" * 200}\n2026-03-14,0,0,x\nend"\n'
    bench.write("a.csv", HEADER + row * 1000 + "cut\n" + row * 80_000)
    assert bench.count().by("day") == {"2026-03-13": 81_000, None: 1}
    assert bench.rejected() == [(3002, MALFORMED, "fields: 1, in the header: 4")]


def test_more_bad_lines_than_duckdb_may_hold_are_all_counted(bench):
    bench.write("a.csv", HEADER + ROW * 200 + "cut\n" * 30_000)
    assert bench.count().by("problem") == {None: 200, "malformed": 30_000}
    assert len(bench.rejected()) == 1000


def test_only_the_bad_file_is_touched_and_it_is_counted_once(bench):
    bench.write("a.csv", HEADER + ROW * 200 + 'cut\n2026-03-13,1,1,"open\n' + ROW)
    bench.write("b.csv", HEADER + '2026-03-13,1,1,"a\nb"\n')
    bench.write("c.jsonl", RECORD + "cut\n")
    bench.count(bench.files()[:1])
    bench.reader.count(bench.files())
    assert bench.by("file", "problem") == {
        ("0", None): 201,
        ("0", "malformed"): 2,
        ("1", None): 1,
        ("2", None): 1,
        ("2", "malformed"): 1,
    }
    assert len(bench.copies()) == 1


def test_a_bad_line_and_an_ambiguous_number_in_one_file(bench):
    bench.write("a.csv", "y;p;w\n" + "1;1;1\n" * 200 + "cut\n1;1;1.234\n1;1;2,5\n")
    bench.count(columns={"time": None, "weight": "w"})
    assert bench.by("problem") == {None: 202, "malformed": 1}
    assert bench.by("problem", of="coalesce(weight, 0)")[None] == 1436.5


def test_json_that_is_only_loosely_written_is_still_read(bench):
    loose = [
        RECORD.replace("}", ', "note": "a\tb"}'),
        RECORD.replace("}", ', "note": "\\ud83d\\ude00 \\ud83d"}'),
        RECORD.replace('"ts"', '" TS "'),
        "\x1e" + RECORD,
    ]
    bench.write("a.jsonl", "".join(loose))
    assert bench.count().by("day", "problem") == {("2026-03-13", None): 4}


def test_a_json_line_past_the_limit_is_named(bench):
    bench.write("a.jsonl", RECORD * 200 + "x" * (LONGEST_LINE + 1))
    with pytest.raises(SourceError, match="line 201, is longer"):
        bench.count()


def test_json_without_one_good_record_is_refused(bench):
    bench.write("a.jsonl", '{"ts": today}\n' * 3)
    with pytest.raises(SourceError, match=r"no JSON object that can be read \(line 1: not JSON"):
        bench.count()


@pytest.mark.parametrize("text", ["y,p\n1,1\ncut\n1,1\n", '{"y": 1, "p": 1}\ncut\n{"y": 1, "p": 1}\n'])
def test_a_sample_skips_bad_lines(bench, text):
    bench.write("a", text)
    names, rows = bench.sample()
    assert (sorted(names), rows) == (["p", "y"], [("1", "1")] * 2)


def test_a_long_field_survives_a_rewrite(bench):
    note = "é" * (LONGEST_LINE - 100)
    bench.write("a.csv", f'Title\n\n{HEADER}2026-03-13,1,1,"{note}"\n')
    assert bench.count().by("problem") == {None: 1}
