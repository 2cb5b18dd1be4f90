"""Reports of awkward shapes, and a way to open their pages."""

import numpy as np
import pandas as pd

import baserate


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


def opened(browser, html, **options):
    page = browser.new_page(**options)
    problems = []
    page.on("pageerror", problems.append)
    page.on("dialog", problems.append)
    page.on("request", lambda request: problems.append(request.url))
    page.set_content(html)
    assert problems == []
    return page
