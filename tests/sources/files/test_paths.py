"""Paths into lists, structs, maps and JSON text."""

import json

import numpy as np
import pandas as pd
import pytest

import baserate
from baserate.errors import UsageError
from baserate.sources.files.columns import cells
from baserate.sources.files.columns.expressions import Expression
from baserate.sources.paths import readings

DAY = "2026-03-13"


def csv(**columns):
    return pd.DataFrame({"ts": DAY, "y": "a"} | columns).to_csv(index=False)


@pytest.mark.parametrize(
    ("cell", "path", "found"),
    [
        ("[0.1, 0.9]", "[1]", "0.9"),
        ('{"a/b": {"c.d": [true]}}', """.a/b["c.d"][0]""", "true"),
        (json.dumps({"content": json.dumps({"label": "é"})}), ".content.label", "é"),
        (json.dumps({"content": '```json\n{"label": "x"}\n```'}), ".content.label", "x"),
        (repr([{"label": 'it\'s, "x": [1]\xa0\\', "score": None}]), "[0].label", 'it\'s, "x": [1]\xa0\\'),
        (repr({0: np.float32(0.25), 1: np.float64(0.75)}), "[1]", "0.75"),
        (repr({"p": np.array([0.25, 0.75], "float32"), "ok": True}), ".p[1]", "0.75"),
        (str(np.array([[1e-9, 1.0], [2.0, 3.0]])), "[1][0]", "2.e+00"),
        (str(np.array([0.0, 1.0])), "[1]", "1"),
        (str(np.array(["a b", "c"])), "[0]", "a b"),
        (repr({"type": 1, "size": None, "values": np.array([0.25, 0.75])}), "[1]", "0.75"),
        ('{"type": 0, "indices": [1, 5], "values": [0.25, 0.75]}', "[1]", None),
        (str(np.arange(2000)), "[4]", None),
        ("[('a', 0.1), ('b', 0.9)]", "[1]", None),
        ("(2,[1],[1.0])", "[1]", None),
        ("[New York, Paris]", "[1]", None),
        ('{"a": "cut', ".a", None),
        ("5", "[0]", None),
    ],
)
def test_cells_as_tools_write_them(bench, cell, path, found):
    value = cells.follow(Expression("c"), readings(f"c{path}")[-1].steps)
    assert bench.db.execute(f"select {value.sql} from (select ? as c)", [cell]).fetchall() == [(found,)]


def test_one_path_fits_every_format(bench):
    bench.write("a.csv", csv(out=['{"top": [{"p": "csv"}]}']))
    bench.write("b.csv", csv(out=['{"top": [{"p": "csv"}]}']))
    bench.write("c.jsonl", json.dumps({"ts": DAY, "y": "a", "out": {"top": [{"p": "json"}]}}) + "\nbad\n")
    start = f"select '{DAY}' as ts, 'a' as y"
    bench.parquet("d.parquet", f"{start}, {{top: [{{p: 'struct'}}]}} as out")
    bench.parquet("e.parquet", f"""{start}, map {{'top': ['{{"p": "map"}}']}} as out""")
    bench.write("f.csv", csv(**{"out": ["[]"], "out.top[0].p": "own"}))
    found = bench.count(columns={"predicted": "OUT.top[0].p"}).by("file", "predicted")
    assert sorted(filter(all, found)) == list(
        zip("012345", ["csv", "csv", "json", "struct", "map", "own"], strict=True)
    )


def test_a_spark_vector_is_a_list_unless_it_is_sparse(bench):
    vectors = "[{type: 1, values: [0.2, 0.8]}, {type: 0, values: [0.2, 0.8]}]"
    bench.parquet("a.parquet", f"select '{DAY}' as ts, 1 as y, unnest({vectors}) as \".p\"")
    assert bench.count(columns={"predicted": ".p[1]"}).by("predicted") == {"0.8": 1, None: 1}


def test_the_cells_of_a_dataframe(bench):
    held = [[0, "list"], {1: "dict"}, np.arange(2000), np.array([0, 0.7], "float32"), "[0, 5]", None]
    frame = pd.DataFrame({"ts": DAY, "y": "a", "p": held}, index=range(6, 0, -1))
    found = bench.count(frame, columns={"predicted": "p[1]"}).by("predicted")
    assert set(found) == {"list", "dict", "1", "0.7", "5", None}


@pytest.mark.parametrize("held", [np.array, lambda values: {"type": 1, "values": np.array(values)}])
def test_a_vector_of_two_is_guessed_to_hold_the_score(held):
    vectors = [held([1 - score, score]) for score in (0.9, 0.6, 0.2, 0.0)]
    frame = pd.DataFrame({"label": [1, 0, 0, 0], "probability": vectors, "prediction": [1, 1, 0, 0]})
    assert baserate.evaluate(frame).to_dict()["sources"][0]["columns"]["score"] == "probability[1]"


def test_a_row_where_it_finds_nothing_is_rejected(bench):
    bench.write("a.csv", csv(p=['{"a": 1, "t": "13/03/2026"}', '{"t": "01/03/2026"}', "oops"]))
    bench.count(columns={"predicted": "p.a", "time": "p.t"})
    assert bench.rejected() == [(3, "no usable prediction", ""), (4, "no usable time", "")]


@pytest.mark.parametrize(
    ("path", "says"),
    [
        ("p.out[0].lable", r'"p.out\[0\]" has no "lable". Did you mean "label"'),
        ("p.out[1]", r'holds lists of up to 1 item. They count from 0, to "p.out\[0\]"'),
        ("p[0]", 'The keys are "out"'),
        ("y.z", '"y" holds "a", which cannot be read as a list or as JSON'),
        ("p.out[-1]", "count up from 0"),
    ],
)
def test_a_path_that_finds_nothing_says_what_is_there(bench, path, says):
    bench.write("a.csv", csv(p=["{'out': [{'label': 1}]}"]))
    with pytest.raises(UsageError, match=says) as refused:
        bench.count(columns={"predicted": path})
    assert refused.value.key == "columns.predicted"


def test_a_path_that_once_found_something_may_be_empty(bench):
    columns = {"actual": "p.truth", "predicted": "y"}
    bench.write("a.csv", csv(p=['{"truth": "a"}']))
    bench.count(columns=columns)
    bench.write("a.csv", csv(p=['{"other": 1}']))
    assert bench.count(columns=columns).by("actual") == {None: 1}
    assert "finds nothing" in bench.notes[0]
