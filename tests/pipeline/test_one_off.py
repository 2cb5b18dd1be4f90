"""What a one-off report takes from a log, and how it says so."""

import json
import shlex
from datetime import date

import numpy as np
import pandas as pd
import pytest

import baserate
from support import COLUMNS, SOUND, cells_of, of_kind, rows, slice_of

NAMED = {"actual": "truth", "predicted": "said"}


def source(report):
    return report.to_dict()["sources"][0]


def test_the_terminal_says_what_was_used_and_its_flags_can_be_pasted(project):
    log = pd.DataFrame([*rows(1, SOUND, "old"), *rows(1, SOUND, "new")]).rename(
        columns={"model": "Model Name"}
    )
    log.to_csv(project.folder / "log.csv", index=False)
    command = ["report", "log.csv", "--actual", "truth", "--predicted", "said", "--where", "shop <> '<b>'"]
    printed = project.cli(*command, env={"COLUMNS": "200"}).stdout
    assert "Used actual: truth · predicted: said · where: shop <> '<b>' · positive class: “1”" in printed
    page = (project.folder / "report.html").read_text(encoding="utf-8")
    assert "<dt>predicted</dt> <dd><code>said</code>" in page and "&lt;b&gt;" in page and "--model" in page
    flags = shlex.split(printed.partition("Try: ")[2].splitlines()[0])
    [found] = json.loads(project.cli(*command, *flags, "--json", "-").stdout)["sources"]
    assert (found["columns"], found["where"]) == (NAMED | {"model": "Model Name"}, "shop <> '<b>'")


def test_a_column_that_is_used_in_any_way_is_not_mentioned():
    log = pd.DataFrame(rows(1, SOUND, count=2, pred_old=0))

    def mentioned(**options):
        found = of_kind(baserate.evaluate(log, **NAMED, **options), "skipped_input")
        return [each.details["flags"] for each in found]

    assert mentioned() == ["--model model", "--count count", "--predicted said --predicted pred_old"]
    assert mentioned(where="model = 'm'", weight="count", segment="pred_old") == []


def test_a_secret_in_the_filter_is_not_shown(project, monkeypatch):
    monkeypatch.setenv("TENANT_KEY", "open-sesame")
    project.log("logs/1.csv", rows(1, SOUND))
    project.configure(where="shop <> '${TENANT_KEY}'")
    found = source(project.run(1))
    assert (found["where"], found["columns"]) == (
        "shop <> '${TENANT_KEY}'",
        COLUMNS | {"segments": {"shop": "shop"}},
    )
    assert not any("sesame" in path.read_text(encoding="utf-8") for path in project.output(1, "").iterdir())


@pytest.mark.parametrize(
    ("log", "said"),
    [
        ({"user": range(40), "prediction": [0, 1] * 20}, 'columns are "user" and "prediction".*--labels'),
        (
            {"smoker": [0, 1] * 20, "tumour": ["B", "M"] * 20, "prediction": [0, 1] * 20},
            '"smoker" or "tumour"',
        ),
        ({"label": ["a", "b"] * 20, "score": 0.9}, 'If it is "label", name the truth too'),
        ({"y_true": [i / 7 for i in range(40)], "y_pred": 0.25}, "holds measurements"),
    ],
)
def test_a_question_offers_only_what_could_be_right(log, said):
    with pytest.raises(baserate.BaserateError, match=said):
        baserate.evaluate(pd.DataFrame(log))


def test_many_rows_left_out_as_duplicates_are_noted():
    log = pd.DataFrame(rows(1, SOUND)).assign(id=lambda log: log.index // 2)
    notes = of_kind(baserate.evaluate(log, **NAMED, model="model", id="id"), "skipped_input")
    assert f"{sum(SOUND) // 2:,} of {sum(SOUND):,} rows repeat an id" in notes[0].message


def test_what_numpy_saves(tmp_path):
    log = pd.DataFrame(rows(1, SOUND))[["truth", "said"]]
    np.savetxt(tmp_path / "a.csv", log, delimiter=",", header="y_true,y_pred", comments="")
    assert cells_of(baserate.evaluate(tmp_path / "a.csv")) == SOUND


def test_all_is_not_well_beside_a_count_that_is_not_used():
    log = pd.DataFrame({"y": [1, 0] * 100, "p": [1, 0] * 100, "count": [3, 5, 8, 1] * 50})
    headlines = [
        baserate.evaluate(log, actual="y", predicted="p", count=each).headline for each in (None, "count")
    ]
    assert headlines == ['No open alerts, but "count" may be a count of rows.', "All is well with model."]


def test_a_counted_table_needs_no_option():
    table = pd.DataFrame(rows(1, SOUND)).groupby(["truth", "said"]).size().rename("Freq").reset_index()
    table = table.rename(columns={"truth": "Reference", "said": "Prediction"})
    assert cells_of(baserate.evaluate(table)) == SOUND


@pytest.fixture
def apart(tmp_path):
    log = pd.DataFrame(rows(1, SOUND)).rename_axis("id")
    log[["said"]].rename(columns={"said": "target"}).to_csv(tmp_path / "submission.csv")
    truth = log[["truth"]].rename(columns={"truth": "target"}).assign(Usage="Public")
    truth[::-1].to_parquet(tmp_path / "solution.parquet", index=True)
    return tmp_path / "submission.csv", tmp_path / "solution.parquet"


@pytest.mark.parametrize("options", [{}, {"actual": "target", "predicted": "target"}])
def test_the_truth_is_joined_from_a_second_file(apart, options):
    report = baserate.evaluate(apart[0].parent, labels=apart[1], id="id", **options)
    assert (cells_of(report), source(report)["columns"]["actual"]) == (SOUND, "target")


def test_labels_need_an_id_and_are_never_written_over(apart, project):
    with pytest.raises(baserate.BaserateError, match=r"labels: name the column .* `id`"):
        baserate.evaluate(apart[0], labels=apart[1])
    with pytest.raises(baserate.BaserateError, match="Merge DataFrames"):
        baserate.evaluate(pd.read_csv(apart[0]), labels=apart[1], id="id")
    project.cli("report", apart[0], "--labels", apart[1], "--id", "id", "-o", apart[1], code=2)
    assert len(pd.read_parquet(apart[1])) == sum(SOUND)


def test_from_and_to_take_whole_local_days():
    times = ["2026-03-01T22:59:59Z", "2026-03-01T23:00:00Z", "2026-03-03T22:59:59Z", "2026-03-03T23:00:00Z"]
    log = pd.DataFrame({"time": times, "y": list("cabc"), "p": list("cabc")})
    report = baserate.evaluate(log, from_="2026-03-02", to=date(2026, 3, 3), timezone="Europe/Paris")
    assert [each["label"] for each in slice_of(report)["classes"]] == ["a", "b"]
    assert source(report)["rows"]["read"] == 2
    for options, said in [
        ({"from_": "2026-04-01"}, "Check the days"),
        ({"from_": "2026-03-03", "to": "2026-03-02"}, "Swap"),
        ({"to": "3 March"}, "YYYY-MM-DD"),
        ({"to": "2026-03-02", "actual": "y", "predicted": "p"}, "to: this needs each row's time"),
    ]:
        with pytest.raises(baserate.BaserateError, match=said):
            baserate.evaluate(log, **options)
