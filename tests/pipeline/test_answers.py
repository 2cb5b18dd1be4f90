"""Answers that are not spelled as the truths are."""

import shlex

import pandas as pd
import pytest

import baserate
from baserate.commands.parameters import pairs
from support import SOUND, actionable, cells_of, of_kind, rows, slice_of


def evaluate(counts, **options):
    """`counts` has the rows by (truth, answer)."""
    frame = pd.DataFrame([(*pair, n) for pair, n in counts.items()], columns=["y", "p", "n"], dtype=object)
    return baserate.evaluate(frame, actual="y", predicted="p", count="n", **options)


def binary(truths, answers, cells=(40, 10, 10, 140)):
    (yes, no), (flagged, passed) = truths, answers
    return dict(zip([(yes, flagged), (no, flagged), (yes, passed), (no, passed)], cells, strict=True))


def pasted(flags):
    words = shlex.split(flags)
    assert set(words[::2]) == {"--predicted-map"}
    return pairs(words[1::2], "")


@pytest.mark.parametrize(
    ("truths", "answers", "options"),
    [
        (("spam", "not spam"), ("**Spam**.", "Not_Spam"), {}),
        (("True", "False"), ("tensor(1)", "LABEL_0"), {}),
        (("__label__spam", "__label__ham"), ("spam", "b'ham'"), {}),
        (("spam", "ham"), ("Spam!", "'ham'"), {"classes": ["spam", "ham"]}),
        (("1", "0"), ("[1]", "[0]"), {"label_map": {1: "spam", 0: "ham"}}),
    ],
)
def test_a_dressed_answer_is_its_class_with_a_note(truths, answers, options):
    report = evaluate(binary(truths, answers), **options)
    assert (cells_of(report), len(slice_of(report)["classes"])) == ((40, 10, 10, 140), 2)
    assert any(answers[0] in each.message for each in of_kind(report, "merged_labels"))


def test_an_answer_that_fits_two_classes_or_none_stays_apart():
    truths = {("[x]", "[x]"): 5, ("x.", "x."): 5, ("C", "C"): 5}
    report = evaluate(truths | {("[x]", "*x*"): 1, ("C", "C#"): 1})
    assert sum(each["hits"] for each in slice_of(report)["classes"]) == 15


def test_a_stray_answer_is_wrong_and_the_positive_class_stays():
    report = evaluate(binary(("spam", "ham"), ("spam", "ham")) | {("ham", "Unsure"): 2, ("ham", "?"): 1})
    assert (report.to_dict()["sources"][0]["positive"], actionable(report)) == ("spam", [])
    assert slice_of(report)["metrics"]["accuracy"]["value"] == 180 / 203


def test_classes_whose_labels_have_yet_to_come_are_no_strays():
    report = evaluate({("a", "a"): 3, ("b", "b"): 2} | {("", name): 100 for name in "abcd"})
    assert report.to_dict()["sources"][0]["positive"] is None and not of_kind(report, "unknown_answers")


@pytest.mark.parametrize(
    ("counts", "want"),
    [
        (binary(("1", "0"), ("-1", "1")), {"-1": "1", "1": "0"}),
        (binary(("1", "0"), ("it's $fraud", "0"), (20, 60, 30, 9000)), {"it's $fraud": "1"}),
        ({(str(i + 1), f"LABEL_{i}"): 30 for i in range(3)}, {f"LABEL_{i}": str(i + 1) for i in range(3)}),
    ],
)
def test_many_unknown_answers_take_the_verdicts_place_and_the_hint_ends_them(counts, want):
    report = evaluate(counts)
    assert (actionable(report), slice_of(report)["verdict"]) == (["unknown_answers"], None)
    assert pasted(report.findings[0].details["flags"]) == want
    mapped = evaluate(counts, predicted_map=want)
    assert not of_kind(mapped, "unknown_answers") and slice_of(mapped)["metrics"]["accuracy"]["value"] >= 0.9


def test_no_map_is_suggested_for_answers_that_say_nothing():
    counts = binary(("spam", "ham"), ("spam", "ham")) | {("spam", "Unsure"): 15, ("ham", "Unsure"): 20}
    [finding] = of_kind(evaluate(counts), "unknown_answers")
    assert "flags" not in finding.details and "35 of 235" in finding.message
    assert slice_of(evaluate(counts, classes=["spam", "ham", "Unsure"]))["verdict"]


def test_with_no_answer_in_common_the_refusal_ends_in_flags_that_fit_the_counts():
    with pytest.raises(baserate.BaserateError, match="no label in common") as error:
        evaluate(binary(("fraud", "legit"), ("b b", "a"), (40, 200, 10, 750)))
    assert pasted(str(error.value).partition("As flags: ")[2]) == {"a": "legit", "b b": "fraud"}


def test_classes_that_a_small_sample_lacks_are_not_unknown_answers():
    counts = {(f"c{i}", f"c{i}" if i % 8 else f"absent{i}"): 1 for i in range(80)}
    assert not of_kind(evaluate(counts), "unknown_answers")


def test_a_question_mark_is_no_truth_unless_it_is_a_class():
    counts = {("a", "a"): 5, ("b", "b"): 5, ("?", "a"): 3}
    unlabelled = [
        evaluate(counts | more, **options).to_dict()["sources"][0]["rows"]["unlabelled"]
        for more, options in [({}, {}), ({}, {"classes": ["a", "b", "?"]}), ({(".", "a"): 1}, {})]
    ]
    assert unlabelled == [3, 0, 0]


@pytest.mark.parametrize("tags", [['["a", "b"]', "[]", '["a"]'], ["a|b", "b|a", "a", "b"], ["[]", "['a']"]])
def test_lists_of_tags_are_not_classes(tags):
    counts = {(each, each): 10 for each in tags}
    with pytest.raises(baserate.BaserateError, match="actual: this column holds lists of tags"):
        evaluate(counts)
    assert slice_of(evaluate(counts, classes=tags))["n"] == 10 * len(tags)


def test_a_new_wording_is_named_on_its_first_night_and_a_map_reaches_the_history(project):
    project.configure()
    for number in (1, 2, 3):
        log = rows(number, SOUND, labels=("spam", "ham"))
        worded = [row | {"said": "junk"} if row["said"] == "spam" and number == 3 else row for row in log]
        project.log(f"logs/{number}.csv", worded)
    [finding] = of_kind(project.run(3), "unknown_answers")
    assert "On 3 Jun, 44 of 500" in finding.evidence and "{junk: spam}" in finding.next_step
    verdicts = "select verdict is null from daily_metrics where segment is null order by day"
    assert project.sql(verdicts) == [(False,), (False,), (True,)]
    project.configure(predicted_map={"junk": "spam"})
    assert of_kind(project.run(4), "unknown_answers")[0].status == "resolved"
    assert project.sql("select distinct recall from daily_metrics") == [(0.8,)]


def test_a_first_truth_changes_what_an_old_answer_means(project):
    project.configure()
    project.log("logs/1.csv", [*rows(1, SOUND, labels="ab"), *rows(1, (0, 9, 0, 0), labels=("C.", "b"))])
    project.run(1)
    project.log("logs/2.csv", rows(2, SOUND, labels="cb"))
    project.run(2)
    assert project.sql("select distinct predicted from pay_counts order by all") == [("a",), ("b",), ("c",)]
