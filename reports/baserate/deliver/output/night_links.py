"""The links from a page in the output folder to the nights before and after it, and to the index.

They are added to the finished page, so an attachment has none, and they can be corrected without rendering.
A page's last line is its seal: its night, the nights that it links to, and a hash of the rest. So one short
read shows whether its links are right, and a page that has no seal, or was edited, is left alone.
"""

import hashlib
import os
import re
import stat
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from datetime import date
from pathlib import Path

from baserate.deliver.files import Outputs
from baserate.present import templating

_SEAL = re.compile(r"\n<!-- night (?P<night>[-\d]{10}), links (?P<links>[^,]*), (?P<hash>\w{16}) -->\n\Z")
_LONGEST_SEAL = 100  # bytes
_NAV = re.compile(r'(<main\b[^>]*>)(?:\n<nav class="nights".*?</nav>)?', re.DOTALL)


def sealed(page: str, night: date, links: str = "none") -> str:
    """A night's page with its seal, so that `correct` will give it its links."""
    return f"{page}\n<!-- night {night}, links {links}, {_hash(page)} -->\n"


def without_links(text: str) -> str:
    """A file's text without the links and the seal, if it has them."""
    return _NAV.sub(r"\1", _SEAL.sub("", text), count=1)


def correct(path: Path, nights: Sequence[date], root: str, outputs: Outputs) -> None:
    """Makes a page link to its neighbours among `nights`, which are oldest first, unless it does already.

    `root` is the way from the page to the output folder.
    """
    if path.is_symlink() or not (seal := _SEAL.search(_end_of(path))):
        return
    night = date.fromisoformat(seal["night"])
    before, after = bisect_left(nights, night), bisect_right(nights, night)
    previous, following = nights[before - 1] if before else None, nights[after] if nights[after:] else None
    if seal["links"] == (links := f"{previous} {following}"):
        return
    page = path.read_bytes().decode("utf-8", "replace").removesuffix(seal[0])
    if _hash(page) != seal["hash"]:
        return
    nav = templating.render("page/nights.html.j2", previous=previous, following=following, root=root).strip()
    mode = stat.S_IMODE(path.stat().st_mode)
    outputs.write(path, sealed(_NAV.sub(lambda found: f"{found[1]}\n{nav}", page, count=1), night, links))
    path.chmod(mode)


def _end_of(path: Path) -> str:
    with path.open("rb") as file:
        file.seek(max(0, file.seek(0, os.SEEK_END) - _LONGEST_SEAL))
        return file.read().decode("utf-8", "replace")


def _hash(page: str) -> str:
    return hashlib.sha256(page.encode("utf-8", "replace")).hexdigest()[:16]
