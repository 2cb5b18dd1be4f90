"""A declared sample of labels: every figure is corrected, in the report and in the store alike."""

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as sk

import baserate
from audits import audited, by_prediction, coverage, inverse_rates, posts
from baserate.errors import UsageError
from baserate.pipeline.backtest import backtest
from support import actionable, cells_of, of_kind, slice_of

pytestmark = pytest.mark.slow

COLUMNS = {"actual": "y", "score": "s", "time": "at", "segments": ["region"]}
UNSCORED = {"actual": "y", "predicted": "p", "time": "at", "segments": ["region"]}
APART = {"id": "id", "score": "s", "time": "at", "segments": ["region"]}
LABELS = {"path": "labels.csv", "id": "id", "actual": "y"}
LOG = posts().assign(amount=lambda log: 10 + log["id"] % 50)


def write(project, log, columns=COLUMNS, sampled_by=("predicted",), **settings):
    (project.folder / "logs").mkdir(exist_ok=True)
    log.to_csv(project.folder / "logs" / "a.csv", index=False)
    project.configure(columns=columns, sampled_by=sampled_by, **settings)


def value(report, name, *where, **more):
    return slice_of(report, *where, **more)["metrics"][name]["value"]


@pytest.mark.parametrize(
    ("prevalence", "labels", "times", "days"),
    [(0.01, 500, 50, 1), (0.01, 2000, 50, 28), (0.1, 500, 1, 28), (0.1, 2000, 5, 1)],
)
def test_intervals_hold_the_truth(prevalence, labels, times, days):
    assert min(coverage(prevalence, labels, times, 300, days).values()) >= 0.92


def test_every_figure_is_scikit_learns_with_each_days_inverse_rates(project):
    band = np.searchsorted([0.001, 0.01, 0.05, 0.2, 0.5, 0.9], LOG["s"], side="right")
    chance = (0.15 + 0.1 * band) * np.where(LOG["region"] == "north", 1, 0.6) * np.where(LOG["d"] > 5, 1, 0.7)
    log = audited(LOG, chance).assign(band=band)
    write(project, log, sampled_by=["predicted", "score", "region"], costs={"fp": 2, "fn": "amount"})
    report, seen = project.run(10), log[log["y"].notna()]
    w = inverse_rates(log, ["d", "band", "region"])
    for name, reference in {
        "recall": sk.recall_score,
        "precision": sk.precision_score,
        "mcc": sk.matthews_corrcoef,
    }.items():
        assert value(report, name) == pytest.approx(reference(seen["truth"], seen["p"], sample_weight=w))
    assert value(report, "roc_auc") == pytest.approx(
        sk.roc_auc_score(seen["truth"], seen["s"], sample_weight=w), abs=0.001
    )
    assert value(report, "brier") == pytest.approx(
        sk.brier_score_loss(seen["truth"], seen["s"], sample_weight=w)
    )
    costs = np.select([seen["p"] > seen["truth"], seen["p"] < seen["truth"]], [2, seen["amount"]])
    assert value(report, "cost") == pytest.approx(np.average(costs, weights=w))
    south = seen["region"] == "south"
    in_south = sk.recall_score(seen["truth"][south], seen["p"][south], sample_weight=w[south])
    assert value(report, "recall", segment="region", value="south") == pytest.approx(in_south)
    assert slice_of(report)["n"] == len(seen) and sum(cells_of(report)) == pytest.approx(len(log))

    recall = value(report, "recall")
    for query, figure in {
        "select recall_score(tp, fn) from pay_counts": recall,
        "select sum(correct) / sum(weight) from pay_counts": value(report, "accuracy"),
        "select recall_score(tp, fn) from pay_segment_counts where value = 'south'": in_south,
        "select recall_score(tp, fn) from pay_thresholds where threshold = 0.5": recall,
        "select sum(hits) / sum(support) from class_metrics where class = '1'": recall,
        "select recall_score(tp, fn) from daily_metrics where segment is null": recall,
    }.items():
        assert project.sql(query) == [(pytest.approx(figure),)], query


def test_many_classes_without_a_time_column():
    rng = np.random.default_rng(0)
    truth = rng.choice(list("abcde"), 20_000)
    said = np.where(rng.random(len(truth)) < 0.7, truth, "a")
    log = audited(
        pd.DataFrame({"truth": truth, "p": said, "luck": rng.random(len(truth))}), 0.4 - 0.35 * (said == "a")
    )
    report, seen = baserate.evaluate(log, actual="y", predicted="p", sampled_by="p"), log.dropna()
    reference = sk.f1_score(seen["truth"], seen["p"], average="macro", sample_weight=inverse_rates(log, "p"))
    assert value(report, "f1_macro") == pytest.approx(reference) and not of_kind(report, "biased_labels")


def test_sentences_tell_estimates_from_counts(project):
    write(project, by_prediction(LOG), goal={"recall": 0.9})
    report = project.run(10)
    [finding], labels = of_kind(report, "goal_missed"), f"{slice_of(report)['n']:,}"
    assert "It found about 2,600 of 4,200 “1” cases" in finding.message
    assert f"from {labels} audited rows" in finding.message
    assert f"{labels} of 40,000 rows labelled · figures are estimated" in report.to_html()
    write(project, audited(LOG, 1), goal={"recall": 0.9})
    assert "about" not in of_kind(project.run(10), "goal_missed")[0].evidence.split(".")[0]


def test_a_weekly_audit_stands_for_the_days_around_it(project):
    log = posts(168_000, days=42)
    log = by_prediction(log, 0.5, np.where(log["d"] % 7 == 3, 0.3, 0))
    write(project, log)
    report, window = project.run(42), log[log["d"] > 14]
    recall = slice_of(report)["metrics"]["recall"]
    assert recall["low"] < window["p"][window["truth"] == 1].mean() < recall["high"]
    assert not {"regression", "biased_labels", "volume_shift", "prediction_shift"} & set(actionable(report))
    assert project.sql("select distinct round(sum(weight)) from pay_counts group by day") == [(4000,)]
    assert project.sql("select sum(n) from pay_counts") == [(log["y"].count(),)]
    from_counts = project.sql("select mcc_score(tp, fp, fn, tn) from pay_counts group by day order by day")
    stored = project.sql("select mcc from daily_metrics where segment is null order by day")
    assert np.ravel(stored) == pytest.approx(np.ravel(from_counts))


def test_lent_labels_narrow_no_interval(project):
    same_rows = pd.concat([LOG.assign(at=when) for when in sorted(set(LOG["at"]))[:4]], ignore_index=True)
    log = by_prediction(same_rows, *(np.where(same_rows.index < len(LOG), each, 0) for each in (0.5, 0.05)))
    write(project, log)
    alone = baserate.evaluate(by_prediction(LOG), actual="y", score="s", sampled_by="predicted")
    report = project.run(4)
    assert "2 Jun to 4 Jun, which are estimated from" in of_kind(report, "labels_pending")[0].message
    assert slice_of(report)["metrics"]["recall"] == pytest.approx(slice_of(alone)["metrics"]["recall"])


def test_days_too_far_from_an_audit_are_unknown_and_in_no_sum(project):
    log = posts(160_000, days=80)
    log = by_prediction(log, 0.5, np.where(log["d"] > 60, 0.1, 0))
    write(project, log)
    assert actionable(project.run(30)) == ["biased_labels"]
    assert "biased_labels" not in actionable(project.run(80))
    unknown = "select count(*) - count(recall), count(precision) from daily_metrics where segment is null"
    assert project.sql(unknown) == [(32, 80)]
    [(everything,)] = project.sql("select recall_score(tp, fn) from pay_counts")
    assert everything == pytest.approx(log["p"][log["truth"] == 1].mean(), abs=0.08)


def test_labels_that_come_later_restate_the_days_that_borrow_them(project):
    log = by_prediction(LOG)
    write(project, log.drop(columns="y"), APART, labels=LABELS)
    daily = "select day, round(recall, 9), verdict from daily_metrics where segment is null order by day"
    for days in ([1], [1, 8]):
        log[log["p"].eq(1) | log["d"].isin(days)].dropna().to_csv(project.folder / "labels.csv", index=False)
        project.run(10)
    stepwise = project.sql(daily)
    project.store.unlink()
    project.run(10)
    assert stepwise == project.sql(daily)


@pytest.mark.parametrize("rates", [(0.03, 0.6), (0.6, 0.03)], ids=["grows", "shrinks"])
def test_an_audit_that_changes_size_is_no_regression(project, rates):
    log = posts(150_000, days=40, prevalence=0.05)
    write(project, by_prediction(log, 0.5, np.where(log["d"] < 32, *rates)), UNSCORED)
    project.run(40)
    assert "regression" not in {
        each.kind for found in backtest(project.config_path).nights.values() for each in found
    }


def test_a_drop_shows_through_an_audit(project):
    log = posts(300_000, days=50)
    log.loc[(log["d"] > 44) & (log["id"] // 50 % 3 > 0) & (log["truth"] == 1), ["s", "p"]] = 0.1, 0
    write(project, by_prediction(log))
    [finding] = of_kind(project.run(50), "regression")
    assert "found about" in finding.message and "audited rows" in finding.message


def test_a_holdout_compares_a_challenger_fairly(project):
    shadow = np.random.default_rng(3).random(len(LOG)) < 0.02 + 0.3 * LOG["truth"]
    log = LOG.assign(shadow=shadow * 1, declined=(LOG["p"] == 1) & (LOG["luck"] > 0.1))
    log[(log["truth"] == 1) & ~log["declined"]].assign(y=1).to_csv(project.folder / "labels.csv", index=False)
    columns = {"id": "id", "time": "at", "predicted": {"live": "p", "shadow": "shadow"}}
    labels = LABELS | {"missing": 0, "missing_where": "not declined"}
    write(project, log, columns, labels=labels, label_delay_days=2)
    report, mature = project.run(10), log[(log["d"] <= 8) & (log["truth"] == 1)]
    for model, column in columns["predicted"].items():
        recall = slice_of(report, model)["metrics"]["recall"]
        assert recall["low"] < mature[column].mean() < recall["high"]
    [comparison] = of_kind(report, "model_comparison")
    assert comparison.details["verdict"] == "worse" and "biased_labels" not in actionable(report)


def test_a_segment_value_with_no_passed_label_gets_no_verdict():
    log = by_prediction(LOG.assign(shop=np.where(LOG["id"] < 400, "small", "large")))
    log.loc[(log["shop"] == "small") & (log["p"] == 0), "y"] = None
    report = baserate.evaluate(log, actual="y", predicted="p", segment="shop", sampled_by="predicted")
    small = slice_of(report, segment="shop", value="small")
    assert small["verdict"] is None and small["metrics"]["recall"]["value"] is None
    assert small["metrics"]["precision"]["value"] and slice_of(report)["verdict"]


def test_one_versions_labels_do_not_stand_for_another(project):
    log, columns = LOG.assign(v=np.where(LOG["d"] > 7, "v2", "v1")), COLUMNS | {"version": "v"}
    write(project, by_prediction(log, 0.5, np.where(log["d"] > 7, 0, 0.1)), columns)
    report = project.run(10)
    assert '"version v2"' in of_kind(report, "biased_labels")[0].message and not of_kind(
        report, "model_comparison"
    )
    write(project, by_prediction(log, *(np.where(log["d"] > 7, 0, each) for each in (0.5, 0.1))), columns)
    assert (
        "none for 8 Jun to 10 Jun, which are left out"
        in of_kind(project.run(10, since=1), "labels_pending")[0].message
    )
    assert project.sql("select version, round(sum(weight)) from pay_counts group by all") == [("v1", 28_000)]
    write(project, by_prediction(log, 0.5, 0.1), columns)
    assert of_kind(project.run(10), "model_comparison")[0].details["verdict"] == "too close to call"


def test_days_that_were_counted_without_the_strata_are_named(project):
    log = audited(LOG, np.clip(LOG["s"] * 4, 0.03, 0.5))
    write(project, log[log["d"] > 8])
    log[log["d"] <= 8].to_csv(project.folder / "logs" / "old.csv", index=False)
    project.run(10)
    (project.folder / "logs" / "old.csv").unlink()
    project.configure(columns=COLUMNS, sampled_by=["predicted", "score"])
    assert of_kind(project.run(10), "biased_labels")[0].next_step.startswith("Days up to 8 Jun were counted")


def test_removing_the_setting_gives_back_the_counts(project):
    write(project, by_prediction(LOG))
    project.run(10)
    project.configure(columns=COLUMNS)
    report = project.run(10)
    assert sum(cells_of(report)) == slice_of(report)["n"] and "biased_labels" in actionable(report)
    assert project.sql("select sum(tp + fp + fn + tn) from daily_metrics where segment is null") == [
        (sum(cells_of(report)),)
    ]
    assert project.sql("select sum(support) from class_metrics") == [(slice_of(report)["n"],)]


def test_a_backtest_tries_the_setting_before_any_run_has_it(project):
    write(project, by_prediction(LOG), UNSCORED, sampled_by=[])
    project.run(10)
    project.configure(columns=UNSCORED, sampled_by="predicted")
    kinds = {each.kind for found in backtest(project.config_path).nights.values() for each in found}
    assert "flattering" in kinds and "biased_labels" not in kinds


def test_labels_can_carry_their_weight(project):
    log = by_prediction(LOG).assign(w=np.where(LOG["p"], 2, 20))
    seen = log.dropna()
    waiting = log[log["y"].isna()].head(3).assign(w=None)
    pd.concat([seen, waiting])[["id", "y", "w"]].to_csv(project.folder / "labels.csv", index=False)
    write(project, LOG, APART, sampled_by=[], labels=LABELS | {"weight": "w"})
    report = project.run(10)
    recall = sk.recall_score(seen["truth"], seen["p"], sample_weight=seen["w"])
    assert value(report, "recall") == pytest.approx(recall)
    assert project.sql("select recall_score(tp, fn) from pay_counts") == [(pytest.approx(recall),)]
    assert not {"biased_labels", "rejected_rows"} & set(actionable(report))
    seen.assign(w=seen["w"].where(seen["id"] != seen["id"].iloc[0], -1)).to_csv(
        project.folder / "labels.csv", index=False
    )
    assert "a weight that is not a number" in of_kind(project.run(10), "rejected_rows")[0].message
    assert ",-1" in project.output(10, "rejected.csv").read_text().replace("'", "")
    seen.assign(w=1).to_csv(project.folder / "labels.csv", index=False)
    assert "biased_labels" in actionable(project.run(10))


@pytest.mark.parametrize(
    ("name", "told"),
    [
        ("scor", 'Did you mean "score"?'),
        ("amount", "must first be named in `segments`"),
        ("y", "drawn by the truth"),
        ("day", "on its own already"),
    ],
)
def test_what_cannot_be_a_stratum_is_refused(name, told):
    with pytest.raises(UsageError, match=r"^sampled_by: ") as error:
        baserate.evaluate(by_prediction(LOG), actual="y", score="s", sampled_by=name)
    assert told in str(error.value)


def test_a_day_that_is_left_out_makes_no_figure_unknown(project):
    log = LOG.assign(v=np.where(LOG["d"] > 7, "v2", "v1"), p=LOG["p"] * (LOG["d"] > 7))
    write(project, audited(log, 0.1 * (log["d"] <= 7)), UNSCORED | {"version": "v"}, positive=1)
    assert slice_of(project.run(10))["verdict"] == "hidden_class"
