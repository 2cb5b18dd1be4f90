import baserate
from baserate.pipeline.backtest import backtest
from pipeline.daily_logs import COLUMNS, configured, counted, on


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
    replayed = backtest(config)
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
    replayed = backtest(config)
    assert {"inverted_scores", "rejected_rows", "weak_spot", "merged_labels"} <= run
    assert {each.kind for each in replayed[on(5)]} == run - {"merged_labels"}
    rejected = [night for night, found in replayed.items() for each in found if each.kind == "rejected_rows"]
    assert rejected == [on(3), on(4), on(5)]


def test_it_follows_todays_config_and_leaves_the_store_alone(tmp_path):
    log = counted(range(1, 13), lambda day, _: 0.7 if day > 10 else 0.85)
    baserate.run(configured(tmp_path, log), date=on(12))
    stored = (tmp_path / "baserate.duckdb").read_bytes()
    for least, alerts in ((0.1, True), (0.2, False)):
        found = backtest(configured(tmp_path, log, min_drop=least))[on(12)]
        assert any(each.kind == "regression" for each in found) == alerts
    assert (tmp_path / "baserate.duckdb").read_bytes() == stored
