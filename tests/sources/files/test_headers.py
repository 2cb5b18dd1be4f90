import pandas as pd
import pytest

from baserate.errors import SourceError
from sources.files.bench import NO_TIME

PAIRS = [("no", "no"), ("yes", "no"), ("no", "yes"), ("yes", "yes")] * 5


def lines(form):
    return "".join(form.format(i=i, y=y, p=p) + "\n" for i, (y, p) in enumerate(PAIRS, 1))


@pytest.mark.parametrize(
    "content",
    [
        "0,0,0.458\n1,0,0.2\n1,1,0.9\n",
        "0,1\n1,1\n0,0\n0,1\n",
        "1.0e+00 0.0e+00\n0.0e+00 0.0e+00\n",
        "2026-03-13T09:00:00Z,1,1\n",
        "yes,no\n" + lines("{y},{p}"),
        lines("img_{i}.png\t{y}\t{p}"),
        "zebra,no,0.5\n" + lines("{y},{p},0.{i}"),
    ],
    ids=range(7),
)
def test_a_file_without_a_header_is_told_so(bench, content):
    bench.write("a.csv", content)
    for read in (bench.count, bench.sample):
        with pytest.raises(SourceError, match=r"^logs/a.csv has no header. Line 1 .* names the columns"):
            read()


def test_a_sheet_without_a_header_is_told_so(bench):
    pd.DataFrame(PAIRS).to_excel(bench.write("a.xlsx", b""), header=False, index=False)
    with pytest.raises(SourceError, match="has no header"):
        bench.count()


@pytest.mark.parametrize(
    ("rows", "index"),
    [(PAIRS, False), ([(0, 1), (1, 0), (1, 1)], False), ([(0, 1), (1, 0)], True), ([(0, 1, 0.5)], False)],
)
def test_the_numbers_that_pandas_gives_are_a_header(bench, rows, index):
    bench.write("a.csv", pd.DataFrame(rows).to_csv(index=index))
    counted = bench.count(columns={"time": None, "actual": "0", "predicted": "1"}).by("actual", "predicted")
    assert sorted(counted.elements()) == sorted((str(y), str(p)) for y, p, *_ in rows)


@pytest.mark.parametrize("header", ["0,1,2,3", "truth,said,0.5,0.9", "file,said,0,1"])
def test_a_header_with_numbers_is_sampled(bench, header):
    bench.write("a.csv", header + "\n" + lines("{y},{p},0.{i},0.{i}"))
    names, rows = bench.sample()
    assert (names, len(rows)) == (header.split(","), 20)


@pytest.mark.parametrize(
    "content",
    [
        '"y"\t"p"\n' + lines('"{i}"\t"{y}"\t"{p}"'),
        '"y" "p" "note"\n' + lines('"{i}" "{y}" "{p}" "a, b"'),
        "y p\n" + lines("case{i} {y} {p}"),
        "id,y,p\n" + lines("{i},10{i},{y},{p}"),
        '"","y","p"\n' + lines('"{i}","{y}","{p}"'),
        "March,final\nid,y,p\n" + lines("{i},{y},{p}"),
        "y,p\n" + lines("{y},{p},"),
    ],
    ids=range(7),
)
def test_row_names_shift_no_column(bench, content):
    bench.write("a.txt", content)
    assert bench.count(columns=NO_TIME).by("actual", "predicted") == dict.fromkeys(PAIRS, 5)


@pytest.mark.parametrize("first", ["id", "ts"])
def test_an_unnamed_last_column_is_not_taken_for_row_names(bench, first):
    bench.write("a.csv", f"{first},y,p\n" + lines("{i},{y},{p},0.{i}"))
    assert bench.count(columns=NO_TIME).by("problem") == {"malformed": 20}
