import random

from baserate.sources.guess import survey, usual_columns


def look(rows=3000, **columns):
    """Each column is a list to pick from, or a function of the row's number."""
    pick = random.Random(1)
    table = [
        [made(i) if callable(made) else pick.choice(made) for made in columns.values()] for i in range(rows)
    ]
    return survey(list(columns), table)


def test_usual_names_are_known_in_any_case_and_doubt_is_kept():
    assert usual_columns(["Y True", "label", "yPred", "Created-At", "amount"]) == {
        "time": ["Created-At"],
        "model": [],
        "actual": ["Y True", "label"],
        "predicted": ["yPred"],
        "score": [],
    }


def test_a_fraud_log_without_usual_names():
    found = look(
        txn_id=lambda i: f"t{i}",
        authorised=lambda i: f"2026-03-{i % 28 + 1:02} 10:00",
        is_new_customer=["y", "n"],
        is_fraud=["True", "False", None],
        was_flagged=[0, 1],
        fraud_score=lambda i: i / 3000,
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
    assert (sorted(found.segments), found.separate) == (["country", "is_new_customer"], ["merchant"])


def test_segments_are_crossed_only_while_the_cells_stay_few():
    values = [f"v{i}" for i in range(30)]
    found = look(y=[0, 1], p=[0, 1], a=values[:10], b=values[:20], c=values)
    assert (found.segments, found.separate, found.cells) == (["a", "b"], ["c"], 800)


def test_a_prediction_with_fractions_is_a_score_of_the_class_that_it_favours():
    found = look(label=lambda i: "spam" if i % 4 else "ham", prediction=lambda i: "0,9" if i % 4 else "0,2")
    assert (found.roles, found.positive) == ({"actual": "label", "score": "prediction"}, "spam")


def test_a_confidence_among_many_classes_is_no_score():
    assert "score" not in look(label=list("abc"), pred=list("abc"), score=[0.4, 0.9]).roles


def test_a_count_is_taken_only_where_no_row_repeats():
    assert look(4, y=lambda i: i % 2, p=lambda i: i // 2, n=[5, 900]).roles["count"] == "n"
    assert "count" not in look(y=[0, 1], p=[0, 1], n=[5, 900]).roles
