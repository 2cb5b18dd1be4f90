import pytest

from sources.files.bench import Bench


@pytest.fixture
def bench(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    made = Bench(tmp_path)
    yield made
    made.db.close()


@pytest.fixture
def no_room(monkeypatch):
    """The temporary folder seems too small for the quick repair of cut lines, which takes a copy."""
    monkeypatch.setattr("baserate.sources.files.formats.cut_lines._ROOM_A_BYTE", 10**15)
