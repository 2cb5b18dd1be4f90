"""How labels are spelled: what models wrap an answer in, and how a column's name can show a class."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping

_LEAST_LISTS = 0.02  # the share of a column's labels that are lists, for it to hold tags

BLANKS = " \t\r\n\u00a0\u200b\u202f\u3000\ufeff"
UNKNOWN_TRUTH = "?"  # as Weka and the UCI data sets write it

BOOLEANS = (("1", "0"), ("true", "false"), ("yes", "no"))
BOOLEAN_KEYS = {word: "1" if word == yes else "0" for yes, no in BOOLEANS for word in (yes, no)}
_SIGNED_PAIRS = (("1", "0"), ("1", "-1"), ("y", "n"), ("t", "f"), ("pos", "neg"))

# The words of a score's name that say nothing of which class it is for.
_SCORE_WORDS = (
    "score scores scored p pr prob probs proba probas probability probabilities conf confidence "
    "likelihood logit pred predicted prediction y hat class label is of for"
)

_WHOLE = re.compile(r"(-?(?:0|[1-9][0-9]*))[.,]0{1,2}|(-?(?:0|[1-9][0-9]*))\.0+")
_WITH_EXPONENT = re.compile(r"-?[0-9]\.[0-9]+[eE]\+0[0-9]")  # as NumPy's `savetxt` writes a number
_WORD = re.compile(r"(?<![^\W_])-\d+|\d+|[^\W\d_]+[+#]*")
_LONGEST_DRESSED = 200  # characters. Anything longer is a sentence, and not a label.
# Each pattern's last group is what it wraps. A sign, or a trailing #, + or *, may be part of a class's name.
_DRESSINGS = [
    re.compile(pattern, re.DOTALL | re.IGNORECASE)
    for pattern in (
        r"(.*[^.,;:!?…。！])[.,;:!?…。！]+",
        r"```(?:\w*\n)?(.+)```",
        r"(\*{1,3}|_{1,3}|`)(.+)\1",
        r"""[bu]?(["'])(.+)\1""",
        r"[“‘«「\[(<{](.+)[”’»」\])>}]",
        r"(?:#+|[-*•>]) (.+)",
        r"(?:final )?(?:answer|label|class|classification|category|sentiment|prediction|output):(.+)",
        r"(?:(?:tf\.)?tensor|array|(?:np|numpy)\.\w+)\((.+?)(?:, *(?:dtype|device|shape|grad_fn)=.*)?\)",
        r"__label__(.+)",
        r"label_(\d+)",
    )
]
_LIST = re.compile(r"\[(.*)\]|\((.*)\)|\{([^:]*)\}", re.DOTALL)
_TAG_SEPARATOR = re.compile(r" *[,;|] *|(?<=['\"])\s+(?=['\"])")


def tidy(spelling: str, trim: bool = True) -> str:
    """A label in Unicode NFC, without blanks around it, and with 1.0 and 1.0e+00 as 1."""
    text = unicodedata.normalize("NFC", spelling.strip(BLANKS)) if trim else spelling
    if _WITH_EXPONENT.fullmatch(text) and float(text).is_integer():
        return str(int(float(text)))
    whole = _WHOLE.fullmatch(text)
    return (whole[1] or whole[2]) if whole else text


def undressings(spelling: str) -> Iterator[str]:
    """A label, and then what is left as each layer of punctuation, markdown or program syntax comes off."""
    text = tidy(spelling)
    yield text
    while len(text) <= _LONGEST_DRESSED:
        found = next(filter(None, (pattern.fullmatch(text) for pattern in _DRESSINGS)), None)
        if not (found and (text := tidy(found.groups()[-1]))):
            return
        yield text


def undressed(spelling: str) -> str:
    """The last of a label's `undressings`."""
    return list(undressings(spelling))[-1]


def tag_lists(labels: Mapping[str, int], candidates: Iterable[str]) -> Counter[str]:
    """The candidates that are lists of tags, with their rows; empty if they are too few to show that.

    `labels` has the rows of each of a column's labels.
    """
    lists = Counter({name: labels[name] for name in candidates if _is_list(name, labels)})
    is_clear = len(lists) > 1 or all(tags_in(label) is not None for label in labels)
    return lists if is_clear and lists.total() >= _LEAST_LISTS * sum(labels.values()) else Counter()


def _is_list(label: str, others: Collection[str]) -> bool:
    """Whether a label is a list in brackets, of none or several; or else several that also occur alone."""
    if (tags := tags_in(label)) is not None:
        return len(tags) != 1
    parts = separated(label)
    return len(parts) > 1 and all(part in others for part in parts)


def plain_label(text: str) -> str:
    """A label undressed and without case, with true and yes as 1, and false and no as 0."""
    return BOOLEAN_KEYS.get(plain := undressed(text).casefold(), plain)


def conventional_positive(classes: Collection[str]) -> str | None:
    """Of two classes, the one that is positive by convention: 1 beside 0 or -1, `LABEL_1`, true or yes."""
    by_key = {plain_label(name): name for name in classes}
    pairs = (pair for pair in _SIGNED_PAIRS if len(classes) == 2 and by_key.keys() == set(pair))
    return next((by_key[positive] for positive, _ in pairs), None)


def tags_in(spelling: str) -> list[str] | None:
    """The items of a list in brackets, as JSON, Python, DuckDB or PostgreSQL writes one; else None."""
    text = spelling.strip(BLANKS)
    found = _LIST.fullmatch(text)
    # An interval, such as [18, 30) or (0.0, 0.5], has unlike brackets.
    return separated(next(filter(None, found.groups()), "")) if found else None


def separated(text: str) -> list[str]:
    """The parts of a text between commas, semicolons or pipes, without their quotes."""
    return [part for each in _TAG_SEPARATOR.split(text) if (part := each.strip(f"{BLANKS}'\""))]


def words(name: str) -> list[str]:
    """The words and numbers in a name, in lower case: `yTrue`, `Y True` and `y_true` have the same."""
    return _WORD.findall(re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).casefold())


def class_in_name(column: str, classes: Iterable[str]) -> str | None:
    """The class that a score's column is named after, as in `.pred_good`, `p1` or `P (class=yes)`."""
    if re.search(r"\[\d+\]$", column):  # a position need not be a class
        return None
    named, plain = words(column.rpartition(".")[2]), set(_SCORE_WORDS.split())

    def fits(own: list[str]) -> bool:
        starts = (i for i in range(len(named)) if own and named[i : i + len(own)] == own)
        return any(plain.issuperset(named[:i] + named[i + len(own) :]) for i in starts)

    found = [name for name in classes if fits(words(undressed(name)))]
    # Beside a class called "y" or "p", such a word is more likely what it usually is.
    found = [name for name in found if name.casefold() not in plain or named[-1] == name.casefold()]
    return found[0] if len(found) == 1 else None
