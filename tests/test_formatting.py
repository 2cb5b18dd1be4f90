import pytest
from hypothesis import given
from hypothesis import strategies as st

from baserate import formatting as fmt


@pytest.mark.parametrize(
    ("share", "text"),
    [
        (0.99, "99.0%"),
        (0.9996, "99.96%"),
        (1 - 1e-9, ">99.999%"),
        (1, "100%"),
        (0, "0%"),
        (0.0004, "0.04%"),
        (None, "–"),
    ],
)
def test_percent(share, text):
    assert fmt.percent(share) == text


@given(st.floats(0, 1, exclude_min=True, exclude_max=True), st.sampled_from([0, 1, 3]))
def test_rounding_never_claims_all_or_none(share, digits):
    assert float(fmt.percent(share, digits).strip("<>%")) not in (0, 100)
    assert float(fmt.decimal(share)) not in (0, 1)


@given(st.text())
def test_a_name_is_one_line_without_escapes(text):
    assert len(fmt.name(text).splitlines()) <= 1
    assert "\x1b" not in fmt.name(text)


def test_a_long_list_says_what_it_left_out():
    assert fmt.listing("abcd", most=2) == "a, b and 2 more"


def test_long_names_keep_the_ends_that_tell_them_apart():
    assert fmt.name("model_" + "x" * 99 + "_v2", 13) == "model_…xxx_v2"


@pytest.mark.parametrize(
    ("part", "whole", "shown"),
    [
        (2812.4, 5391, "about 2,800 of 5,400"),
        (9961, 10_012, "about 9,960 of 10,000"),
        (0, 193, "none of about 190"),
    ],
)
def test_an_estimate_shows_only_the_digits_that_it_needs(part, whole, shown):
    assert fmt.part_of(part, whole, True) == shown


def test_a_name_that_ends_in_s_takes_only_an_apostrophe():
    assert [fmt.possessive(each) for each in ("tickets", "fraud-v2", "s")] == [
        "tickets'",
        "fraud-v2's",
        "s's",
    ]


def test_a_long_name_is_cut_between_its_words():
    assert fmt.name("Billing and payment disputes (international)", 32) == "Billing and…(international)"


def test_a_right_to_left_name_does_not_take_the_next_figure_with_it():
    assert fmt.name(fmt.name("القاهرة")) == "القاهرة\u200e" and fmt.name("Cairo") == "Cairo"
