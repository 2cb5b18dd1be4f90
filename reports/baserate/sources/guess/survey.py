"""Gives each column of a sampled log its role, or says which columns leave the role in doubt."""

from collections.abc import Sequence
from dataclasses import replace

from baserate.sources.guess import labels
from baserate.sources.guess.class_scores import ClassScoreFinder, ClassScores, one_hot_truth, truths_scored
from baserate.sources.guess.columns import Column
from baserate.sources.guess.families import FEWEST_CLASSES, families
from baserate.sources.guess.names import Strength
from baserate.sources.guess.roles import Known, Survey
from baserate.sources.guess.scores import ENOUGH_ROWS, ScoreFinder, is_never_in_doubt
from baserate.sources.guess.tags import first_tags, holds_tags

_MOST_MODELS = 50


def survey(names: Sequence[str], rows: Sequence[Sequence[object]], known: Known | None = None) -> Survey:
    """Guesses the roles that are not `known`, from a sample of rows."""
    known = known or Known()
    columns = {name: Column.of(name, [row[place] for row in rows]) for place, name in enumerate(names)}
    found = Survey(columns, known, dict(known.roles))
    _find_time(found)
    for role in ("model", "version"):
        named = [c for c in found.free() if c.points_to(role) == Strength.USUAL]
        fitting = [c for c in named if c.repeats or len(c.values) <= _MOST_MODELS]
        found.assign(role, fitting, is_hunch=role == "version")
    if known.has_tags:
        _find_tags(found)
    elif known.class_scores:
        if all(name in columns for name in known.class_scores.values()):
            found.class_scores = ClassScores({key: columns[name] for key, name in known.class_scores.items()})
        _find_labels(found)
    else:
        _find_labels(found)
        if "score" not in found.roles and not known.needs_one_score:
            _find_class_scores(found)
        if not found.roles.keys() & {"score", "confidence"}:
            _find_score(found)
    hinted = [c for c in found.free() if c.points_to("model") == Strength.HINTED]
    found.assign("model", [c for c in hinted if len(c.values) <= _MOST_MODELS], is_hunch=True)
    found.assign("count", [column for column in found.free() if _is_count(found, column)])
    return found


def survey_of_any_task(names: Sequence[str], rows: Sequence[Sequence[object]]) -> Survey:
    """The same where nobody has said whether the truth holds lists of tags."""
    found = survey(names, rows)
    if any(map(holds_tags, found.columns.values())):
        tagged = survey(names, rows, Known(has_tags=True))
        truths = tagged.doubts.get("actual") or filter(None, [tagged.roles.get("actual")])
        if any(holds_tags(tagged.columns[name]) for name in truths):
            return tagged
    return found


def _find_time(found: Survey) -> None:
    usual = [c for c in found.free() if c.points_to("time") == Strength.USUAL and not c.is_no_time]
    # Of a time and its day, either will do.
    found.assign("time", sorted(usual, key=lambda c: -len(c.values))[:1] if _are_one_time(usual) else usual)
    times = [c for c in found.free() if c.is_time and not c.naming.words & {"birth", "dob", "id"}]
    hinted = [c for c in times if c.points_to("time") == Strength.HINTED]
    if not usual:
        found.assign("time", hinted or [c for c in times if not c.is_number], is_hunch=True)


def _are_one_time(columns: Sequence[Column]) -> bool:
    days = {tuple(cell and cell[:10] for cell in column.cells) for column in columns}
    return len(days) == 1


def _find_tags(found: Survey) -> None:
    known, columns = found.known, found.columns
    found.columns = {name: first_tags(column) for name, column in columns.items()}
    found.known = replace(known, truth=known.truth and first_tags(known.truth))
    _find_labels(found)
    if (answer := found.column("predicted")) and not known.truth and "actual" not in found.doubts:
        lists = [each for each in labels.possible_truths(found.free()) if holds_tags(columns[each.name])]
        found.assign("actual", [each for each in lists if answer.share_within(each) >= 0.5])
    found.known, found.columns = known, columns


def _find_labels(found: Survey) -> None:
    is_open = not found.roles.keys() & {"predicted", "score"}
    has_truth = found.known.truth or "actual" in found.roles
    if is_open:
        truths = [given] if (given := found.column("actual")) else labels.possible_truths(found.free())
        found.assign("predicted", labels.named_answers(found.free(), truths))
    if not has_truth:
        in_doubt = (found.columns[name] for name in found.doubts.get("predicted", ()))
        answer, free = found.column("predicted") or next(in_doubt, None), found.free()
        if answer:
            found.assign_by_values("actual", labels.truths_beside(free, answer), answer)
        else:
            scores = [
                c.naming
                for c in found.columns.values()
                if c.is_fraction and c.points_to("score") > Strength.NONE
            ]
            named = labels.truths_by_name(free) or labels.truths_about(free, scores)
            if not any(each.points_to("actual") >= Strength.PLAIN for each in named):
                named = truths_scored(free, found.class_scores) or named
            found.assign("actual", named)
    truth, answer = found.column("actual"), found.column("predicted")
    if not (is_open and truth) or found.known.class_scores:
        return
    if not answer and "predicted" not in found.doubts:
        _find_unnamed_answer(found, truth, is_truth_given=bool(has_truth))
    elif answer and not has_truth and _could_swap(truth, answer):
        found.leave_open(truth, answer)


def _could_swap(truth: Column, answer: Column) -> bool:
    """A name such as `output` says too little to make the other column the truth."""
    is_faint = answer.points_to("predicted") == Strength.FAINT and answer.points_to("actual") >= Strength.NONE
    return is_faint and truth.points_to("actual") == Strength.NONE


def _find_unnamed_answer(found: Survey, truth: Column, is_truth_given: bool) -> None:
    """Looks for the truth's classes in a column that is not named like a prediction."""
    if found.known.truth:  # in a submission, the answer has the name of the truth
        namesake = [each for each in found.free() if each.name == truth.name]
        found.assign("score" if namesake and namesake[0].is_fraction else "predicted", namesake)
        if namesake:
            return
    alike = labels.lookalikes(found.free(), truth, same_rows=not found.known.truth)
    finder = ScoreFinder(truth, None, found.known.positive)
    scores = finder.candidates(found.free())
    if scores and not all(map(is_never_in_doubt, scores)):
        # A threshold can give the answers, so a column that only resembles the truth may be anything.
        is_decided = not found.known.truth and finder.decides(scores[0], truth)
        alike = [c for c in alike if is_decided or c.naming.may_be_the_answer or finder.decides(scores[0], c)]
    answers = [each for each in alike if each.points_to("predicted") >= Strength.NONE]
    could_swap = truth.naming.may_be_the_answer and not is_truth_given and len(alike) == 1
    cuts = [c for c in answers if scores and not found.known.truth and finder.decides(scores[0], c)]
    if len(cuts) == 1 and finder.separation(scores[0], cuts[0]) > finder.separation(scores[0], truth):
        found.assign("predicted", cuts)
    elif could_swap and alike[0].points_to("actual") >= Strength.NONE:
        found.leave_open(alike[0], truth)
    elif len(answers) == 1 and not found.known.truth and answers[0].as_labels == truth.as_labels:
        found.doubts["predicted"] = [answers[0].name]  # it may be a copy of the truth
    else:
        found.assign_by_values("predicted", answers, truth)


def _find_class_scores(found: Survey) -> None:
    truth, answer, free = found.column("actual"), found.column("predicted"), found.free()
    if not (found.known.truth or "actual" in found.known.roles) and (not truth or len(truth.labels) <= 2):
        one_hot = one_hot_truth(list(found.columns.values()))
        if one_hot and (not truth or truth.name in one_hot.values()):
            found.roles.pop("actual", None)
            found.one_hot, found.doubts["actual"] = one_hot, list(one_hot.values())
            return
    if not truth or truth.is_fraction:
        return
    # The scores of a rare class may all be 0, and so `pred_rare` may have passed for the answer.
    zeros = answer if answer and answer.span == (0, 0) and answer.is_number else None
    finder = ClassScoreFinder(truth, None if zeros else answer, same_rows=not found.known.truth)
    scores = found.class_scores = finder.best(families([*free, *filter(None, [zeros])]))
    if scores and zeros in scores.columns.values() and "predicted" not in found.known.roles:
        del found.roles["predicted"]


def _find_score(found: Survey) -> None:
    if "predicted" in found.doubts:
        return
    truth, answer = found.column("actual"), found.column("predicted")
    finder = ScoreFinder(truth, answer, found.known.positive, same_rows=not found.known.truth)
    fitting, is_hunch = finder.candidates(found.free()), False
    if _is_scored_by_class(found):
        free = [
            c for c in found.free() if found.class_scores and c not in found.class_scores.columns.values()
        ]
        found.assign("confidence", [c for c in finder.candidates(free) if finder.role(c) == "confidence"])
        return
    if "predicted" not in found.roles:
        if not found.known.has_threshold:  # without its answers, a confidence is of no use
            fitting = [c for c in fitting if not (is_never_in_doubt(c) and len(c.numbers) >= ENOUGH_ROWS)]
        is_hunch = not any(c.is_share or c.points_to("score") == Strength.USUAL for c in fitting)
        unnamed = [c for c in found.free() if c.is_fraction and c.is_share and not is_never_in_doubt(c)]
        if not fitting and len(unnamed) == 1 and unnamed[0].points_to("score") >= Strength.NONE:
            fitting = unnamed
    if fitting:
        role = finder.role(fitting[0]) or "score"
        found.assign(role, [each for each in fitting if (finder.role(each) or "score") == role], is_hunch)
    if (score := found.column("score")) and found.known.positive is None:
        found.positive = finder.favoured(score)


def _is_scored_by_class(found: Survey) -> bool:
    """Whether no one column can be the score. Doubtful class scores leave two classes, or a named one, be."""
    truth = found.column("actual")
    has_many = truth and len(truth.labels) >= FEWEST_CLASSES and found.known.positive is None
    return bool(found.sure_class_scores or found.one_hot or (found.class_scores and has_many))


def _is_count(found: Survey, column: Column) -> bool:
    """In a log that is already counted no row repeats, and no other column tells single rows apart."""
    if column.points_to("count") != Strength.USUAL or not column.is_number or column.is_fraction:
        return False
    # pandas and R write each row's number in a column without a name.
    others = [each for each in found.columns.values() if each is not column and each.name]
    distinct = set(zip(*(each.cells for each in others), strict=True))
    is_plain = all(each.repeats for each in found.free() if each in others)
    is_scored = found.class_scores or found.roles.keys() & {"score", "confidence"}
    return is_plain and not is_scored and len(distinct) == len(column.cells)
