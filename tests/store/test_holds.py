import pytest

from baserate.sources.location import Integrity
from baserate.store.write.holds import Evidence, Hold, decide

INTACT, MOVED, UNKNOWN, GONE, DIVERGED, COPY_GONE = Integrity


@pytest.mark.parametrize(
    ("evidence", "new_settings", "forced", "decision"),
    [
        ([(UNKNOWN, 0, 100)], False, False, "replace"),
        ([(UNKNOWN, 100, 90)], False, False, "replace"),
        ([(UNKNOWN, 100, 89)], False, False, Hold("shrunk", 100, 89)),
        ([(INTACT, 100, 89)], False, False, Hold("shrunk", 100, 89)),
        ([(UNKNOWN, 100, 1)], False, True, "replace"),
        ([(DIVERGED, 100, 300)], False, False, Hold("gone", 100, 300)),
        ([(DIVERGED, 0, 300)], False, False, "replace"),
        ([(GONE, 100, 50)], False, False, "keep"),
        ([(COPY_GONE, 100, 50)], False, False, Hold("copied", 100, 50)),
        ([(MOVED, 100, 50), (INTACT, 10, 5)], False, False, "replace"),
        ([(MOVED, 100, 100), (UNKNOWN, 10, 5)], False, False, Hold("shrunk", 10, 5)),
        ([(INTACT, 100, 100), (GONE, 10, 5)], False, False, "keep"),
        ([(INTACT, 100, 101), (GONE, 10, 5)], False, False, Hold("gone", 10, 5)),
        ([(GONE, 100, 0)], False, True, "keep"),
        ([(INTACT, 100, 0)], True, False, "replace"),
        ([(UNKNOWN, 100, 0)], True, False, "keep"),
        ([(UNKNOWN, 100, 50)], True, False, Hold("shrunk", 100, 50)),
        ([(INTACT, 100, 100), (UNKNOWN, 10, 8)], False, False, Hold("shrunk", 10, 8)),
        ([(INTACT, 100, 50), (INTACT, 10, 2)], True, False, "replace"),
        ([(INTACT, 100, 100), (DIVERGED, 10, 10)], True, False, Hold("gone", 10, 10)),
        ([(UNKNOWN, 100, 50), (GONE, 10, 0)], False, False, Hold("shrunk", 100, 50)),
    ],
)
def test_the_rule(evidence, new_settings, forced, decision):
    assert decide([Evidence(*each) for each in evidence], new_settings, forced) == decision
