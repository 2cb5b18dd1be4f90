import duckdb
import numpy as np
import pandas as pd
import pytest

import baserate
from pipeline.daily_logs import COLUMNS, configured, counted, on


def of_kind(report, kind):
    return [finding for finding in report.findings if finding.kind == kind]


def falls_in(place, since=40):
    return lambda day, region: 0.5 if region == place and day >= since else 0.85


def test_a_quiet_night_says_nothing(tmp_path):
    report = baserate.run(configured(tmp_path, counted(range(1, 41))), date=on(40))
    assert report.findings == []


def test_a_drop_among_rows_without_a_region_is_placed_and_counted(tmp_path):
    log = counted(range(1, 43), falls_in(None))
    report = baserate.run(configured(tmp_path, log), date=on(42))
    (found,) = of_kind(report, "regression")
    assert (found.segment, found.value, found.since) == ("region", None, on(40))
    since = log[log["region"].isna() & (log["ts"] >= on(40)) & (log["y"] == 1)]
    assert found.details["after"] == {"hits": since["n"][since["p"] == 1].sum(), "support": since["n"].sum()}
    assert not of_kind(report, "weak_spot")
    assert "Recall dropped for “1” in region (missing)" in report.to_html()


def test_a_drop_in_the_negative_class_is_marked_as_false_alarms(tmp_path):
    config = configured(tmp_path, counted(range(1, 43), falls_in("east")), positive=0)
    page = baserate.run(config, date=on(42)).to_html()
    assert "False alarms rose in region east" in page and "Recall dropped" not in page


def test_an_accepted_change_takes_any_spelling_of_the_class(tmp_path):
    log = counted(range(1, 46), falls_in("east")).replace(
        {"y": {1: "fraud", 0: "ok"}, "p": {1: "fraud", 0: "ok"}}
    )
    assert of_kind(baserate.run(configured(tmp_path, log), date=on(44)), "regression")
    config = configured(tmp_path, log, accept_changes=[{"class": "FRAUD", "since": on(40)}])
    assert [each.status for each in of_kind(baserate.run(config, date=on(45)), "regression")] == ["resolved"]


def test_heavy_weights_do_not_make_few_rows_sure(tmp_path):
    log = counted(range(1, 41), lambda day, _: 0.7 if day == 40 else 0.85, size=lambda _: 500, w=1000)
    config = configured(tmp_path, log, columns={**COLUMNS, "weight": "w"})
    assert not of_kind(baserate.run(config, date=on(40)), "regression")


def test_unlabelled_days_give_an_early_warning(tmp_path):
    log = counted(range(1, 41))
    log["y"] = log["y"].astype("Int64").mask(log["ts"] > on(33))
    log["p"] = log["p"].mask(log["ts"] == on(40), 0)
    report = baserate.run(configured(tmp_path, log, label_delay_days=7), date=on(40))
    assert [each.headline for each in report.actionable] == ["m predicts “1” far less often than usual."]


def test_a_stray_old_row_is_no_part_of_the_history(tmp_path):
    log = counted([-20_000, *range(1, 41)], falls_in("east"))
    assert [
        each.value for each in of_kind(baserate.run(configured(tmp_path, log), date=on(40)), "regression")
    ] == ["east"]


def test_a_young_store_says_that_it_cannot_test_yet(tmp_path):
    assert "Too little history" in baserate.run(configured(tmp_path, counted([1, 2])), date=on(2)).to_html()


def test_a_one_off_report_finds_a_weak_pair_and_pairs_its_models():
    rng = np.random.default_rng(1)
    rows = pd.DataFrame(
        {
            "y": rng.integers(2, size=6000),
            "a": rng.choice(list("pq"), 6000),
            "b": rng.choice(list("uvw"), 6000),
        }
    )
    rows["new"] = rows["y"].mask(rng.random(6000) < 0.1, 1 - rows["y"])
    rows["old"] = rows["new"].mask((rows["a"] == "q") & (rows["b"] == "v") & (rng.random(6000) < 0.3), 0)
    report = baserate.evaluate(rows, actual="y", predicted=["old", "new"], segment=["a", "b"])
    spot = of_kind(report, "weak_spot")[0]
    assert (spot.model, spot.class_, spot.details["where"]) == ("old", "1", {"a": "q", "b": "v"})
    (comparison,) = of_kind(report, "model_comparison")
    only_new = ((rows["new"] == rows["y"]) & (rows["old"] != rows["y"])).sum()
    assert (
        comparison.headline == "new is better than old."
        and f"Only new was right on {only_new}," in comparison.evidence
    )
    assert "Gaps between groups" in report.to_html()


def test_a_version_meets_one_that_ended_long_before_the_window(tmp_path):
    runs = {"9": (range(1, 31), 0.8), "10": (range(31, 101), 0.9)}
    log = pd.concat(counted(days, lambda *_, r=recall: r, v=name) for name, (days, recall) in runs.items())
    report = baserate.run(configured(tmp_path, log, columns={**COLUMNS, "version": "v"}), date=on(100))
    (found,) = of_kind(report, "model_comparison")
    assert found.headline == "m version 10 is better than version 9."
    assert "on 1,680,000 rows each" in found.evidence


@pytest.mark.parametrize(("recall", "verdict"), [(0.8, "too close to call"), (0.5, "worse")])
def test_a_live_version_is_judged_at_equal_label_age(tmp_path, recall, verdict):
    """Caught fraud is confirmed in a day and missed fraud within a month, so young days flatter a model."""
    rng = np.random.default_rng(1)
    day = np.repeat(np.arange(1, 81), 400)
    fraud = rng.random(len(day)) < 0.25
    flagged = fraud & (rng.random(len(day)) < np.where(day > 60, recall, 0.8))
    came = day + np.where(flagged, 1, rng.integers(1, 31, len(day)))
    log = pd.DataFrame(
        {
            "id": range(len(day)),
            "ts": map(on, day.tolist()),
            "p": flagged * 1,
            "v": np.where(day > 60, "b", "a"),
        }
    )
    labels = pd.DataFrame({"id": log["id"], "y": 1, "at": map(on, came.tolist())})[fraud & (came <= 80)]
    labels.to_csv(tmp_path / "labels.csv", index=False)
    config = configured(
        tmp_path,
        log,
        columns={"time": "ts", "predicted": "p", "id": "id", "version": "v"},
        labels={"path": "labels.csv", "id": "id", "actual": "y", "time": "at", "missing": 0},
        label_delay_days=30,
    )
    (found,) = of_kind(baserate.run(config, date=on(80)), "model_comparison")
    assert (found.details["verdict"], found.details["label_age_days"]) == (verdict, 9)


def test_decay_and_a_moved_threshold_are_found_from_the_store(tmp_path):
    rng = np.random.default_rng(1)
    day, x = np.repeat(np.arange(1, 41), 600), rng.normal(-1, 2, 24_000)
    log = pd.DataFrame({"ts": map(on, day.tolist()), "y": rng.random(len(x)) < 1 / (1 + np.exp(-x))})
    log["s"] = (1 / (1 + np.exp(-x * np.where(day > 25, 0.3, 1)))).round(3)
    log["p"] = log["s"] >= np.where(day == 40, 0.51, 0.5)
    config = configured(tmp_path, log, columns={"time": "ts", "actual": "y", "predicted": "p", "score": "s"})
    for since in (None, on(30)):  # a recount must replace the days' summaries, and not add to them
        report = baserate.run(config, date=on(40), since=since)
        assert [each.headline for each in report.findings if each.is_actionable] == [
            "s's scores have become underconfident.",
            "s's threshold moved from 0.5 to 0.51.",
        ]
    with duckdb.connect(tmp_path / "baserate.duckdb") as db:
        assert db.sql("select count(*) from kept.daily_scores").fetchall() == [(40,)]
