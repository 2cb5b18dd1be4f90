import random

import pytest

from baserate.sources.guess.roles import Known
from baserate.sources.guess.segments import choose_segments
from baserate.sources.guess.survey import survey
from baserate.sources.guess.unused import likely_roles


def look(rows=3000, **columns):
    """Each column is a list to pick from, or a function of the row's number."""
    pick = random.Random(1)
    table = [
        [made(i) if callable(made) else pick.choice(made) for made in columns.values()] for i in range(rows)
    ]
    return survey(list(columns), table)


def shaped(header, known=None):
    """A survey of a log whose header gives each column as name=content. Every content is of the same rows."""
    pick, rows = random.Random(2), []
    names, contents = zip(*(each.rpartition("=")[::2] for each in header.split(", ")), strict=True)
    for i in range(300):
        y = int(pick.random() < 0.3)
        score = round(min(max(pick.gauss(0.3 + 0.4 * y, 0.18), 0.001), 0.999), 3)
        p, other, topic = int(score >= 0.5), y ^ (pick.random() < 0.2), pick.choice("abc")
        row = {
            "y": y,
            "p": p,
            "other": other,
            "score": score,
            "rest": 1 - score,
            "top": max(score, 1 - score),
        }
        row |= {name.upper(): ("ham", "spam")[row[name]] for name in ("y", "p", "other")}
        row |= {"topic": topic, "routed": topic if i % 5 else "a", "right": int(y == p), "id": i}
        row |= {"coin": pick.randint(0, 1), "stars": pick.randint(1, 5), "noise": pick.random()}
        row |= {"vector": f"[{1 - score:.3f},{score}]", "day": f"2026-03-{i % 28 + 1:02}"}
        row |= {"percent": round(100 * row["top"], 1), "flipped": 1 - y, "seconds": 600 * i}
        row |= {"tuned": int(score >= 0.3), "tuned_top": score if score >= 0.3 else 1 - score}
        row |= {"of_truth": score if y else 1 - score}
        rows.append([row[each] for each in contents])
    return survey(names, rows, known)


@pytest.mark.parametrize(
    ("header", "want"),
    [
        ("Y True=y, yPred=p, Created-At=day", "actual:Y True, predicted:yPred, time:Created-At"),
        ("labels=y, preds=p, probs=score", "actual:labels, predicted:preds, score:probs"),
        ("churn=y, coin=coin, churn_pred=p", "actual:churn, predicted:churn_pred"),
        ("Sex=coin, Survived=y, prediction=p", "actual:Survived, predicted:prediction"),
        ("pred=p, score=score, Sex=coin, died=y", "actual:died, predicted:pred, score:score"),
        ("churn=y, coin=coin, churn_proba=score", "actual:churn, score:churn_proba"),
        ("label=y, p_fake=score", "actual:label, score:p_fake"),
        ("Kelas=Y, Prediksi Kelas=p", "actual:Kelas, predicted:Prediksi Kelas"),
        ("真实标签=y, 预测标签=p", "actual:真实标签, predicted:预测标签"),
        ("Time=seconds, Class=y, prob=score, flag=p", "actual:Class, predicted:flag, score:prob"),
        ("y=y, pred=p, ok_prob=rest, bad_prob=score", "actual:y, predicted:pred, score:bad_prob"),
        ("y=y, pred=tuned, confidence=tuned_top", "actual:y, predicted:pred, confidence:confidence"),
        ("y=y, pred=p, confidence=percent", "actual:y, predicted:pred, confidence:confidence / 100"),
        ("y=y, pred=p, class_prob=of_truth", "actual:y, predicted:pred"),
        ("y=y, pred=p, score=right", "actual:y, predicted:pred"),
        ("y_true=y, label=p, score=score", "actual:y_true, predicted:label, score:score"),
        ("label=P, true_sentiment=Y, score=top", "actual:true_sentiment, predicted:label, confidence:score"),
        ("answer=topic, response=routed, correct=right", "actual:answer, predicted:response"),
        ("gold=topic, gpt=routed", "actual:gold, predicted:gpt"),
        ("target=topic, label=Y, pred=P", "actual:label, predicted:pred"),
        ("label=y, score=score, weekend=coin, rule=other", "actual:label, score:score"),
        ("label=y, prediction=score", "actual:label, score:prediction"),
        ("y=y, pred=p, score=stars, time=noise", "actual:y, predicted:pred"),
        ("y=y, pred=p, credit_score=noise, confidence=score", "actual:y, predicted:pred, score:confidence"),
        ("y=topic, pred=routed, score=top", "actual:y, predicted:pred, confidence:score"),
        ("y=topic, pred=routed, p_a=score, p_b=rest, p_c=noise", "actual:y, predicted:pred"),
        # PyCaret, Azure, H2O, tidymodels, mlr3, KNIME, Spark and Weka
        (
            "t=y, prediction_label=p, prediction_score=top",
            "actual:t, predicted:prediction_label, confidence:prediction_score",
        ),
        (
            "Label=y, Scored Labels=p, Scored Probabilities=score",
            "actual:Label, predicted:Scored Labels, score:Scored Probabilities",
        ),
        ("y=y, predict=p, p0=rest, p1=score", "actual:y, predicted:predict, score:p1"),
        (
            "truth=Y, .pred_class=P, .pred_ham=rest, .pred_spam=score",
            "actual:truth, predicted:.pred_class, score:.pred_spam",
        ),
        (
            "truth=Y, response=P, prob.ham=rest, prob.spam=score",
            "actual:truth, predicted:response, score:prob.spam",
        ),
        (
            "kind=Y, Prediction (kind)=P, P (spam)=score",
            "actual:kind, predicted:Prediction (kind), score:P (spam)",
        ),
        (
            "label=y, probability=vector, prediction=p",
            "actual:label, predicted:prediction, score:probability[1]",
        ),
        (
            "inst#=id, actual=Y, predicted=P, prediction=top",
            "actual:actual, predicted:predicted, confidence:prediction",
        ),
    ],
)
def test_names_and_values_are_weighed_together(header, want):
    found = shaped(header)
    assert (found.roles, found.hunches) == (dict(each.split(":") for each in want.split(", ")), set())


@pytest.mark.parametrize(
    ("header", "role", "doubt"),
    [
        ("sentiment=Y, label=P, score=top", "actual", ["sentiment", "label"]),
        ("sentiment=Y, label=P, score=score", "actual", ["sentiment", "label"]),
        ("bert=P, output=Y", "actual", ["bert", "output"]),
        ("answer=Y, bert=P", "actual", ["bert", "answer"]),
        ("target=y, label=other, pred=p", "actual", ["target", "label"]),
        ("label=other, true_spam=y, pred=p", "actual", ["label", "true_spam"]),
        ("y=y, pred_svm=p, pred_forest=other", "predicted", ["pred_svm", "pred_forest"]),
        ("target=y, label=y", "predicted", ["label"]),
        ("y=y, score_svm=score, score_forest=noise", "score", ["score_svm", "score_forest"]),
        ("label=flipped, indexedLabel=y, prediction=p", "actual", ["label", "indexedLabel"]),
        # Among the features, 0 and 1 are not enough.
        ("Sex=other, age=stars, prediction=p", "actual", ["Sex"]),
        ("angina=other, age=stars, target=y", "predicted", ["angina"]),
        # A name rules the role out, or the values are no evidence.
        ("is_correct=p, prediction=p", "actual", None),
        ("pred_old=y, prediction=p", "actual", None),
        ("smoker=coin, prediction=p", "actual", None),
        ("y_true=y, gold=other", "predicted", None),
        ("label=P, score=top", "score", None),
    ],
)
def test_a_role_in_doubt_stays_open(header, role, doubt):
    found = shaped(header)
    assert (found.roles.get(role), found.doubts.get(role)) == (None, doubt)


def test_what_the_user_named_is_built_on():
    header = "truth=Y, .pred_class=P, .pred_ham=rest, .pred_spam=score"
    assert shaped(header, Known(positive="Ham")).roles["score"] == ".pred_ham"
    found = shaped("sentiment=Y, label=P, score=top", Known({"actual": "sentiment"}))
    assert found.roles == {"actual": "sentiment", "predicted": "label", "confidence": "score"}


@pytest.mark.parametrize("header", ["label=p, probability=score", "label=P, prediction=p"])
def test_a_label_that_never_disagrees_with_the_model_may_be_its_answer(header):
    assert "the model's own answer" in shaped(header).warning
    assert shaped(header, Known({"actual": "label"})).warning is None
    assert shaped(header.replace("label=p", "label=y").replace("=P", "=Y")).warning is None


def test_a_time_that_is_only_hinted_at_is_a_hunch():
    assert shaped("y=y, p=p, signup_date=day").hunches == {"time"}


def test_unused_columns_that_look_like_a_role():
    found = shaped("y=y, p=p, car_model=topic, prediction_id=id, pred_old=other, n=stars, count=noise")
    assert dict(likely_roles(found.free())) == {"pred_old": "predicted", "n": "count"}


def test_a_fraud_log_without_usual_names():
    found = look(
        txn_id=lambda i: f"t{i}",
        authorised=lambda i: f"2026-03-{i % 28 + 1:02} 10:00",
        is_new_customer=["y", "n"],
        is_fraud=["True", "False", None],
        was_flagged=lambda i: i % 2,
        fraud_score=lambda i: (i % 2 + i / 3000) / 2,
        amount=lambda i: i * 1.37,
        age=range(18, 90),
        model_version=["1.0", "1.1"],
        country=["DE", "NA", "FR"],
        merchant=[f"shop {i}" for i in range(400)],
        env=["prod"],
    )
    assert found.roles == {
        "time": "authorised",
        "actual": "is_fraud",
        "predicted": "was_flagged",
        "score": "fraud_score",
        "version": "model_version",
    }
    segments = choose_segments(found)
    assert (sorted(segments.crossed), segments.separate) == (["country", "is_new_customer"], ["merchant"])


def test_segments_are_crossed_only_while_the_cells_stay_few():
    values = [f"v{i}" for i in range(30)]
    found = choose_segments(look(y=[0, 1], p=[0, 1], a=values[:10], b=values[:20], c=values))
    assert (found.crossed, found.separate, found.cells) == (["a", "b"], ["c"], 800)


def test_a_prediction_with_fractions_is_a_score_of_the_class_that_it_favours():
    found = look(label=lambda i: "spam" if i % 4 else "ham", prediction=lambda i: "0,9" if i % 4 else "0,2")
    assert (found.roles, found.positive) == ({"actual": "label", "score": "prediction"}, "spam")


def test_a_count_is_taken_only_where_no_row_repeats():
    assert look(4, y=lambda i: i % 2, p=lambda i: i // 2, n=[5, 900]).roles["count"] == "n"
    assert "count" not in look(y=[0, 1], p=[0, 1], n=[5, 900]).roles
    assert "count" not in look(**{"": lambda i: i}, y=[0, 1], p=[0, 1], n=[5, 900]).roles
