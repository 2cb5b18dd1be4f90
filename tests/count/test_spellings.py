import numpy as np
import pytest

from baserate.count.spellings import class_in_name, conventional_positive, tags_in, undressed


@pytest.mark.parametrize(
    ("dressed", "bare"),
    [
        *(
            (text, "Spam")
            for text in ("Spam.", "**Spam**", '"Spam".', "`Spam`", "## Spam", "Answer: *Spam*!")
        ),
        *((text, "Spam") for text in ("```\nSpam\n```", "“Spam”", "__label__Spam", str(("__label__Spam",)))),
        *((repr(value), "Spam") for value in (b"Spam", ["Spam"], np.str_("Spam"), np.array(["Spam"]))),
        *((repr(value), "1") for value in (np.int64(1), np.array([1.0]), np.array([1], "int8"), [[1]])),
        *((text, "1") for text in ("tensor(1)", "tensor([1.], device='cuda:0')", "LABEL_1")),
        ("tf.Tensor(-1, shape=(), dtype=int32)", "-1"),
        *((text, text) for text in ("C#", "C++", "A-", "A*", "-1", ".NET", "?", "...", "<=50K", "0.5")),
    ],
)
def test_dressing_comes_off_and_names_stay_whole(dressed, bare):
    assert undressed(dressed) == bare


@pytest.mark.parametrize(
    ("column", "classes", "want"),
    [
        (".pred_good", ["good", "bad"], "good"),
        ("p0", ["0", "1"], "0"),
        ("prob_-1", ["-1", "1"], "-1"),
        ("P (class=yes)", ["yes", "no"], "yes"),
        ("out.scores.Not Fraud", ["fraud", "not_fraud"], "not_fraud"),
        ("score_LABEL_0", ["LABEL_0", "LABEL_1"], "LABEL_0"),
        ("p_C#", ["C", "C#"], "C#"),
        ("no_show_score", ["yes", "no"], None),
        ("model_0_score", ["0", "1"], None),
        ("y_score", ["y", "n"], None),
        ("scores[0]", ["0", "1"], None),
    ],
)
def test_the_class_in_a_scores_name(column, classes, want):
    assert class_in_name(column, classes) == want


def test_the_positive_class_by_convention():
    pairs = [["LABEL_0", "LABEL_1"], ["-1", "1"], ["No", "Yes"], ["N", "Y"], ["1", "2"], ["-1", "0", "1"]]
    assert list(map(conventional_positive, pairs)) == ["LABEL_1", "1", "Yes", "Y", None, None]


def test_lists_in_each_notation():
    lists = ['["a", "b"]', "['a' 'b']", "[a, b]", "{a,b}", "('a', 'b')"]
    assert all(tags_in(text) == ["a", "b"] for text in lists)
    assert list(map(tags_in, ["[]", "(0, 5]", "a, b", '{"a": 1}'])) == [[], None, None, None]
