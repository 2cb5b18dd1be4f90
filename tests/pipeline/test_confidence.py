"""A confidence, and the class that a score is for."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import brier_score_loss, roc_auc_score

import baserate
from support import actionable, day, of_kind, slice_of

NAMED = {"actual": "truth", "predicted": "said"}


def predictions(digits=4, classes=("ham", "spam")):
    weights = [0.7, 0.3] if len(classes) == 2 else None
    x, y = make_classification(600, n_informative=4, n_classes=len(classes), weights=weights, random_state=1)
    truth = np.array(classes)[y]
    model = LogisticRegression().fit(x, truth)
    shares = model.predict_proba(x).round(digits)
    log = {
        "truth": truth,
        "said": model.predict(x),
        "top": shares.max(1),
        "s": shares[:, 1],
        "r": shares[:, 0],
    }
    return pd.DataFrame(log).assign(at=[day(1 + i % 3) for i in range(600)], w=np.arange(600) % 4 + 1)


def figures(report):
    whole = slice_of(report)
    return {name: each["value"] for name, each in whole["metrics"].items()}, whole.get("thresholds")


@pytest.mark.parametrize(("positive", "score", "more"), [("spam", "s", {}), ("ham", "r", {"weight": "w"})])
def test_with_two_classes_it_gives_the_positive_classs_score(positive, score, more):
    log = predictions()
    got, thresholds = figures(baserate.evaluate(log, **NAMED, **more, confidence="top", positive=positive))
    want, wanted = figures(baserate.evaluate(log, **NAMED, **more, score=score, positive=positive))
    del got["ece"], want["ece"]  # a confidence's is that of the predicted class
    assert (got, thresholds) == (pytest.approx(want), wanted)
    truth, weight = log["truth"] == positive, log["w"] if more else None
    assert got["roc_auc"] == pytest.approx(roc_auc_score(truth, log[score], sample_weight=weight), abs=5e-4)
    assert got["brier"] == pytest.approx(brier_score_loss(truth, log[score], sample_weight=weight))


@pytest.mark.parametrize("kind", ["float32", "float64"])
def test_every_threshold_counts_exactly_and_a_new_positive_class_needs_no_recount(project, kind):
    log = predictions(3)
    log.astype({"top": kind}).to_parquet(project.folder / "log.parquet")
    settings = {"path": "*.parquet", "columns": NAMED | {"time": "at", "confidence": "top"}}
    for positive, score in (("spam", "s"), ("ham", "r")):
        project.configure(**settings, positive=positive)
        project.run(3)
        found = project.sql("select threshold, sum(tp + fp) from pay_thresholds group by all")
        assert len(found) > 100 and all(n == (log[score] >= edge).sum() for edge, n in found)


def test_each_model_has_its_own_and_a_stray_answer_has_no_score():
    log = predictions().assign(other=lambda log: log["said"].mask(log.index < 5, "Unsure"))
    report = baserate.evaluate(
        log, actual="truth", predicted=["said", "other"], confidence={"said": "top", "other": "top"}
    )
    want = roc_auc_score(log["truth"][5:] == "spam", log["s"][5:])
    assert slice_of(report, "other")["metrics"]["roc_auc"]["value"] == pytest.approx(want, abs=5e-4)


def test_with_many_classes_it_gives_no_score_but_is_calibrated():
    report = baserate.evaluate(predictions(classes=("a", "b", "c")), **NAMED, confidence="top", positive="a")
    assert "roc_auc" not in figures(report)[0]
    assert 0 < figures(report)[0]["ece"] < 0.1


def test_a_confidence_in_percent_is_divided_by_100(project):
    log = predictions()
    log[["truth", "said", "at"]].assign(**{"Confidence (%)": log["top"] * 100}).rename(
        columns={"said": "prediction"}
    ).to_csv(path := project.folder / "log.csv", index=False)
    want = pytest.approx(roc_auc_score(log["truth"] == "spam", log["s"]), abs=5e-4)
    assert figures(baserate.evaluate(path))[0]["roc_auc"] == want
    project.cli("init", path)
    assert figures(project.run(3))[0]["roc_auc"] == want


def test_a_confidence_that_is_given_as_a_score_is_named():
    report = baserate.evaluate(predictions(), **NAMED, score="top")
    assert "--confidence" in of_kind(report, "inverted_scores")[0].next_step
    high = predictions().assign(s=lambda log: 0.5 + log["s"] / 2)
    assert "inverted_scores" not in actionable(baserate.evaluate(high, **NAMED, score="s"))


def test_so_is_a_score_that_is_given_as_a_confidence():
    [finding] = of_kind(baserate.evaluate(predictions(), **NAMED, confidence="s"), "inverted_scores")
    assert "--score" in finding.next_step
    assert "inverted_scores" not in actionable(baserate.evaluate(predictions(), **NAMED, confidence="top"))


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (
            NAMED | {"confidence": "w"},
            "confidence: a confidence runs from 0 to 1, and these run from about 1 to 4",
        ),
        (NAMED | {"confidence": "top", "score": "s"}, "Keep one"),
    ],
)
def test_what_cannot_be_a_confidence_is_refused(options, said):
    with pytest.raises(baserate.BaserateError, match=said):
        baserate.evaluate(predictions(), **options)


@pytest.mark.parametrize(
    ("classes", "name", "want"),
    [(("ham", "spam"), ".pred_ham", "ham"), (("0", "1"), "p0", "0"), (("a", "b", "c"), "p_a", "a")],
)
def test_the_positive_class_is_the_one_in_the_scores_name(classes, name, want):
    report = baserate.evaluate(predictions(classes=classes).rename(columns={"r": name}), **NAMED, score=name)
    assert report.to_dict()["sources"][0]["positive"] == want and figures(report)[0]["roc_auc"] > 0.7


def test_a_pinned_class_stays_whatever_the_scores_name(project):
    predictions().rename(columns={"r": "p_ham"}).to_csv(project.folder / "log.csv", index=False)
    for more in ({}, {"score": "p_ham"}):
        project.configure(path="*.csv", columns=NAMED | {"time": "at"} | more)
        assert project.run(3).to_dict()["sources"][0]["positive"] == "spam"
