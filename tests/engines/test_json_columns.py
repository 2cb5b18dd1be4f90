"""A JSON column is read as the string, number or null that it holds, and a path reaches into it."""

import pytest

from engines.nights import Nights

SERVER = pytest.mark.engines


@pytest.mark.parametrize(
    ("engine", "kind"),
    [
        ("duckdb", "json"),
        pytest.param("postgresql", "json", marks=SERVER),
        pytest.param("postgresql", "jsonb", marks=SERVER),
        pytest.param("mysql", "json", marks=SERVER),
    ],
    indirect=["engine"],
)
def test_json_values_lose_their_quotes(engine, kind, tmp_path):
    labels = ['"spam"', '"ham"', '"ham"', '"h\\u0061m"', "null"]
    if engine.name == "mysql":
        labels = [label.replace("\\", "\\\\") for label in labels]
    rows = ", ".join(
        f"""('"id-{i}"', '"2026-03-01"', '{y}', '"ham"', '0.25')""" for i, y in enumerate(labels)
    )
    columns = {"id": "id", "time": "ts", "actual": "y", "predicted": "p", "score": "s"}
    engine.execute(
        f"create table in_{kind} ({', '.join(f'{name} {kind}' for name in columns.values())})",
        f"insert into in_{kind} values {rows}",
    )
    nights = Nights(tmp_path, url=engine.url, table=f"in_{kind}", columns=columns, positive="spam")
    rows = nights.run(1)["sources"][0]["rows"]
    assert (rows["counted"], rows["unlabelled"], rows["rejected"]) == (4, 1, 0)
    assert (nights.by_day("fn"), nights.by_day("tn")) == ({1: 1}, {1: 3})


@pytest.mark.parametrize(
    ("engine", "scores", "answer"),
    [
        ("duckdb", "[0.2, 0.8]", "{'a': map {'b': 'x'}}"),
        pytest.param("postgresql", "array[0.2, 0.8]", """cast('{"a": {"b": "x"}}' as jsonb)""", marks=SERVER),
        pytest.param(
            "postgresql", "to_json('[0.2, 0.8]'::text)", """'{"a": {"b": "x"}}'::json""", marks=SERVER
        ),
        pytest.param(
            "mysql", "json_array(0.2, 0.8)", "json_object('a', json_object('b', 'x'))", marks=SERVER
        ),
        pytest.param(
            "trino",
            "array[0.2e0, 0.8e0]",
            "cast(row(map(array['b'], array['x'])) as row(a map(varchar, varchar)))",
            marks=SERVER,
        ),
    ],
    indirect=["engine"],
)
def test_paths_enter_the_engines_own_types(engine, scores, answer, tmp_path):
    engine.execute("select 1")
    query = f"select date '2026-03-01' as ts, {scores} as s, {answer} as r"
    columns = {"time": "ts", "actual": "r.a.b", "score": "s[1]"}
    nights = Nights(tmp_path, url=engine.url, query=query, columns=columns, positive="x", classes=["x", "y"])
    nights.run(1)
    assert nights.by_day("tp") == {1: 1}
