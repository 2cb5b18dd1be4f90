import json

import pandas as pd
import pytest

from baserate.errors import SourceError
from baserate.sources.files.formats.json import json_documents

FRAME = pd.DataFrame(
    {
        "ts": pd.to_datetime(["2026-03-13", "2026-03-14", None]),
        "y": pd.array([2**60 + 1, None, 0], dtype="Int64"),
        "p": ["07", "é", "0"],
        "probs": [[0.1, 0.9]] * 3,
    },
    index=[7, 3, 5],
)
RECORDS = json.loads(FRAME.to_json(orient="records", date_format="iso"))
LISTS = {name: [record[name] for record in RECORDS] for name in FRAME}
SAVED = {
    **{
        orient: FRAME.to_json(orient=orient, date_format="iso")
        for orient in ("columns", "index", "split", "table")
    },
    "indented": FRAME.to_json(indent=2, date_format="iso").encode("utf-16"),
    "lists": json.dumps({"model": "m", "classes": ["a", "b"], **LISTS}),
    "beside": json.dumps(
        {"model": "m", "date": 1, "version": 2, "log": [{"a": 1, "b": 2}] * 9, "x": RECORDS}
    ),
    "deep": json.dumps({"meta": {"n": 3}, "result": {"rows": RECORDS}}, ensure_ascii=False).encode("cp1252"),
    "fenced": f"```json\n// export\n{json.dumps(LISTS)}\n```\n",
    "header and arrays": json.dumps([list(LISTS), *zip(*LISTS.values(), strict=True)]),
}


@pytest.mark.parametrize("how", SAVED)
def test_every_layout_counts_the_same(bench, how):
    bench.write("log", SAVED[how])
    assert {"ts", "y", "p"} <= set(bench.sample()[0])
    assert set(bench.count().by("day", "actual", "predicted")) == {
        ("2026-03-13", str(2**60 + 1), "07"),
        ("2026-03-14", None, "é"),
        (None, "0", "0"),
    }
    assert bench.rejected() == [(3, "no usable time", "")]
    assert bench.rows_view() is None


def test_the_index_is_a_column(bench):
    bench.write("a.json", FRAME[:2].set_index("ts").to_json(date_format="iso"))
    assert set(bench.count(columns={"time": "index"}).by("day")) == {"2026-03-13", "2026-03-14"}


def test_a_log_of_one_record_or_of_none_is_no_other_table(bench):
    bench.write("a.jsonl", json.dumps(RECORDS[0] | {"top": [{"p": "a", "s": 1}, {"p": "b", "s": 0}]}))
    for orient in ("columns", "split", "table"):
        bench.write(f"{orient}.json", FRAME[:0].to_json(orient=orient, date_format="iso"))
    bench.write("beside.json", '{"model": "m", "data": []}')
    assert bench.count().by("predicted") == {"07": 1}


def test_of_two_fitting_tables_one_must_be_named(bench):
    bench.write("a.json", json.dumps({"train": LISTS, "test": RECORDS[:2]}))
    with pytest.raises(SourceError, match=r'several tables .* "train" \(3 rows .* "test" .* `sheet`'):
        bench.count()
    assert bench.count(sheet="test").by("predicted") == {"07": 1, "é": 1}


@pytest.mark.parametrize(
    ("content", "says"),
    [
        (FRAME.to_json(orient="values", date_format="iso"), "has no header"),
        (SAVED["split"][:-9], "is cut short"),
        (SAVED["split"].replace('"07",', ""), "row 1 does not have 4 values"),
        (json.dumps({"y": [1, 0, 1], "p": [1, 0]}), "the same length"),
        (json.dumps({"model": "m", "data": RECORDS * 99}), "over 9,000 characters"),
    ],
    ids=range(5),
)
def test_a_document_that_cannot_be_read_is_named(bench, monkeypatch, content, says):
    monkeypatch.setattr(json_documents, "LONGEST_DOCUMENT", 9000)
    bench.write("a.json", content)
    with pytest.raises(SourceError, match=f"^logs/a.json .*{says}"):
        bench.count()


def test_a_document_that_starts_with_its_records_may_be_of_any_size(bench, monkeypatch):
    monkeypatch.setattr(json_documents, "LONGEST_DOCUMENT", 100)
    bench.write(
        "a.json", json.dumps({"data": [{"ts": "2026-03-13", "y": 1, "p": 1}] * 30, "other": [{"y": 0}]})
    )
    assert bench.count().by("actual") == {"1": 30}
