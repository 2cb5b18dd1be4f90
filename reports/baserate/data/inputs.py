"""Which columns and rows of a log were used, so that a reader can check that they were the right ones."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple


class Unused(NamedTuple):
    """A column that looks as if it had a role, and was not given one."""

    column: str
    role: str  # the option that it would take
    meaning: str  # what it looks like, as in "the model's name"
    flags: str  # those that would use it


@dataclass(frozen=True)
class Inputs:
    """A source's columns and filters, as its owner wrote them."""

    columns: Mapping[str, str | Mapping[str, str]] = field(default_factory=dict)  # by the role's key
    where: str | None = None
    start: date | None = None
    end: date | None = None
