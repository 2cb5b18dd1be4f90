import pytest

from sources.files.bench import Bench


@pytest.fixture
def bench(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    made = Bench(tmp_path)
    yield made
    made.db.close()
