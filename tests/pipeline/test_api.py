import json

import pandas as pd
import pytest

import baserate
from support import BLIND, SOUND, cells_of, day, rows


def test_the_public_names():
    assert baserate.__all__ == ["BaserateError", "Finding", "Report", "evaluate", "run"]
    assert all(getattr(baserate, name) for name in baserate.__all__)


def test_a_frame_and_its_file_give_one_report(project):
    records = rows(1, SOUND, "a") + rows(2, BLIND, "b")
    options = {"actual": "truth", "predicted": "said", "model": "model", "time": "at", "segment": ["shop"]}
    report = baserate.evaluate(pd.DataFrame(records), **options)
    assert report.to_dict() == baserate.evaluate(project.log("model.csv", records), **options).to_dict()
    assert json.loads(json.dumps(report.to_dict(), allow_nan=False))["date"] == str(day(2))
    frame = report.to_frame()
    assert frame[["model", "period", "recall"]].head(2).values.tolist() == [
        ["a", "window", 0.8],
        ["b", "window", 0],
    ]
    assert getattr(report.findings[0], "class") == "1"
    assert report._repr_html_().startswith("<iframe") and "finds no" in repr(report)


def test_usual_column_names_are_found_only_when_there_is_no_doubt():
    log = pd.DataFrame({"y_true": [1, 0], "y_pred": [1, 1]})
    assert cells_of(baserate.evaluate(log)) == (1, 1, 0, 0)
    with pytest.raises(baserate.BaserateError, match=r'actual: it is not clear.*"y_true" or "gold"'):
        baserate.evaluate(log.assign(gold=1))


def test_run_raises_after_reporting_the_other_sources(project):
    project.log("logs/a.csv", rows(1, SOUND))
    project.configure()
    settings = json.loads(project.config_path.read_text())
    settings["sources"]["gone"] = settings["sources"]["pay"] | {"path": "nowhere.csv"}
    project.config_path.write_text(json.dumps(settings))
    with pytest.raises(baserate.BaserateError, match=r"sources\.gone\.path: no file matches nowhere\.csv"):
        baserate.run(project.config_path, date=day(1))
    assert project.days() == {1: 500}
    assert "gone could not be counted" in project.output(1, "report.html").read_text()


def test_latest_is_the_newest_night_and_the_index_lists_them_all(project):
    project.log("logs/a.csv", rows(1, SOUND) + rows(2, (0, 0, 200, 4000)))
    project.configure()
    project.run(2)
    project.run(1)
    out = project.folder / "out"
    assert project.is_latest(2)
    index = (out / "index.html").read_text()
    assert (
        index.index("misses most") < index.index(f'href="{day(1)}/report.html"') < index.index("All is well")
    )


def test_one_column_as_truth_and_answer_is_pointed_out():
    report = baserate.evaluate(pd.DataFrame({"y": [0, 1] * 20}), actual="y", predicted="y")
    assert "both the truth and the prediction" in report.findings[0].message


def test_goals_for_groups_need_no_config(project):
    log = pd.DataFrame(rows(1, SOUND, shop="a") + rows(1, (20, 4, 30, 446), shop="b"))
    limits = {"segment_goals": {"shop": {"recall": 0.7}}, "max_gap": {"shop": {"recall": 0.1}}}
    report = baserate.evaluate(log, actual="truth", predicted="said", segment="shop", **limits)
    wanted = [(each.kind, each.value) for each in report.findings if each.level == "alert"]
    assert wanted == [("goal_missed", "b"), ("group_gap", None)]

    log.to_csv(project.folder / "log.csv", index=False)
    flags = ["report", "log.csv", "--actual=truth", "--predicted=said", "--segment=shop", "--json=-"]
    done = project.cli(*flags, "--segment-goals", "shop.recall=0.7", "--max-gap", "shop.recall=0.1")
    assert [
        (f["kind"], f["value"]) for f in json.loads(done.stdout)["findings"] if f["level"] == "alert"
    ] == wanted
    for flag, value, said in [
        ("--goal", "recal=0.8", 'Did you mean "recall"'),
        ("--goal", "recall=80", "share of 1"),
        ("--max-gap", "recall=0.1", "names no segment"),
        ("--segment-goals", "shops.recall=0.7", 'Did you mean "shop"'),
        ("--costs", "fp=1", "`fn` is required"),
    ]:
        error = " ".join(project.cli(*flags, flag, value, code=2).stderr.split())
        assert f"{flag}: " in error and said in error
