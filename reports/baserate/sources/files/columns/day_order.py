"""Settles whether 03/04/2026 is in March or in April, or refuses to guess."""

import re
from collections.abc import Iterable, Mapping

from baserate import formatting as fmt
from baserate.errors import SourceError
from baserate.sources.files.columns.conventions import Conventions, DateOrder

DATE = r"(?:^|[^\d:./-])(\d\d?)([-/.])(\d\d?)[-/.](\d\d(?:\d\d)?)(?:\D|$)"
_DATE = re.compile(DATE)
_ORDERS: dict[bool, DateOrder] = {True: "day first", False: "month first"}


def infer(dates: Mapping[str, Iterable[str]], conventions: Conventions, key: str) -> dict[str, bool]:
    """Whether the day comes first in each file, given the dates in each by its name.

    A file that does not show its order takes the one that all the others have shown, in this run or before.
    """
    found = {
        name: [match for value in values if (match := _DATE.search(value))] for name, values in dates.items()
    }
    own = {name: _shown_order(name, matches, key) for name, matches in found.items()}
    shown = {_ORDERS[order] for order in own.values() if order is not None}
    shown |= conventions.date_orders
    if not conventions.date_orders:
        _refuse_year_first(found, key)
    for name, matches in found.items():
        ambiguous = [match for match in matches if _is_ambiguous(match)]
        if own[name] is None and ambiguous and len(shown) != 1:
            why = "other files have it both ways" if shown else "no value shows which"
            raise _refusal(name, ambiguous[0], f"which could be day first or month first, and {why}", key)
    conventions.date_orders = shown
    return {name: _ORDERS[True] in shown if order is None else order for name, order in own.items()}


def is_mixed(conventions: Conventions) -> bool:
    """Whether some of the log's files have had the day first, and some the month."""
    return len(conventions.date_orders) > 1


def _shown_order(name: str, matches: list[re.Match[str]], key: str) -> bool | None:
    day_first = [match for match in matches if 1 <= int(match[3]) <= 12 < int(match[1]) <= 31]
    month_first = [match for match in matches if 1 <= int(match[1]) <= 12 < int(match[3]) <= 31]
    if day_first and month_first:
        raise _refusal(name, day_first[0], f"with the day first, but also {_quoted(month_first[0])}", key)
    return bool(day_first) if day_first or month_first else None


def _refuse_year_first(found: dict[str, list[re.Match[str]]], key: str) -> None:
    """26-03-13 and 26-03-14 are two days in a row, not the same day of 2013 and 2014."""
    short = [(name, match) for name, matches in found.items() for match in matches if len(match[4]) == 2]
    firsts, lasts = ({int(match[part]) for _, match in short} for part in (1, 4))
    if short and min(firsts) > 12 and max(lasts) <= 31 and len(firsts) < len(lasts):
        name, match = short[0]
        raise SourceError(
            f"{name} has the date {_quoted(match)}, which could start with the year or with the day. "
            + _fix(match, "%y/%m/%d", "%d/%m/%y"),
            key=key,
        )


def _is_ambiguous(match: re.Match[str]) -> bool:
    first, second = int(match[1]), int(match[3])
    return first != second and 1 <= first <= 12 and 1 <= second <= 12


def _quoted(match: re.Match[str]) -> str:
    return fmt.quoted(match.string[match.start(1) : match.end(4)])


def _refusal(name: str, match: re.Match[str], why: str, key: str) -> SourceError:
    year = "%y" if len(match[4]) == 2 else "%Y"
    fix = _fix(match, f"%d/%m/{year}", f"%m/%d/{year}")
    return SourceError(f"{name} has the date {_quoted(match)}, {why}. {fix}", key=key)


def _fix(match: re.Match[str], *formats: str) -> str:
    choices = fmt.listing((fmt.quoted(each.replace("/", match[2])) for each in formats), last="or")
    return f"Set `date_format` to {choices}."
