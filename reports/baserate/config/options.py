"""The options of a one-off report, declared once for `baserate report` and `baserate.evaluate`.

`--help` imports this module, so it imports nothing slow.
"""

import datetime
import os
import shlex
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Literal, TypedDict

from baserate import formatting as fmt
from baserate.errors import UsageError

Columns = str | Sequence[str] | Mapping[str, str]
PathLike = str | os.PathLike[str]
Label = str | int | float | bool


@dataclass(frozen=True)
class Option:
    """An option's place in a config, and its flag. The flag has the option's name, with - for _."""

    key: str  # in the source. `timezone` is at the top, and `end` is in no config.
    help: str
    metavar: str | None = None
    form: Literal["text", "number", "switch", "list", "pairs", "nested"] = "text"  # the last three repeat

    @property
    def default(self) -> bool | None:
        """The value that stands for an option that was not given."""
        return False if self.form == "switch" else None


def _column(key: str, help: str) -> Option:
    return Option(f"columns.{key}", help, "COLUMN")


def _columns(key: str, help: str) -> Option:
    return Option(f"columns.{key}", help, "COLUMN", "list")


class ReportOptions(TypedDict, total=False):
    """Each option, with the type that `evaluate` takes for it."""

    actual: Annotated[str | None, _column("actual", "The true label.")]
    predicted: Annotated[
        Columns | None, _columns("predicted", "The model's answer. Repeat it for one model a column.")
    ]
    score: Annotated[Columns | None, _columns("score", "The positive class's score. Repeat it likewise.")]
    confidence: Annotated[Columns | None, _columns("confidence", "Or the score of the predicted class.")]
    class_score: Annotated[
        Mapping[Label, str] | None,
        Option("columns.class_scores", "Or a score for each class. Repeat it.", "CLASS=COLUMN", "pairs"),
    ]
    top_k: Annotated[
        int | None, Option("top_k", "Also give how often the truth is among the K highest.", "K")
    ]
    abstain: Annotated[
        Label | Sequence[Label] | None,
        Option("abstain", "An answer that means none was given; '' for an empty one.", "LABEL", "list"),
    ]
    multi_label: Annotated[
        bool, Option("multi_label", "The truth and the answer are lists of tags.", form="switch")
    ]
    tag_separator: Annotated[
        str | None, Option("tag_separator", "What stands between tags. [default: | ; or ,]", "TEXT")
    ]
    empty_tags: Annotated[
        str | None,
        Option("empty_tags", "What an empty truth means: none (no tags) or unlabelled.", "MEANING"),
    ]
    targets: Annotated[
        Mapping[str, Mapping[str, str | float]] | None,
        Option("targets", "Or a tag's actual, predicted, score or threshold.", "TAG.KEY=VALUE", "nested"),
    ]
    threshold: Annotated[
        float | Mapping[str, float] | None,
        Option("threshold", "Scores from this one up are positive. [default: 0.5]", form="number"),
    ]
    model: Annotated[str | None, _column("model", "The model's name.")]
    time: Annotated[str | None, _column("time", "When the prediction was made.")]
    segment: Annotated[Columns | None, _columns("segments", "A column to slice by. May be repeated.")]
    separate_segment: Annotated[
        Columns | None, _columns("separate_segments", "The same, for one with many values.")
    ]
    segment_scores: Annotated[
        str | Sequence[str] | None,
        Option("segment_scores", "A segment whose values get threshold advice, or none.", "NAME", "list"),
    ]
    count: Annotated[str | None, _column("count", "How many rows each line stands for.")]
    weight: Annotated[str | None, _column("weight", "Each row's weight, in a sampled log.")]
    id: Annotated[str | None, _column("id", "The row's id, to join labels and to count a retry once.")]
    labels: Annotated[
        PathLike | Sequence[PathLike] | None,
        Option("labels", "A file that has the truth, and the same id. May be repeated.", "FILE", "list"),
    ]
    sampled_by: Annotated[
        str | Sequence[str] | None,
        Option(
            "sampled_by",
            "What decided which rows got a label: predicted, score or a segment.",
            "NAME",
            "list",
        ),
    ]
    positive: Annotated[Label | None, Option("positive", "The class to find.", "LABEL")]
    classes: Annotated[
        Sequence[Label] | None, Option("classes", "A class; repeat it. Others are rejected.", "LABEL", "list")
    ]
    label_map: Annotated[
        Mapping[Label, Label] | None, Option("label_map", "Read one label as another.", "OLD=NEW", "pairs")
    ]
    predicted_map: Annotated[
        Mapping[Label, Label] | None,
        Option("predicted_map", "The same, for the answers alone.", "OLD=NEW", "pairs"),
    ]
    case_sensitive: Annotated[bool, Option("case_sensitive", "Tell Spam from spam.", form="switch")]
    max_rejected: Annotated[
        float | None,
        Option("max_rejected", "The share of rows that may be unusable. [default: 0.05]", form="number"),
    ]
    beta: Annotated[
        float | None,
        Option("beta", "Also give F-beta: recall counts this many times as much.", form="number"),
    ]
    goal: Annotated[
        Mapping[str, float] | None,
        Option("goal", "A figure to meet, such as recall=0.8.", "METRIC=N", "pairs"),
    ]
    segment_goals: Annotated[
        Mapping[str, Mapping[str, float]] | None,
        Option(
            "segment_goals", "A figure for every value of a segment to meet.", "SEGMENT.METRIC=N", "nested"
        ),
    ]
    max_gap: Annotated[
        Mapping[str, Mapping[str, float]] | None,
        Option(
            "max_gap", "How far a rate may differ between a segment's values.", "SEGMENT.RATE=N", "nested"
        ),
    ]
    costs: Annotated[
        Mapping[str, float | str] | None,
        Option("costs", "What an fp and an fn cost: a number or a column.", "ERROR=COST", "pairs"),
    ]
    derive: Annotated[
        Mapping[str, str] | None, Option("derived", "A column to work out from others.", "NAME=SQL", "pairs")
    ]
    where: Annotated[str | None, Option("where", "Count only the rows that meet this.", "SQL")]
    from_: Annotated[datetime.date | str | None, Option("start", "The first day to count.", "DATE")]
    to: Annotated[datetime.date | str | None, Option("end", "The last day to count.", "DATE")]
    timezone: Annotated[str | None, Option("timezone", "Where days are cut. [default: UTC]", "ZONE")]
    date_format: Annotated[str | None, Option("date_format", "How times are written, as %d/%m/%Y.", "FORMAT")]
    sheet: Annotated[str | None, Option("sheet", "A workbook's sheet, or a JSON document's key.", "NAME")]
    encoding: Annotated[str | None, Option("encoding", "The files' encoding, such as shift_jis.", "NAME")]


OPTIONS: dict[str, Option] = {
    name: declared.__metadata__[0] for name, declared in ReportOptions.__annotations__.items()
}


def flag(option: str) -> str:
    """An option's name on the command line."""
    return f"--{option.strip('_').replace('_', '-')}"


def as_flags(option: str, values: Iterable[str]) -> str:
    """An option's flag with each value, or each entry of a map, as it would be typed in a shell."""
    texts = map("=".join, values.items()) if isinstance(values, Mapping) else values
    return shlex.join(word for text in texts for word in (flag(option), text))


def parse_day(given: datetime.date | str | None, name: str) -> datetime.date | None:
    """The day that the option or argument `name` was given, if any."""
    if isinstance(given, datetime.datetime):
        return given.date()
    if not isinstance(given, str):
        return given
    try:
        day = datetime.date.fromisoformat(given)
    except ValueError:
        day = datetime.date.min
    if not 1900 <= day.year < 2300:
        raise UsageError(f"{name}: {fmt.quoted(given)} is not a date. Write it as YYYY-MM-DD.")
    return day
