"""The links between the nights' pages never lead to a page that is not there."""

import email
import email.policy
import re
import shutil

import pytest

from baserate.deliver.files import NotWritten, Outputs
from baserate.pipeline.forget.job import forget
from baserate.store.forget.target import Target
from support import BLIND, SOUND, day, rows


@pytest.fixture(autouse=True)
def _log(project):
    project.log("logs/a.csv", [row for number in range(1, 7) for row in rows(number, SOUND)])
    project.configure()


def neighbours(project):
    """The nights that each page links to, by its folder's night or its name. No link may be dead."""
    found, out = {}, project.folder / "out"
    for page in [*out.glob("*/report.html"), *out.glob("latest.html")]:
        links = re.findall(r'href="([^"#]+\.html)', page.read_text(encoding="utf-8"))
        assert all((page.parent / link).is_file() for link in links), (page, links)
        nights = [int(link[-14:-12]) for link in links if link.endswith("report.html")]
        found[page.name if page.parent == out else int(page.parent.name[-2:])] = nights
    return found


def test_links_follow_nights_that_are_written_back_filled_and_deleted(project):
    for night in (1, 4, 2):
        project.run(night)
    assert neighbours(project) == {1: [2], 2: [1, 4], 4: [2], "latest.html": [2]}
    project.run(5)
    inodes = {night: project.output(night, "report.html").stat().st_ino for night in (1, 2, 4)}
    project.run(6)
    assert inodes == {night: project.output(night, "report.html").stat().st_ino for night in inodes}
    shutil.rmtree(project.output(5, ""))
    project.configure({"keep_reports": 3})
    project.run(3)
    assert neighbours(project) == {3: [4], 4: [3, 6], 6: [4], "latest.html": [4]}


def test_an_older_or_edited_or_read_only_page_is_left_alone(project, monkeypatch):
    old = project.run(1).to_html()
    project.run(3)
    project.run(5)
    first, edited, frozen = (project.output(night, "report.html") for night in (1, 3, 5))
    first.write_text(old, encoding="utf-8")
    edited.write_bytes(edited.read_bytes().replace(b"All is well", b"Seen by Ann"))
    before = [page.read_bytes() for page in (first, edited, frozen)]

    def write(self, path, content, real=Outputs.write):
        if path == frozen:
            raise NotWritten([path], "Read-only file system")
        real(self, path, content)

    monkeypatch.setattr(Outputs, "write", write)
    project.run(2)
    project.run(4)
    assert before == [page.read_bytes() for page in (first, edited, frozen)]
    assert (neighbours(project)[2], neighbours(project)[4]) == ([1, 3], [3, 5])


def test_pages_that_leave_the_folder_have_no_links(project):
    project.configure({"email": {"host": "localhost", "from": "a@example.com", "to": "b@example.com"}})
    project.run(1, send=False)
    report = project.run(2, send=False)
    message = email.message_from_bytes(
        project.output(2, "email.eml").read_bytes(), policy=email.policy.default
    )
    [attachment] = message.iter_attachments()
    assert "index.html" in project.output(2, "report.html").read_text(encoding="utf-8")
    assert not re.search(r"(index|report)\.html", attachment.get_content() + report.to_html())


def test_forget_clears_the_index_and_unlinks_the_pages_to_delete(project):
    project.log("logs/b.csv", rows(2, BLIND, model="acme-model"))
    project.configure({"window_days": 1})
    for night in (1, 2, 3):
        project.run(night)
    index, target = project.folder / "out/index.html", Target(model="acme-model")
    assert index not in forget(project.config_path, target).reports and "acme" in index.read_text("utf-8")
    for path in (left := forget(project.config_path, target, confirmed=True).reports):
        path.unlink()
    assert project.output(2, "report.html") in left
    assert "acme" not in index.read_text("utf-8") and f"{day(2)}/" not in index.read_text("utf-8")
    assert not {2, 3} & set(neighbours(project)[1])


def test_a_link_to_a_night_is_no_trace_of_its_rows(project):
    project.configure({"window_days": 1})
    project.run(1)
    project.run(4)
    left = forget(project.config_path, Target(day=day(1)), confirmed=True).reports
    assert {path.parent.name for path in left} == {str(day(1))}
    assert neighbours(project)[4] == neighbours(project)["latest.html"] == []
