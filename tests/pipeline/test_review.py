"""`baserate review`: a period from the store alone."""

import gzip
import json
import re
import sqlite3
from contextlib import closing
from html import unescape

import pandas as pd
import pytest
from filelock import FileLock

from baserate.commands.app import app
from baserate.config.model import Source
from baserate.errors import BaserateError, UsageError
from baserate.pipeline import job_config
from baserate.pipeline.nightly import run_night
from baserate.pipeline.review.facts import PLAIN_SETTINGS
from baserate.pipeline.review.job import review_of
from baserate.present.review import formats
from pipeline.daily_logs import configured, counted, on
from store.formats.cursors import FIXTURE, write_project
from support import BLIND, COLUMNS, SOUND, actionable, cells_of, day, of_kind, rows, slice_of

pytestmark = pytest.mark.slow


def review(path, first, last, title=""):
    return review_of(job_config.load(path, offline=True), path, first, last, title)


def of_days(project, first, last):
    return review(project.config_path, day(first), day(last))


def text_of(found):
    body = re.sub(r"<(style|script)\b.*?</\1>", "", formats.to_html(found), flags=re.S)
    return " ".join(unescape(re.sub(r"<[^>]+>", " ", body)).split())


def days(*numbers, cells=SOUND, **more):
    return [row for number in numbers for row in rows(number, cells, **more)]


def test_the_command_needs_no_log_secret_or_lock_and_changes_nothing(project, monkeypatch):
    with closing(sqlite3.connect(project.folder / "hunter2.db")) as db:
        pd.DataFrame(days(1, 2, 3, 4)).to_sql("log", db)
    secrets = {"URL": "sqlite:///hunter2.db", "TENANT": "tenant-77", "MAIL": "hunter3"}
    mail = {"host": "localhost", "from": "a@example.com", "to": "b@example.com", "username": "u"}
    project.configure(
        {"email": mail | {"password": "${MAIL}"}},
        path=None,
        url="${URL}",
        table="log",
        where="shop <> '${TENANT}'",
    )
    with monkeypatch.context() as patch:
        for name, value in secrets.items():
            patch.setenv(name, value)
        project.run(4, send=False)
        with_secrets = of_days(project, 2, 3)
        assert not re.search(
            "hunter|tenant-77", formats.to_html(with_secrets) + formats.to_json(with_secrets)
        )
    (project.folder / "hunter2.db").unlink()
    with FileLock(f"{project.store}.lock"):
        before = {path: path.read_bytes() for path in project.folder.rglob("*") if path.is_file()}
        flags = "--from", day(2), "--to", day(3), "--title", "Q1 <i>", "-o", "q.html", "--json", "-"
        done = project.cli("review", *flags)
        page = (project.folder / "q.html").read_text()
        (project.folder / "q.html").unlink()
        assert before == {path: path.read_bytes() for path in project.folder.rglob("*") if path.is_file()}
    summary = json.loads(done.stdout)
    assert summary["sources"] == json.loads(formats.to_json(with_secrets))["sources"]
    assert (summary["sources"][0]["slices"][0]["tp"], summary["findings"], done.stderr) == (80, [], "")
    assert (
        "<h1>Q1 &lt;i&gt;</h1>" in page and "table: log" in page and "${TENANT}" in page and "$$" not in page
    )
    assert "The last run's settings, on every covered day" in unescape(page)


def test_a_password_in_the_url_is_not_shown(project):
    project.log("logs/a.csv", days(1))
    project.configure()
    project.run(1)
    project.configure(
        path=None, url="postgresql+psycopg://me:hunter2@host/db?token=a@hunter3", query="from log"
    )
    text = text_of(of_days(project, 1, 1))
    assert "database: postgresql query: from log" in text and "hunter" not in text


def test_a_store_of_format_1_is_reviewed_as_it_is(project):
    write_project(project.folder)
    project.store.write_bytes(old := gzip.decompress(FIXTURE.read_bytes()))
    found = of_days(project, -200, 14)
    assert [each["rows"]["counted"] for each in found.report.to_dict()["sources"]] == [100, 1]
    assert project.store.read_bytes() == old


def test_nothing_after_the_period_reaches_it(project):
    """Later days bring a class, a model, a spelling, rejected rows, and the only labels near the last day."""
    project.log("logs/a.csv", days(1, 2, 3) + [row | {"truth": ""} for row in days(4, cells=(9, 9, 9, 300))])
    project.configure(sampled_by=["predicted"], positive=1, max_rejected=1)
    project.run(4)
    then = json.loads(formats.to_json(of_days(project, 2, 4)))
    later = days(5, cells=BLIND) + days(5, cells=(90, 0, 0, 9)) + days(6, model="new", labels=("TRUE", 2))
    project.log("logs/b.csv", [*later, later[0] | {"at": "soon"}])
    project.run(6)
    assert json.loads(formats.to_json(of_days(project, 2, 4))) == then


def test_a_period_before_the_first_positive_case_has_one_class(project):
    project.log("logs/a.csv", days(1, cells=(0, 0, 0, 100)) + days(2))
    project.configure(positive=1)
    project.run(2)
    report = of_days(project, 1, 1).report
    assert (cells_of(report), actionable(report)) == ((0, 0, 0, 100), ["one_class"])


def test_every_day_that_is_left_out_is_named_and_later_labels_count(project):
    log = [row | {"id": i} for i, row in enumerate(days(1, 2, 4, 5, 7, 8, 10))]
    project.log(
        "logs/a.csv", [row | {"said": ""} if row["at"].startswith(str(day(4))) else row for row in log]
    )
    labels = [{"id": row["id"], "y": 1, "came": day(8)} for row in log if row["truth"]]
    project.log("labels.csv", labels)
    project.configure(
        columns={**COLUMNS, "actual": None, "id": "id"},
        labels={"path": "labels.csv", "id": "id", "actual": "y", "time": "came", "missing": 0},
        label_delay_days=2,
    )
    project.night(8)
    found = of_days(project, 2, 10)
    assert cells_of(found.report) == tuple(2 * n for n in SOUND)
    assert cells_of(of_days(project, 1, 1).report) == SOUND
    named = {
        "covered": [2, 5],
        "missing": [3, 6],
        "set_aside": [4],
        "provisional": [7, 8],
        "after_last_run": [9, 10],
    }
    expected = {name: [str(day(n)) for n in numbers] for name, numbers in named.items()}
    assert json.loads(formats.to_json(found))["review"]["days"]["pay"] == expected | {
        "under_other_settings": []
    }
    for shown in (text_of(found), *formats.warnings(found)):
        for words in (
            "3 Jun and 6 Jun 2025 (no rows",
            "4 Jun 2025 (set aside",
            "7 Jun to 8 Jun 2025 (still prov",
        ):
            assert words in shown
    assert actionable(found.report) == ["source_failed"] and actionable(of_days(project, 1, 2).report) == []
    with pytest.raises(
        UsageError, match=r"still provisional.*can be reviewed: 1 Jun to 2 Jun and 5 Jun 2025"
    ):
        of_days(project, 7, 8)


def test_regressions_that_closed_are_findings_although_the_job_never_saw_them(tmp_path):
    def recall(number, region):
        return 0.4 if region == "east" and (30 <= number < 35 or 70 <= number < 75) else 0.85

    path = configured(tmp_path, counted(range(1, 121), recall))
    run_night(path, on(120))
    found = review(path, on(20), on(100))
    drops = of_kind(found.report, "regression")
    assert [(each.value, each.since, each.level) for each in drops] == [
        ("east", on(n), "alert") for n in (30, 70)
    ]
    assert len({each.id for each in drops}) == 2 and actionable(found.report) == ["regression"] * 2
    assert "made no report for any night" in text_of(found) and " New " not in text_of(found)
    assert review(path, on(45), on(69)).report.headline == "All is well with m."
    [still_open] = of_kind(review(path, on(45), on(72)).report, "regression")
    assert "until" not in still_open.details and "to 11 May it found" in still_open.evidence


def test_what_the_job_had_open_is_listed_as_it_stood_at_the_end(project):
    project.log("logs/a.csv", days(1, 3, 4))
    project.configure()
    for night in (2, 3, 5, 6):
        project.run(night)
    found = of_days(project, 1, 5)
    listed = json.loads(formats.to_json(found))["review"]["nightly_findings"]
    assert [(each["kind"], each["opened"], each["closed"], each["days"]) for each in listed] == [
        ("no_data", str(day(2)), str(day(3)), 1),
        ("no_data", str(day(5)), None, 1),
    ]
    assert found.report.headline == "No open alerts, but the nightly job had 2 alerts for pay in this period."
    assert "3 of the period's 5 nights. It has no report for 1 Jun and 4 Jun 2025." in text_of(found)
    assert [span.days for span in of_days(project, 4, 6).contents.spans] == [2]
    assert of_days(project, 3, 4).contents.spans == []


def test_an_alert_is_open_between_two_reports(project):
    project.log("logs/a.csv", [row for number in (1, 2, 3) for row in rows(number, (0, 0, 20, 480))])
    project.configure()
    for night in (1, 3):
        project.run(night)
    assert [span.opening.kind for span in of_days(project, 2, 2).contents.spans] == ["hidden_class"]


def test_thresholds_and_other_settings_are_those_of_the_days(project):
    def night(number, threshold, **more):
        project.log(f"logs/{number}.csv", [row | {"said": row["said"] * 0.8 + 0.1} for row in days(number)])
        columns = {**COLUMNS, "predicted": None, "score": "said"}
        project.configure(columns=columns, threshold=threshold, goal={"recall": 0.5}, **more)
        project.run(number)

    night(1, 0.5)
    (project.folder / "logs/1.csv").unlink()
    night(2, 0.4, where="shop = 'a'")
    night(3, 0.95, where="shop = 'a'")
    found = of_days(project, 1, 2)
    text = text_of(found)
    assert "1 Jun 2025: 0.5. 2 Jun 2025: 0.4. Today's config gives 0.95." in text
    assert "Other settings than today's, on 1 Jun 2025." in text and "Goals recall: 0.5" in text
    assert list(formats.warnings(found)) == ["pay was counted under other settings on 1 Jun 2025."]
    assert cells_of(found.report) == tuple(2 * n for n in SOUND) and text.count("0.95") == 1


def test_a_source_without_days_is_named_beside_a_weighted_one_with_many_classes(project):
    project.log(
        "logs/a.csv",
        [row for n in range(12) for row in days(1, 2, labels=(n, n + 1), cells=(9, 1, 1, 9), w=3)],
    )
    project.log("new/a.csv", days(5))
    sources = {
        "tags": {"path": "logs", "columns": COLUMNS | {"weight": "w"}},
        "late": {"path": "new", "columns": COLUMNS},
    }
    project.configure({"sources": sources})
    project.run(5)
    found = of_days(project, 1, 2)
    assert slice_of(found.report)["n"] == 480 and len(slice_of(found.report)["classes"]) == 13
    assert found.report.headline == "No open alerts, but no day of late is covered."
    assert "late has no figures" in next(formats.warnings(found)) and "Weights. Where rows" in text_of(found)
    project.configure({"sources": {"late": sources["late"]}})
    assert "store also holds tags" in text_of(of_days(project, 1, 5))


def test_errors_say_what_to_do(project, monkeypatch):
    def refuses(words, *args):
        with pytest.raises(BaserateError, match=words):
            app(list(map(str, args)), standalone_mode=False)

    monkeypatch.chdir(project.folder)
    project.log("logs/a.csv", days(1, 2))
    project.configure()
    period = "review", "--from", day(1), "--to", day(2)
    refuses("there is no store yet", *period)
    refuses("Swap them", "review", "--from", day(2), "--to", day(1))
    # Before the store or the log is missed.
    refuses(r"Name it q\.html\. For a PDF, open that in a browser and print it\.$", *period, "-o", "q.PDF")
    refuses("For the figures, use --json", "report", "absent.csv", "-o", "q.xlsx")
    project.run(2)
    for flag, name in (("--json", project.store), ("-o", "logs/a.csv"), ("-o", "config.yaml")):
        refuses("is an input", *period, flag, name)
    refuses(
        "no rows are stored.*can be reviewed: 1 Jun to 2 Jun 2025",
        "review",
        "--from",
        day(-9),
        "--to",
        day(0),
    )
    project.configure(threshold="${UNSET_THRESHOLD}")
    refuses("UNSET_THRESHOLD is not set", *period)
    project.configure(columns=COLUMNS | {"time": None})
    refuses("needs each row's time", *period)


def test_every_key_of_a_source_is_shown_or_has_no_bearing():
    worded = (
        "path url table query sheet encoding date_format columns derived labels where start classes "
        "retry_days positive threshold sampled_by label_delay_days"
    )
    no_bearing = (
        "recount_days chunk_days cache_mb timeout_seconds max_rejected renamed_from to segment_scores"
    )
    assert Source.model_fields.keys() == {*worded.split(), *PLAIN_SETTINGS, *no_bearing.split()}
