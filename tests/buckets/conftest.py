import logging
import os
from datetime import timedelta
from itertools import count

import pytest

from buckets.gateway import KEY, SECRET, Bucket, environment, gateway
from engines import servers

_numbers = count()


@pytest.fixture(scope="session")
def moto():
    port = servers.free_port()
    endpoint = f"http://127.0.0.1:{port}"
    with pytest.MonkeyPatch.context() as patch:
        _log_in(patch, endpoint)
        from moto.server import ThreadedMotoServer

        logging.getLogger("werkzeug").setLevel(logging.ERROR)
        server = ThreadedMotoServer("127.0.0.1", port, verbose=False)
        server.start()
    yield endpoint
    server.stop()


@pytest.fixture(scope="session")
def seaweedfs():
    try:
        with servers.seaweedfs(KEY, SECRET) as endpoint:
            yield endpoint
    except servers.NotInstalled as missing:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(str(missing))


@pytest.fixture
def bucket(request, monkeypatch):
    """A new bucket on moto, or on the server that the test names with `on_each_server` or `on_seaweedfs`."""
    endpoint = request.getfixturevalue(getattr(request, "param", "moto"))
    _log_in(monkeypatch, endpoint)
    monkeypatch.setattr("baserate.sources.files.listing.bucket.FIRST_WAIT", timedelta(milliseconds=1))
    made = Bucket(f"logs-{next(_numbers)}", endpoint)
    made.create()
    with gateway(made) as through:
        monkeypatch.setenv("AWS_ENDPOINT_URL", through)
        yield made


def _log_in(patch, endpoint):
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        patch.delenv(name)
    for name, value in environment(endpoint).items():
        patch.setenv(name, value)
