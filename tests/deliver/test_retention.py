"""`keep_reports` deletes old nights, and only what the job wrote."""

import re
import shutil
from pathlib import Path

import pytest

from support import SOUND, day, rows

FAR_AHEAD = 200_000


@pytest.fixture(autouse=True)
def _log(project, post):
    project.log("logs/a.csv", [row for number in range(1, 5) for row in rows(number, SOUND)])


def nights_kept(project):
    """The nights that have a folder, which must be those that the index links to."""
    out = project.folder / "out"
    folders = sorted(path.name for path in out.iterdir() if path.is_dir())
    assert set(re.findall(r'href="([-\d]+)/report.html', (out / "index.html").read_text())) == set(folders)
    return [(day(0).fromisoformat(name) - day(0)).days for name in folders]


def test_the_newest_nights_and_the_one_just_written_stay(project, post):
    project.log("logs/b.csv", [rows(1, SOUND)[0] | {"said": ""}])
    project.configure({"keep_reports": 2, "email": post.settings()})
    found = [project.run(number, send=False) and nights_kept(project) for number in (1, 2, 3, 1, 4)]
    assert found == [[1], [1, 2], [2, 3], [1, 2, 3], [3, 4]]
    assert project.is_latest(4)


def test_a_date_in_the_future_takes_no_real_nights_place(project):
    project.configure({"keep_reports": 2})
    found = [project.run(number) and nights_kept(project) for number in (1, 2, FAR_AHEAD, 3)]
    assert found[2:] == [[1, 2, FAR_AHEAD], [2, 3, FAR_AHEAD]]


def test_a_users_files_and_links_stay(project):
    project.configure()
    project.run(1)
    project.run(2)
    shutil.copy(project.output(1, "report.html"), project.output(1, "my-copy.html"))
    project.output(1, "summary.json").write_text("My own notes.")
    project.log(f"out/{day(1)}/rejected.csv", rows(1, SOUND))
    archive = project.output(2, "").rename(project.folder / "archive")
    project.output(2, "").symlink_to(archive)
    project.log(f"out/{day(9)}/notes.csv", rows(1, SOUND))
    project.configure({"keep_reports": 2})
    for number in (3, 4):
        project.run(number)
    left = sorted(path.name for path in project.output(1, "").iterdir())
    assert left == ["my-copy.html", "rejected.csv", "summary.json"]
    assert all(project.output(number, "report.html").exists() for number in (2, 3, 4))
    assert project.output(9, "notes.csv").exists()


def test_an_output_that_a_source_reads_stays(project):
    project.configure()
    project.run(1)
    project.configure({"keep_reports": 1}, path=["logs/*", f"out/{day(1)}/summary.json"])
    project.night(2)
    assert [path.name for path in project.output(1, "").iterdir()] == ["summary.json"]


def test_a_night_that_cannot_be_deleted_is_named_and_the_others_go(project, monkeypatch):
    project.configure()
    project.run(1)
    project.run(2)

    def unlink(path, real=Path.unlink, **options):
        if path.parent.name == str(day(2)):
            raise PermissionError(13, "Permission denied")
        real(path, **options)

    monkeypatch.setattr(Path, "unlink", unlink)
    project.configure({"keep_reports": 1})
    assert f"{day(2)}: `keep_reports` could not delete this night: Permission denied" in project.error(3)
    assert nights_kept(project) == [2, 3]
