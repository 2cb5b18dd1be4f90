"""A rule is declared once, with `@rule`, and how its findings end with `@recheck`."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, replace
from typing import TypeVar

from baserate import formatting as fmt
from baserate.judge.assessment import Assessment
from baserate.judge.finding import CLEAR_NIGHTS, KINDS, OF_ROWS_OR_TAGS, OF_THE_ROWS, Finding
from baserate.measure.targets import opposite

Function = TypeVar("Function", bound=Callable[..., Iterable[Finding]])
Recheck = Callable[[Assessment, Finding], Finding | None]


@dataclass(frozen=True)
class Rule:
    """A function that finds something, with the kinds of finding that it raises and reads."""

    function: Callable[..., Iterable[Finding]]
    kinds: frozenset[str]
    reads: frozenset[str]


RULES: list[Rule] = []
RECHECKS: dict[tuple[str, str | None], Recheck] = {}  # by kind, and by topic where one has its own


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


def recheck(kinds: Collection[str], topic: str | None = None) -> Callable[[Recheck], Recheck]:
    """Declares what holds open a finding of these kinds on a night when its rule does not raise it.

    The function gives the finding as it now stands; None on strong evidence that it is over; or the finding
    `resolved` for another reason. A kind that has none is a plain fact, and is resolved once it is not
    raised.
    """

    def declare(function: Recheck) -> Recheck:
        RECHECKS.update({(kind, topic): function for kind in kinds})
        return function

    return declare


def unseen(a: Assessment, finding: Finding) -> Finding:
    """The recheck of a finding whose slice has no labelled row.

    A long window without one is a clear spell.
    """
    has_rows = finding.model in a.row_totals.by_model and finding.model not in a.models
    if a.window.length >= CLEAR_NIGHTS and not has_rows:
        return finding.resolved("no_rows")
    return replace(finding, evidence="That is from an earlier night: the window has no labelled rows for it.")


def apply_rules(a: Assessment) -> list[Finding]:
    """What all the rules find. Each runs once, after those whose findings it reads."""
    return [of_target(a, each) for each in _findings_of_kinds(_kinds_for(a), a, {})]


def of_target(a: Assessment, finding: Finding) -> Finding:
    """A finding with its tag, if it is about one. The headline then names that too."""
    if (tag := a.source.target) is None or finding.target is not None:
        return finding
    is_named = any(fmt.label(each) in finding.headline for each in (tag, opposite(tag)))
    headline = finding.headline if is_named else f"Tag {fmt.label(tag)}: {finding.headline}"
    return replace(finding, target=tag, headline=headline)


def _kinds_for(a: Assessment) -> Collection[str]:
    """A multi-label source's rows are checked once, and its model tag by tag."""
    if a.source.is_of_all_tags:
        return OF_THE_ROWS | OF_ROWS_OR_TAGS
    return KINDS if a.source.target is None else KINDS.keys() - OF_THE_ROWS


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
