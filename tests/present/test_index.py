"""The spans of findings, and the index and a review in a real browser."""

import re
from dataclasses import replace

import pytest

from baserate.commands.app import app
from baserate.judge.finding import Finding
from baserate.pipeline.analysis.job_record import job_record
from baserate.present.page.index import index
from baserate.present.spans import ending
from baserate.store.file.opening import in_memory
from baserate.store.reports import save_report
from support import BLIND, SOUND, Project, day, rows

ALERT = Finding(kind="goal_missed", level="alert", source="s", model="m", headline="m <b>fails</b>.")
GOES_ON, WARNING = replace(ALERT, status="ongoing"), replace(ALERT, level="warning")
NOTE = replace(GOES_ON, level="note")


@pytest.fixture(scope="module")
def store():
    with in_memory() as made:
        made.insert("model_names", [("s", "old", "m")])
        yield made


def record_of(store, nights):
    """`nights` has each night's finding, or None."""
    for number, each in enumerate(nights, 1):
        save_report(store, day(number), "ok", "", {each.id: vars(each)} if each else {})
    return job_record(store, day(len(nights)))


LIVES = {
    "recovers and returns": ([ALERT, GOES_ON, ALERT.resolved(), ALERT], [(1, 2, "Resolved"), (4, 1, None)]),
    "rises and eases": ([WARNING, ALERT, replace(WARNING, status="ongoing")], [(1, 3, None)]),
    "is superseded": (
        [ALERT, NOTE.with_details(superseded_by="x"), ALERT],
        [(1, 1, "Superseded"), (3, 1, None)],
    ),
    "is acknowledged": ([ALERT, NOTE.with_details(acknowledged=True)], [(1, 1, "Acknowledged")]),
    "is accepted": ([ALERT, ALERT.resolved("accepted")], [(1, 1, "Accepted")]),
    "runs out": ([ALERT, ALERT.resolved("clear_spell")], [(1, 1, "Closed")]),
    "becomes a note": ([ALERT, NOTE], [(1, 1, "Now a note")]),
    "has a night erased": ([ALERT, None, GOES_ON], [(1, 3, None)]),
    "is dropped": ([ALERT, None, ALERT], [(1, 1, "Closed"), (3, 1, None)]),
    "is renamed": ([replace(ALERT, model="old"), GOES_ON], [(1, 2, None)]),
}


@pytest.mark.parametrize("life", LIVES)
def test_a_span_lasts_while_the_finding_is_open_and_only_a_recovery_looks_like_one(store, life):
    nights, expected = LIVES[life]
    record = record_of(store, nights)
    found = [
        (each.opening.first, each.days, None if each.is_open else ending(each).word) for each in record.spans
    ]
    assert found == [(day(first), days, word) for first, days, word in expected]
    page = index(record, kept=(), has_latest=False, today=day(9))
    assert ('class="badge resolved"' in page) == (life == "recovers and returns")
    assert "m &lt;b&gt;fails" in page and ".html" not in page


def test_three_years_of_many_findings_stay_small():
    with in_memory() as store:
        store.db.execute(
            """
            insert into kept.reports
            select date '2023-01-01' + n::int, 'alert', 'Headline.' from range(1095) t(n);
            insert into kept.findings by name
            select date '2023-01-01' + n::int as date, i as place, lpad(i::text, 12, '0') as id,
                'm' || i as model, 'goal_missed' as kind, 'alert' as level, 's' as source,
                repeat('word ', 16) as headline,
                case (n + i) % 20 when 0 then 'new' when 19 then 'resolved' else 'ongoing' end as status
            from range(1095) t(n), range(100) u(i)
            """
        )
        record = job_record(store, day(9999))
    page = index(record, {night.day for night in record.nights}, True, day(9999))
    assert len(record.spans) > 5000 and len(page.encode()) < 750_000
    assert len(set(re.findall(r'href="([-\d]+)/report.html"', page))) == 1095
    assert "The report has the other 45." in page


@pytest.fixture(scope="module")
def job(tmp_path_factory):
    """A model that is blind from night 2, and a night without rows."""
    project = Project(tmp_path_factory.mktemp("nights"))
    project.log("logs/a.csv", rows(1, SOUND) + rows(2, BLIND) + rows(4, BLIND))
    project.configure({"window_days": 1}, where="shop <> '" + "a_long_word_" * 20 + "'")
    for night in (1, 2, 3, 4):
        project.run(night)
    return project


def overflows(page):
    return page.evaluate("document.documentElement.scrollWidth > innerWidth")


def test_a_reader_clicks_through_the_nights_without_scripts(browser, job):
    page = browser.new_page(java_script_enabled=False, viewport={"width": 375, "height": 700})
    page.goto((job.folder / "out/latest.html").as_uri())
    for night, link in ((3, "prev"), (2, "prev"), (1, "prev"), (2, "next")):
        page.click(f"nav [rel={link}]")
        assert page.url == job.output(night, "report.html").as_uri()
    page.click("text=All nights")
    assert "open since 2 Jun · 3 days" in page.inner_text("#open") and not overflows(page)
    changes = [" ".join(each.split()) for each in page.locator(".night").all_inner_texts()]
    assert [each[:5] for each in changes] == ["4 Jun", "3 Jun", "2 Jun"]
    assert "Resolved pay has no rows for 3 Jun. alert for 1 day" in changes[0]
    page.click("#open li a")
    [(key,)] = job.sql(
        "select distinct id from kept.findings where kind = 'hidden_class' and level = 'alert'"
    )
    assert page.url == f"{job.output(4, 'report.html').as_uri()}#f-{key}"
    assert "finds no" in page.inner_text(":target")
    page.go_back()
    page.click(".calendar a.ok")
    assert "All is well" in page.inner_text("h1")


def test_a_review_fits_a_phone_and_prints_whole(browser, job, tmp_path):
    flags = "--from", day(1), "--to", day(4), "-c", job.config_path, "-o", tmp_path / "june.html"
    app(["review", *map(str, flags)], standalone_mode=False)
    page = browser.new_page(viewport={"width": 375, "height": 700})
    page.goto((tmp_path / "june.html").as_uri())
    page.click("text=What the nightly job raised")
    assert page.locator(":target .record tbody tr").count() == 2 and not overflows(page)
    page.set_viewport_size({"width": 700, "height": 1000})
    page.emulate_media(media="print")
    assert page.locator(".record thead").is_visible() and not overflows(page)
    assert "3 days or more Still open on 4 Jun 2025" in " ".join(page.inner_text(".record").split())
