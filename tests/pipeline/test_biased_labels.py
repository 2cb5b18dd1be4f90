"""A sample of labels that is not declared: it is noticed, and nothing is judged from it."""

import numpy as np
import pandas as pd
import pytest

import baserate
from audits import audited, by_prediction, posts
from support import actionable, of_kind, slice_of

pytestmark = pytest.mark.slow

ROLES = {"actual": "y", "score": "s", "time": "at", "segment": "region"}
COLUMNS = {"actual": "y", "score": "s", "time": "at", "segments": ["region"]}
LOG = posts()
RECALL = LOG["p"][LOG["truth"] == 1].mean()


def bias_in(log, **options):
    report = baserate.evaluate(log, **ROLES | options)
    [finding] = of_kind(report, "biased_labels")
    return report, finding


def test_the_published_correction_of_a_verified_sample():
    # Coronary artery disease, as in the R package PVBcorrect, whose Begg and Greenes estimates these are.
    rows = [(1, 1, 195), (0, 1, 232), (None, 1, 996), (1, 0, 5), (0, 0, 39), (None, 0, 1221)]
    report = baserate.evaluate(
        pd.DataFrame(rows, columns=["y", "p", "n"]), actual="y", predicted="p", count="n"
    )
    whole, [finding] = slice_of(report), of_kind(report, "biased_labels")
    assert whole["metrics"]["recall"]["value"] == 0.975 and whole["verdict"] is None
    assert whole["estimates"]["recall"]["value"] == pytest.approx(0.8188629)
    assert whole["estimates"]["specificity"]["value"] == pytest.approx(0.5918754)
    assert whole["estimates"]["recall"]["method"] == "audit"
    assert "30.0% of flagged rows (427 of 1,423), and 3.5% of passed rows (44 of 1,265)" in finding.message
    assert "81.9%" in finding.message and "97.5%" in finding.message
    assert "`--sampled-by predicted`" in finding.next_step


def test_nothing_is_judged_or_advised_from_a_biased_sample():
    report, _ = bias_in(by_prediction(LOG).drop(columns="p"))
    assert {finding.kind for finding in report.findings} == {"biased_labels", "labels_pending"}
    assert {each["verdict"] for each in report.to_dict()["sources"][0]["slices"]} == {None}
    assert slice_of(report)["thresholds"] == {"best_f1": None}
    assert slice_of(report)["recommended_threshold"] is None
    assert "Which threshold" not in report.to_html() and "Segments, worst first" not in report.to_html()


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("chance", [0.01, 0.3])
def test_an_even_sample_is_no_bias(seed, chance):
    report = baserate.evaluate(audited(posts(20_000, seed=seed), chance), **ROLES)
    assert not of_kind(report, "biased_labels") and slice_of(report)["verdict"]


def test_a_difference_too_small_to_move_a_figure_is_no_bias():
    assert not of_kind(baserate.evaluate(by_prediction(posts(400_000), 1, 0.95), **ROLES), "biased_labels")


def test_labels_of_only_one_class_are_not_taken_for_a_sample():
    report = baserate.evaluate(audited(LOG, LOG["truth"]), **ROLES, positive=1)
    assert actionable(report) == ["one_class"]
    report, finding = bias_in(audited(LOG, LOG["truth"] * LOG["p"]), positive=1)
    assert "`labels.missing`" in finding.next_step and slice_of(report)["estimates"] == {}


@pytest.mark.parametrize("declared", [None, "region"])
def test_a_segment_value_that_gets_no_label_is_named(declared):
    report, finding = bias_in(audited(LOG, LOG["region"] == "north"), sampled_by=declared)
    assert (
        finding.headline.endswith(": rows in region south get no label.") and "`where`" in finding.next_step
    )
    assert slice_of(report, segment="region", value="north")["verdict"]


def test_weights_that_are_all_zero_give_no_figure():
    report = baserate.evaluate(by_prediction(LOG).assign(w=0), **ROLES, weight="w")
    assert slice_of(report)["metrics"]["accuracy"]["value"] is None
    assert "its rows have no weight" in report.headline


@pytest.mark.parametrize(
    ("chance", "setting"),
    [(np.clip(LOG["s"] * 4, 0.03, 0.5), "score"), (np.where(LOG["region"] == "north", 0.8, 0.1), "region")],
    ids=["score", "region"],
)
def test_labels_that_follow_the_score_or_a_segment(chance, setting):
    log = audited(LOG, chance)
    report, finding = bias_in(log)
    estimate = slice_of(report)["estimates"]["recall"]
    assert finding.details["sampled_by"] == ["predicted", setting]
    assert estimate["low"] < RECALL < estimate["high"]
    # Declaring too little is noticed too, and declaring what it asks ends it.
    assert bias_in(log, sampled_by="predicted")[1].details["sampled_by"] == ["predicted", setting]
    assert not of_kind(baserate.evaluate(log, **ROLES, sampled_by=["predicted", setting]), "biased_labels")


def test_a_segment_whose_values_are_each_sampled_evenly_keeps_their_verdicts():
    report, _ = bias_in(audited(LOG, np.where(LOG["region"] == "north", 0.8, 0.1)))
    assert slice_of(report)["verdict"] is None
    assert slice_of(report, segment="region", value="south")["verdict"] is not None


@pytest.mark.parametrize(
    ("shares", "known", "rows"), [((0.5, 0), "precision", "passed rows"), ((0, 0.5), "npv", "flagged rows")]
)
@pytest.mark.parametrize("declared", [None, "predicted"])
def test_a_side_that_never_gets_a_label(shares, known, rows, declared):
    report, finding = bias_in(by_prediction(LOG, *shares), sampled_by=declared)
    metrics = slice_of(report)["metrics"]
    assert [name for name, figure in metrics.items() if figure["value"] is not None] == [known]
    assert metrics["recall"]["reason"] == "it depends on rows that get no label"
    assert finding.headline == f"model's recall cannot be measured: {rows} get no label."
    assert "can be measured" in finding.evidence and "random holdout" in finding.next_step
    assert report.to_html().count("<small>not known</small>") == 2
    assert actionable(report) == ["biased_labels"]


@pytest.mark.parametrize(
    ("declared", "named"),
    [
        (None, "that score under 0.2"),
        ("predicted", "that score under 0.2"),
        ("score", 'with "score 0 to 0.001"'),
    ],
)
def test_low_scores_that_nobody_reviews_leave_recall_unknown(declared, named):
    report, finding = bias_in(audited(LOG, LOG["s"] >= 0.2), sampled_by=declared)
    assert "recall" in finding.details["unmeasurable"] and named in finding.message
    assert set(slice_of(report)["estimates"]) == {"precision"}


def test_a_declared_stratum_without_labels_is_named():
    log = by_prediction(LOG)
    log.loc[log["s"] >= 0.9, "y"] = None
    report, finding = bias_in(log, sampled_by=["predicted", "score"])
    assert "flagged rows" in finding.headline and "score from 0.9" in finding.message
    assert [name for name, each in slice_of(report)["metrics"].items() if each["value"] is not None] == [
        "npv"
    ]


@pytest.mark.parametrize("order", [["live", "shadow"], ["shadow", "live"]])
def test_a_challenger_on_the_rows_of_a_model_that_blocks_labels(order):
    shadow = np.random.default_rng(3).random(len(LOG)) < 0.05 + 0.3 * LOG["truth"]
    log = by_prediction(LOG, 0, 1).assign(live=LOG["p"], shadow=shadow * 1)
    report = baserate.evaluate(log, actual="y", predicted=order)
    assert actionable(report) == ["biased_labels"] * 2 and not of_kind(report, "model_comparison")
    assert all("recall" not in slice_of(report, model)["estimates"] for model in order)


def test_many_classes():
    rng = np.random.default_rng(0)
    truth = rng.choice(["billing", "login", "other"], 30_000, p=[0.2, 0.2, 0.6])
    said = np.where(rng.random(len(truth)) < np.where(truth == "other", 0.95, 0.6), truth, "other")
    log = pd.DataFrame({"truth": truth, "p": said, "luck": rng.random(len(truth))})
    report = baserate.evaluate(audited(log, np.where(said == "other", 0.05, 0.6)), actual="y", predicted="p")
    estimate = slice_of(report)["estimates"]["accuracy"]
    assert actionable(report) == ["biased_labels"] and "rows predicted “other”" in report.findings[0].message
    assert estimate["low"] < (truth == said).mean() < estimate["high"]


def test_one_thinly_labelled_class_among_hundreds():
    rng = np.random.default_rng(0)
    truth, other = rng.zipf(1.5, (2, 200_000)) % 500
    said = np.where(rng.random(len(truth)) < 0.8, truth, other)
    log = pd.DataFrame({"truth": truth, "p": said, "luck": rng.random(len(truth))})
    report = baserate.evaluate(audited(log, np.where(said == 1, 0.002, 0.05)), actual="y", predicted="p")
    assert (
        actionable(report) == ["biased_labels"] and "its recall of “1” may be 8" in report.findings[0].message
    )


@pytest.mark.parametrize("of_unlabelled", [0, 1, None])
def test_a_weight_column_that_already_corrects_the_sample(of_unlabelled):
    log = by_prediction(LOG).assign(w=np.where(LOG["p"], 2, 20))
    if of_unlabelled is not None:
        log.loc[log["y"].isna(), "w"] = of_unlabelled
    report = baserate.evaluate(log, **ROLES, weight="w")
    assert not of_kind(report, "biased_labels")
    assert slice_of(report)["metrics"]["recall"]["value"] == pytest.approx(RECALL, abs=0.04)


def test_a_weight_column_for_a_thinned_log_does_not_hide_a_bias():
    thinned = LOG[(LOG["p"] == 1) | (LOG["id"] // 10 % 2 == 0)]
    report, _ = bias_in(by_prediction(thinned).assign(w=2 - thinned["p"]), weight="w")
    assert slice_of(report)["estimates"]["recall"]["value"] == pytest.approx(RECALL, abs=0.06)


def nightly(project, log, **settings):
    (project.folder / "logs").mkdir(exist_ok=True)
    log.to_csv(project.folder / "logs" / "a.csv", index=False)
    project.configure(columns=COLUMNS, **settings)


def test_only_a_goal_that_the_bias_leaves_alone_is_judged(project):
    nightly(project, by_prediction(LOG), goal={"recall": 0.999, "precision": 0.99, "roc_auc": 0.999})
    assert [finding.metric for finding in of_kind(project.run(10), "goal_missed")] == ["precision"]
    assert project.sql("select count(*), count(verdict) from daily_metrics") == [(30, 0)]


def test_biased_days_are_no_baseline_once_every_row_has_a_label(project):
    log = posts(120_000, days=60)
    nightly(project, by_prediction(log, 1, np.where(log["d"] <= 25, 0.05, 1)))
    report = project.run(60)
    assert not {"regression", "biased_labels"} & set(actionable(report))
    assert "Changes are against" not in report.to_html()


def test_a_finding_that_is_withheld_is_not_called_resolved(project):
    nightly(project, audited(LOG, 1), goal={"recall": 0.99})
    assert "goal_missed" in actionable(project.run(9))
    nightly(project, by_prediction(LOG), goal={"recall": 0.99})
    report = project.run(10, since=1)
    assert actionable(report) == ["biased_labels"]
    [(goal,), (bias,)] = of_kind(report, "goal_missed"), of_kind(report, "biased_labels")
    assert (goal.status, goal.details["superseded_by"]) == ("ongoing", bias.id)


def test_declined_payments_with_a_challenger_and_costs(project):
    log = LOG.assign(other=np.random.default_rng(0).permutation(LOG["s"]), amount=20, declined=LOG["p"] == 1)
    log[(log["truth"] == 1) & ~log["declined"]].to_csv(project.folder / "labels.csv", index=False)
    nightly(project, log)
    project.configure(
        columns={"id": "id", "time": "at", "score": {"live": "s", "shadow": "other"}},
        labels={
            "path": "labels.csv",
            "id": "id",
            "actual": "truth",
            "missing": 0,
            "missing_where": "not declined",
        },
        label_delay_days=2,
        costs={"fp": 1, "fn": "amount"},
    )
    report = project.run(10)
    assert actionable(report) == ["biased_labels"] * 2
    assert (
        "9 Jun to 10 Jun await labels (" in report.to_html() and "of 16,000 rows so far)" in report.to_html()
    )


@pytest.mark.parametrize("declared", [None, "predicted"])
def test_a_queue_that_is_reviewed_from_the_top_has_no_plain_precision(declared):
    report, _ = bias_in(
        audited(LOG, np.select([LOG["s"] >= 0.9, LOG["s"] >= 0.5], [1, 0.1])), sampled_by=declared
    )
    precision = slice_of(report)["estimates"]["precision"]
    assert precision["low"] < LOG["truth"][LOG["p"] == 1].mean() < precision["high"]
    assert precision["high"] < slice_of(report)["metrics"]["precision"]["value"]
    report, _ = bias_in(audited(LOG, LOG["s"] >= 0.8), sampled_by=declared)
    assert slice_of(report)["estimates"] == {}


@pytest.mark.parametrize("declared", [None, "predicted"])
def test_a_challenger_in_a_model_column_cannot_be_corrected(declared):
    other = np.random.default_rng(1).random(len(LOG)) < 0.02 + 0.6 * LOG["truth"]

    def report_on(log):
        both = pd.concat([log.assign(m="live"), log.assign(m="shadow", p=other * 1)])
        return baserate.evaluate(both, actual="y", predicted="p", model="m", time="at", sampled_by=declared)

    report = report_on(by_prediction(LOG))
    [finding] = [each for each in report.findings if each.model == "shadow"]
    assert "live decides which of its rows get a label" in finding.headline
    assert slice_of(report, "shadow")["estimates"] == {} and slice_of(report, "shadow")["verdict"] is None
    assert not of_kind(report_on(audited(LOG, 0.1)), "biased_labels")


def test_the_model_that_decides_must_be_listed_first():
    log = by_prediction(LOG).assign(
        shadow=(np.random.default_rng(1).random(len(LOG)) < 0.02 + 0.6 * LOG["truth"]) * 1
    )
    wrong, right = (
        baserate.evaluate(log, actual="y", predicted=order, sampled_by="predicted")
        for order in (["shadow", "p"], ["p", "shadow"])
    )
    assert [each.next_step for each in of_kind(wrong, "biased_labels")] == ["List p's column first."]
    assert not of_kind(right, "biased_labels")
