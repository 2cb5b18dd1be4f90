import gzip
import io
import zipfile

import pandas as pd
import pytest

from baserate.errors import SourceError, UsageError
from baserate.sources.files.listing.search import find_files

FRAME = pd.DataFrame({"ts": "2026-03-13", "y": [1, 0], "p": 1})
CSV = FRAME.to_csv(index=False)


def zipped(*members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members:
            archive.writestr(name, content)
    return buffer.getvalue()


def saved(write):
    write(buffer := io.BytesIO())
    return buffer.getvalue()


def test_a_zip_is_read_as_a_folder_is(bench):
    logs = {
        "city=Bern/a.csv": CSV,
        "b.csv.gz": gzip.compress(CSV.encode("utf-16")),
        "c.json": FRAME.to_json(orient="records"),
        "d.parquet": saved(FRAME.to_parquet),
        "e.xlsx": saved(FRAME.to_excel),
        "f.feather": saved(FRAME.to_feather),
    }
    others = {
        "sub/": "",
        "__MACOSX/._a.csv": b"\0\5",
        "README.md": "Hi",
        "summary.json": '{"schema":1,"date":',
    }
    bench.write("all.zip", zipped(*logs.items(), *others.items()))
    assert bench.count(columns={"segments": ["city"]}).by("segment_0") == {"Bern": 2, None: 10}
    assert "in logs/all.zip were read as one log" in bench.notes[0]
    assert bench.rows_view() is None


def test_a_rejected_row_names_its_member_which_is_unpacked_once(bench):
    bench.write("a.zip", zipped(("log.csv", CSV + "soon,1,1\n")))
    bench.sample()
    [row] = bench.count().reader.rejected((), ())
    assert (row.file, row.line) == (str(bench.folder / "logs/a.zip/log.csv"), 4)
    assert len(bench.copies()) == 1


@pytest.mark.filterwarnings("ignore:Duplicate name")
def test_no_name_leads_out_of_the_archive_or_hides_another(bench):
    bench.write("a.zip", zipped(*((name, CSV) for name in ("../x.csv", "/x.csv", "x.csv", "x.csv", "d\\y"))))
    assert {file.path.parent.name for file in bench.files()} == {"a.zip", "d"}
    assert bench.count().by("actual") == {"1": 5, "0": 5}


def test_of_unlike_members_one_must_be_named(bench):
    bench.write("a.zip", zipped(("d/test.csv", "id,p\n1,1\n"), ("d/train.csv", CSV)))
    with pytest.raises(SourceError, match=r"have different columns.* logs/a.zip/d/train.csv$"):
        bench.sample()
    with pytest.raises(UsageError, match=r"a.zip/d/test.csv has no column.*only one file"):
        bench.count()
    for path in ("logs/a.zip/d/train.csv", "logs/a.zip/*/tr*"):
        assert bench.count(path=path).by("actual") == {"1": 1, "0": 1}


def test_a_member_that_was_also_unpacked_is_read_once(bench):
    bench.write("a.zip", zipped(("x.csv", CSV), ("y.csv", CSV)))
    bench.write("logs/a/x.csv", CSV)
    bench.write("logs/a/y.csv", CSV.replace("0,1", "1,1"))
    files, [note] = find_files([bench.folder / "logs"], bench.folder)
    assert len(files) == 3
    assert "a.zip/x.csv" in note


def with_byte(place, value):
    """An archive with one byte of its directory's entry changed."""
    content = bytearray(zipped(("x.csv", CSV)))
    content[content.index(b"PK\1\2") + place] = value
    return bytes(content)


@pytest.mark.parametrize(
    ("content", "says"),
    [
        (zipped(), " is a zip archive with no log"),
        (zipped(("README", "Hi")), " is a zip archive with no log"),
        (zipped(("x.csv", CSV))[:-30], " is a zip archive .* cut short"),
        (zipped(("x.zip", zipped(("x.csv", CSV)))), "/x.zip is a zip archive inside another"),
        (zipped(("t/_delta_log/0.json", "{}")), " holds a Delta, Iceberg or Hudi table"),
        (with_byte(8, 1), "/x.csv is encrypted"),
        (with_byte(10, 9), "/x.csv is compressed by a method"),
        (with_byte(16, 0), "/x.csv is damaged"),
    ],
    ids=range(8),
)
def test_an_archive_that_cannot_be_read_is_named(bench, content, says):
    bench.write("a.zip", content)
    with pytest.raises(SourceError, match=f"^logs/a.zip{says}"):
        bench.count()
