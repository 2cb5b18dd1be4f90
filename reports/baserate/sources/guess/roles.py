"""Which column has which role so far, and which roles are in doubt."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from baserate import formatting as fmt
from baserate.resources import identifier_in
from baserate.sources.guess import labels
from baserate.sources.guess.class_scores import ClassScores
from baserate.sources.guess.columns import Column
from baserate.sources.guess.names import Strength
from baserate.sources.guess.scores import ENOUGH_ROWS, ScoreFinder
from baserate.sources.paths import readings

MEANINGS = {
    "time": "when each prediction was made",
    "model": "the model's name",
    "version": "the model's version",
    "actual": "the true label",
    "predicted": "the model's answer",
    "score": "the positive class's score",
    "confidence": "the predicted class's score",
    "count": "how many predictions a row stands for",
}


@dataclass(frozen=True)
class Known:
    """What the user has said already."""

    roles: Mapping[str, str] = field(default_factory=dict)
    taken: Collection[str] = ()  # the columns that have any other use
    positive: str | None = None
    has_threshold: bool = False
    truth: Column | None = None  # when it is kept apart from the log
    class_scores: Mapping[str, str] = field(default_factory=dict)
    needs_one_score: bool = False  # an option is given that a score for each class would not serve
    has_tags: bool = False


@dataclass
class Survey:
    """What a log seems to hold. The roles are those of `MEANINGS`."""

    columns: dict[str, Column]
    known: Known
    roles: dict[str, str] = field(default_factory=dict)
    hunches: set[str] = field(default_factory=set)  # the roles that someone should check before they are used
    doubts: dict[str, list[str]] = field(default_factory=dict)  # for a role that is open: what could have it
    positive: str | None = None  # the class that the score is about, where nothing else shows it
    class_scores: ClassScores | None = None
    one_hot: dict[str, str] = field(default_factory=dict)  # by class, if the truth has a column for each

    def free(self) -> list[Column]:
        """The columns that have no role."""
        used = {*self.roles.values(), *self.known.taken}
        used |= {each.percentages for each in self.columns.values() if each.percentages}
        if scores := self.sure_class_scores:
            used |= {path.column for name in scores.names.values() for path in readings(name)}
        return [column for name, column in self.columns.items() if name not in used]

    @property
    def sure_class_scores(self) -> ClassScores | None:
        """The score of each class, if they can be used unchecked."""
        return self.class_scores if self.class_scores and self.class_scores.is_sure else None

    def column(self, role: str) -> Column | None:
        """The column that has a role, if it was sampled."""
        apart = self.known.truth if role == "actual" else None
        return apart or self.columns.get(self.roles.get(role, ""))

    def assign(self, role: str, fitting: Sequence[Column], is_hunch: bool = False) -> None:
        """Gives an open role to the only column that fits, or else notes those that do."""
        if role in self.roles or not fitting:
            return
        if len(fitting) > 1:
            self.doubts[role] = [column.name for column in fitting]
            return
        self.columns.setdefault(fitting[0].name, fitting[0])
        self.roles[role] = fitting[0].name
        self.doubts.pop(role, None)
        self.hunches |= {role} if is_hunch else set()

    def assign_by_values(self, role: str, fitting: Sequence[Column], other: Column) -> None:
        """The same for a label column, beside the `other`. If only codes such as 0 and 1 speak for it, it
        must also stand where a label does, and not among the features."""
        only = fitting[0] if len(fitting) == 1 and labels.are_codes(other) else None
        is_unnamed = only and only.points_to(role) == Strength.NONE and not only.naming.may_be_the_answer
        if (
            only
            and is_unnamed
            and not only.naming.is_about(other.naming)
            and not self._is_beside(only, other)
        ):
            self.doubts[role] = [only.name]
        else:
            self.assign(role, fitting)

    def _is_beside(self, column: Column, other: Column) -> bool:
        """Whether a column is the last, or next to another, when scores and the like are left out."""
        free = set(self.free())
        order = [
            each
            for each in self.columns.values()
            if each in (column, other)
            or (each in free and max(map(each.points_to, ("score", "predicted"))) < Strength.HINTED)
        ]
        return other not in order or column is order[-1] or abs(order.index(column) - order.index(other)) == 1

    def derived(self, url: str = "") -> dict[str, str]:
        """The SQL of each column that has a role and is not in the log. `url` is a database's."""
        chosen = filter(None, map(self.column, self.roles))
        return {
            each.name: f"{identifier_in(url, each.percentages)} / 100.0"
            for each in chosen
            if each.percentages
        }

    @property
    def warning(self) -> str | None:
        """Says so if the guessed truth has a name such as `label`, and never disagrees with the model."""
        truth, answer, score = map(self.column, ("actual", "predicted", "score"))
        is_guessed = not self.known.truth and "actual" not in self.known.roles
        if (
            not (truth and is_guessed and truth.naming.may_be_the_answer)
            or truth.values.total() < ENOUGH_ROWS
        ):
            return None
        answer = answer or (self.sure_class_scores.highest if self.sure_class_scores else None)
        is_cut = score and ScoreFinder(truth, None).separation(score, truth) == 1
        if truth.is_one_to_one(answer) if answer else is_cut:
            return (
                f"{fmt.quoted(truth.name)} was taken for the truth, but it never disagrees with the model. "
                "Check that it is not the model's own answer."
            )
        return None

    def leave_open(self, truth: Column, answer: Column) -> None:
        """Notes that these two hold the truth and the answer, perhaps the other way round."""
        for role in ("actual", "predicted"):
            self.roles.pop(role, None)
            self.doubts[role] = [truth.name, answer.name]

    @property
    def is_unclear_which_is_true(self) -> bool:
        """Whether `leave_open` was the outcome."""
        return len(self.doubts.get("actual", ())) == 2 and self.doubts["actual"] == self.doubts.get(
            "predicted"
        )
