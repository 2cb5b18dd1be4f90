"""Pages on paper, and the names of many classes."""

import io
import re
import unicodedata

import numpy as np
import pandas as pd
import pytest
from pypdf import PdfReader

import baserate
from present.pages import opened

CLASSES = [
    *("billing_question", "account_access", "ShippingDelay", "refund_request", "technical support"),
    *("cancellation", "Kreditkartenabrechnung", "feature_request", "data.privacy", "password_reset"),
    *("complaint", "chargeback_dispute"),
]
# The words of the page that take more than one line. A name may wrap only between its own words.
BROKEN_WORDS = """() => {
    const walker = document.createTreeWalker(document.querySelector("main"), NodeFilter.SHOW_TEXT);
    const found = [];
    for (let node; (node = walker.nextNode()); ) {
        for (const word of node.data.matchAll(/[A-Z]?[a-z]{2,}/g)) {
            const range = new Range();
            range.setStart(node, word.index);
            range.setEnd(node, word.index + word[0].length);
            if (range.getClientRects().length > 1) found.push(word[0]);
        }
    }
    return found;
}"""
RIGHT_EDGE = """Math.max(...[...document.querySelectorAll("main :is(td, th, p, pre, figure, dd)")]
    .map(each => each.getBoundingClientRect().right))"""


def tickets(classes):
    """Each pair of classes has its own count. The last class is small, and mostly taken for the third."""
    names = CLASSES[:classes]
    cells = [
        (actual, predicted, (100_000 if i == j else 1_000) + 20 * i + j)
        for i, actual in enumerate(names[:-1])
        for j, predicted in enumerate(names)
    ]
    cells += [(names[-1], names[-1], 5), (names[-1], names[2], 40), (names[-1], names[0], 5)]
    log = pd.DataFrame(cells, columns=["truth", "said", "n"])
    log["shop"] = [f"shop_number_{i}" for i in np.arange(len(log)) % 20]
    return cells, baserate.evaluate(log, actual="truth", predicted="said", count="n", segment="shop")


def printed(page, paper):
    """The text of each sheet, with its ligatures spelled out."""
    sheets = PdfReader(io.BytesIO(page.pdf(format=paper))).pages
    return [unicodedata.normalize("NFKC", each.extract_text()) for each in sheets]


@pytest.mark.parametrize("paper", ["A4", "Letter"])
def test_eight_classes_print_whole(browser, paper):
    cells, report = tickets(8)
    page = opened(browser, report.to_html())
    page.get_by_label("Filter the classes").fill("refund")
    text = " ".join(printed(page, paper))
    assert [n for *_, n in cells if f"{n:,}" not in text] == []
    assert all(f"shop_number_{i}" in text for i in range(20)) and text.count("Kreditkartenabrechnung") >= 3
    page.set_viewport_size({"width": 703, "height": 1000})  # A4 within its margins
    page.emulate_media(media="print")
    assert page.evaluate(RIGHT_EDGE) <= 704


def test_a_night_prints_every_column_of_every_model(browser, demo):
    page = opened(browser, (demo.folder / "out/latest.html").read_text(encoding="utf-8"))
    sheets = [" ".join(each.split()) for each in printed(page, "A4")]
    text = " ".join(sheets)
    assert "Model Status Accuracy Baseline Balanced Recall Precision" in text
    assert text.count("Segments, worst first") == 5 and "Filter" not in text
    # A table that runs on repeats its header.
    with_values = [each for each in sheets if re.search(r"(region|channel) \w+ [\d,]+ [\d,]+ [\d.]+%", each)]
    assert with_values and all("Value Rows Cases Recall Precision" in each for each in with_values)
    assert page.locator(".card[open]").count() == 2
    page.set_viewport_size({"width": 703, "height": 1000})
    page.emulate_media(media="print")
    assert page.evaluate(RIGHT_EDGE) <= 704


@pytest.mark.parametrize("classes", [3, 8, 12])
def test_names_do_not_break_in_mid_word(browser, classes):
    page = opened(browser, tickets(classes)[1].to_html())
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    for width in (375, 760, 1200):
        page.set_viewport_size({"width": width, "height": 700})
        assert page.evaluate(BROKEN_WORDS) == []


def test_the_weakest_class_comes_with_what_it_is_mistaken_for(browser):
    report = tickets(12)[1]
    first = " ".join(
        opened(browser, report.to_html()).locator(".classes tbody tr").first.inner_text().split()
    )
    assert first.startswith("chargeback_dispute 50 10.0%") and first.endswith(
        "ShippingDelay 80%, billing_question 10%"
    )
