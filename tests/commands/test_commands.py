import json
import os
import pty
import re
import select
import subprocess

import pytest

from support import BASERATE, BLIND, SOUND, day, rows

FLAGS = ["--actual", "truth", "--predicted", "said"]


def on_a_terminal(folder, *args, typing=()):
    """What the command prints to a terminal. Each of `typing` is (text to wait for, keys to send)."""
    ours, theirs = pty.openpty()
    environment = os.environ | {"TERM": "xterm", "XDG_STATE_HOME": str(folder), "PROMPT_TOOLKIT_NO_CPR": "1"}
    process = subprocess.Popen(
        [BASERATE, *args], cwd=folder, env=environment, stdin=theirs, stdout=theirs, stderr=theirs
    )
    os.close(theirs)
    seen, start, waiting = b"", 0, list(typing)
    try:
        while select.select([ours], [], [], 60)[0]:
            seen += os.read(ours, 65536)
            if waiting and re.search(waiting[0][0].encode(), seen[start:], re.S):
                start = len(seen)
                os.write(ours, waiting.pop(0)[1].encode())
    except OSError:
        pass  # the command has ended
    finally:
        process.kill()
        os.close(ours)
    return seen.decode()


def test_the_demo_tells_its_story(demo):
    [summary] = demo.folder.glob("out/*/summary.json")
    findings = [each for each in json.loads(summary.read_text())["findings"] if each["level"] != "note"]
    assert [(each["kind"], each["model"], each["value"]) for each in findings] == [
        ("hidden_class", "fraud-v1", None),
        ("regression", "fraud-v2", "east"),
        ("hidden_class", "fraud-lite", "phone"),
        ("prediction_shift", "fraud-lite", "south"),
    ]
    assert findings[0]["next_step"].startswith("Lower the threshold to 0.0")
    assert "rank poorly" in findings[2]["next_step"]
    assert str(summary.with_name("report.html")) in demo.printed
    assert "99.0% accurate" in demo.printed and len(demo.printed.splitlines()) <= 36
    follow_up = demo.printed.splitlines()[-1].partition("baserate ")[2]
    assert "phone" in demo.cli(*follow_up.split()).stdout


def test_the_demo_leaves_a_real_project_alone(project):
    project.configure()
    assert "already holds" in project.cli("demo", ".", code=2).stderr


def test_report_writes_a_page_and_leaves_no_store(project):
    project.log("a.csv", rows(1, BLIND, "\x1b[31m[bold]m"))
    printed = project.cli("report", "a.csv", *FLAGS, "--model", "model").stdout
    assert "[bold]m is 96.0% accurate" in printed and "\x1b" not in printed
    assert sorted(path.name for path in project.folder.iterdir()) == ["a.csv", "report.html"]


def test_report_in_a_pipe(project):
    log = project.log("a.csv", rows(1, SOUND)).read_text()
    summary = json.loads(project.cli("report", "-", *FLAGS, "--json", "-", input=log).stdout)
    assert summary["sources"][0]["rows"]["counted"] == 500


@pytest.mark.parametrize(
    ("args", "code", "said"),
    [
        (["a.csv", "--actual", "trut", "--predicted", "said"], 2, '--actual: .*Did you mean "truth"'),
        (["b.csv", *FLAGS], 2, "no file matches b.csv"),
        (["a.csv", *FLAGS, "--timezone", "Mars"], 2, "--timezone: "),
        (["a.csv", *FLAGS, "--where", "truth = 5"], 1, "--where: a.csv has no rows"),
        (["a.csv", *FLAGS, "-o", "a.csv"], 2, "is an input"),
        (["a.csv", *FLAGS, "-o", "a.csv/page.html"], 1, "could not be written"),
    ],
)
def test_report_names_its_mistakes(project, args, code, said):
    project.log("a.csv", rows(1, SOUND))
    assert re.search(said, project.cli("report", *args, code=code).stderr)


def test_run_logs_timestamped_lines_and_gates_on_findings(project):
    project.log("logs/a.csv", rows(1, SOUND))
    project.configure(goal={"recall": 0.85})
    lines = project.cli("run", "--date", day(1), "--fail-on", "alert").stdout.splitlines()
    assert lines and all(re.match(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d[+-]\d{4} ", line) for line in lines)
    assert project.cli("run", "--date", day(1), "--fail-on", "warning", "--quiet", code=3).stdout == ""
    project.configure(path="nowhere")
    project.cli("run", "--fail-on", "warning", code=1)


def test_run_shows_progress_and_a_summary_on_a_terminal(project):
    project.log("logs/a.csv", rows(1, BLIND))
    project.configure()
    shown = on_a_terminal(project.folder, "run", "--date", str(day(1)))
    assert "━" in shown and "Baseline" in shown


def test_show_sql_prints_a_query_that_runs_and_changes_nothing(project):
    import duckdb

    project.log("logs/a.csv", rows(1, SOUND))
    project.configure()
    assert duckdb.connect().execute(project.cli("run", "--show-sql").stdout).df()["n"].sum() == 500
    assert not project.store.exists()


def test_check_reads_the_source_and_writes_nothing(project):
    project.log("logs/a.csv", rows(1, SOUND))
    project.configure()
    assert "read 500 rows" in project.cli("check").stdout
    project.configure(positive="fraud")
    assert "sources.pay.positive" in project.cli("check", code=1).stderr
    assert sorted(path.name for path in project.folder.iterdir()) == ["config.yaml", "logs"]


def test_check_names_the_date_of_an_old_log_and_a_source_left_behind(project, today):
    project.log("logs/a.csv", rows(1, SOUND))
    project.configure()
    project.run(1)
    project.config_path.write_text(project.config_path.read_text().replace('"pay"', '"fraud"'))
    printed = project.cli("check").stdout
    assert "baserate run --date 2025-06-01" in printed and "also holds pay" in printed
    project.log("logs/b.csv", rows(1, SOUND, at=today))
    assert "--date" not in project.cli("check").stdout


def test_help_loads_no_heavy_library(project):
    loaded = project.cli("--help", env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    assert "typer" in loaded and not re.search(r"\| +(duckdb|pandas|numpy|pydantic|jinja2)$", loaded, re.M)


def test_the_shell_completes_and_remembers(project):
    project.log("logs/a.csv", rows(1, SOUND))
    project.configure()
    project.run(1)
    keys = [
        ("baserate>", "select oops;\r"),
        ("Binder.*baserate>", "select sum(n) + 7 from pay_cou\t"),
        ("nts", ";\r"),
        ("507.*baserate>", "accuracy_vs_baseline days=3\r"),
        ("0.9720.*baserate>", ".quit\r"),
    ]
    shown = on_a_terminal(project.folder, "sql", typing=keys)
    assert "Views: class_metrics" in shown and "507" in shown and "0.9720" in shown
    assert "pay_counts;" in (project.folder / "baserate/sql_history").read_text()
