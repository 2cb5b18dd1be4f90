"""Guessing a score for each class, and lists of tags."""

import json
import shlex

import numpy as np
import pandas as pd
import pytest

import baserate
from baserate.pipeline.setup import write_config
from baserate.sources.guess.roles import Known
from baserate.sources.guess.survey import survey
from support import day, of_kind, slice_of

WORDS, CODES = ("cat", "dog", "red fox"), (0, 1, 2)
_pick = np.random.default_rng(0)
TRUE = _pick.integers(0, 3, 200)
LOGITS = _pick.normal(size=(200, 3)) + 2 * np.eye(3)[TRUE]
SHARES = np.exp(LOGITS) / np.exp(LOGITS).sum(axis=1, keepdims=True)
WITH_RARE = np.c_[SHARES * 0.998, np.full(200, 0.002)]
NOISE = _pick.dirichlet([1, 1, 1], 200)
ACCURACY = np.mean(SHARES.argmax(axis=1) == TRUE)


def log(header, classes=WORDS, scores=SHARES, answer=False, truth="label", **more):
    labels = {truth: np.array(list(classes))[TRUE]}
    labels |= {"pred": np.array(list(classes))[SHARES.argmax(axis=1)]} if answer else {}
    return pd.DataFrame(labels | dict(zip(header.split(","), scores.round(4).T, strict=False)) | more)


def look(frame, known=None):
    return survey(list(frame), frame.to_numpy().tolist(), known)


def used(report):
    return report.to_dict()["sources"][0]["columns"]


def mentioned(report):
    return [each.details["flags"] for each in of_kind(report, "skipped_input")]


@pytest.mark.parametrize("answer", [False, True])
@pytest.mark.parametrize(
    ("header", "classes", "scores"),
    [
        ("prob_0,prob_1,prob_2", CODES, SHARES),
        ("0,1,2", CODES, SHARES),
        ("p-1,p0,p1", (-1, 0, 1), SHARES),
        (".pred_cat,.pred_dog,.pred_red fox", WORDS, SHARES),
        ("proba(cat),proba(dog),proba(red fox)", WORDS, SHARES),
        ("xgbCatScore,xgbDogScore,xgbRedFoxScore", WORDS, SHARES),
        ("cat,dog,red_fox", WORDS, SHARES),
        ("p_C,p_C++,p_C#", ("C", "C++", "C#"), SHARES),
        ("logit_cat,logit_dog,logit_red_fox", WORDS, LOGITS),
    ],
)
def test_columns_named_after_the_classes_are_their_scores(header, classes, scores, answer):
    found = look(log(header, classes, scores, answer, p_value=NOISE[:, 0], seconds=NOISE[:, 1] / 100))
    assert found.sure_class_scores.names == dict(zip(map(str, classes), header.split(","), strict=True))
    assert found.roles == {"actual": "label"} | ({"predicted": "pred"} if answer else {})


@pytest.mark.parametrize(
    ("frame", "last"),
    [
        (log("p_cat,p_dog,p_red_fox,p_owl", scores=WITH_RARE, p_max=SHARES.max(axis=1)), "p_owl"),
        (log("cat,dog,red fox,owl", scores=WITH_RARE, other=NOISE[:, 0]), "owl"),
        (log("pred_cat,pred_dog,pred_red_fox", pred_owl=0.0), "pred_owl"),
        (log("p_cat,p_dog,p_owl", ("cat", "dog", "dog")), "p_owl"),
    ],
)
def test_a_class_that_the_sample_lacks_keeps_its_score(frame, last):
    found = look(frame)
    assert list(found.sure_class_scores.names.items())[-1] == ("owl", last)
    assert found.roles == {"actual": "label"}


@pytest.mark.parametrize(
    "frame",
    [
        log("prob_0,prob_1,prob_2"),
        log("prob_0,prob_1,prob_2", (1, 2, 3)),
        log("cat,dog,red fox", scores=LOGITS),
        log("cat,dog,red fox", scores=NOISE, answer=True),
        log("cat,dog,red fox", is_test=0),
        log("share_cat,share_dog,share_red_fox"),
        log("true_cat,true_dog,true_red_fox"),
        log("score_cat,score_dog,score_red_fox", scores=LOGITS, score_total=LOGITS.sum(axis=1)),
        log("a_p_cat,a_p_dog,a_p_red_fox,b_p_cat,b_p_dog,b_p_red_fox", scores=np.c_[SHARES, NOISE]),
        log("p_cat,p_dog,p_red_fox", scores=np.where(SHARES > 0.1, SHARES, np.nan)),
        log("x", CODES, probability=SHARES.round(4).tolist()),
    ],
)
def test_what_is_unclear_is_not_used(frame):
    found = look(frame)
    assert not found.class_scores.is_sure and "score" not in found.roles


@pytest.mark.parametrize(
    "frame",
    [
        log("is_cat,is_dog,is_red_fox", scores=np.eye(3)[TRUE]),
        log("x_0,x_1,x_2", CODES, LOGITS),
        log("score_svm,score_knn,score_forest", scores=LOGITS),
        log("p_a,p_b", "abb", np.c_[SHARES[:, 0], 1 - SHARES[:, 0]], p_value=NOISE[:, 0]),
    ],
)
def test_what_is_no_score_for_each_class(frame):
    assert look(frame).class_scores is None


def test_the_scores_show_which_column_is_the_truth_but_not_one_that_repeats_them():
    frame = log("p_cat,p_dog,p_red_fox", truth="species", is_new=TRUE % 2)
    assert look(frame).roles == {"actual": "species"}
    frame = log("p_cat,p_dog,p_red_fox", answer=True).drop(columns="label")
    assert "actual" not in look(frame.rename(columns={"pred": "species"})).roles
    assert "the model's own answer" in look(frame.rename(columns={"pred": "label"})).warning


def test_a_threshold_keeps_to_one_score():
    found = look(log("p_cat,p_dog,p_red_fox"), Known(positive="dog", needs_one_score=True))
    assert (found.roles["score"], found.class_scores) == ("p_dog", None)


@pytest.mark.parametrize("form", ["frame", "csv", "jsonl"])
def test_the_keys_of_an_object_are_columns(tmp_path, form):
    data = log("x", scores=NOISE).assign(
        scores=[dict(zip(WORDS, row, strict=True)) for row in SHARES.tolist()]
    )
    data.to_csv(tmp_path / "a.csv", index=False)
    data.to_json(tmp_path / "a.jsonl", orient="records", lines=True)
    report = baserate.evaluate(data if form == "frame" else tmp_path / f"a.{form}")
    assert used(report) == {"actual": "label", "class_scores": {name: f"scores.{name}" for name in WORDS}}
    assert slice_of(report)["metrics"]["accuracy"]["value"] == pytest.approx(ACCURACY)


@pytest.mark.parametrize("is_one_hot", [False, True])
def test_the_question_has_flags_to_paste(project, is_one_hot):
    classes, frame = WORDS[::-1], log("prob_0,prob_1,prob_2", WORDS[::-1])
    if is_one_hot:
        classes, frame = (
            "012",
            frame.drop(columns="label").assign(**{f"y_{i}": (i == TRUE) * 1 for i in CODES}),
        )
    frame.to_csv(project.folder / "a.csv", index=False)
    asked = project.cli("report", "a.csv", code=2).stderr
    flags = shlex.split(asked.partition(" add ")[2])
    [found] = json.loads(project.cli("report", "a.csv", *flags, "--json", "-").stdout)["sources"]
    assert found["columns"]["class_scores"] == {name: f"prob_{i}" for i, name in enumerate(classes)}


def test_beside_named_class_scores_only_the_labels_are_guessed():
    frame = log("u,v,w", truth="species", confidence=SHARES.max(axis=1))
    given = dict(zip(WORDS, "uvw", strict=True))
    assert used(baserate.evaluate(frame, class_score=given)) == {"actual": "species", "class_scores": given}


def test_beside_a_named_truth_and_answer_they_are_only_mentioned():
    report = baserate.evaluate(log("a,b,c", "abc", answer=True), actual="label", predicted="pred")
    assert "class_scores" not in used(report)
    assert mentioned(report) == ["--class-score a=a --class-score b=b --class-score c=c"]


def tagged(write):
    lists = [["a"], ["b"], ["b", "a"], [], ["a", "b"]]
    truths, answers = lists * 20, lists * 16 + [["c"]] * 20
    columns = {"genres": map(write, truths), "predicted_genres": map(write, answers)}
    return pd.DataFrame({name: list(own) for name, own in columns.items()} | {"score": NOISE[:100, 0]})


@pytest.mark.parametrize("write", [list, lambda tags: [ord(tag) for tag in tags]])
@pytest.mark.parametrize("truth", ["genres", "labels", "y_true", "tags"])
def test_lists_of_tags_are_guessed_and_no_score_beside_them(write, truth):
    found = look(tagged(write).rename(columns={"genres": truth}), Known(has_tags=True))
    assert (found.roles, found.positive) == ({"actual": truth, "predicted": "predicted_genres"}, None)


@pytest.mark.parametrize(
    ("frame", "written", "metric", "want"),
    [
        (log("p_cat,p_dog,p_red_fox"), '\n        "red fox": p_red_fox', "accuracy", ACCURACY),
        (log("p0,p1,p2", answer=True), "#   cat: p0", "accuracy", ACCURACY),
        (tagged(json.dumps), "multi_label: true", "exact_match", 0.8),
        (tagged("|".join), "empty_tags: none", "exact_match", 0.8),
    ],
)
def test_init_writes_a_config_that_runs(project, frame, written, metric, want):
    frame.assign(ts=str(day(1))).to_csv(project.folder / "a.csv", index=False)
    config = project.folder / "config.yaml"
    config.unlink(missing_ok=True)
    write_config(str(project.folder / "a.csv"), config)
    assert written in config.read_text() and "FILL IN" not in config.read_text()
    assert slice_of(project.run(1))["metrics"][metric]["value"] == pytest.approx(want)
