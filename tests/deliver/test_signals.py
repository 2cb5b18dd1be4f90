"""SIGTERM and SIGHUP end any command, leave nothing behind, and cause no second email."""

import os
import signal
import subprocess
import sys
import termios
import time
from contextlib import contextmanager

import pytest

from deliver.post import two_audiences
from support import BASERATE, SOUND, day, rows

pytestmark = pytest.mark.slow

NAMED = ("--actual", "truth", "--predicted", "said")
RUN = ("run", "--date", day(1))
# Each takes hours. The second is one call of one function, during which Python runs no signal handler.
LONG_QUERIES = [
    "select sum(hash(i)) from range(10000000000000) t(i)",
    "select sum(levenshtein(repeat('a', 900000) || i, repeat('b', 900000))) from range(9) t(i)",
]


@contextmanager
def started(project, *args, before=()):
    (project.folder / "tmp").mkdir(exist_ok=True)
    with subprocess.Popen(
        [*before, BASERATE, *map(str, args)],
        cwd=project.folder,
        env=os.environ | {"TMPDIR": str(project.folder / "tmp")},
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def wait_until(process, condition):
    while not condition():
        assert process.poll() is None, process.stderr.read()
        time.sleep(0.02)


def wait_until_busy(process):
    """Starting up takes far less processor time than this, so the query has begun."""

    def seconds():
        used = subprocess.run(["ps", "-o", "time=", "-p", str(process.pid)], capture_output=True, text=True)
        return float(used.stdout.rpartition(":")[2])

    wait_until(process, lambda: seconds() >= 4)


def assert_stopped_cleanly(project, process, number=signal.SIGTERM):
    assert process.wait(120) == 128 + number
    assert process.stderr.read() == f"error: stopped by {number.name} before it finished.\n"
    assert list((project.folder / "tmp").iterdir()) == []
    assert {path.name for path in project.folder.glob("baserate.duckdb.*")} <= {"baserate.duckdb.lock"}
    assert list(project.folder.rglob("*.partial")) == []


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
def test_a_copy_of_the_log_is_deleted(project, number):
    with started(project, "report", "-", *NAMED) as process:
        wait_until(process, lambda: list((project.folder / "tmp").rglob("stdin")))
        process.send_signal(number)
        assert_stopped_cleanly(project, process, number)


def test_nohup_is_respected(project):
    log = project.log("a.csv", rows(1, SOUND))
    with started(project, "report", "-", *NAMED, before=["nohup"]) as process:
        wait_until(process, lambda: list((project.folder / "tmp").rglob("stdin")))
        process.send_signal(signal.SIGHUP)
        process.communicate(log.read_text())
    assert process.returncode == 0 and list((project.folder / "tmp").iterdir()) == []


@pytest.mark.parametrize("query", LONG_QUERIES)
def test_a_long_query_is_cut_short(project, query):
    project.log("logs/a.csv", rows(1, SOUND))
    project.configure()
    project.run(1)
    with started(project, "sql", query) as process:
        wait_until_busy(process)
        process.terminate()
        assert_stopped_cleanly(project, process)


def test_a_run_that_is_stopped_while_counting_leaves_the_store_as_it_was(project):
    project.log("logs/a.csv", rows(1, SOUND))
    project.configure()
    project.run(1)
    before = project.store.read_bytes()
    project.configure(where="levenshtein(repeat(shop, 900000), repeat(model, 900000)) > 0")
    with started(project, *RUN) as process:
        wait_until_busy(process)
        process.terminate()
        assert_stopped_cleanly(project, process)
    assert project.store.read_bytes() == before


@pytest.mark.parametrize("reply", ["250 OK", "stall"])
def test_whoever_has_the_email_does_not_get_it_again(project, post, reply):
    post.start()
    post.replies = [reply]
    two_audiences(project, post, timeout_seconds=3600)
    with started(project, *RUN) as process:
        post.on_message = process.terminate
        assert_stopped_cleanly(project, process)
    assert post.envelopes == [["team@example.com"]]
    recorded = project.sql("select distinct sent from kept.deliveries order by sent")
    assert recorded == ([(False,), (True,)] if reply == "stall" else [(True,)])
    project.run(1)
    assert post.envelopes == [["team@example.com"], ["owner@example.com"]]


def test_not_even_sigkill_causes_a_second_copy(project, post):
    post.start()
    project.configure({"email": post.settings()})
    with started(project, *RUN) as process:
        post.on_message = process.kill
        assert process.wait(120) == -signal.SIGKILL
    assert "may have sent this to team@example.com" in project.cli(*RUN).stdout
    assert len(post.inbox) == 1


def test_a_run_that_is_stopped_before_the_message_sends_it_next_time(project, post):
    post.start()
    project.configure({"email": post.settings()})
    with started(project, *RUN) as process:
        post.on_recipient = process.terminate
        assert_stopped_cleanly(project, process)
    project.run(1)
    assert len(post.inbox) == 1


def test_the_sql_shell_gives_the_terminal_back(project):
    project.log("logs/a.csv", rows(1, SOUND))
    project.configure()
    project.run(1)
    keyboard, terminal = os.openpty()
    before = termios.tcgetattr(terminal)
    env = os.environ | {"XDG_STATE_HOME": str(project.folder)}
    login = "import os, sys; os.login_tty(int(sys.argv[1])); os.execv(sys.argv[2], sys.argv[2:])"
    command = [sys.executable, "-c", login, str(terminal), BASERATE, "sql"]
    with subprocess.Popen(command, cwd=project.folder, env=env, pass_fds=[terminal]) as process:
        wait_until(process, lambda: termios.tcgetattr(terminal) != before)
        process.terminate()
    assert (process.returncode, termios.tcgetattr(terminal)) == (143, before)
    os.close(keyboard)
    os.close(terminal)


def test_compiled_templates_outlast_a_command_outside_the_temporary_folder(project, tmp_path_factory):
    folders = {name: tmp_path_factory.mktemp(name) for name in ("TMPDIR", "XDG_CACHE_HOME")}
    project.log("a.csv", rows(1, SOUND))
    project.cli("report", "a.csv", "--actual", "truth", "--predicted", "said", env=folders)
    assert not any(folders["TMPDIR"].iterdir())
    assert any((folders["XDG_CACHE_HOME"] / "baserate/templates").iterdir())
