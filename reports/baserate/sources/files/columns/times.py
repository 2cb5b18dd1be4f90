"""Works out from examples how a column writes its times. DuckDB then parses them strictly, by those formats.

A plain cast would be quicker to write, but it drops offsets and AM/PM, and reads 03/04/26 as the year 3.
"""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime

from baserate import formatting as fmt
from baserate.count.values import UNIX_SECONDS, looks_like_date_and_hour
from baserate.errors import SourceError

# Stand for %d and %m, in whichever order a file turns out to have them.
FIRST, SECOND = "%1", "%2"
_MOST_FORMATS = 40
_SECONDS_A_YEAR = 31_556_952

_WEEKDAY = r"(?:(?P<weekday>(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*)(?P<comma>,? +))?"
_MONTH = r"(?P<month>(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*)"
_YEAR = r"(?P<year>\d{4}|\d\d)(?!\d)"
_DATES = [
    (re.compile(_WEEKDAY + pattern, re.IGNORECASE | re.ASCII), template)
    for pattern, template in [
        (r"\d{4}(?P<a>[-/.])\d\d?(?P=a)\d\d?", "%Y{a}%m{a}%d"),
        (r"\d{4}年\d\d?月\d\d?日", "%Y年%m月%d日"),
        (rf"\d\d?(?P<a>[-/.])\d\d?(?P=a){_YEAR}", FIRST + "{a}" + SECOND + "{a}{year}"),
        (rf"\d\d?(?P<a>\.? |[-/]?){_MONTH}(?P<b>[.,]? |[-/]?){_YEAR}", "%d{a}{month}{b}{year}"),
        (rf"{_MONTH}(?P<a>\.? +|-)\d\d?(?P<b>,? |-){_YEAR}", "{month}{a}%d{b}{year}"),
        (r"(?:19|20|21)\d{6}(?=[T _])", "%Y%m%d"),
    ]
]
_TIME_OF_DAY = re.compile(
    r"(?:(?P<gap>[T_:]|,? +(?:at )?)\d\d?"
    r"(?:(?P<a>[:.]?)\d\d(?:(?P<seconds>(?P=a)\d\d)(?:(?P<point>[.,])(?P<fraction>\d{1,9}))?)?)??"
    r"(?:(?P<space>\s?)(?P<half>[AP]M))?)?"
    r"(?P<utc> ?(?:Z|UTC|GMT))?"
    r"(?:(?P<before> ?)(?P<offset>[-+]\d\d(?::?\d\d)?)(?P<name> [A-Z]{3,5}|\[[\w/+-]+\])?)?",
    re.IGNORECASE,
)
_NUMBER = re.compile(r"\d+(\.\d*)?(e\+?\d+)?", re.IGNORECASE | re.ASCII)
_SERIAL = re.compile(r"(3[6-9]|4\d|5[0-4])\d{3}(\.\d*)?")  # the years 1998 to 2050
_ROUNDED = re.compile(r"\d(\.\d{1,5})?e\+?\d+", re.IGNORECASE)


@dataclass(frozen=True)
class TimeFormats:
    """The ways in which one column writes its times."""

    local: tuple[str, ...] = ()  # formats without an offset
    zoned: tuple[str, ...] = ()
    numbers: bool = False  # 20260313, or seconds since 1970 or a finer unit, told apart by size
    serial: bool = False  # a spreadsheet's days since 1900

    @property
    def needs_order(self) -> bool:
        """Whether some format leaves open if the day or the month comes first."""
        return any(FIRST in each for each in (*self.local, *self.zoned))

    def ordered(self, day_first: bool) -> "TimeFormats":
        """The same formats, with the day and the month in this order."""
        first, second = ("%d", "%m") if day_first else ("%m", "%d")
        local, zoned = (
            tuple(each.replace(FIRST, first).replace(SECOND, second) for each in formats)
            for formats in (self.local, self.zoned)
        )
        return TimeFormats(local, zoned, self.numbers, self.serial)


def infer_formats(examples: Iterable[str], given: str | None, place: str, key: str) -> TimeFormats:
    """The formats that read the examples. `given` is `date_format`, and `key` that setting's name."""
    values = list(dict.fromkeys(examples))
    shapes = {value: re.sub(r"\d", "0", value) for value in values}
    by_shape = {shape: value for value, shape in shapes.items()}
    own = strptime_pattern(given)
    formats = dict([(own, bool(re.search("%z|%Z|Z$|UTC$", own)))] if own else [])
    # A format that fails costs several times what one that fits does, so the commonest goes first.
    found = {shape: _format_of(value, own) for shape, value in by_shape.items()}
    seen = Counter(each for shape in shapes.values() if (each := found[shape]))
    formats |= [each for each, _ in seen.most_common(_MOST_FORMATS)]
    # %Y would take a two-digit year too, so the formats with %y get the first try.
    tried = sorted(formats, key=lambda each: "%y" not in each)
    numbers = [value for value in values if _NUMBER.fullmatch(value)]
    if numbers and given is None:
        _refuse_ambiguous(numbers, place, key)
    serial = given == "excel" or (
        not given and 2 * sum(map(bool, map(_SERIAL.fullmatch, numbers))) > len(numbers)
    )
    result = TimeFormats(
        tuple(each for each in tried if not formats[each]),
        tuple(each for each in tried if formats[each]),
        bool(numbers) and not (own and re.fullmatch("(%[a-zA-Z])+", own)),
        serial,
    )
    return result.ordered(own.find("d") < own.find("m")) if own and _has_order(own) else result


def strptime_pattern(date_format: str | None) -> str | None:
    """The `date_format` setting if it is a pattern, and not a word such as "epoch"."""
    return date_format if date_format and "%" in date_format and date_format != "%s" else None


def _format_of(value: str, given: str | None) -> tuple[str, bool] | None:
    """The strptime format of a value, and whether it tells the zone."""
    for pattern, template in _DATES:
        if (day := pattern.match(value)) and (time := _TIME_OF_DAY.fullmatch(value, day.end())):
            own = re.match(r"%[yY]([-/.])%[md]\1%[md]", given or "")
            numeric = "month" not in pattern.groupindex and day.groupdict().get("a") == (own and own[1])
            start = own[0] if own and numeric else _date_format(day, template)
            return start + _time_format(time), bool(time["utc"] or time["offset"])
    return None


def likely_years(examples: Iterable[str]) -> range:
    """The years that the examples, and the rows after them, are likely to lie in."""
    seen = set()
    for value in examples:
        if _NUMBER.fullmatch(value) and not value.startswith("20"):
            seconds = float(f"{float(value):e}".partition("e")[0]) * 1e9
            seen.add(1970 + int(seconds / _SECONDS_A_YEAR))
        elif found := re.search(r"(?<![\d.:+])(19|20)\d\d|(?<=\.)20\d\d(?!\d)", value):
            seen.add(int(found[0]))
    seen = {year for year in seen if 1970 < year <= 1970 + UNIX_SECONDS[1] // _SECONDS_A_YEAR}
    last = max(seen, default=date.today().year) + 1
    return range(max(min(seen, default=last - 2), last - 5), last + 1)


def is_iso(value: str) -> bool:
    """Whether text is an ISO 8601 date or time, with hyphens."""
    try:
        datetime.fromisoformat(value)
    except ValueError:
        return False
    return value[4:5] == "-"


def _has_order(given: str) -> bool:
    return bool(re.search("%-?d", given) and re.search("%-?m", given))


def _date_format(day: re.Match[str], template: str) -> str:
    parts = day.groupdict("")
    parts["year"] = "%y" if len(parts.get("year", "")) == 2 else "%Y"
    parts["month"] = "%b" if len(parts.get("month", "")) == 3 else "%B"
    weekday = ("%a" if len(day["weekday"]) == 3 else "%A") + day["comma"] if day["weekday"] else ""
    return weekday + template.format_map(parts)


def _time_format(time: re.Match[str]) -> str:
    parts = time.groupdict("")
    pieces = {
        "gap": "{gap}%I" if time["half"] else "{gap}%H",
        "a": "{a}%M",
        "seconds": "{a}%S",
        "fraction": "{point}%n" if len(parts["fraction"]) > 6 else "{point}%f",
        "half": "{space}%p",
        "utc": "{utc}",
        "offset": "{before}%z{name}",
    }
    return "".join(piece for name, piece in pieces.items() if time[name] is not None).format_map(parts)


def _refuse_ambiguous(numbers: list[str], place: str, key: str) -> None:
    if all(map(looks_like_date_and_hour, numbers)):
        raise SourceError(
            f"{place} has the time {fmt.quoted(numbers[0])}, which could be a date and an hour, or seconds "
            'since 1970. Set `date_format` to "%Y%m%d%H" or to "epoch".',
            key=key,
        )
    if all(_ROUNDED.fullmatch(number) and float(number) > 1e11 for number in numbers):
        raise SourceError(
            f"{place} has the time {fmt.quoted(numbers[0])}, which has been rounded by hours or days. "
            "Export it again with all its digits, or accept that with `date_format: epoch`.",
            key=key,
        )
