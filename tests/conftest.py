import gc
import os
import shutil
import signal
import time
from functools import cache

import pytest
from hypothesis import HealthCheck, settings

from baserate.count.connection import connect
from baserate.dates import today_in
from support import Project

LONGEST_TEST, DAY = 90, 86_400  # seconds

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
gc.set_threshold(200_000, 50, 100)  # seldom, as in the command


@pytest.fixture(scope="session", autouse=True)
def signals_are_not_ignored():
    """A test run in the background, or under `nohup`, would pass that on to the commands that it signals."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGHUP, signal.SIG_DFL)


@pytest.fixture(autouse=True)
def today():
    """The date in UTC. A run reports on yesterday by default, so no test starts just before midnight."""
    while (left := DAY - time.time() % DAY) < LONGEST_TEST:
        time.sleep(left)
    return today_in("UTC")


@pytest.fixture(autouse=True)
def one_thread_a_worker(monkeypatch):
    """The workers fill the cores, so DuckDB's threads only wait for each other: a quarter of a small night.

    The commands that tests start, the readers' own tests and a run without `-n` still use every core.
    """

    def with_one_thread(scratch):
        return connect(scratch).execute("set threads = 1")

    if "PYTEST_XDIST_WORKER" in os.environ:
        monkeypatch.setattr("baserate.store.file.opening.connect", with_one_thread)


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


@pytest.fixture
def demo(demo_of, today):
    """The demo, whose log ends yesterday. The real command runs once a day, so tests must not change it."""
    return demo_of(today)


@pytest.fixture(scope="session")
def demo_of(tmp_path_factory):
    @cache
    def make(today):
        made = Project(tmp_path_factory.mktemp(f"demo-{today}"))
        made.printed = made.cli("demo", ".", env={}).stdout
        return made

    return make


@pytest.fixture
def browser(chromium):
    yield chromium
    for context in chromium.contexts:
        context.close()


@pytest.fixture(scope="session")
def chromium():
    from playwright.sync_api import sync_playwright

    found = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not found:
        (pytest.fail if "CI" in os.environ else pytest.skip)("Chromium is not on PATH")
    with sync_playwright() as playwright:
        flags = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
        yield playwright.chromium.launch(executable_path=found, args=flags)
