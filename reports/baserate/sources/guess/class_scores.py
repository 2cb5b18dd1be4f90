"""Finds the columns that hold one score for each of three or more classes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from baserate.count.spellings import plain_label
from baserate.sources.guess import labels
from baserate.sources.guess.columns import Column
from baserate.sources.guess.families import FEWEST_CLASSES, Family, by_spelling, families
from baserate.sources.guess.scores import ENOUGH_ROWS

_ROUNDING = 0.025  # by which shares may miss a sum of 1
_NEARLY_ALL, _MOST = 0.95, 0.8  # of the rows


@dataclass(frozen=True)
class ClassScores:
    """A column for each class. Unless it `is_sure`, someone should check them before they are used."""

    columns: Mapping[str, Column]
    is_sure: bool = True

    @property
    def names(self) -> dict[str, str]:
        """The value of the setting `class_scores`."""
        return {name: column.name for name, column in self.columns.items()}

    @cached_property
    def highest(self) -> Column:
        """The class with the highest score in each row."""
        classes, table = list(self.columns), _table(list(self.columns.values()))
        best = np.nan_to_num(table, nan=-np.inf).argmax(axis=0)
        return Column("", np.where(np.isnan(table).all(axis=0), "", np.array(classes)[best]).tolist())

    def share_giving(self, other: Column) -> float:
        """The share of rows in which the highest score is for the other column's label, where it has one."""
        own = self.highest
        pairs = zip(own.as_labels, other.as_labels, strict=True)
        same = [one == two for one, two in pairs if one and two in own.labels]
        return sum(same) / (len(same) or 1)


@dataclass(frozen=True)
class ClassScoreFinder:
    """Weighs families of columns as the scores of a truth's classes."""

    truth: Column
    answer: Column | None = None
    same_rows: bool = True  # whether the truth was sampled with the log's columns

    def best(self, among: Sequence[Family]) -> ClassScores | None:
        """The columns that fit best. It is not sure if others, such as a second model's, fit as well."""
        classes = by_spelling([value for value, _ in self.truth.values.most_common()])
        named = [(family, family.named_after(classes)) for family in among]
        found: list[ClassScores] = []
        for family, own in sorted(named, key=lambda each: -len(each[1])):
            taken = {column for each in found for column in each.columns.values()}
            is_new = not taken.issuperset(family.members[part] for part in own or family.members)
            if is_new and (scores := self._of(family, own, set(classes.values()))):
                found.append(scores)
        sure = [each for each in found if each.is_sure]
        if answer := self.answer:
            closest = max((each.share_giving(answer) for each in sure), default=0)
            sure = [each for each in sure if each.share_giving(answer) == closest]
        if not sure:
            return next(iter(found), None)
        first = max(sure, key=lambda each: _sum_to_one(list(each.columns.values())))  # rather than logits
        return replace(first, is_sure=all(first.share_giving(each.highest) > _NEARLY_ALL for each in sure))

    def _of(self, family: Family, named: dict[str, str], classes: set[str]) -> ClassScores | None:
        """`named` has the class of each of the family's parts that is one of the sample's `classes`."""
        says_score = family.pattern.says_class_score
        if len(named) < 2 and not says_score:
            return None
        shares = _shares(family, named)
        members = shares or (family.members if says_score else {p: family.members[p] for p in named})
        columns, siblings = list(members.values()), [part for part in members if part not in named]
        lacking = sorted(classes - set(named.values()))
        is_numbered = replace(family, members=members).is_numbered
        if is_numbered:
            is_likely = says_score and (len(named) > 1 or len(members) == len(classes))
        else:
            is_likely = len(named) >= FEWEST_CLASSES or (says_score and len(named) > 1)
        by_class = {named.get(part, part): column for part, column in members.items()}
        if len(by_class) < max(FEWEST_CLASSES, len(members)) or not (shares or is_likely):
            return None
        if siblings and lacking:  # so the columns and the labels name the classes differently
            kept = {} if is_numbered else {name: by_class[name] for name in named.values()}
            others = {part: column for part, column in members.items() if column not in kept.values()}
            return ClassScores(kept | self._paired(others, sorted(classes - kept.keys())), is_sure=False)
        found = ClassScores(by_class)
        if not any(column.is_fraction for column in columns):
            is_one_hot = all(column.is_share for column in columns)
            is_truth = is_one_hot and self.same_rows and found.share_giving(self.truth) == 1
            return None if is_truth else replace(found, is_sure=False)
        is_whole = bool(shares) or not (lacking or (siblings and not is_numbered))
        if not family.pattern.text:  # a column of zeros may be a rare class's, or anything else
            is_whole &= all(members[part].is_fraction for part in siblings)
        if self.answer:
            is_output = found.share_giving(self.answer) >= (_MOST if says_score or shares else _NEARLY_ALL)
        else:  # a position in a list need not be a class
            is_listed = columns[0].name.endswith("[0]")
            is_output = not is_listed and (says_score or bool(shares and not family.pattern.subject))
        is_output &= not family.pattern.says_truth
        return replace(found, is_sure=is_whole and is_output and _are_filled(columns))

    def _paired(self, members: dict[str, Column], classes: list[str]) -> dict[str, Column]:
        """Gives each class the column that is most raised in its rows; without the rows, the next one."""
        parts, lifts = list(members), np.zeros((len(members), len(classes)))
        if self.same_rows:
            table = np.nan_to_num(_table(list(members.values())))
            table -= table.mean(axis=1, keepdims=True)
            rows = np.array(self.truth.as_labels) == np.array(list(map(plain_label, classes)))[:, None]
            lifts = table @ rows.T / np.sqrt(rows.sum(axis=1) + 1)
        paired = {}
        for _ in range(min(lifts.shape)):
            part, name = np.unravel_index(lifts.argmax(), lifts.shape)
            paired[parts[part]] = classes[name]
            lifts[part, :] = lifts[:, name] = -np.inf
        own = {part: f"class {part}" if part in classes else part for part in parts}
        return {(own | paired)[part]: column for part, column in members.items()}


def truths_scored(free: Sequence[Column], given: ClassScores | None) -> list[Column]:
    """The columns whose classes have scores, `given` or among the `free`, that do not just repeat them."""
    among, found = [] if given else families(free), []
    for column in labels.possible_truths(free) if given or among else ():
        scores = given or (ClassScoreFinder(column).best(among) if column.repeats else None)
        if scores and scores.is_sure and column.share_within(Column("", list(scores.columns))) >= _MOST:
            is_answer = column.values.total() >= ENOUGH_ROWS and scores.share_giving(column) == 1
            if not is_answer and (not labels.are_codes(column) or labels.agree(column, scores.highest)):
                found.append(column)
    return found


def one_hot_truth(columns: Sequence[Column]) -> dict[str, str]:
    """The columns of 1 and 0, by class, that hold the truth between them: others score the same classes."""
    among = families(columns)
    for family in among:
        flags = {part: each for part, each in family.members.items() if each.labels.keys() <= {"0", "1"}}
        if len(flags) >= FEWEST_CLASSES and _sum_to_one(list(flags.values())):
            truth = ClassScores(flags)
            if (scores := ClassScoreFinder(truth.highest).best(among)) and scores.is_sure:
                return truth.names
    return {}


def _shares(family: Family, named: Mapping[str, str]) -> dict[str, Column]:
    """The `named` members, and the others that bring each row's sum to 1. Empty if it does not come to 1."""
    members, order = family.members, list(family.members)
    chosen = {part for part in named if members[part].is_share}
    if len(chosen) < len(named):
        return {}
    rest = 1 - sum(np.nan_to_num(_table([members[part]])[0]) for part in chosen)
    others = [part for part in order if part not in chosen and members[part].is_share]
    for part in sorted(others, key=lambda part: sum(members[part].numbers)):
        after, place = rest - np.nan_to_num(_table([members[part]])[0]), order.index(part)
        # Any column may be small. Without a pattern it must mend the sum, or be zeros beside the others.
        is_beside = not any(members[part].numbers) and chosen & set(order[max(place - 1, 0) : place + 2])
        is_sibling = family.pattern.text or is_beside or np.square(after).sum() < np.square(rest).sum()
        if is_sibling and np.mean(after >= -_ROUNDING) >= _NEARLY_ALL:
            chosen, rest = chosen | {part}, after
    found = {part: members[part] for part in order if part in chosen}
    return found if found and _sum_to_one(list(found.values())) else {}


def _sum_to_one(columns: Sequence[Column]) -> bool:
    table = _table(columns)
    sums = np.nansum(table, axis=0)[~np.isnan(table).all(axis=0)]
    return bool(np.mean(abs(sums - 1) <= _ROUNDING * max(1, len(columns) / 10)) >= _NEARLY_ALL)


def _are_filled(columns: Sequence[Column]) -> bool:
    """Where rows hold only their best few classes, the sample may lack a class altogether."""
    sizes = [len(column.numbers) for column in columns]
    return min(sizes) >= _NEARLY_ALL * max(sizes)


def _table(columns: Sequence[Column]) -> NDArray[np.float64]:
    return np.array([column.as_numbers for column in columns], dtype=float)
