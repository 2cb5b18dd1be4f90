"""The manual's examples run, and nothing public is missing from it."""

import csv
import os
import re
import shlex
import shutil
import subprocess
import sys

import pytest
import typer

import baserate
from baserate.commands.app import app
from baserate.config.fields import Settings
from baserate.judge.finding import KINDS
from baserate.measure.slices import METRICS
from baserate.pipeline.job_config import load
from baserate.store.queries.explore import saved_queries
from baserate.store.queries.views import VIEWS
from support import ROOT, Project

DOCS = ROOT / "docs"
PAGES = {
    os.path.relpath(path, DOCS): path.read_text(encoding="utf-8")
    for path in [ROOT / "README.md", *DOCS.rglob("*.md")]
}


def blocks(language, *names):
    return [
        pytest.param(code, id=f"{name}-{i}")
        for name in names or sorted(PAGES)
        for i, code in enumerate(re.findall(rf"```{language}\n(.*?)```", PAGES[name], re.S))
    ]


def missing(names, *pages):
    code = " ".join(re.findall(r"`([^`\n]+)`", " ".join(PAGES[page] for page in pages)))
    return [name for name in names if not re.search(rf"(?<![\w-]){re.escape(name)}(?![\w-])", code)]


def test_every_command_and_flag_has_help_and_is_in_the_manual():
    commands = typer.main.get_command(app).commands
    parameters = [parameter for command in commands.values() for parameter in command.params]
    assert all(each.help for each in [*commands.values(), *parameters])
    flags = [flag for parameter in parameters for flag in parameter.opts if flag.startswith("--")]
    assert missing([*(f"baserate {name}" for name in commands), *flags], "reference/commands.md") == []


def test_every_config_key_is_in_the_manual():
    def groups(parent):
        return [parent, *(group for child in parent.__subclasses__() for group in groups(child))]

    keys = {field.alias or name for each in groups(Settings) for name, field in each.model_fields.items()}
    assert {"host", "goal", "missing_where"} <= keys
    assert missing(keys, "reference/config.md", "email.md", "late-labels.md", "monitoring.md") == []


def test_every_metric_finding_view_and_name_is_in_the_manual():
    assert missing(METRICS, "reference/metrics.md") == []
    assert missing(KINDS, "reference/findings.md") == []
    assert missing([*VIEWS, *saved_queries(None)], "sql.md", "reference/views.md") == []
    assert missing(baserate.__all__, "reference/commands.md") == []


@pytest.mark.parametrize("name", sorted(PAGES))
def test_links_lead_somewhere(name):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", PAGES[name]):
        target = (DOCS / name).parent / path if path else DOCS / name
        assert target.exists(), path
        headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.M) if anchor else []
        assert not anchor or anchor in [
            re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings
        ], anchor


def test_the_readme_leads_to_every_page():
    assert [name for name in PAGES if f"(docs/{name})" not in PAGES["../README.md"]] == ["../README.md"]


@pytest.mark.parametrize("text", blocks("yaml"))
def test_configs_are_valid(project, text, monkeypatch):
    for name in re.findall(r"\$\{(\w+)\}", text):
        monkeypatch.setenv(name, "https://example.com/a" if name.endswith("_URL") else "a-long-secret")
    project.config_path.write_text(text)
    assert load(project.config_path).sources


@pytest.mark.parametrize("query", blocks("sql", "sql.md", "monitoring.md"))
def test_queries_answer_in_the_plain_client(demo, query):
    assert demo.sql(query)


@pytest.mark.parametrize("code", blocks("python"))
def test_python_examples_run(demo, tmp_path, code):
    copy = shutil.copytree(demo.folder, tmp_path / "copy")
    done = subprocess.run([sys.executable, "-c", code], cwd=copy, capture_output=True, text=True)
    assert done.returncode == 0 and done.stdout, done.stderr


def follow(project, page):
    lines = [line for block in blocks("sh", page) for line in block.values[0].splitlines()]
    return [project.cli(*shlex.split(line, comments=True)[1:]).stdout for line in lines]


def test_getting_started(project):
    printed = follow(project, "getting-started.md")
    assert "finds no" in printed[1] and "fraud-lite" in printed[-1]


def test_the_audit_page_leads_from_no_labels_to_a_true_recall(demo, project):
    shutil.copytree(demo.folder / "moderation", project.folder / "moderation")
    project.config_path.write_text(blocks("yaml", "audits.md")[0].values[0])
    (project.folder / "reviews").mkdir()
    (project.folder / "reviews" / "none.csv").write_text("post_id,decision\n")
    listed, reported = follow(project, "audits.md")
    assert len(listed.splitlines()) == 2001 and "it has no labels" in reported
    rows = csv.DictReader(listed.splitlines())
    project.log("reviews/1.csv", [{"post_id": row["id"], "decision": row["predicted"]} for row in rows])
    project.cli("run")
    assert "2,000 of 280,000 rows labelled" in (project.folder / "out" / "latest.html").read_text()


@pytest.mark.parametrize("page", ["sql.md", "monitoring.md"])
def test_the_commands_that_query(demo, page):
    assert all(follow(demo, page))


def test_the_example_config_runs_on_the_demo(demo, tmp_path):
    shutil.copy(ROOT / "config.yaml", tmp_path)
    (tmp_path / "demo").symlink_to(demo.folder)
    assert "misses its goal" in Project(tmp_path).cli("run").stdout
