"""Erases the findings that name what is forgotten, and their traces in headlines and delivery records."""

import json
from collections.abc import Collection, Iterator
from datetime import date

from baserate import formatting as fmt
from baserate.store.connection import Store
from baserate.store.forget.mentions import Mentions, Name

_ERASED_HEADLINE = "Part of this report has been erased."


def erase_findings(
    store: Store,
    source: str,
    *,
    names: Collection[Name] = (),
    mentions: Mentions | None = None,
    night: date | None = None,
    every: bool = False,
) -> set[str]:
    """Erases the findings that are about `names`, or have `mentions`, or are of `night`; or else `every` one.

    Returns their ids. One that stayed open has a record for each night.
    """
    erased = []
    for day, place, key, model, segment, value, label, text, details in store.rows(
        "forget_findings.findings", source=source
    ):
        about = {Name(model, "model"), Name(label, "label")}
        if segment:
            about.add(Name(value or fmt.MISSING_VALUE, "value", segment.lower()))
        # A value in the details is one of the finding's own segment.
        texts = [text, *(f"{segment or ''} {each}" for each in _strings(json.loads(details)))]
        is_chosen = every or day == night or not about.isdisjoint(names)
        if is_chosen or (mentions and mentions.are_in("\n".join(texts), day)):
            erased.append((day, place, key))
    if erased:
        days, places, _ = map(list, zip(*erased, strict=True))
        store.run("forget_findings.erase", source=source, dates=days, places=places, erased=_ERASED_HEADLINE)
    return {key for *_, key in erased}


def erase_headlines(store: Store, mentions: Mentions) -> None:
    """Replaces the headlines that have `mentions`, unless they are those of findings that stay."""
    rows = store.rows("forget_findings.other_headlines")
    if dates := [day for day, headline in rows if mentions.are_in(headline, day)]:
        store.run("forget_findings.erase_headlines", dates=dates, erased=_ERASED_HEADLINE)


def _strings(details: object) -> Iterator[str]:
    if isinstance(details, str):
        yield details
    elif isinstance(details, dict | list):
        for each in details.values() if isinstance(details, dict) else details:
            yield from _strings(each)
