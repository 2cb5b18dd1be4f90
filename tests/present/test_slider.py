"""The table of thresholds and the slider, in a real browser."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import baserate
from support import slice_of

DAYS, SIZE = 8, 16_000
RNG = np.random.default_rng(3)
TRUTH = RNG.random(SIZE) < 0.1
LOGIT = RNG.normal(size=SIZE) + 2.5 * TRUTH
LOG = pd.DataFrame(
    {
        "at": pd.Timestamp("2025-03-01") + pd.to_timedelta(np.arange(SIZE) % DAYS, "D"),
        "truth": TRUTH * 1,
        "score": expit(LOGIT - 4),
        "amount": RNG.integers(1, 60, SIZE),
    }
)


def report_on(log, **options):
    return baserate.evaluate(log, actual="truth", score="score", positive="1", **options)


@pytest.fixture(scope="module")
def report():
    return report_on(LOG, time="at", costs={"fp": 2, "fn": "amount"})


@pytest.fixture(scope="module")
def address(report, tmp_path_factory):
    path = tmp_path_factory.mktemp("slider") / "report.html"
    path.write_text(report.to_html(), encoding="utf-8")
    path.with_name("other.html").write_text("<p>Another page</p>")
    return path.as_uri()


@pytest.fixture
def page(browser, address):
    errors, tab = [], browser.new_page(viewport={"width": 1200, "height": 900})
    tab.on("pageerror", lambda error: errors.append(error))
    tab.goto(address)
    yield tab
    assert errors == []


def shown(page):
    cells = "cells => cells.map(each => [each.dataset.show, each.textContent])"
    return dict(page.locator(".try [data-show]").evaluate_all(cells))


def table(page, which=".scores > .scroll"):
    rows = "rows => rows.map(row => [...row.querySelectorAll('td')].map(each => each.textContent))"
    keys = ("threshold", "recall", "precision", "tp", "fp", "flagged", "cost")
    return [
        dict(zip(keys, row, strict=False)) for row in page.locator(f"{which} tbody tr").evaluate_all(rows)
    ]


def type_in(page, text):
    page.get_by_role("textbox", name="Try a threshold").fill(text)
    return page.locator(".try [role=status]").inner_text()


def assert_counted(figures, log=LOG, days=DAYS, prices=(2, LOG["amount"]), weight=1):
    """Each figure is a direct count at its threshold, to the digits that are shown."""
    flagged, truth = log["score"] >= float(figures["threshold"]), log["truth"].eq(1)
    rest = log["truth"].eq(0)
    cells = {"tp": flagged & truth, "fp": flagged & rest, "fn": ~flagged & truth, "tn": ~flagged & rest}
    cells |= {"flagged": flagged, "cost": prices[0] * cells["fp"] + prices[1] * cells["fn"]}
    want = {key: (each * weight).sum() / days for key, each in cells.items()}
    want["recall"] = 100 * want["tp"] / (want["tp"] + want["fn"])
    for key in want.keys() & figures.keys():
        text = figures[key].replace(",", "").rstrip("%")
        last_digit = 10 ** -len(text.partition(".")[2])
        assert float(text) == pytest.approx(want[key], abs=0.55 * last_digit, rel=2e-5), key


def test_the_sentence_the_table_and_the_slider_agree(page, report):
    today, best, *others = table(page)
    assert float(best["threshold"]) == slice_of(report)["recommended_threshold"] and others
    for row in (today, best, *others):
        assert_counted(row)
        assert type_in(page, row["threshold"]) == "" and row.items() <= shown(page).items()
    step = report.findings[0].next_step
    assert step.startswith(
        f"Lower the threshold to {best['threshold']}. It would find {best['recall']}, for "
    )
    assert abs(int(re.search(r"(\d+) more false", step)[1]) - float(best["fp"]) + float(today["fp"])) < 1
    assert step.partition(" To give")[0] in page.inner_text(".scores > summary")
    unit = "Counts and costs are per day, averaged over 8 days: 1 Mar to 8 Mar."
    assert unit == page.inner_text(".scores caption") and unit in page.inner_text(".try")


def test_the_keyboard_moves_the_slider_through_direct_counts(page):
    page.get_by_role("button", name="Reset").focus()
    page.keyboard.press("Tab")
    page.keyboard.press("Tab")
    seen = []
    for key in ("Home", "PageUp", "PageUp", "PageUp", "ArrowRight", "PageUp", "End"):
        page.keyboard.press(key)
        assert_counted(figures := shown(page))
        assert page.input_value(".try [type=text]") == figures["threshold"]
        seen.append(float(figures["threshold"]))
    assert seen == sorted(set(seen)) and figures["precision"] == "–"
    assert page.get_attribute(".try [type=range]", "aria-valuetext").startswith(figures["threshold"])


def test_a_typed_threshold_is_exact_or_says_where_it_went(page):
    for text, threshold in [
        ("0.123", "0.123"),
        (" 0,07 ", "0.07"),
        ("4.5e-3", "0.0045"),
        (".911", "0.911"),
        ("7", "7"),
    ]:
        assert type_in(page, text) == "" and shown(page)["threshold"] == threshold
        assert_counted(shown(page))
    assert type_in(page, "0.12341") == "Showing 0.123, the nearest threshold that has counts."
    for junk in ("abc", "", "1,000", "0x10", "1e999", "<img src=x>"):
        assert type_in(page, junk) == "Type a number. Still showing 0.123."
    assert_counted(shown(page))


def test_the_marks_point_at_their_thresholds_and_reset_returns(page):
    start, slider = shown(page), page.locator(".try [type=range]")
    for name, row in zip(("Today", "Recommended"), table(page), strict=False):
        mark = page.get_by_role("button", name=f"{name} {row['threshold']}")
        mark.click()
        assert shown(page)["threshold"] == row["threshold"]
        stop = int(slider.input_value())
        x = mark.evaluate("each => parseFloat(getComputedStyle(each.parentElement, '::before').left) + 1")
        slider.press("Home")
        slider.click(position={"x": x, "y": 13})
        assert abs(int(slider.input_value()) - stop) <= 1
    type_in(page, "junk")
    page.get_by_role("button", name="Reset").click()
    assert (shown(page), page.input_value(".try [type=text]"), page.inner_text(".said")) == (start, "0.5", "")


def test_a_class_gets_no_cursor_on_the_charts_that_are_not_by_threshold(page):
    rng = np.random.default_rng(5)
    shares = rng.dirichlet([1, 1, 1], 600)
    log = pd.DataFrame(shares, columns=list("abc"))
    log["truth"] = [rng.choice(list("abc"), p=each) for each in shares]
    report = baserate.evaluate(log, actual="truth", class_score={name: name for name in "abc"})
    page.goto("about:blank")
    page.set_content(report.to_html())
    titles = page.locator(".scores").first.locator(".chart:has(.cursor) figcaption").all_text_contents()
    assert titles == ["Precision against recall", "By threshold", "Scores by true class"]


def test_back_keeps_the_threshold_and_a_new_visit_does_not(page, address):
    def state():
        return shown(page), page.input_value(".try [type=text]"), page.input_value(".try [type=range]")

    start = state()
    type_in(page, "0.2")
    chosen = state()
    page.goto(address.replace("report.html", "other.html"))
    page.go_back()
    assert state() == chosen != start
    page.evaluate("location.hash = 'elsewhere'")
    page.locator(".try [type=range]").press("PageDown")
    chosen = state()
    page.go_back()
    assert state() == chosen
    page.goto(address.replace("report.html", "other.html"))
    page.goto(address)
    assert state() == start


@pytest.mark.parametrize(("media", "width"), [("screen", 375), ("print", 700)])
def test_a_phone_and_a_sheet_of_paper_keep_every_column(page, media, width):
    page.set_viewport_size({"width": width, "height": 900})
    page.emulate_media(media=media)
    boxes = "all => all.map(each => each.getBoundingClientRect())"
    cells = page.locator(".scores > .scroll .best td").evaluate_all(boxes)
    controls = page.locator(".try :is(input, button):visible").evaluate_all(boxes)
    assert (len(cells), len(controls)) == (7, 5 if media == "screen" else 0)
    assert all(0 <= each["left"] < each["right"] <= width for each in cells + controls)
    assert len({each["top"] for each in cells}) == (2 if media == "screen" else 1)


def test_with_scripts_off_a_table_stands_in_for_the_slider(browser, address):
    page = browser.new_page(java_script_enabled=False)
    page.goto(address)
    assert not page.locator(".try").is_visible() and page.locator("noscript table").is_visible()
    rows = table(page, "noscript")
    assert len(rows) == 11
    for row in rows:
        assert_counted(row)
    page.close()


def test_scores_in_thousands_of_bins_are_thinned_and_stay_exact(page):
    log = LOG.assign(
        score=np.sinh(3 * LOGIT) / 20, w=1 + LOG["amount"] / 7, truth=LOG["truth"].where(LOG.index % 9 > 0)
    )
    html = report_on(log, threshold=0.12345, weight="w", costs={"fp": 1, "fn": 3}).to_html()
    data = re.search(r'application/json">([^<]*"complete"[^<]*)<', html)[1]
    assert len(data) <= 12_000 and not json.loads(data)["complete"]
    page.goto("about:blank")
    page.set_content(html)
    assert "are totals over all the rows" in page.inner_text(".try")
    for text in ("0.12345", "−3.21", "-0.0123", "0.5555", "41.17", "1234.5"):
        said, figures = type_in(page, text), shown(page)
        assert_counted(figures, log, 1, (1, 3), log["w"])
        assert (figures["threshold"] in said) != (figures["threshold"] == text.replace("−", "-"))
