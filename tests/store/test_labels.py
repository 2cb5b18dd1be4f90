import unicodedata

import pandas as pd
import pytest

import baserate
from support import SOUND, cells_of, of_kind, rows, slice_of


def evaluate(pairs, **options):
    return baserate.evaluate(
        pd.DataFrame(pairs, columns=["y", "p"], dtype=object), actual="y", predicted="p", **options
    )


def classes(report):
    return {each["label"]: each["support"] for each in slice_of(report)["classes"]}


@pytest.mark.parametrize(
    ("truths", "want"),
    [
        (["Spam", "Spam", " spam ", "SPAM\u00a0", "ham"], {"Spam": 4, "ham": 1}),
        (["café", unicodedata.normalize("NFD", "café"), "tea"], {"café": 2, "tea": 1}),
        (["True", "True", "yes", "1", "False", "False", "0.0"], {"True": 4, "False": 3}),
        (["yes", "1", "maybe"], {"yes": 1, "1": 1, "maybe": 1}),
        (["1.0", "1", "2,0", "07", "7"], {"1": 2, "2": 1, "07": 1, "7": 1}),
        (["none", "F", "NA", "", "NULL", "NaN"], {"none": 1, "F": 1}),
    ],
)
def test_spellings_of_one_class_are_merged(truths, want):
    assert classes(evaluate([(truth, truths[0]) for truth in truths])) == want


def test_what_was_merged_is_reported_and_case_can_matter():
    pairs = [("a", "a"), ("a", "A"), ("A", "A"), ("b", "b")]
    assert '"A" and "a"' in of_kind(evaluate(pairs), "merged_labels")[0].message
    assert classes(evaluate(pairs, case_sensitive=True)) == {"a": 2, "A": 1, "b": 1}


def test_a_boolean_is_spelt_as_its_file_format_does_without_a_note():
    assert not of_kind(evaluate([("True", "true"), ("FALSE", "false"), ("False", "true")]), "merged_labels")


def test_classes_make_na_a_class_and_reject_the_rest():
    report = evaluate(
        [("NA", "NA"), ("EU", "EU"), ("EU", "oops"), ("", "EU")], classes=["NA", "EU"], max_rejected=0.5
    )
    assert classes(report) == {"NA": 1, "EU": 1}
    assert report.to_dict()["sources"][0]["rows"] == {
        "read": 4,
        "counted": 2,
        "unlabelled": 1,
        "rejected": 1,
        "duplicate": 0,
    }


@pytest.mark.parametrize(
    ("truths", "options", "positive"),
    [
        (["yes", "yes", "no"], {}, "yes"),
        (["False"], {}, "True"),
        (["0"], {"positive": True}, "1"),
        (["Positive", "Positive", "negative"], {}, "Positive"),
        (["cat", "dog", "dog"], {}, "cat"),
        (["cat", "dog", "dog"], {"positive": "DOG"}, "dog"),
        (["dog"], {"positive": "cat", "classes": ["cat", "dog"]}, "cat"),
        (["a", "b", "c"], {}, None),
    ],
)
def test_the_positive_class(truths, options, positive):
    assert (
        evaluate([(truth, truth) for truth in truths], **options).to_dict()["sources"][0]["positive"]
        == positive
    )


@pytest.mark.parametrize(
    ("pairs", "options", "said"),
    [
        ([(0, 0.1), (1, 0.8), (1, 0.7)], {}, "predicted: this column holds scores.*threshold"),
        ([("fraud", "1"), ("legit", "0"), ("legit", "0")], {}, "do not show which is which.*predicted_map"),
        ([("fraud", "fraud"), ("legit", "legit")], {"positive": "fruad"}, 'Did you mean "fraud"'),
        ([("", "a")], {}, "has a label"),
        ([("a", "a"), ("a", "")], {}, "1 of the 2 rows read .* no usable prediction"),
    ],
)
def test_the_usual_mistakes_are_named(pairs, options, said):
    with pytest.raises(baserate.BaserateError, match=said):
        evaluate(pairs, **options)


def test_a_map_joins_two_vocabularies():
    report = evaluate([("fraud", "1"), ("legit", "0"), ("legit", "1.0")], label_map={1: "fraud", 0: "legit"})
    assert cells_of(report) == (1, 1, 0, 1)


@pytest.mark.parametrize("options", [{}, {"positive": 1}, {"classes": [0, 1]}])
def test_a_map_is_applied_once(options):
    pairs = [("2", "2"), ("2", "1"), ("1", "1"), ("1", "1")]
    assert cells_of(evaluate(pairs, label_map={1: 0, 2: 1}, **options)) == (1, 0, 1, 2)


def test_names_and_the_positive_class_are_pinned_and_a_rename_reaches_history(project):
    first = project.log("logs/1.csv", rows(1, SOUND, labels=("Cat", "dog")))
    project.configure()
    project.run(1)
    first.unlink()
    project.log("logs/2.csv", rows(2, (3000, 1, 1, 9), labels=("CAT", "dog")))
    assert project.run(2).to_dict()["sources"][0]["positive"] == "Cat"
    project.configure(label_map={"cat": "feline"})
    assert project.run(2).to_dict()["sources"][0]["positive"] == "feline"
    assert project.sql("select sum(support) from class_metrics where class = 'feline'") == [(50 + 3001,)]
