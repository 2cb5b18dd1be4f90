"""Derived columns in files."""

from datetime import date

import pandas as pd
import pytest

import baserate
from baserate.errors import UsageError

LOG = (
    "ts;d;t;age;zip;amount;y;p;out\n"
    '2026-03-13T23:30:00Z;13/03/2026;10:00;9;007;1.234;1;1;"[0.2, 0.8]"\n'
    '2026-03-13T10:00:00Z;01/03/2026;11:00;101;;2,5;0;1;"[0.6, 0.4]"\n'
)
BAND = "case when age >= 70 then '70+' else 'under 70' end"


@pytest.mark.parametrize(
    ("sql", "values"),
    [
        (f"{BAND} -- a comment", ["under 70", "70+"]),
        ("age // 10 * 10", ["0", "100"]),
        ("case when age < 70 then zip else coalesce(zip, age) end", ["007", "101"]),
        ("if(age < 70, amount, amount * 2)", ["1234.0", "5.0"]),
        ("hour(ts)", ["0", "11"]),
        ('"out[1]" > 0.5', ["true", "false"]),
        ("out->'$[0]'->>'$'", ["0.2", "0.6"]),
        ('Later || "pair[1]"', ["under 70007", None]),
    ],
)
def test_text_takes_the_type_of_its_use(bench, sql, values):
    bench.write("a.csv", LOG)
    derived = {"x": sql} | ({"later": BAND, "pair": "[d, zip::text]"} if "Later" in sql else {})
    bench.count(derived=derived, columns={"segments": ["x"]}, timezone="Europe/Paris")
    assert set(bench.by("actual", "segment_0")) == set(zip("10", values, strict=True))


def test_the_time_the_filter_and_the_view(bench):
    bench.write("a.csv", LOG)
    bench.write("b.csv", LOG)
    derived = {"at": "d || ' ' || t", "early": 'hour("at") < 11', "band": BAND}
    columns = {"time": "at", "score": "out[1]"}
    rows = bench.view(derived=derived, columns=columns, where="early").sql(
        'select day, band, "out[1]" from rows'
    )
    assert rows.fetchall() == [(date(2026, 3, 13), "under 70", 0.8)] * 2
    assert bench.reader.rows_by_day(bench.files()[0]) == {date(2026, 3, 13): 1}


@pytest.mark.parametrize(
    ("derived", "says"),
    [
        ({"x": "case when"}, "syntax error"),
        ({"x": "age, zip"}, "not one expression"),
        ({"x": "nosuch(age)"}, "nosuch does not exist"),
        ({"x": "agee > 1"}, 'no column "agee". Did you mean "age"'),
        ({"x": "d > 1"}, 'takes "d" for a number'),
        ({"x": "out[1]"}, "Put the whole path in double quotes"),
        ({"x": "cast(d as integer)"}, "use try_cast"),
        ({"x": "age - avg(age)"}, "no aggregate or window"),
        ({"x": "row_number() over ()"}, "no aggregate or window"),
        ({"x": "z", "z": "x"}, '"x" uses "z", which uses "x"'),
        ({"x": "x + 1"}, "from itself"),
        ({"Age": "1", "x": "2"}, 'has a column "age" already'),
    ],
)
def test_an_error_names_the_derived_column(bench, derived, says):
    bench.write("a.csv", LOG)
    with pytest.raises(UsageError, match=says) as refused:
        bench.count(derived=derived, columns={"segments": ["x"]})
    assert refused.value.key == f"derived.{next(iter(derived))}"


def test_the_other_columns_are_guessed_beside_a_derived_one():
    frame = pd.DataFrame({"label": [1, 0, 0, 0], "out": [[0.1, 0.9], [0.4, 0.6], [1, 0], [1, 0]]})
    report = baserate.evaluate(frame, predicted="said", derive={"said": '"out[1]" > 0.5'})
    assert report.to_dict()["sources"][0]["columns"]["actual"] == "label"
    with pytest.raises(UsageError, match=r"^derive, said: "):
        baserate.evaluate(frame, predicted="said", derive={"said": "nothing"})
