import pytest

from judge.builder import assessed, found, matrix
from support import BLIND


@pytest.mark.parametrize(("labels", "has_hint"), [(("1", "0"), True), (("fraud", "ok"), False)])
def test_a_hidden_class_called_1_comes_with_a_way_to_name_it(labels, has_hint):
    [finding] = found(assessed(matrix(1, BLIND, labels), source={"positive": labels[0]}), "hidden_class")
    assert ("`label_map`" in finding.next_step) == has_hint and "mistook" not in finding.message


def test_the_weakest_of_many_classes_comes_with_what_it_is_mistaken_for():
    sound = [{"actual": each, "predicted": each, "n": 2000} for each in "234"]
    errors = [{"actual": "2", "predicted": "3", "n": 90}]
    rare = [
        {"actual": "1", "predicted": answer, "n": n} for answer, n in zip("1234", (4, 2, 24, 10), strict=True)
    ]
    [finding] = found(assessed([each | {"day": 1} for each in sound + errors + rare]), "hidden_class")
    assert "mistook them for “3” (60%) and “4” (25%)." in finding.message
    assert "`label_map`" not in finding.next_step
