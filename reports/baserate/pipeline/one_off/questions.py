"""What a one-off report asks when it cannot tell which column holds the truth or the answer."""

from collections.abc import Sequence

from baserate import formatting as fmt
from baserate.config.options import as_flags
from baserate.errors import UsageError
from baserate.resources import identifier_in, literal
from baserate.sources.guess import labels
from baserate.sources.guess.roles import MEANINGS, Survey
from baserate.sources.guess.scores import is_never_in_doubt

_MOST_NAMED = 30
_MOST_GRADES = 10  # as from half a star to five


def question(found: Survey, role: str) -> UsageError:
    """The error for a role that the survey left open: `actual` or `predicted`."""
    if found.one_hot:
        return _of_one_hot(found.one_hot)
    if found.is_unclear_which_is_true:
        one, other = found.doubts["actual"]
        flags = f"{as_flags('actual', [one])} {as_flags('predicted', [other])}"
        return UsageError(
            f"{fmt.quoted(one)} and {fmt.quoted(other)} hold the same classes, and their names do not say "
            f"which is the truth. Give these, or the reverse: {flags}",
            key="actual",
        )
    if found.doubts.get(role, [])[1:]:
        return which(role, found.doubts[role])
    if role == "predicted" and found.class_scores:
        names = found.class_scores.names
        return UsageError(
            f"it is not clear whether {fmt.listing(map(fmt.quoted, names.values()))} hold a score for each "
            f"class. If not, name the answer with `predicted` (--predicted). If so, check each column's "
            f"class, and add {fmt.one_line(as_flags('class_score', names))}",
            key="class_scores",
        )
    if role == "predicted" and "score" in found.doubts.keys() | found.hunches:
        return which("score", found.doubts.get("score") or [found.roles["score"]])
    return _none_fits(found, role)


def check_is_classification(found: Survey) -> None:
    """Refuses a guessed truth that holds measurements, beside no answer that holds labels."""
    truth = found.column("actual")
    if truth and truth.is_fraction and len(truth.values) > _MOST_GRADES and "predicted" not in found.roles:
        raise UsageError(
            f"{fmt.quoted(truth.name)} holds measurements, such as {fmt.quoted(max(truth.values, key=len))}, "
            "and baserate judges classes. Name the column of the true class, or derive one (--derive).",
            key="actual",
        )


def which(role: str, candidates: Sequence[str], place: str = "") -> UsageError:
    """The error for a role that any of some columns could have."""
    fix = f"Name it: {_either(candidates)}."
    if len(candidates) == 1:
        fix = f"If it is {fmt.quoted(candidates[0])}, add {as_flags(role, candidates)}"
    elif role != "actual":
        fix += " If they are several models for one truth, name each."
    return UsageError(f"it is not clear which column{place} holds {MEANINGS[role]}. {fix}", key=role)


def _of_one_hot(columns: dict[str, str]) -> UsageError:
    cases = (f"when {identifier_in('', column)} = 1 then {literal(name)}" for name, column in columns.items())
    derive = as_flags("derive", {"true_class": f"case {' '.join(cases)} end"})
    return UsageError(
        f"no one column holds the true label. If {_all(list(columns.values()))} mark it with a 1, "
        f"add {fmt.one_line(derive)} --actual true_class",
        key="actual",
    )


def _none_fits(found: Survey, role: str) -> UsageError:
    """No column is clearly the one. Any that has the other side's classes is named first."""
    truth, free = found.column("actual"), found.free()
    offered = [column.name for column in free if labels.could_be_offered(column, role)]
    offered = list(dict.fromkeys([*found.doubts.get(role, ()), *offered]))
    shares = [c.name for c in free if c.is_fraction and c.is_share and not is_never_in_doubt(c)]
    fixes = [f"Name it: {_either(offered)}." if offered else f"The columns are {_all(list(found.columns))}."]
    if role == "actual" and found.roles.keys() & {"predicted", "score"}:
        fixes.append(
            "If it is in another file, join that with `labels` and `id` (--labels FILE --id COLUMN)."
        )
    elif truth and truth.naming.may_be_the_answer and "actual" not in found.known.roles:
        fixes.append(f"If it is {fmt.quoted(truth.name)}, name the truth too, with `actual` (--actual).")
    if role == "predicted" and shares and not found.known.has_tags:
        fixes.append(f"A class's score, as {_either(shares, 3)} may be, goes in `score` (--score).")
    return UsageError(f"it is not clear which column holds {MEANINGS[role]}. {' '.join(fixes)}", key=role)


def _either(names: Sequence[str], most: int = _MOST_NAMED) -> str:
    return fmt.listing(map(fmt.quoted, names), most=most, last="or")


def _all(names: Sequence[str]) -> str:
    return fmt.listing(map(fmt.quoted, names), most=_MOST_NAMED)
