import bz2
import gzip
import lzma
import os
import tarfile

import pytest
import zstandard

from baserate.count.limits import LONGEST_LINE
from baserate.errors import SourceError, UsageError
from baserate.sources.files.content.compression import first_bytes

CLEAN = "ts,city,y,p\n2026-03-13,Zürich,1,1\n2026-03-13,Zürich,0,1\n2026-03-14,Bern,0,0\n"
CITY = {"segments": ["city"]}
WANT = {
    ("2026-03-13", "Zürich", "1", "1"): 1,
    ("2026-03-13", "Zürich", "0", "1"): 1,
    ("2026-03-14", "Bern", "0", "0"): 1,
}
HEADER, FIRST, SECOND, THIRD = CLEAN.splitlines(keepends=True)
SAVED = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "pipes": CLEAN.replace(",", "|"),
    "bom and crlf": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "old mac": CLEAN.replace("\n", "\r"),
    "mixed ends": CLEAN.replace("\n", "\r\n", 2),
    "windows-1252": CLEAN.encode("cp1252"),
    "utf-16": CLEAN.encode("utf-16"),
    "utf-16 unmarked": CLEAN.encode("utf-16-be"),
    "gzip": gzip.compress(CLEAN.encode()),
    "zstd in frames": zstandard.compress(CLEAN[:20].encode()) + zstandard.compress(CLEAN[20:].encode()),
    "bzip2": bz2.compress(CLEAN.encode()),
    "xz": lzma.compress(CLEAN.encode("cp1252")),
    "utf-32": CLEAN.encode("utf-32"),
    "padded with nuls": b"\0" * 64 + CLEAN.replace("Bern", "Bern\0\0").encode(),
    "gzip padded with zeros": gzip.compress(CLEAN.encode()) + bytes(600),
    "zstd after a skippable frame": b"\x50\x2a\x4d\x18\1\0\0\0x" + zstandard.compress(CLEAN.encode()),
    "titles": 'Model "export\nMarch, final\n\n' + CLEAN,
    "padded titles": "Export,,,\nModel,v2,,\n,,,\n" + CLEAN,
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "blank rows": HEADER + "\n" + FIRST + "  \n" + SECOND + THIRD + ",,,\n,\n",
    "bare separators": CLEAN + ",,,\n",
    "header again": HEADER + FIRST + HEADER.upper() + SECOND + THIRD,
    "joined with marks": (HEADER + FIRST).encode("utf-8-sig") + (HEADER + SECOND + THIRD).encode("utf-8-sig"),
    "joined in another order": HEADER + FIRST + "ts,city,p,y\n2026-03-13,Zürich,1,0\n" + THIRD,
    "header respelled": " TS,City , Y,P\n" + FIRST + SECOND + THIRD,
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "trailing separator in the header": CLEAN.replace("\n", ",\n", 1),
    "totals": CLEAN + "Total,,1,2\n",
    "fenced": "```csv\n" + CLEAN + "```\n",
    "same column twice": "ts,city,y,p,y\n" + "".join(f"{r[:-1]},{r[-4]}\n" for r in (FIRST, SECOND, THIRD)),
    "unused column twice": CLEAN.replace("\n", ",a,b\n").replace("a,b", "x,x", 1),
    "quoted breaks": CLEAN.replace("\n", ',"a\n""b"",c"\n').replace('"a\n""b"",c"', "note", 1),
    "spark quotes": CLEAN.replace("\n", ',"a \\"b\\", c"\n').replace('"a \\"b\\", c"', "note", 1),
    "spark quotes and breaks": CLEAN.replace("\n", ',"\\"a\\"\nb"\n').replace('"\\"a\\"\nb"', "note", 1),
    "spaces around quotes": CLEAN.replace(",Zürich,", ', "Zürich" ,'),
    "spaces around quotes under a title": "Export\n\n" + CLEAN.replace(",Zürich,", ', "Zürich" ,'),
    "unquoted tabs": CLEAN.replace(",", "\t").replace("\n", '\t"Hi" he said\n'),
}


@pytest.mark.parametrize("how", SAVED)
def test_a_file_counts_the_same_however_it_was_saved(bench, how):
    bench.write("log", SAVED[how])
    assert bench.count(columns=CITY).by("day", "segment_0", "actual", "predicted") == WANT


@pytest.mark.parametrize(
    ("name", "save"), [("a.csv.gz", bytes), ("a.csv", gzip.compress), ("a.xz", bz2.compress)]
)
def test_compression_is_told_by_content_and_not_by_name(bench, name, save):
    path = bench.write(name, save(CLEAN.encode() * 100))
    assert first_bytes(path) == (CLEAN.encode() * 100)[:4096]
    assert bench.count().by("actual") == {"1": 100, "0": 200}


def test_values_stay_as_spelled(bench):
    bench.write("a.csv", "y,p\n07,7\nF,NA\n1.0,none\n")
    assert set(bench.count(columns={"time": None}).by("actual", "predicted")) == {
        ("07", "7"),
        ("F", "NA"),
        ("1.0", "none"),
    }


def test_a_header_again_is_no_class_without_a_time(bench):
    bench.write("a.csv", "y,p\n" + "1,1\n" * 300 + "Y,P\n,\n0,1\n")
    assert bench.count(columns={"time": None}).by("actual") == {"1": 300, "0": 1}


def test_files_differ_and_keep_their_numbers(bench):
    bench.write("a.csv", CLEAN)
    bench.write("b.csv", "")
    bench.write("c.csv", "p;extra;Y;ts\n1;x;1;13 Mar 2026\n")
    bench.write("d.csv", HEADER)
    bench.write("e.csv", HEADER + FIRST + FIRST)
    bench.parquet("f.parquet", "select date '2026-03-13' as ts, true as y, 1.0::double as p")
    assert bench.count().by("file") == {"0": 3, "2": 1, "4": 2, "5": 1}
    assert bench.by("actual") == {"1": 4, "0": 2, "true": 1}
    assert bench.notes == ["Skipped logs/b.csv and logs/d.csv: no rows."]


def test_rejected_rows_have_their_true_lines(bench):
    lines = ["Title", "", "ts,y,p,note", '2026-03-13,1,1,"a', 'b"', "", "soon,1,1,", "2026-03-13,1, ,"]
    lines += ['2026-03-13,1,1,"open', "2026-03-13,1,timeout,", "2026-03-13,maybe,1,", "2026-03-13,1"]
    os.utime(bench.write("a.csv", "\r\n".join(lines)), (0, 0))
    assert bench.count().by("problem") == {None: 5, "malformed": 2}
    assert bench.rejected({"maybe", "timeout"}, {"timeout"}) == [
        (7, "no usable time", "soon"),
        (8, "no usable prediction", ""),
        (9, "a malformed line", "a quote is not closed"),
        (10, "a label outside `classes`", "timeout"),
        (11, "a label outside `classes`", "maybe"),
        (12, "a malformed line", "fields: 2, in the header: 4"),
    ]


def test_only_the_first_rejected_rows_are_listed(bench):
    for name in "ab":
        bench.write(f"{name}.csv", "ts,y,p\n" + "2026-03-13,1,\n2026-03-13\n" * 400)
    assert bench.count().by("problem") == {None: 800, "malformed": 800}
    assert [line for line, _, _ in bench.rejected()] == [*range(2, 802), *range(2, 202)]


def test_a_row_with_only_unused_columns_is_still_a_row(bench):
    bench.write("a.csv", "id,ts,y,p\n1,2026-03-13,1,1\n2,,,\n,,,\n")
    assert bench.count().by("day") == {"2026-03-13": 1, None: 1}


def test_a_used_column_twice_must_agree(bench):
    bench.write("a.csv", "ts,y,p,y\n" + "2026-03-13,1,1,1\n" * 500 + "2026-03-13,1,1,0\n")
    with pytest.raises(SourceError, match=r'more than one column "y" \(columns 2 and 4\)'):
        bench.count()


def test_a_missing_column_names_the_file_and_the_nearest(bench):
    bench.write("a.csv", "ts,is_fraud,p\n2026-03-13,1,1\n")
    with pytest.raises(
        UsageError, match=r'logs/a.csv has no column "is_fruad". Did you mean "is_fraud"'
    ) as caught:
        bench.count(columns={"actual": "is_fruad"})
    assert caught.value.key == "columns.actual"


def test_a_segment_may_be_missing_from_older_files(bench):
    bench.write("a.csv", "ts,y,p\n2026-03-12,1,1\n")
    bench.write("b.csv", CLEAN)
    assert bench.count(columns=CITY).by("segment_0") == {None: 1, "Zürich": 2, "Bern": 1}
    assert "a.csv" in bench.notes[0]
    assert bench.count(path="logs/a.csv", columns=CITY).by("segment_0") == {None: 1}
    with pytest.raises(UsageError, match="no column"):
        bench.count(columns={"segments": ["town"]})


def test_folders_give_only_the_columns_that_files_lack(bench):
    bench.write("logs/ts=2026-03-13/y=9/city=S%C3%A3o/[1]*.csv", "y,p\n1,1\n")
    bench.write("logs/ts=2026-03-14/y=9/city=__HIVE_DEFAULT_PARTITION__/a\\b.csv", "y,p\n0,1\n")
    assert set(bench.count(columns=CITY).by("day", "segment_0", "actual")) == {
        ("2026-03-13", "São", "1"),
        ("2026-03-14", None, "0"),
    }


@pytest.mark.parametrize(
    ("content", "says"),
    [
        (
            gzip.compress((CLEAN + "".join(f"2026-03-13,{i},1,1\n" for i in range(30_000))).encode())[:-900],
            "cut short",
        ),
        (zstandard.compress(CLEAN.encode())[:-3], "cut short"),
        (bz2.compress(CLEAN.encode())[:-3], "cut short"),
        (lzma.compress(CLEAN.encode())[:-3], "cut short"),
        (gzip.compress(tarfile.TarInfo("a.csv").tobuf() + CLEAN.encode()), "tar archive"),
        (b"PAR1 and then nothing", "cannot be read"),
        (b"PK\x03\x04 and then nothing", "workbook"),
        (b"SQLite format 3\0", "url"),
        (bytes(range(256)) * 9, "not CSV"),
        (CLEAN + FIRST * 300 + "x" * (LONGEST_LINE + 1), "line 305, is longer"),
    ],
    ids=range(10),
)
def test_what_cannot_be_read_is_named(bench, content, says):
    bench.write("a.csv", CLEAN)
    bench.write("b.csv", content)
    with pytest.raises(SourceError, match=f"^logs/b.csv.*{says}"):
        bench.count()


def test_names_that_are_not_utf8_are_read_and_spelled_out(bench):
    bench.write("logs/city=\udce9/caf\udce9.csv", "ts,y,p\n2026-03-13,1,1\nTotal,1,1\n")
    assert bench.count(columns=CITY).by("segment_0") == {"\\xe9": 1}
    assert "logs/city=\\xe9/caf\\xe9.csv" in bench.notes[0]
