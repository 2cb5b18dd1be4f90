"""Each metric of class scores, tags, abstention and confidence, from a log to the summary."""

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as reference

import baserate
from baserate.measure.slices import METRICS
from support import OF_MATRICES, PUBLIC_DATA, cells_of, needs_public_data, slice_of
from tasks import drawn
from tasks.drawn import values

SEEDS = range(4)


def weights(seed, rows):
    """Every other seed has none."""
    return np.random.default_rng(seed).uniform(0.5, 4, rows) if seed % 2 else np.ones(rows)


def of_class_scores(y, scores, names, w):
    each = np.equal.outer(y, names)
    return {
        "roc_auc_macro": reference.roc_auc_score(each, scores, sample_weight=w),
        "roc_auc_weighted": reference.roc_auc_score(each, scores, average="weighted", sample_weight=w),
        "average_precision_macro": reference.average_precision_score(each, scores, sample_weight=w),
        "average_precision_weighted": reference.average_precision_score(
            each, scores, average="weighted", sample_weight=w
        ),
        "top_k_accuracy": reference.top_k_accuracy_score(y, scores, k=2, sample_weight=w),
        "log_loss": reference.log_loss(y, scores, sample_weight=w),
    }


def of_tags(truth, said, w):
    return {
        "exact_match": reference.accuracy_score(truth, said, sample_weight=w),
        "baseline_accuracy": reference.accuracy_score(truth, said & False, sample_weight=w),
        "f1_micro": reference.f1_score(truth, said, average="micro", sample_weight=w),
        "f1_macro": reference.f1_score(truth, said, average="macro", sample_weight=w),
    }


def test_every_metric_beyond_one_matrix_or_score_has_a_reference_here():
    log, (truth, said) = drawn.class_scores(0), drawn.tags(0)
    names = list(log.columns[:-1])
    here = {
        *of_class_scores(log.y.to_numpy(), log[names], names, None),
        *of_tags(truth, said, None),
        "coverage",
    }
    assert {name for name, each in METRICS.items() if each.needs not in (*OF_MATRICES, "score")} <= here


@pytest.mark.parametrize("seed", SEEDS)
def test_class_scores(seed):
    log = drawn.class_scores(seed, classes=3 + seed).assign(w=weights(seed, 600))
    names = list(log.columns[:-2])
    log.loc[0, names] = np.eye(len(names))[1]  # a certain mistake, whose loss is clipped
    y, scores = log.y.to_numpy(), log[names].to_numpy()
    logged = log.assign(y=np.where(log.index % 7 == 0, log.y.str.upper(), log.y))
    found = slice_of(
        baserate.evaluate(logged, actual="y", class_score={n: n for n in names}, top_k=2, weight="w")
    )
    for name, want in of_class_scores(y, scores, names, log.w).items():
        binning = 0.003 if "macro" in name or "weighted" in name else 1e-9
        assert values(found)[name] == pytest.approx(want, abs=binning), name
    accuracy = reference.accuracy_score(y, np.array(names)[scores.argmax(1)], sample_weight=log.w)
    assert values(found)["accuracy"] == pytest.approx(accuracy)
    for each in found["classes"]:
        truth, score = y == each["label"], log[each["label"]]
        auc, precision = (
            metric(truth, score, sample_weight=log.w)
            for metric in (reference.roc_auc_score, reference.average_precision_score)
        )
        assert each["roc_auc"]["value"] == pytest.approx(auc, abs=0.001)
        assert each["average_precision"]["value"] == pytest.approx(precision, abs=0.005)


@pytest.mark.parametrize("form", ["lists", "columns", "scores"])
@pytest.mark.parametrize("seed", SEEDS[:2])
def test_tags(seed, form):
    names = [f"t{i}" for i in range(19 if seed and form == "columns" else 3)]
    (truth, said), w = drawn.tags(seed, names=names), weights(seed, 400)
    scores = (said + np.random.default_rng(seed).uniform(0, 0.99, said.shape)) / 2
    log = pd.concat([truth, said.astype(int).add_prefix("p"), scores.add_prefix("s")], axis=1)
    log = log.assign(w=w, shop=np.arange(400) % 2, y=drawn.as_lists(truth, list), p=drawn.as_lists(said, set))
    answer = {"predicted": "p{}"} if form == "columns" else {"score": "s{}"}
    targets = {n: {"actual": n, **{key: column.format(n) for key, column in answer.items()}} for n in names}
    how = {"actual": "y", "predicted": "p", "multi_label": True} if form == "lists" else {"targets": targets}
    report = baserate.evaluate(log, weight="w", segment="shop", **how)
    assert values(slice_of(report)) == pytest.approx(of_tags(truth, said, w))
    odd = slice(1, None, 2)
    assert values(slice_of(report, None, "shop", "1")) == pytest.approx(
        of_tags(truth[odd], said[odd], w[odd])
    )
    matrices = reference.multilabel_confusion_matrix(truth, said, sample_weight=w)
    for name, ((tn, fp), (fn, tp)) in zip(names, matrices, strict=True):
        assert cells_of(report, target=name) == pytest.approx((tp, fp, fn, tn))
        if form == "scores":
            auc = reference.roc_auc_score(truth[name], scores[name], sample_weight=w)
            assert values(slice_of(report, target=name))["roc_auc"] == pytest.approx(auc, abs=0.001)


@pytest.mark.parametrize("seed", SEEDS)
def test_abstention_and_confidence(seed):
    log = drawn.class_scores(seed, classes=2 + seed).assign(w=weights(seed, 600))
    scores = log.iloc[:, :-2]
    log = log.assign(c=scores.max(axis=1).round(2), p=scores.idxmax(axis=1))
    log.loc[log.c < log.c.quantile(0.2), "p"] = "human"
    report = baserate.evaluate(
        log, actual="y", predicted="p", confidence="c", abstain="human", weight="w", goal={"accuracy": 0.9}
    )
    found, answered = slice_of(report), log[log.p != "human"]
    right = answered.y == answered.p
    assert (found["n"], found["abstained"]) == (len(answered), len(log) - len(answered))
    assert values(found)["coverage"] == pytest.approx(answered.w.sum() / log.w.sum())
    f1 = reference.f1_score(answered.y, answered.p, average="macro", sample_weight=answered.w)
    assert values(found)["f1_macro"] == pytest.approx(f1)
    for each in found["classes"]:
        own = log[log.y == each["label"]]
        assert each["coverage"]["value"] == pytest.approx(np.average(own.p != "human", weights=own.w))
    tenth = (answered.c * 100).round().clip(upper=99) // 10
    errors = ((answered.c - right) * answered.w).groupby(tenth).sum()
    assert values(found)["ece"] == pytest.approx(errors.abs().sum() / answered.w.sum())
    kept = {cut: answered.w * (answered.c >= cut) for cut in answered.c}
    lowest = min(cut for cut, w in kept.items() if np.average(right, weights=w) >= 0.9)
    want = {"threshold": lowest, "answered": kept[lowest].sum(), "correct": kept[lowest][right].sum()}
    assert found["confidence_cut"] == pytest.approx(want)


@needs_public_data
def test_a_real_models_scores():
    scores = {name: name for name in ("VF", "F", "M", "L")}
    found = values(
        slice_of(baserate.evaluate(PUBLIC_DATA / "yardstick/hpc_cv.csv", actual="obs", class_score=scores))
    )
    log = pd.read_csv(PUBLIC_DATA / "yardstick/hpc_cv.csv")
    for name, want in of_class_scores(log.obs.to_numpy(), log[sorted(scores)], sorted(scores), None).items():
        assert name == "top_k_accuracy" or found[name] == pytest.approx(want, abs=0.001)
