"""Chooses the encoding of a log or a config, and never one that would garble it.

Decode with `errors="replace"`, and refuse any value that is used and has `REPLACEMENT` in it.
"""

import codecs
import re
from collections.abc import Iterable
from typing import NamedTuple

REPLACEMENT = "\ufffd"
ISO_2022 = b"\x1b$B"  # starts Japanese text in ISO-2022-JP, which would otherwise pass for ASCII

_WIDE = ["utf_16", "utf_16_le", "utf_16_be", "utf_32", "utf_32_le", "utf_32_be"]
_TO_WORDS = bytes(code if code > 127 or chr(code).isalpha() else ord(" ") for code in range(256))

# Almost any bytes are valid Windows-1252, and charset_normalizer takes short labels in Polish, Russian or
# Chinese for it too. These are the signs that a word was written in some other encoding.
_NOT_WESTERN = re.compile(
    r"""
    # Another script: Ìîñêâà, äà
    [^\0-\x7f\xa0€“”«»]{3} | ^[^\0-\x7f\xa0€]{2}$
    # A symbol in place of a letter: Wroc³aw
    | [¤-¨¬¯±-³¶¸¹¼-¾ƒ†-‡ˆ‰˜”][A-Za-z] | [a-z][¡£¿«»‚„][a-z]
    # A letter out of place: dŽfaut, Eskiþehir
    | [a-z][À-ÞŒŠŽŸþý] | ì[a-z]
    # Half of a UTF-8 character, or a byte that Windows-1252 does not use
    | [ÂÃ]$ | \ufffd
    """,
    re.VERBOSE,
)


class Encoding(NamedTuple):
    """A codec's name. If it is only a guess, `example` is a word by which the user can check it."""

    name: str
    example: str | None = None


def detect_encoding(start: bytes, chunks: Iterable[bytes], given: str | None = None) -> Encoding:
    """The encoding of a text, from its first bytes and from `chunks` of it that end between words.

    Unicode is recognised even if another encoding is `given`, since the files of one source may differ.
    An unknown encoding gives "ascii", so that every doubtful byte becomes `REPLACEMENT`.
    """
    if start.startswith(codecs.BOM_UTF8):
        return Encoding("utf-8")
    if b"\0" in start and (wide := _wide_encoding(start)):
        return Encoding(wide)
    utf8 = western = other = 0
    example = None
    for chunk in chunks:
        if ISO_2022 in chunk and chunk.isascii():
            return Encoding(given or "iso2022_jp")
        words = set() if chunk.isascii() else set(chunk.translate(_TO_WORDS).split())
        for word in sorted(word for word in words if not word.isascii()):
            if _is_utf8(word):
                utf8 += 1
            elif _NOT_WESTERN.search(text := word.decode("cp1252", errors="replace")):
                other += 1
            else:
                western += 1
                example = example or text
    # A text with no NUL in it is not UTF-16 or UTF-32, whatever was given for other files.
    is_possible = b"\0" in start or not (given or "").startswith(("utf-16", "utf-32"))
    if given and is_possible and utf8 <= western + other:
        return Encoding(given)
    if utf8 >= western + other:
        return Encoding("utf-8")
    return Encoding("cp1252", example) if not utf8 and western > 3 * other else Encoding("ascii")


def _is_utf8(content: bytes) -> bool:
    try:
        content.decode()
    except UnicodeDecodeError:
        return False
    return True


def _wide_encoding(start: bytes) -> str | None:
    """UTF-16 or UTF-32, with a byte-order mark or without."""
    from charset_normalizer import from_bytes, utils

    if (marked := utils.identify_sig_or_bom(start)[0]) in _WIDE:  # holds even if the text is damaged
        return codecs.lookup(marked).name
    end = len(start) // 4 * 4
    for sample in (start[:end], start[: end - 2]):  # one may end in the middle of a surrogate pair
        # The default threshold is for prose, and refuses text that is mostly punctuation.
        best = from_bytes(sample, cp_isolation=[*_WIDE, "utf_8", "cp1252"], threshold=1).best()
        if best and best.encoding in _WIDE:
            return codecs.lookup(best.encoding).name
    return None
