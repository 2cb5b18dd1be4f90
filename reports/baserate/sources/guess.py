"""Guesses what a log's columns are, from their names and a sample of their values."""

import math
import re
import statistics
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from baserate.count.values import is_empty

# Written without case, spaces or punctuation: `yTrue` and `Y True` are `y_true`.
_USUAL = {
    "time": "timestamp time ts datetime date day dt created_at scored_at predicted_at logged_at event_time "
    "event_timestamp event_date prediction_time prediction_timestamp prediction_date inference_time",
    "model": "model model_name model_id classifier detector",
    "actual": "y_true actual label y truth ground_truth true_label target actual_label true_class "
    "actual_class y_actual y_test gold gold_label gold_standard obs observed outcome",
    "predicted": "y_pred predicted prediction pred p y_hat predicted_label pred_label predicted_class "
    "pred_class y_predicted prediction_label decision flagged",
    "score": "score y_score probability prob proba y_prob y_proba pred_prob pred_proba pred_score "
    "predicted_probability predicted_score prediction_score model_score",
}
USUAL_NAMES = frozenset(name for names in _USUAL.values() for name in names.split())

# Words that point to a role from within a longer name, as in `fraud_score`.
_HINTS = {
    "time": {"at", "time", "timestamp", "date", "ts"},
    "predicted": {"pred", "predicted", "prediction", "flagged", "decision"},
    "actual": {"label", "actual", "truth", "true", "target", "gold", "outcome", "is", "class"},
    "score": {"score", "prob", "proba", "probability"},
    "model": {"model"},
}
_NO_SEGMENT = {"fold", "index", "unnamed", "email", "phone", "comment", "text", "message", "weight", "count"}
_PAIRS = {"true": "1", "yes": "1", "1.0": "1", "false": "0", "no": "0", "0.0": "0"}
_TIME = re.compile(
    r"\d{1,4}[-/.]\d\d?[-/.]\d{2,4}|(?:\w+,? )?(?:\d\d?[-/ ][a-z]{3}|[a-z]{3,9} \d\d?,? \d{4})"
    r"|20\d\d[01]\d[0-3]\d(?:$|T|\d{6}$)|1\d{9}(?:\d{3}){0,3}(?:\.\d*)?$",
    re.IGNORECASE,
)
_NUMBER = re.compile(r"[-+]?\d*[.,]?\d+(?:e[-+]?\d+)?", re.IGNORECASE)

MOST_CROSSED_CELLS = 20_000  # a day's, for the segments that are crossed without being asked for
_MOST_CROSSED_VALUES = 50
_MOST_SEGMENTS = 8


def usual_columns(names: list[str]) -> dict[str, list[str]]:
    """For each of time, model, actual, predicted and score, the columns that have one of its usual names."""
    usual = {role: {_bare(name) for name in spelled.split()} for role, spelled in _USUAL.items()}
    return {role: [name for name in names if _bare(name) in own] for role, own in usual.items()}


@dataclass(frozen=True)
class Column:
    """A sampled column: its name, and how often each value occurs."""

    name: str
    values: Counter[str]  # without the blank ones

    @property
    def words(self) -> set[str]:
        """The words in the name, in lower case."""
        return set(re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", self.name).lower()))

    @property
    def labels(self) -> set[str]:
        """The values as labels, with true and yes as 1."""
        return {_PAIRS.get(value.lower(), value.lower()) for value in self.values}

    @property
    def is_time(self) -> bool:
        """Whether most values look like times."""
        return self._mostly(_TIME.match)

    @property
    def is_number(self) -> bool:
        """Whether most values are numbers."""
        return self._mostly(_NUMBER.fullmatch)

    @property
    def is_fraction(self) -> bool:
        """Whether the values are numbers, and some are not whole."""
        return self.is_number and any(not float(v.replace(",", ".")).is_integer() for v in self._numbers())

    @property
    def repeats(self) -> bool:
        """Whether values recur, as labels and segments do, and ids and amounts do not."""
        return len(self.values) <= max(2, self.values.total() / 3)

    @property
    def span(self) -> tuple[float, float]:
        """The lowest and highest number."""
        numbers = [float(value.replace(",", ".")) for value in self._numbers()]
        return min(numbers, default=0), max(numbers, default=0)

    def _numbers(self) -> list[str]:
        return [value for value in self.values if _NUMBER.fullmatch(value)]

    def _mostly(self, matches: Callable[[str], object]) -> bool:
        some = list(self.values)[:200]
        return bool(some) and sum(1 for value in some if matches(value)) >= 0.8 * len(some)


@dataclass
class Survey:
    """What a log seems to hold."""

    columns: dict[str, Column]
    # A column for each of time, model, version, actual, predicted, score and count that was found.
    roles: dict[str, str] = field(default_factory=dict)
    alternatives: dict[str, list[str]] = field(default_factory=dict)  # other columns that could have a role
    segments: list[str] = field(default_factory=list)
    separate: list[str] = field(default_factory=list)
    positive: str | None = None  # the class that the score is about, where its name does not say so
    cells: int = 0  # in a day, at most

    def free(self) -> list[Column]:
        """The columns that have no role."""
        return [column for name, column in self.columns.items() if name not in self.roles.values()]


def survey(names: list[str], rows: Sequence[Sequence[object]]) -> Survey:
    """Guesses each column's role, and chooses segments, from a sample of rows."""
    found = Survey({name: Column(name, _counts(rows, place)) for place, name in enumerate(names)})
    usual = usual_columns(names)
    # Every usual name is taken first, so that a guess cannot take another role's column.
    for by_name in (True, False):
        for role in _HINTS:
            if role not in found.roles:
                _choose(found, role, usual[role] if by_name else None)
    for role, known in {"version": {"version", "modelversion"}, "count": {"n", "count", "nrows"}}.items():
        for column in found.free():
            if _bare(column.name) in known and (
                _is_count(found, column, rows) if role == "count" else column.repeats
            ):
                found.roles.setdefault(role, column.name)
    if "score" in found.roles and "actual" in found.roles:
        _place_score(found, rows)
    _choose_segments(found)
    return found


def _bare(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())


def _counts(rows: Sequence[Sequence[object]], place: int) -> Counter[str]:
    spelled = Counter(str(row[place]).strip() for row in rows if row[place] is not None)
    return Counter({value: n for value, n in spelled.items() if not is_empty(value)})


def _choose(found: Survey, role: str, named: list[str] | None) -> None:
    fitting = [column for column in found.free() if _fits(found, role, column)]
    if named is not None:
        order = [_bare(name) for name in _USUAL[role].split()]
        chosen = sorted((c for c in fitting if c.name in named), key=lambda c: order.index(_bare(c.name)))
    else:
        chosen = [
            column for column in fitting if column.words & _HINTS[role] and "version" not in column.words
        ]
        chosen = chosen or _by_values(found, role, fitting)
    if role == "actual" and (other := found.columns.get(found.roles.get("predicted", ""))):
        chosen = [column for column in chosen if column.labels & other.labels] or chosen
    if chosen:
        found.roles[role] = chosen[0].name
        found.alternatives[role] = [column.name for column in chosen[1:]]


def _fits(found: Survey, role: str, column: Column) -> bool:
    if role == "time":
        return column.is_time
    if role == "score":
        return column.is_number and (column.is_fraction or len(column.values) > 2)
    if role == "model":
        return len(column.values) <= _MOST_CROSSED_VALUES and not column.is_fraction
    is_label = column.repeats or column.values.total() < 30 or not column.is_number
    return is_label and not column.is_fraction and not column.is_time


def _by_values(found: Survey, role: str, fitting: list[Column]) -> list[Column]:
    """Without a name that hints at the role, a column is chosen only for values that leave little doubt."""
    if role == "time":
        return [column for column in fitting if not column.is_number]
    if role == "score":
        shares = [column for column in fitting if 0 <= column.span[0] <= column.span[1] <= 1]
        named = [column for column in shares if column.name in usual_columns([column.name])["predicted"]]
        return named or (shares if len(shares) == 1 and "predicted" not in found.roles else [])
    other = found.columns.get(
        found.roles.get({"actual": "predicted", "predicted": "actual"}.get(role, ""), "")
    )
    alike = [
        column for column in fitting if other and len(column.labels) > 1 and column.labels == other.labels
    ]
    return alike if len(alike) == 1 else []


def _is_count(found: Survey, column: Column, rows: Sequence[Sequence[object]]) -> bool:
    """In a log that is already counted no row repeats, and every other column has few values."""
    others = [each for each in found.free() if each is not column]
    place = list(found.columns).index(column.name)
    distinct = {(*map(str, row[:place]), *map(str, row[place + 1 :])) for row in rows}
    is_plain = "score" not in found.roles and all(each.repeats for each in others)
    return column.is_number and not column.is_fraction and is_plain and len(distinct) == len(rows)


def _place_score(found: Survey, rows: Sequence[Sequence[object]]) -> None:
    """A score is about one of two classes. Beside predictions of many classes it is a confidence: unused."""
    actual = found.columns[found.roles["actual"]]
    if len(actual.labels) > 2 and "predicted" in found.roles:
        del found.roles["score"]
    elif not actual.labels <= {"0", "1"}:
        label, score = (list(found.columns).index(found.roles[role]) for role in ("actual", "score"))
        scores = defaultdict(list)
        for row in rows:
            name, figure = str(row[label]).strip(), str(row[score]).strip()
            if name in actual.values and _NUMBER.fullmatch(figure):
                scores[name].append(float(figure.replace(",", ".")))
        if len(scores) > 1:
            found.positive = max(scores, key=lambda name: statistics.fmean(scores[name]))


def _choose_segments(found: Survey) -> None:
    """The columns with the fewest values are crossed while the cells stay few, and the rest are separate."""
    alternatives = {name for names in found.alternatives.values() for name in names}
    likely = [column for column in found.free() if column.name not in alternatives and _is_segment(column)]
    sizes = {role: len(found.columns[name].values) or 1 for role, name in found.roles.items()}
    labels = sizes.get("actual", 2) * sizes.get("predicted", 2)
    found.cells = math.prod([sizes.get("model", 1), sizes.get("version", 1), labels])
    for column in sorted(likely, key=lambda column: len(column.values))[:_MOST_SEGMENTS]:
        size = len(column.values)
        if size <= _MOST_CROSSED_VALUES and found.cells * size <= MOST_CROSSED_CELLS:
            found.segments.append(column.name)
            found.cells *= size
        else:
            found.separate.append(column.name)


def _is_segment(column: Column) -> bool:
    size = len(column.values)
    if size < 2 or not column.repeats or column.is_time or column.is_fraction or column.words & _NO_SEGMENT:
        return False
    if column.is_number or "id" in column.words:
        return size <= 12 or (not column.is_number and size <= column.values.total() / 50)
    return max(map(len, column.values)) <= 80
