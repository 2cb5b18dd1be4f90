import csv
import io
import json

import pytest

from baserate.commands.sql import sql as sql_command
from baserate.errors import UsageError
from baserate.store.queries.explore import saved_queries
from support import COLUMNS, SOUND, Project, rows


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("stored"))
    project.log(
        "logs/a.csv", rows(1, SOUND, till="=1+1") + rows(1, (0, 0, 200, 4000), shop="b", till="x\x1b[2J")
    )
    (project.folder / "mine").mkdir()
    (project.folder / "mine/volume.sql").write_text(
        "-- Rows in a shop.\nselect sum(n) as n from pay_counts where shop = {{ shop | literal }}"
    )
    project.configure({"queries": "mine"}, columns=COLUMNS | {"segments": ["shop", "till"]})
    project.run(1)
    project.log("logs/late.csv", rows(1, (0, 0, 0, 1), shop="b", till="x\x1b[2J"))
    project.run(1)
    return project


@pytest.fixture
def ask(stored, capsys):
    def answer(query, form="json", *values, listing=False):
        sql_command(query, stored.config_path, form, listing, list(values))
        printed = capsys.readouterr().out
        return json.loads(printed) if form == "json" else printed

    return answer


FIRST_ROWS = {
    "accuracy_vs_baseline": {"model": "m", "n": 4701, "baseline_accuracy": 4451 / 4701},
    "confusion_matrix": {"actual": "0", "predicted": "0", "n": 4447},
    "crossed_segments": {"shop": "b", "recall": 0},
    "open_findings": {"level": "alert"},
    "restated_days": {"n_before": 4700, "n_after": 4701},
    "trend": {"recall": 40 / 250},
    "worst_segments": {"value": "b", "class": "1", "cases": 200},
}


@pytest.mark.parametrize("name", saved_queries(None))
def test_each_saved_query_answers_its_question(ask, name):
    assert FIRST_ROWS[name].items() <= ask(name)[0].items()


def test_a_users_own_queries_are_listed_and_take_values(ask):
    assert "Rows in a shop." in ask(None, "table", listing=True)
    assert ask("volume", "json", "shop=a") == [{"n": 500}]
    with pytest.raises(UsageError, match="--set shop=VALUE"):
        ask("volume")


def test_a_saved_query_is_never_run_with_garbled_text(stored, ask):
    path = stored.folder / "mine/city.sql"
    path.write_bytes("select 'Москва' as city".encode("cp1251"))
    with pytest.raises(UsageError, match=r"city.sql is not UTF-8"):
        ask("city")
    path.write_bytes("select 'Москва' as city".encode("utf-16"))
    assert ask("city") == [{"city": "Москва"}]
    path.write_bytes("-- Москва\nselect 1 as n".encode("cp1251"))
    assert ask("city") == [{"n": 1}]


def test_text_stays_text_in_every_format(ask):
    query = "select distinct till, -1 as x, 'nan'::double as x from pay_counts order by 1"
    assert ask(query)[0] == {"till": "=1+1", "x": -1, "x_1": None}
    assert list(csv.reader(io.StringIO(ask(query, "csv"))))[1][:2] == ["'=1+1", "-1"]
    assert "\x1b" not in ask(query, "table")


@pytest.mark.parametrize(
    "query", ["delete from kept.days", "drop view runs", "copy runs to 'baserate.duckdb'"]
)
def test_it_only_reads(ask, query):
    with pytest.raises(UsageError, match="only reads"):
        ask(query)


def test_a_saved_query_is_for_the_first_source_unless_told(demo):
    first, told = (
        demo.cli("sql", "accuracy_vs_baseline", *flags) for flags in ([], ["--set", "source=moderation"])
    )
    assert "fraud-v1" in first.stdout and "This is for payments" in first.stderr
    assert "moderation" in told.stdout and not told.stderr
    assert "say which source" in demo.cli("sql", "-c", "baserate.duckdb", "trend", code=2).stderr


@pytest.mark.parametrize(("is_terminal", "shown"), [(True, "x\\x1b[2J\\x9b"), (False, "x\x1b[2J\x9b")])
def test_csv_cannot_drive_a_terminal_and_is_exact_in_a_pipe(ask, monkeypatch, is_terminal, shown):
    monkeypatch.setattr("sys.stdout.isatty", lambda: is_terminal)
    assert ask("select max(till) || chr(155) as till from pay_counts", "csv") == f"till\n{shown}\n"
