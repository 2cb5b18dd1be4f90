"""Lists of tags as people log them, and what is asked when a log leaves something open."""

import json

import duckdb
import numpy as np
import pandas as pd
import pytest

import baserate
from baserate.store.tags import syntax
from support import cells_of, of_kind, slice_of

ROWS = [(["hate", "spam"], ["spam"])] * 3 + [(["spam"], ["spam"])] * 2 + [([], [])] * 5
CELLS = {"hate": (0, 0, 3, 7), "spam": (5, 0, 0, 5)}


def evaluate(rows, **options):
    log = pd.DataFrame(rows, columns=["y", "p"])
    return baserate.evaluate(log, actual="y", predicted="p", multi_label=True, **options)


def by_tag(report):
    tags = {each["target"] for each in report.to_dict()["sources"][0]["slices"]} - {None}
    return {tag: cells_of(report, target=tag) for tag in tags}


@pytest.mark.parametrize(
    ("text", "items"),
    [
        ('["a, b", "caf\\u00e9", 7, null]', ["a, b", "café", 7]),
        ("['a, b', \"it's\"]", ["a, b", "it's"]),
        ("['a b' 'c']", ["a b", "c"]),
        ("[np.str_('a'), np.int64(3)]", ["a", "3"]),
        ("array(['a', 'b'], dtype=object)", ["a", "b"]),
        ("[1 2]", ["1", "2"]),
        ("[a b, 'c, d', NULL]", ["a b", "c, d"]),
        ('{a,"b \\"c\\""}', ["a", 'b "c"']),
        ("('a',)", ["a"]),
        *((empty, []) for empty in ("[]", "{}", "()", "set()", "[ ]")),
        *((plain, None) for plain in ("a|b", "fever (mild)", "(a) and (b)", "[x] and [y]")),
    ],
)
def test_a_list_in_brackets(text, items):
    assert syntax.bracketed(text) == items


@pytest.mark.parametrize("write", [list, tuple, set, np.array, json.dumps, repr])
def test_every_form_of_list_gives_the_same(write):
    assert by_tag(evaluate([tuple(map(write, row)) for row in ROWS])) == CELLS


@pytest.mark.parametrize("name", ["log.parquet", "log.jsonl"])
def test_a_real_list_keeps_tags_that_look_like_nulls(tmp_path, name):
    rows = "select ['None', 'nan', 'b', null] as y, ['b', 'None'] as p from range(3)"
    duckdb.execute(f"copy ({rows}) to '{tmp_path / name}'")
    report = baserate.evaluate(tmp_path / name, actual="y", predicted="p", multi_label=True)
    assert by_tag(report) == {"None": (3, 0, 0, 0), "nan": (0, 0, 3, 0), "b": (3, 0, 0, 0)}


@pytest.mark.parametrize("separator", ["|", ", ", ";"])
def test_an_empty_truth_among_separated_tags_is_asked_about(separator):
    rows = [tuple(map(separator.join, row)) for row in ROWS]
    with pytest.raises(baserate.BaserateError, match=r"no tags or no label yet.*--empty-tags"):
        evaluate(rows)
    assert by_tag(evaluate(rows, empty_tags="none")) == CELLS
    assert by_tag(evaluate(rows, empty_tags="unlabelled"))["hate"] == (0, 0, 3, 2)


def test_beside_an_empty_list_an_empty_cell_has_no_label_or_no_answer():
    report = evaluate([*ROWS, (None, ["spam"]), (["spam"], None)], max_rejected=0.5)
    rows = report.to_dict()["sources"][0]["rows"]
    assert (by_tag(report), rows["unlabelled"], rows["rejected"]) == (CELLS, 1, 1)


def test_order_repeats_case_and_maps_do_not_spoil_a_match():
    rows = [("spam|hate", "Hate | SPAM|spam"), ("junk|other", "7"), ("spam", "spam")]
    report = evaluate(rows, label_map={"junk": "spam", "other": "[]"}, predicted_map={7: "spam"})
    assert by_tag(report) == {"spam": (3, 0, 0, 0), "hate": (1, 0, 0, 2)}
    assert slice_of(report)["metrics"]["exact_match"]["value"] == 1


def test_a_row_with_a_tag_outside_classes_is_rejected_with_its_line(tmp_path):
    (tmp_path / "a.csv").write_text("y,p\n" + "spam,spam\n" * 30 + "spam|typo,spam\n")
    report = baserate.evaluate(
        tmp_path / "a.csv", actual="y", predicted="p", multi_label=True, classes=["spam", "hate"]
    )
    assert by_tag(report) == {"spam": (30, 0, 0, 0), "hate": (0, 0, 0, 30)}
    assert [(each.line, each.value) for each in report.sections[0].rejected] == [(32, "spam|typo")]
    assert '"typo"' in of_kind(report, "rejected_rows")[0].evidence


@pytest.mark.parametrize(
    ("rows", "says"),
    [
        ([("arts, crafts|toys", "toys")], r'whether "\|" or ","'),
        ([("clear primary", "clear"), ("clear", "primary"), ("primary", "clear")], "one tag or several"),
        ([("[0, 1, 0]", "[0, 1, 1]")], "a place for every tag"),
        ([('["a"]', "[0.1, 0.9]")], "hold scores"),
        ([('{"a": true}', '["a"]')], "not a plain list"),
        ([('["a"]', "[{'label': 'a', 'score': 0.9}]")], "not a plain list"),
        ([(f"t{i}", "t0") for i in range(1001)], "over 1,000 tags"),
    ],
)
def test_what_is_not_plainly_a_list_of_tags_is_refused(rows, says):
    with pytest.raises(baserate.BaserateError, match=says):
        evaluate(rows)


def test_a_separator_that_is_set_leaves_the_others_within_tags():
    assert by_tag(evaluate([("arts, crafts|toys", "toys")], tag_separator="|")).keys() == {
        "arts, crafts",
        "toys",
    }
    assert by_tag(evaluate([("a  b", "a")], tag_separator=" ")).keys() == {"a", "b"}


@pytest.mark.parametrize(
    "option",
    [{"positive": "a"}, {"abstain": "x"}, {"score": "p"}, {"confidence": "p"}, {"segment": {"target": "p"}}],
)
def test_a_setting_that_cannot_go_with_tags_is_refused(option):
    with pytest.raises(baserate.BaserateError, match=r"cannot go with `multi_label`|taken by the tag"):
        evaluate(ROWS, **option)


def test_a_tag_that_the_answers_spell_another_way_points_to_the_map():
    rows = [(["hate"], ["hate_speech"])] * 200 + [([], [])] * 300
    found = {each.target: each for each in evaluate(rows).findings if each.target}
    assert "no label has it" in found["hate_speech"].headline
    assert all("`predicted_map`" in found[tag].next_step for tag in ("hate", "hate_speech"))
    assert by_tag(evaluate(rows, predicted_map={"hate_speech": "hate"})) == {"hate": (200, 0, 0, 300)}
