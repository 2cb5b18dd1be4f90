"""A multi-label model's table of tags."""

from collections.abc import Sequence
from dataclasses import dataclass

from baserate import formatting as fmt
from baserate.judge.finding import Finding
from baserate.present import cards
from baserate.present.contents.source import SourceFigures, TagFigures
from baserate.present.page import anchors

_MOST_ROWS, _ROWS_IN_ALL = 100, 600


@dataclass(frozen=True)
class TagRow:
    """One tag, in words."""

    anchor: str
    has_card: bool  # which then has the anchor
    card: cards.Card
    name: str
    cases: str
    figures: list[cards.Tile]  # recall, precision and F1


@dataclass(frozen=True)
class TagTable:
    """The worst of one model's tags."""

    rows: list[TagRow]
    left_out: int


def tag_table(source: SourceFigures, model: str, findings: Sequence[Finding]) -> TagTable:
    """The table for one model. `findings` are the source's, worst first."""
    own = [each for each in source.worst_tags if each.model.name == model]
    shown = own[: max(min(_ROWS_IN_ALL // len(source.models), _MOST_ROWS), 1)]
    return TagTable([_row(each, findings) for each in shown], len(own) - len(shown))


def _row(figures: TagFigures, findings: Sequence[Finding]) -> TagRow:
    tag, model = figures
    return TagRow(
        anchor=anchors.of_model(tag.name, model.name, tag.target),
        has_card=model.detail is not None,
        card=cards.card(tag, model, findings),
        name=fmt.name(tag.target),
        cases=("≈" if tag.is_estimated else "") + fmt.count(fmt.rough(model.cases, tag.is_estimated)),
        figures=[cards.tile(tag, model, name) for name in ("recall", "precision", "f1")],
    )
