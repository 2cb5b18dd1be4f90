"""Two stray quotes swallow no rows, and a quoted value with line breaks stays one value."""

import csv
import gzip
import io
import random

import pytest

from baserate.errors import SourceError
from sources.files.bench import NO_TIME


def log(texts, rows=1000, delimiter=",", place=0):
    """A log that quotes nothing. `texts` are by line."""
    lines = [["y", "p"], *([str(n % 2), str(n // 2 % 2)] for n in range(rows))]
    for line, fields in enumerate(lines, 1):
        fields.insert(place, texts.get(line, "fine" if line > 1 else "text"))
    return "".join(delimiter.join(fields) + "\n" for fields in lines)


@pytest.mark.parametrize("delimiter", ",\t;|")
@pytest.mark.parametrize("place", [0, 1, 2])
@pytest.mark.parametrize(("first", "last"), [(300, 700), (2, 3), (2, 1001), (500, 503)])
def test_the_rows_between_stray_quotes_are_counted(bench, delimiter, place, first, last):
    bench.write("a.csv", log({first: '"Great phone', last: 'screen is 6"'}, 1000, delimiter, place))
    assert bench.count(columns=NO_TIME).by("actual", "predicted") == {(y, p): 250 for y in "01" for p in "01"}
    assert f"quote on line {first:,} and the one on line {last:,}" in bench.notes[0]


@pytest.mark.parametrize(
    "save",
    [
        lambda text: gzip.compress(text.encode()),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace("\n", "\r\n"),
        lambda text: "Export\n\n" + text,
        lambda text: text.replace('6"', '6" '),
        lambda text: text.replace("fine", '""'),
        lambda text: text.replace("fine,0,0\n", "fine,0,0\n\n"),
        str.rstrip,
    ],
    ids=range(8),
)
def test_however_the_file_was_saved(bench, save):
    bench.write("a.csv", save(log({300: '"Great phone', 700: '6"', 800: '"Bad', 900: '5"'})))
    assert bench.count(columns=NO_TIME).by("actual") == {"0": 500, "1": 500}
    assert "1 more pair" in bench.notes[0]


def test_in_the_middle_of_a_large_file(bench):
    bench.write("a.csv", log({150_000: '"Great phone', 190_000: '6"'}, 300_000))
    assert bench.count(columns=NO_TIME).by("actual") == {"0": 150_000, "1": 150_000}


def test_a_malformed_line_between_them_keeps_its_number(bench):
    bench.write("a.csv", log({300: '"Great phone', 400: "a, b", 700: '6"'}))
    assert bench.count(columns=NO_TIME).by("problem") == {None: 999, "malformed": 1}
    assert bench.rejected() == [(400, "a malformed line", "fields: 4, in the header: 3")]


def test_in_different_columns(bench):
    bench.write("a.csv", 'a,y,p,b\n"x,1,1,x\n' + "x,1,1,x\n" * 3 + 'x,1,1,x"\n')
    assert bench.count(columns=NO_TIME).by("problem") == {None: 5}


def test_in_a_label_file(bench):
    bench.write("a.csv", "ts,id,p\n" + "".join(f"2026-03-13,{n},1\n" for n in range(200)))
    notes = {150: '"sure', 153: 'is 6"'}
    bench.write("labels/a.csv", "id,y,note\n" + "".join(f"{n},1,{notes.get(n, 'ok')}\n" for n in range(200)))
    labels = {"path": bench.folder / "labels", "id": "id", "actual": "y"}
    assert bench.count(columns={"id": "id", "actual": None}, labels=labels).by("actual") == {"1": 200}


def test_the_rows_view_does_not_show_what_duckdb_would_swallow(bench):
    bench.write("a.csv", log({300: '"Great phone', 700: '6"'}))
    assert bench.count(columns=NO_TIME).rows_view() is None


def test_where_it_is_unclear_the_quote_and_its_line_are_named(bench):
    bench.write("a.csv", log({300: '"Great, cheap phone', 700: '6"'}))
    with pytest.raises(SourceError, match=r"^logs/a.csv, line 300, opens a quote that closes on line 700"):
        bench.count(columns=NO_TIME)


@pytest.mark.parametrize("place", [0, 1, 2])
def test_prose_with_commas_and_line_breaks_is_read_in_place(bench, place):
    draw, file = random.Random(1), io.StringIO()
    words = ["good", "bad,", "well,", "1,000,000", "1, 0, 1", '6"', "\n", "\n", "\n\n"]
    rows = [["y", "p"], *([n % 2, n // 2 % 2] for n in range(20_000))]
    for n, row in enumerate(rows):
        row.insert(place, " ".join(draw.choices(words, k=draw.randrange(1, 16))) if n else "text")
    csv.writer(file, lineterminator="\n").writerows(rows)
    bench.write("a.csv", file.getvalue())
    assert bench.count(columns=NO_TIME).by("actual") == {"0": 10_000, "1": 10_000}
    assert (bench.notes, bench.copies()) == ([], [])


def test_with_tabs_the_number_of_fields_is_enough(bench):
    bench.write("a.tsv", 'text\ty\tp\n"Great\ta\tb\nfine\tc\td\n6"\te\tf\n')
    assert bench.count(columns=NO_TIME).by("actual") == {"a": 1, "c": 1, "e": 1}
