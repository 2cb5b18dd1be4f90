"""What a reader does with the page, in a real browser: follows links, sorts, compares and reads a day."""

import re

import pandas as pd
import pytest
from playwright.sync_api import expect

import baserate
from present.pages import opened
from support import SOUND, rows

PHONE = {"viewport": {"width": 375, "height": 700}, "has_touch": True}
ROLES = {"actual": "truth", "predicted": "said", "time": "at", "model": "model"}


@pytest.fixture(scope="module")
def shops(tmp_path_factory):
    """Two models on two days. The first finds 60 + i of 100 in shop i, and the second is blind in one."""
    log = [
        row
        for number in (1, 2)
        for i in range(20)
        for model, hits in (("a b/c", 60 + i), ("blind", 80 * (i != 7)))
        for row in rows(number, (hits, 2, 100 - hits, 220), model, f"s{i}")
    ]
    path = tmp_path_factory.mktemp("shops") / "report.html"
    path.write_text(baserate.evaluate(pd.DataFrame(log), **ROLES, segment="shop").to_html(), encoding="utf-8")
    return path.as_uri()


def visit(browser, address, **options):
    page = browser.new_page(**options)
    page.goto(address)
    return page


def column(table, number):
    cells = table.locator(f"tbody tr:visible > :nth-child({number})").all_inner_texts()
    return [each.split("\n")[0] for each in cells]


@pytest.mark.parametrize("has_scripts", [True, False])
def test_a_regression_leads_to_its_model_and_its_value(browser, demo, has_scripts):
    page = visit(browser, (demo.folder / "out/latest.html").as_uri(), java_script_enabled=has_scripts)
    finding = page.locator(".finding", has_text="finds fewer “fraud” cases in region east.").first
    assert "in region east" in finding.locator("figcaption").inner_text()
    assert re.search(r"Before \d+\.\d%\s*Began", finding.locator(".legend").inner_text())
    card = page.locator(".card", has=page.locator("h3", has_text="fraud-v2"))
    assert not card.locator(".tiles").first.is_visible()
    finding.get_by_role("link", name="fraud-v2").click()
    expect(card.locator("h3")).to_be_in_viewport()
    expect(card.locator(".tiles").first).to_be_in_viewport()
    finding.get_by_role("link", name="region east").click()
    expect(card.locator("tr:target")).to_be_in_viewport()
    card.locator("tr:target .badge").click()
    expect(finding).to_be_in_viewport()


def test_a_link_by_name_opens_a_folded_row_of_a_closed_card(browser, shops):
    page = visit(browser, f"{shops}#model/a%20b%2Fc/shop/s19")
    expect(page.locator("tr:target")).to_be_in_viewport()
    assert "79.0%" in page.locator("tr:target").inner_text()


def test_a_segment_table_sorts_filters_and_unfolds(browser, shops):
    panel = visit(browser, f"{shops}#model/a%20b%2Fc").locator(".explore:has(.segments)").last
    worst_first = [f"shop s{i}" for i in range(20)]
    assert column(panel, 1) == worst_first[:12]
    recall = panel.get_by_role("button", name="Recall")
    recall.click()
    recall.press("Enter")
    assert column(panel, 4)[:2] == ["79.0%", "78.0%"] and panel.locator("[aria-sort=descending]").count() == 1
    panel.get_by_role("searchbox").fill("SHOP s1")
    assert column(panel, 1) == [*worst_first[:9:-1], "shop s1"]
    panel.get_by_role("searchbox").fill("nowhere")
    assert column(panel, 1) == [] and "matches" in panel.inner_text()
    panel.get_by_role("searchbox").fill("")
    recall.click()
    panel.get_by_role("button", name="Show all 20").click()
    assert column(panel, 1) == worst_first and set(column(panel, 3)) == {"200"}


def test_an_undefined_figure_sorts_last_both_ways(browser, shops):
    log = rows(1, SOUND, shop="a") + rows(1, (0, 0, 5, 99), shop="b") + rows(1, (9, 9, 1, 1200), shop="c")
    html = baserate.evaluate(pd.DataFrame(log), **ROLES, segment="shop").to_html()
    table = opened(browser, html).locator(".segments")
    for title, number, want in (
        ("Precision", 5, ["50.0%", "90.9%", "–"]),
        ("Precision", 5, ["90.9%", "50.0%", "–"]),
        ("Rows", 2, ["104", "500", "1,219"]),
    ):
        table.get_by_role("button", name=title).click()
        assert column(table, number) == want


def test_with_scripts_off_every_row_shows_and_no_control_does(browser, shops):
    page = visit(browser, shops, java_script_enabled=False)
    assert len(column(page.locator(".segments").first, 1)) == 20
    assert page.locator("button:visible, input:visible, select:visible").count() == 0


def test_any_two_models_share_a_chart(browser):
    cells = {"low": (10, 4, 40, 446), "middle": (25, 4, 25, 446), "high": SOUND}
    log = [row for number in (1, 2) for model, own in cells.items() for row in rows(number, own, model)]
    page = opened(browser, baserate.evaluate(pd.DataFrame(log), **ROLES).to_html())
    page.get_by_text("Compare two models").click()
    chart = page.locator(".compare .chart", has_text="Recall by day")
    lowest = chart.locator("g.main").bounding_box()["y"]
    page.get_by_label("First").select_option("middle")
    assert (
        chart.locator("g.second").bounding_box()["y"] < chart.locator("g.main").bounding_box()["y"] < lowest
    )
    assert (
        chart.locator(".legend").inner_text().split() == ["middlehigh"]
        and chart.locator("g.off").count() == 1
    )
    chart.hover()
    assert page.locator(".readout").inner_text().splitlines()[1:] == [
        "middle 50.0% 25 of 50 cases found",
        "high 80.0% 40 of 50 cases found",
    ]


def test_a_day_of_a_long_period_shows_on_hover_tap_and_keys(browser):
    log = [row for number in range(1, 301) for row in rows(number, (number % 20, 1, 20 - number % 20, 30))]
    page = opened(browser, baserate.evaluate(pd.DataFrame(log), **ROLES).to_html(), **PHONE)
    chart, readout = page.locator(".card .chart", has_text="Recall by day"), page.locator(".readout")
    chart.scroll_into_view_if_needed()
    plot = chart.locator(".plot").bounding_box()
    page.touchscreen.tap(plot["x"] - 2, plot["y"] + 20)
    assert readout.inner_text() == "1 Jun 2025\nRecall 5.0% 1 of 20 cases found"
    page.keyboard.press("ArrowRight")
    assert readout.inner_text() == "2 Jun 2025\nRecall 10.0% 2 of 20 cases found"
    page.mouse.move(plot["x"] + plot["width"] + 2, plot["y"] + 20)
    assert readout.inner_text() == "27 Mar 2026\nRecall 0% 0 of 20 cases found"
    box = readout.bounding_box()
    assert box["x"] >= 0 and box["x"] + box["width"] <= 375
    page.keyboard.press("Tab")
    assert readout.inner_text() == "27 Mar 2026\nPrecision 0% 0 of 1 flagged rows right"
    page.keyboard.press("Escape")
    assert not readout.is_visible()


def test_thin_days_are_read_by_the_week(browser):
    log = [row for number in range(1, 29) for row in rows(number, (2, 1, 1, 60))]
    page = opened(browser, baserate.evaluate(pd.DataFrame(log), **ROLES, segment="shop").to_html())
    chart, strip = page.locator(".card .chart", has_text="Recall by week"), page.locator(".heat")
    for place, ending in ((chart, ""), (strip, r" \(recall\)")):
        place.press("End")
        place.press("ArrowLeft")
        assert re.fullmatch(
            rf"15 Jun to 21 Jun 2025\n.* 14 of 21 cases found{ending}", page.inner_text(".readout")
        )


def test_a_phones_overview_keeps_status_and_recall(browser, shops):
    table = visit(browser, shops, **PHONE).locator(".overview")
    assert table.locator("thead th:visible").all_inner_texts() == ["Model", "Accuracy", "Recall"]
    assert table.locator("tbody tr").first.inner_text().split() == [
        "blind",
        "Hidden",
        "class",
        "in",
        "s7",
        "91.9%",
        "76.0%",
    ]
