from types import SimpleNamespace

import pytest

from baserate.deliver import http
from baserate.deliver.email import smtp
from deliver.post import Post
from deliver.web import serving
from support import SOUND, rows


@pytest.fixture
def post(project, monkeypatch):
    monkeypatch.setattr(smtp, "RETRY_WAITS", (0, 0))
    project.log("logs/a.csv", rows(1, SOUND))
    server = Post(project.folder)
    with server.running:
        yield server


@pytest.fixture
def web(monkeypatch):
    """A web server. Its `waits` are those that the job would have slept for."""
    with serving() as server:
        monkeypatch.setattr(http, "time", SimpleNamespace(sleep=server.waits.append))
        yield server
