"""Mistakes in the settings or the log of a model with many classes or tags, and how each is explained."""

import re

import pandas as pd
import pytest

import baserate
from baserate.config.load import load_config
from baserate.present import email
from support import cells_of, day, slice_of

TICKETS = pd.DataFrame(
    [("billing", 0.9, 0.1), ("login", 0.2, 0.8)] * 5, columns=["queue", "p_billing", "p_login"]
)


def of_tickets(scores, **options):
    return baserate.evaluate(TICKETS, actual="queue", class_score=scores, **options)


def of_lists(rows, **options):
    log = pd.DataFrame(rows, columns=["y", "p"])
    return baserate.evaluate(log, actual="y", predicted="p", multi_label=True, **options)


def test_a_mistyped_class_of_a_score_is_refused_unless_it_is_listed():
    scores = {"biling": "p_billing", "login": "p_login"}
    with pytest.raises(baserate.BaserateError, match=r'"biling" has a score.*Did you mean "billing"\?'):
        of_tickets(scores)
    listed = of_tickets(scores, classes=["biling", "billing", "login"])
    unlike = of_tickets({"refund": "p_billing", "login": "p_login"})
    assert [slice_of(each)["metrics"]["accuracy"]["value"] for each in (listed, unlike)] == [0.5, 0.5]


def test_two_classes_cannot_share_a_column():
    with pytest.raises(baserate.BaserateError, match='"billing" and "login" both have the column "p_login"'):
        of_tickets({"billing": "p_login", "login": "p_login"})


@pytest.mark.parametrize("word", ["none", "None", "no tags", "n/a", "-"])
def test_a_word_for_no_tags_is_asked_about(word):
    rows = [("hate;spam", "spam"), (word, word)]
    with pytest.raises(baserate.BaserateError, match=rf'only "{word}".*label_map: .*"\[\]".*to itself'):
        of_lists(rows)
    assert slice_of(of_lists(rows, label_map={word: "[]"}))["metrics"]["f1_macro"]["value"] == 0.5
    for real in ({"label_map": {word: word}}, {"classes": ["hate", "spam", word]}):
        assert cells_of(of_lists(rows, **real), target=word) == (1, 0, 0, 1)


def test_beside_an_empty_list_such_a_word_is_a_tag():
    assert cells_of(of_lists([(["none"], ["none"]), ([], [])]), target="none") == (1, 0, 0, 1)


def test_an_empty_list_among_separated_tags_changes_no_other_row(project):
    project.configure(columns={"time": "at", "actual": "y", "predicted": "p"}, multi_label=True)
    for number, answers in enumerate([["hate;spam", "", "[]"], ["[]", "", ""]], 1):
        project.log(f"logs/{number}.csv", [{"at": day(number), "y": "spam", "p": p} for p in answers])
        report = project.run(number)
    assert cells_of(report, target="spam") == (1, 0, 5, 0)


@pytest.mark.parametrize(("value", "is_score"), [("0.93", True), ("maybe", False)])
def test_a_score_given_as_a_tags_answer_points_to_score(value, is_score):
    log = pd.DataFrame({"y": [1, 0] * 10, "p": value})
    with pytest.raises(baserate.BaserateError, match=r"in `targets\.hate\.predicted`") as raised:
        baserate.evaluate(log, targets={"hate": {"actual": "y", "predicted": "p"}})
    assert ("goes under `score`" in str(raised.value)) == is_score


@pytest.mark.parametrize(
    ("keys", "says"),
    [
        ("columns: {actual: y}, class_scores: {a: p, b: q}", "class_scores: this key goes under `columns`"),
        ("columns: {actual: y, predicted: p}, label_map: {nsfw: []}", r'label_map.nsfw: .* quotes: "\[\]"'),
        (
            "columns: {}, targets: {hate: {actual: y, score: p}}, class_goals: {HATE: {}, haet: {}}",
            r'class_goals: "haet" is not one of the tags in `targets`. Did you mean "hate"\?',
        ),
    ],
)
def test_a_mistake_in_the_config_has_its_fix(tmp_path, keys, says):
    (tmp_path / "config.yaml").write_text(f"sources:\n  s: {{path: a.csv, {keys}}}\n")
    with pytest.raises(baserate.BaserateError, match=says):
        load_config(tmp_path / "config.yaml", {})


@pytest.mark.parametrize("multi_label", [False, True])
def test_the_emails_worst_are_in_order_of_the_figure_shown(multi_label):
    cells = {("a", "a"): 700, ("a", "d"): 300, ("b", "b"): 5, ("b", "d"): 5, ("c", "c"): 800, ("c", "d"): 200}
    rows = [pair for pair, n in (cells | {("d", "d"): 9000}).items() for _ in range(n)]
    log = pd.DataFrame(rows, columns=["y", "p"])
    report = baserate.evaluate(log, actual="y", predicted="p", multi_label=multi_label)
    source = report.sections[0].figures
    [model] = source.models
    line = email._worst_tags(source, model) if multi_label else email._worst_classes(model.detail)
    shown = [int(each) for each in re.findall(r"(\d+)%", line)]
    assert len(shown) == 3 and shown == sorted(shown)
