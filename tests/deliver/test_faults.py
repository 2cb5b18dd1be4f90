"""A fault in one file, audience or save stops nothing else."""

import errno
import os

import pytest

from baserate.present import email, page
from baserate.store.file.opening import WorkingCopy
from deliver.post import text_of, two_audiences
from support import day


def full_disk(*_):
    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def failing_for_every_source(function):
    def replacement(report, *more):
        return 1 / 0 if len(report.sections) == 2 else function(report, *more)

    return replacement


def test_the_email_goes_once_when_the_folder_cannot_be_made(project, post):
    post.start()
    (project.folder / "taken").touch()
    project.configure({"email": post.settings(), "output": "taken/out", "keep_reports": 1})
    for _ in range(2):
        [line] = project.cli("run", "--date", day(1), code=1).stderr.splitlines()
        assert "report.html" in line and "could not be written: Not a directory" in line
    [(_, message)] = post.inbox
    assert list(message.iter_attachments())
    assert project.sql("select distinct outcome from runs") == [("delivery_failed",)]


def test_the_email_goes_when_the_folder_is_full(project, post, monkeypatch):
    post.start()
    project.configure({"email": post.settings()})
    monkeypatch.setattr("baserate.deliver.files._fill", lambda path, _: full_disk(path.touch()))
    night = project.night(1)
    assert night.page is None and ["No space left" in line for line in night.errors] == [True]
    assert len(post.inbox) == 1
    assert not [path for path in (project.folder / "out").rglob("*") if path.is_file()]


def test_a_page_that_fails_leaves_the_other_files_and_the_emails(project, post, monkeypatch):
    post.start()
    two_audiences(project, post)
    monkeypatch.setattr(page, "report", failing_for_every_source(page.report))
    assert "the page for pay and other could not be made: ZeroDivisionError" in project.error(1)
    assert [len(list(message.iter_attachments())) for _, message in post.inbox] == [0, 1]
    assert "could not be made" in text_of(post.inbox[0][1])
    assert project.output(1, "summary.json").exists() and not project.output(1, "report.html").exists()


def test_an_audience_whose_email_fails_stops_no_other(project, post, monkeypatch):
    post.start()
    two_audiences(project, post)
    with monkeypatch.context() as patch:
        patch.setattr(email, "bodies", failing_for_every_source(email.bodies))
        assert "was not sent to team@example.com: ZeroDivisionError" in project.error(1)
    project.run(1)
    assert post.envelopes == [["owner@example.com"], ["team@example.com"]]


def fail_saves_while(monkeypatch, condition):
    save = WorkingCopy.save
    monkeypatch.setattr(WorkingCopy, "save", lambda store: full_disk() if condition() else save(store))


def test_a_store_that_cannot_be_saved_after_sending_hides_no_other_error(project, post, monkeypatch):
    post.start()
    two_audiences(project, post, to=["team@example.com", "left@example.com"])
    fail_saves_while(monkeypatch, lambda: post.inbox)
    refused, unsaved = project.night(1).errors
    assert "was not sent to left@example.com" in refused
    assert all(
        part in unsaved for part in ("saved after sending", "No space left", "owner@example.com again")
    )
    assert post.envelopes == [["team@example.com"], ["owner@example.com"]] and project.days() == {1: 500}


def test_a_later_save_makes_up_for_one_that_failed(project, post, monkeypatch):
    post.start()
    two_audiences(project, post)
    fail_saves_while(monkeypatch, lambda: len(post.inbox) == 1)
    project.run(1)
    project.run(1)
    assert len(post.inbox) == 2


@pytest.mark.parametrize(
    ("broken", "claim"),
    [
        ([], "has every figure and chart"),
        (["other"], "has figures and charts only for what could be read"),
        (["other", "logs"], "There are no figures tonight"),
    ],
)
def test_the_email_says_what_the_attachment_holds(project, post, broken, claim):
    post.start()
    two_audiences(project, post)
    for folder in broken:
        project.log(f"{folder}/a.csv", [{"unrelated": 1}])
    assert len(project.night(1).errors) == len(broken)
    message = post.inbox[0][1]
    for body in (text_of(message), message.get_body(("html",)).get_content()):
        assert claim in body and ("every figure" in body) == (not broken)
