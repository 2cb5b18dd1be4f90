import pytest

from baserate.judge.finding import Finding
from baserate.judge.status import Checked, with_status
from judge.builder import each_night, found, matrix
from support import BLIND, SOUND, day

FLATTERING = (140, 100, 60, 9700)


def test_a_verdict_keeps_its_id_and_is_new_again_when_it_worsens():
    days = [FLATTERING, FLATTERING, BLIND, SOUND, SOUND]
    log = [entry for number, cells in enumerate(days, 1) for entry in matrix(number, cells)]
    findings, told = [], []
    for number, a in each_night(log, window_days=1).items():
        findings = with_status(found(a), findings, day(number), Checked.EVERYTHING)
        told.append([f for f in findings if f.level != "note" and f.period == "window"])
    assert [[(f.status, f.since) for f in night] for night in told] == [
        [("new", day(1))], [("ongoing", day(1))], [("new", day(3))], [("resolved", day(3))], [],
    ]  # fmt: skip
    assert len({f.id for night in told for f in night}) == 1


@pytest.mark.parametrize(
    ("checked", "statuses"),
    [
        (Checked.NOTHING, ["ongoing", "ongoing"]),
        (Checked.DATA, ["ongoing", "resolved"]),
        (Checked.EVERYTHING, ["resolved", "resolved"]),
    ],
)
def test_what_could_not_be_checked_stays_open(checked, statuses):
    earlier = [Finding(kind=kind, level="alert", source="s", headline="") for kind in ("no_skill", "no_data")]
    assert [each.status for each in with_status([], earlier, day(2), checked)] == statuses
