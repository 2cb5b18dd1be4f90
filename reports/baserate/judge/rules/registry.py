"""A rule is declared once, with `@rule`."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from typing import TypeVar

from baserate.judge.assessment import Assessment
from baserate.judge.finding import KINDS, Finding

Function = TypeVar("Function", bound=Callable[..., Iterable[Finding]])


@dataclass(frozen=True)
class Rule:
    """A function that finds something, with the kinds of finding that it raises and reads."""

    function: Callable[..., Iterable[Finding]]
    kinds: frozenset[str]
    reads: frozenset[str]


RULES: list[Rule] = []


def rule(kinds: Collection[str], reads: Collection[str] = ()) -> Callable[[Function], Function]:
    """Declares a rule: a function from an `Assessment` to findings of these kinds.

    A rule that must not repeat what others say names their kinds in `reads`. It is then given their findings
    as a second argument.
    """
    if unknown := {*kinds, *reads} - KINDS.keys():
        raise ValueError(f"add {', '.join(sorted(unknown))} to KINDS in judge/finding.py")

    def declare(function: Function) -> Function:
        RULES.append(Rule(function, frozenset(kinds), frozenset(reads)))
        return function

    return declare


def apply_rules(a: Assessment) -> list[Finding]:
    """What all the rules find. Each runs once, after those whose findings it reads."""
    return _findings_of_kinds(KINDS, a, {})


def _findings_of_kinds(
    kinds: Collection[str], a: Assessment, done: dict[Rule, list[Finding]]
) -> list[Finding]:
    needed = [each for each in RULES if not each.kinds.isdisjoint(kinds)]
    for each in needed:
        if each not in done:
            others = [_findings_of_kinds(each.reads, a, done)] if each.reads else []
            done[each] = list(each.function(a, *others))
            if undeclared := {finding.kind for finding in done[each]} - each.kinds:
                raise ValueError(f"{each.function.__name__} does not declare {', '.join(sorted(undeclared))}")
    return [finding for each in needed for finding in done[each] if finding.kind in kinds]
