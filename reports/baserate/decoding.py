"""Chooses the encoding of a log or a config, with chardet.

Decode with `errors="replace"`, and refuse any value that is used and has `REPLACEMENT` in it.
"""

import re
from collections.abc import Iterable
from typing import NamedTuple

REPLACEMENT = "\ufffd"
ISO_2022 = b"\x1b$"  # switches to Japanese or Korean, in text that would otherwise pass for ASCII

_PHRASE = re.compile(rb"[\w \x80-\xff]+")
_MOST_PHRASES = 2000


class Encoding(NamedTuple):
    """A codec's name. If it is only a guess, `example` is a phrase by which the user can check it."""

    name: str
    example: str | None = None


def detect_encoding(start: bytes, chunks: Iterable[bytes], given: str | None = None) -> Encoding:
    """The Unicode encoding of a text; else the one `given`; else Windows-1252, if the text reads as that.

    Any other text is called UTF-8, so that its bytes become `REPLACEMENT` and are never garbled.
    """
    phrases = _non_ascii_phrases(chunks)
    sample = start if b"\0" in start or ISO_2022 in start else b" ".join(phrases)
    if not sample:
        return Encoding(given or "utf-8")

    import chardet

    found = chardet.detect(
        sample,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        exclude_encodings=["cp1257"],  # Baltic, which it prefers for a lone Danish or French name
        compat_names=False,
    )["encoding"]
    if found and found.startswith(("utf", "iso2022")):
        return Encoding(found.removesuffix("-sig"))
    is_western = found and sample.decode(found, "replace") == sample.decode("cp1252", "replace")
    is_partly_utf8 = not sample.decode(errors="ignore").isascii()
    if phrases and is_western and not is_partly_utf8 and not given:
        return Encoding("cp1252", phrases[0].decode("cp1252", "replace"))
    return Encoding(given or "utf-8")


def _non_ascii_phrases(chunks: Iterable[bytes]) -> list[bytes]:
    """A log is mostly digits and English names, which would outweigh a few short labels."""
    phrases: set[bytes] = set()
    for chunk in chunks:
        if not chunk.isascii():
            phrases.update(each.strip() for each in set(_PHRASE.findall(chunk)) if not each.isascii())
        if len(phrases) >= _MOST_PHRASES:
            break
    return sorted(phrases)
