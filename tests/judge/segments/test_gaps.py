import numpy as np
import pytest

from judge.builder import assessed, matrix


def test_gaps_between_groups():
    groups = {"a": (56, 10, 14, 90), "b": (48, 12, 32, 88), "tiny": (0, 2, 2, 0)}
    log = [entry for name, cells in groups.items() for entry in matrix(1, cells, region=name, version=name)]
    recall, fpr, selection = assessed(log).gaps
    assert (recall.lowest.value, recall.highest.value, recall.too_small) == ("b", "a", 1)
    assert recall.difference == pytest.approx((0.2, 0.0524, 0.3339), abs=1e-4)
    assert recall.is_significant and not fpr.is_significant
    assert (fpr.difference.value, selection.difference.value) == pytest.approx((0.02, 66 / 170 - 60 / 180))


def test_many_equal_groups_seldom_show_a_significant_gap():
    rng = np.random.default_rng(3)
    log = [
        entry
        for m in range(60)
        for r in range(12)
        for entry in matrix(1, rng.multinomial(400, [0.2, 0.1, 0.1, 0.6]), model=f"m{m}", region=f"r{r}")
    ]
    assert np.mean([gap.is_significant for gap in assessed(log).gaps]) <= 0.05
