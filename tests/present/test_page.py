"""The page and the email, in a real browser."""

import json
import re
from html import unescape

import numpy as np
import pandas as pd
import pytest

import baserate
from baserate.present import email
from support import BLIND, SOUND, rows

MARKUP = "<img src=x onerror=alert(1)>`<i>` {{ 7*7 }} </script>\r\nBcc: x@example.com =?utf-8?q?=0A?="


def crowd(models=1, classes=2, values=1, days=3, size=30_000, name="m"):
    rng = np.random.default_rng(7)
    truth = (
        np.minimum(rng.integers(0, classes * 8, size), classes - 1)
        if classes == 2
        else rng.integers(0, classes, size)
    )
    log = pd.DataFrame(
        {
            "at": pd.Timestamp("2025-01-01") + pd.to_timedelta(rng.integers(0, days, size), "D"),
            "model": [f"{name}{i}" for i in rng.integers(0, models, size)],
            "shop": [f"{name}{i}" for i in rng.integers(0, values, size)],
            "truth": [f"{name}{i}" for i in truth],
            "said": [f"{name}{i}" for i in np.where(rng.random(size) < 0.4, truth, classes - 1)],
            "score": rng.random(size),
        }
    )
    scores = {"score": "score"} if classes == 2 else {}
    return baserate.evaluate(
        log, actual="truth", predicted="said", model="model", time="at", separate_segment="shop", **scores
    )


CROWDS = {
    "thirty models with long names": {
        "models": 30,
        "values": 40,
        "days": 90,
        "size": 200_000,
        "name": "a_very_long_name_" * 6,
    },
    "a thousand classes": {"classes": 1000},
    "five classes": {"classes": 5, "values": 3},
    "ten thousand values": {"values": 10_000, "size": 100_000},
    "three years": {"models": 3, "days": 1095},
}


def opened(browser, html, **options):
    page = browser.new_page(**options)
    problems = []
    page.on("pageerror", problems.append)
    page.on("dialog", problems.append)
    page.on("request", lambda request: problems.append(request.url))
    page.set_content(html)
    assert problems == []
    return page


@pytest.mark.parametrize("shape", CROWDS)
def test_a_crowded_report_stays_small_and_fits_a_phone(browser, shape):
    report = crowd(**CROWDS[shape])
    _, letter = email.bodies(report)
    assert len(report.to_html().encode()) < 2_000_000 and len(letter.encode()) < 80_000
    assert ("left out" in letter) == ("models" in shape)
    for html in (report.to_html(), letter):
        page = opened(browser, html, viewport={"width": 375, "height": 700})
        page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        assert page.evaluate("document.documentElement.scrollWidth") <= 375
        assert not re.search(r"\b(nan|None(?! is)|inf)\b", page.inner_text("body"))


def test_a_users_text_stays_text(browser):
    log = pd.DataFrame(
        rows(1, BLIND, MARKUP, MARKUP, (MARKUP, "b")) + rows(2, SOUND, "m", "a", (MARKUP, "b"))
    )
    log["score"] = np.linspace(0, 1, len(log))
    report = baserate.evaluate(
        log, actual="truth", predicted="said", score="score", model="model", time="at", segment="shop"
    )
    message = email.compose(report, "a@example.com", ["b@example.com"])
    for html in (report.to_html(), message.get_body(("html",)).get_content()):
        page = opened(browser, html)
        assert page.locator("img").count() == 0
        assert "<img src=x" in page.inner_text("body")
    headers = message.as_bytes().partition(b"\r\n\r\n")[0]
    assert b"\nBcc" not in headers and "\n" not in message["Subject"]


def test_the_sql_in_the_foot_reproduces_the_figures(demo):
    query = unescape(re.search(r"<pre>(.*?)</pre>", (demo.folder / "out/latest.html").read_text(), re.S)[1])
    [summary] = demo.folder.glob("out/*/summary.json")
    slices = json.loads(summary.read_text())["sources"][0]["slices"]
    want = {
        each["model"]: [
            each["n"],
            *(each["metrics"][name]["value"] for name in ("accuracy", "recall", "precision")),
        ]
        for each in slices
        if (each["segment"], each["period"]) == (None, "window")
    }
    assert {model: figures for model, *figures in demo.sql(query)} == want


def test_a_day_without_rows_is_a_gap():
    log = pd.DataFrame([row for number in (1, 2, 4, 5) for row in rows(number, SOUND)])
    html = baserate.evaluate(log, actual="truth", predicted="said", time="at").to_html()
    assert re.search(r'class="line main" d="([^"]*)"', html)[1].count("M") == 2
