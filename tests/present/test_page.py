"""The page and the email, in a real browser."""

import json
import re
from html import unescape

import numpy as np
import pandas as pd
import pytest

import baserate
from baserate.deliver.email.message import compose
from baserate.present import email
from baserate.present.page import render
from present.pages import crowd, opened
from support import BLIND, SOUND, rows, slice_of

MARKUP = "<img src=x onerror=alert(1)>`<i>` {{ 7*7 }} </script>\r\nBcc: x@example.com =?utf-8?q?=0A?="


DEAD_LINKS = """[...document.querySelectorAll('a')].map(each => each.getAttribute('href'))
    .filter(link => document.querySelectorAll(`[id="${link.slice(1)}"]`).length !== 1)"""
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


@pytest.mark.parametrize("shape", CROWDS)
@pytest.mark.slow
def test_a_crowded_report_stays_small_and_fits_a_phone(browser, shape):
    report = crowd(**CROWDS[shape])
    _, letter = email.bodies(report)
    assert len(report.to_html().encode()) < 2_000_000 and len(letter.encode()) < 80_000
    assert ("left out" in letter) == ("models" in shape)
    for html in (report.to_html(), letter):
        page = opened(browser, html, viewport={"width": 375, "height": 700})
        page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        assert page.evaluate("document.documentElement.scrollWidth") <= 375
        assert page.evaluate(DEAD_LINKS) == []
        assert not re.search(r"\b(nan|None(?! is)|inf)\b", page.inner_text("body"))


def test_a_users_text_stays_text(browser):
    log = pd.DataFrame(
        rows(1, BLIND, MARKUP, MARKUP, (MARKUP, "b")) + rows(2, SOUND, "m", "a", (MARKUP, "b"))
    )
    log["score"] = np.linspace(0, 1, len(log))
    report = baserate.evaluate(
        log, actual="truth", predicted="said", score="score", model="model", time="at", segment="shop"
    )
    message = compose(report, "a@example.com", ["b@example.com"], "attached", None)
    for html in (report.to_html(), message.get_body(("html",)).get_content()):
        page = opened(browser, html)
        assert page.locator("img").count() == 0
        assert "<img src=x" in page.inner_text("body")
    headers = message.as_bytes().partition(b"\r\n\r\n")[0]
    assert b"\nBcc" not in headers and "\n" not in message["Subject"]


def reproducing_sql(page):
    return unescape(re.search(r"Reproduce these figures.*?<pre>(.*?)</pre>", page, re.S)[1])


def test_the_sql_in_the_foot_reproduces_the_figures(demo):
    query = reproducing_sql((demo.folder / "out/latest.html").read_text())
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


def test_the_sql_in_the_foot_leaves_out_an_incomplete_day(project):
    for number in (1, 2, 3):
        project.log(f"logs/{number}.csv", rows(number, SOUND))
    project.configure()
    project.run(1)
    unreadable = project.log("logs/more.csv", rows(2, BLIND))
    unreadable.write_text(unreadable.read_text().replace("said", "answer"))
    report = project.night(3).report
    assert slice_of(report)["n"] == 1000
    assert project.sql(reproducing_sql(report.to_html()))[0][:2] == ("m", 1000)


def test_a_day_without_rows_is_a_gap():
    log = pd.DataFrame([row for number in (1, 2, 4, 5) for row in rows(number, SOUND)])
    html = baserate.evaluate(log, actual="truth", predicted="said", time="at").to_html()
    assert re.search(r'<g class="main"><path class="line" d="([^"]*)"', html)[1].count("M") == 2


def test_a_page_that_would_be_too_large_shows_fewer_models_in_full(monkeypatch):
    report = crowd(models=12, size=6_000)
    whole = report.to_html()
    monkeypatch.setattr(render, "MOST_BYTES", len(whole) // 2)
    smaller = render.report(report)
    assert len(smaller.encode()) < len(whole) // 2 and "Only the worst 4 models are shown in full" in smaller
    assert all(f'id="model/m{i}"' in smaller for i in range(12))
