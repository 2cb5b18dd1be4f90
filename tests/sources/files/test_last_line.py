"""A cut last line waits while its file is live, and a whole one counts without a line break."""

import gzip
import os

import pytest

from baserate.sources.files.formats.csv import last_line
from support import actionable

CSV = "ts,p,note,y\n" + "2026-03-13,legit,x,legit\n2026-03-13,fraud,x,fraud\n" * 100
START = "2026-03-13,legit,x,"
RECORD = '{"ts": "2026-03-13", "p": "legit", "y": "legit"}\n'
NOTE_LAST = "ts,p,y,note\n" + "2026-03-13,1,1,long\n" * 200
CUT = {
    "in a label": CSV + START + "leg",
    "in a character": (CSV + START + "é").encode()[:-1],
    "in a character of an unused column": (NOTE_LAST + "2026-03-13,1,1,正常").encode()[:-1],
    "with crlf": CSV.replace("\n", "\r\n") + START + "leg",
    "in utf-16": (CSV + START + "leg").encode("utf-16"),
}
WHOLE = {
    "a known label": CSV + START + "legit",
    "a new label": CSV + START + "unsure",
    "a quoted label": CSV + START + '"leg"',
    "a prefix that was seen": CSV.replace("x,fraud", "x,leg", 1) + START + "leg",
    "a prefix that was seen late": CSV[:-6] + "leg\n" + START + "leg",
    "an empty label": CSV + START,
    "a number": CSV.replace("legit\n", "0.53\n") + START + "0.5",
    "an unused column": NOTE_LAST + "2026-03-13,1,1,lo",
    "a value with line breaks": NOTE_LAST + '2026-03-13,1,1,"a\nb\nc"',
    "totals": CSV + START + "legit\nTotal,1,1,",
    "a dos end": CSV + START + "legit\n\x1a",
    "compressed": gzip.compress((CSV + START + "leg").encode()),
    "json": RECORD * 200 + RECORD.strip(),
    "json and a comment": RECORD * 201 + "// end",
    "a json array": "[\n" + ",".join([RECORD] * 201) + "]",
}


def is_unfinished(bench):
    [table] = bench.reader._log.tables.values()
    return table.is_unfinished


@pytest.mark.parametrize("how", CUT)
def test_a_cut_line_waits_and_after_a_day_is_malformed(bench, how):
    path = bench.write("a", CUT[how])
    line = 202
    assert bench.count().by("problem") == {None: 200}
    assert is_unfinished(bench)
    assert [note.partition(",")[0] for note in bench.notes] == [f"Line {line}"]
    os.utime(path, (0, path.stat().st_mtime - 90_000))
    assert bench.count().by("problem") == {None: 200, "malformed": 1}
    assert [row[:2] for row in bench.rejected()] == [(line, "a malformed line")]
    assert (is_unfinished(bench), bench.notes) == (False, [])


@pytest.mark.parametrize("how", WHOLE)
def test_a_whole_line_counts_without_a_line_break(bench, how):
    bench.write("a", WHOLE[how])
    assert bench.count().by("problem") == {None: 201}
    assert not is_unfinished(bench)


@pytest.mark.parametrize(
    "text",
    [CSV + "2026-03-13,leg", CSV + START + '"leg', RECORD * 200 + RECORD[:-5], RECORD * 200 + '{"y": "é'],
)
def test_a_line_that_is_cut_before_its_last_field_is_malformed(bench, text):
    bench.write("a", text.encode()[:-1])
    assert bench.count().by("problem") == {None: 200, "malformed": 1}


def test_a_cut_label_waits(bench):
    bench.write("a.csv", "ts,id,p\n2026-03-13,1,legit\n2026-03-13,2,legit\n")
    bench.write("labels/a.csv", "id,y\n1,legit\n2,leg")
    labels = {"path": bench.folder / "labels", "id": "id", "actual": "y"}
    assert bench.count(columns={"id": "id", "actual": None}, labels=labels).by("actual") == {
        "legit": 1,
        None: 1,
    }


def test_a_night_has_no_warning_for_it_and_the_next_counts_it(project):
    path = project.folder / "live.csv"
    path.write_text((CSV + START + "leg").replace("2026-03-13", "2025-06-01"))
    project.configure(path="live.csv", columns={"time": "ts", "actual": "y", "predicted": "p"})
    assert (actionable(project.run(1)), project.days()) == ([], {1: 200})
    path.write_text(path.read_text() + "it\n")
    project.run(1)
    assert project.days() == {1: 201}


def test_a_line_that_never_grows_is_rejected_in_the_end(project, monkeypatch):
    (project.folder / "live.csv").write_text((CSV + START + "leg").replace("2026-03-13", "2025-06-01"))
    project.configure(path="live.csv", columns={"time": "ts", "actual": "y", "predicted": "p"})
    project.run(1)
    monkeypatch.setattr(last_line, "_LIVE_SECONDS", -1)
    assert actionable(project.run(1)) == ["rejected_rows"]


def test_a_report_says_that_it_left_the_line_out(project):
    (project.folder / "a.csv").write_text(CSV + START + "leg")
    assert "Line 202" in project.cli("report", "a.csv", "--actual", "y", "--predicted", "p").stdout
