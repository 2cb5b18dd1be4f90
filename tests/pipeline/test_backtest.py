import json
from itertools import product

import numpy as np
import pandas as pd
import pytest

import baserate
from baserate.pipeline.backtest import backtest
from baserate.present.lines import backtest_lines
from judge.builder import assessed, each_night, found, matrix
from pipeline.daily_logs import COLUMNS, configured, counted, on
from support import Project, rows, slice_of


def told(findings):
    return [(each.id, each.status, each.since, each.message) for each in findings if each.level != "note"]


def test_the_backtest_says_what_the_nights_said(tmp_path):
    log = counted(
        [day for day in range(1, 21) if day != 19],
        lambda day, region: 0.4 if region == "east" and day == 15 else 0.85,
        lambda day: 4000 if day == 18 else 20_000,
    )
    config = configured(tmp_path, log, label_delay_days=1)
    nights = {on(day): baserate.run(config, date=on(day)).findings for day in range(16, 21)}
    replayed = backtest(config).nights
    assert list(replayed) == [on(day) for day in range(1, 21)]
    assert {night: told(replayed[night]) for night in nights} == {
        night: told(each) for night, each in nights.items()
    }
    new = [
        (night, each.kind)
        for night, found in nights.items()
        for each in found
        if each.is_actionable and each.status == "new"
    ]
    assert {(on(16), "regression"), (on(18), "volume_shift"), (on(19), "no_data")} <= set(new)


def test_the_backtest_applies_every_rule_that_needs_no_run(tmp_path):
    log = counted(range(1, 6), lambda _, region: 0.85 if region == "east" else 0.95)
    log = log.assign(s=1 - log["p"]).astype({"p": object, "y": object})
    log.loc[(log["ts"] == on(3)) & (log["y"] == 0) & (log["p"] == 1), "p"] = None
    log.loc[(log["ts"] == on(2)) & (log["y"] == 1), "y"] = "true"
    config = configured(tmp_path, log, columns={**COLUMNS, "score": "s"})
    run = {each.kind for each in baserate.run(config, date=on(5)).findings}
    replayed = backtest(config).nights
    assert {"inverted_scores", "rejected_rows", "weak_spot", "merged_labels"} <= run
    assert {each.kind for each in replayed[on(5)]} == run - {"merged_labels"}
    rejected = [night for night, found in replayed.items() for each in found if each.kind == "rejected_rows"]
    assert rejected == [on(3), on(4), on(5)]


def test_it_follows_todays_config_and_leaves_the_store_alone(tmp_path):
    log = counted(range(1, 13), lambda day, _: 0.7 if day > 10 else 0.85)
    baserate.run(configured(tmp_path, log), date=on(12))
    stored = (tmp_path / "baserate.duckdb").read_bytes()
    for least, alerts in ((0.1, True), (0.2, False)):
        found = backtest(configured(tmp_path, log, min_drop=least)).nights[on(12)]
        assert any(each.kind == "regression" for each in found) == alerts
    assert (tmp_path / "baserate.duckdb").read_bytes() == stored


def test_a_range_lists_its_nights_with_what_was_already_open(tmp_path):
    log = counted(range(1, 31), lambda day, _: 0.8 if 12 <= day < 20 else 0.95)
    baserate.run(config := configured(tmp_path, log), date=on(30))
    whole, part = backtest(config), backtest(config, on(15), on(25))
    assert {night: told(each) for night, each in part.nights.items()} == {
        on(day): told(whole.nights[on(day)]) for day in range(15, 26)
    }
    assert whole.emails["changes"] == [on(12), on(22)]
    assert part.emails == {
        "always": list(part.nights),
        "findings": [on(day) for day in range(15, 22)],
        "changes": [on(22)],
    }
    lines = list(backtest_lines(*part))
    assert lines[0] == f"{on(15)}  ongoing     m finds fewer “1” cases."
    assert "Nothing is open on 2025-03-25." in lines
    assert list(backtest_lines(*backtest(config, on(15), on(16))))[2:4] == [
        "Open on 2025-03-16:",
        "  alert    m finds fewer “1” cases.",
    ]
    assert lines[-1] == "`when: changes` would have sent 1 email (9% of nights)."
    with pytest.raises(baserate.BaserateError, match="within 1 Mar to 30 Mar 2025"):
        backtest(config, on(40))
    assert "Swap them" in Project(tmp_path).cli("backtest", "--from", on(9), "--to", on(8), code=2).stderr


@pytest.mark.parametrize("rows_at_once", [1, 10**6])
def test_nights_that_are_measured_together_say_what_each_says_alone(monkeypatch, rows_at_once):
    monkeypatch.setattr("baserate.judge.nights._ROWS_AT_ONCE", rows_at_once)
    rng = np.random.default_rng(1)
    log = pd.DataFrame(
        entry | {"version": "b" if number > 20 else "a"}
        for number, model, region in product(range(1, 41), "xy", "uvw")
        for hits in [rng.binomial(40, rng.beta(8, 6 if (model, region) == ("y", "u") else 3))]
        for entry in matrix(number, (hits, 9, 40 - hits, 400), model=model, region=region)
    )
    settings = {
        "goal": {"f1": 0.7},
        "segment_goals": {"region": {"recall": 0.7}},
        "max_gap": {"region": {"recall": 0.1}},
    }
    for night, together in list(each_night(log, **settings).items())[4::7]:
        alone = found(assessed(log[log["day"] <= night], **settings))
        assert [(f.id, f.level, f.message) for f in found(together)] == [
            (f.id, f.level, f.message) for f in alone
        ]
    assert {"weak_spot", "model_comparison", "group_gap", "goal_missed"} <= {each.kind for each in alone}


def test_a_finding_is_held_open_from_run_to_run_as_in_the_backtest(tmp_path):
    log = counted(range(1, 7), lambda day, _: 0.85, seed=3)
    config = configured(tmp_path, log, goal={"recall": 0.85})
    config.write_text(json.dumps(json.loads(config.read_text()) | {"window_days": 1}))
    nights = {on(day): baserate.run(config, date=on(day)).findings for day in range(1, 7)}
    assert any("clear_since" in each.details for found in nights.values() for each in found)
    assert {night: told(each) for night, each in backtest(config).nights.items()} == {
        night: told(each) for night, each in nights.items()
    }


@pytest.mark.filterwarnings("error")
def test_rows_that_weigh_nothing_get_no_verdict(project):
    project.log("logs/a.csv", rows(1, (1, 0, 0, 0), w=0))
    project.configure(columns={"time": "at", "actual": "truth", "predicted": "said", "weight": "w"})
    assert [slice_of(project.run(number))["verdict"] for number in (1, 2)] == [None, None]
    assert "saw only" not in project.cli("backtest").stdout


def test_it_needs_none_of_the_jobs_secrets(project):
    project.log("logs/a.csv", rows(1, (0, 0, 20, 480)))
    project.configure()
    project.run(1)
    mail = {"host": "localhost", "from": "a@example.com", "to": "b@example.com", "password": "${UNSET}"}
    project.configure(top={"email": mail})
    assert "finds no" in project.cli("backtest").stdout
    assert "finds no" in project.cli("backtest", "--json", "-").stdout
