"""The demo's outputs for a fixed date equal those in tests/snapshots.

After a change that is meant to alter them, run `make snapshots` and read the diff.
"""

import email
import email.policy
import json
import os
import re
from datetime import date

import pytest

import baserate
from baserate.pipeline.demo import write_demo
from support import ROOT, Project

SNAPSHOTS = ROOT / "tests" / "snapshots"
LAST_DAY = date(2026, 3, 28)


@pytest.fixture(scope="module")
def outputs(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("snapshots"))
    write_demo(project.folder, LAST_DAY)
    project.cli("run", "--date", LAST_DAY, "--no-send")
    folder = project.folder / "out" / str(LAST_DAY)
    message = email.message_from_bytes((folder / "email.eml").read_bytes(), policy=email.policy.default)
    return {
        "summary.json": one_entry_a_line((folder / "summary.json").read_text(encoding="utf-8")),
        "report.html": without_assets((folder / "report.html").read_text(encoding="utf-8")),
        "email.html": message.get_body(["html"]).get_content(),
        "email.txt": f"Subject: {message['Subject']}\n\n{message.get_body(['plain']).get_content()}",
    }


def one_entry_a_line(summary):
    """A line for each slice and finding, rounded: sums made in parallel differ in their last bits."""
    rounded = json.loads(summary, parse_float=lambda text: float(f"{float(text):.7g}"))
    return re.sub(r'(\{"(?:model|id)": )', r"\n\1", json.dumps(rounded, ensure_ascii=False))


def without_assets(page):
    """The page without its version, the style sheet and script that are copied into it, or its checksum."""
    page = re.sub(r"(<!-- night .*), \w+ -->", r"\1 -->", page)
    return re.sub(r"<(style|script)>.*?</\1>", "", page, flags=re.DOTALL).replace(baserate.__version__, "")


def lines(text):
    return [line.strip() for line in text.splitlines() if line.strip()]


@pytest.mark.parametrize("name", ["summary.json", "report.html", "email.html", "email.txt"])
def test_the_demos_output_is_unchanged(outputs, name):
    found = lines(outputs[name])
    if os.environ.get("UPDATE_SNAPSHOTS"):
        (SNAPSHOTS / name).write_text("\n".join(found) + "\n", encoding="utf-8")
    expected = lines((SNAPSHOTS / name).read_text(encoding="utf-8"))
    # Line by line, since pytest takes minutes to compare two whole pages.
    for number, (new, old) in enumerate(zip(found, expected, strict=False), 1):
        assert new == old, f"{name}, line {number}"
    assert len(found) == len(expected)
