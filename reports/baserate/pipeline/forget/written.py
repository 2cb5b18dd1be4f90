"""Finds the written reports that still hold what was forgotten, and writes the index without it."""

import email
import email.policy
import html
import json
import re
from collections.abc import Iterator
from datetime import date
from pathlib import Path

from baserate.config.model import Config
from baserate.data.spans import JobRecord
from baserate.dates import today_in
from baserate.deliver.faults import Faults
from baserate.deliver.files import Outputs
from baserate.deliver.output.folder import INDEX, OutputFolder
from baserate.deliver.output.night_links import without_links
from baserate.own_files import is_own_output
from baserate.pipeline import job_config
from baserate.store.forget.mentions import Mentions

_STYLE = re.compile(r"<style\b.*?</style>|\sstyle=\"[^\"]*\"", re.DOTALL)
_JSON_ESCAPES = re.compile(r'(?:\\u[0-9a-fA-F]{4}|\\["\\/bfnrt])+')


def reports_left(config: Config, path: Path, mentions: Mentions, record: JobRecord | None) -> list[Path]:
    """The files that the user must delete. `path` is the config's, and a preview has no `record`.

    The index is written again from `record`. Neither it nor the other pages then link to those files.
    """
    index, holding = config.output / INDEX, _holding(config.output, mentions)
    left = [each for each in holding if each != index]
    if record is None or not is_own_output(index):
        return left
    outputs = Outputs(job_config.inputs(config, path))
    folder = OutputFolder(config.output, outputs, Faults(), today_in(config.timezone))
    return left if folder.update_links(record, leaving=set(left)) else holding


def _holding(folder: Path, mentions: Mentions) -> list[Path]:
    """The files in the output folder that have `mentions`, in any of the encodings that reports use."""
    found = []
    for path in sorted(folder.rglob("*")):
        night = _night_of(path)
        # The logs may lie in the same folder.
        if path.is_file() and (night or is_own_output(path)):
            try:
                if any(mentions.are_in(text, night) for text in _texts(path)):
                    found.append(path)
            except OSError:
                found.append(path)  # it cannot be ruled out
    return found


def _night_of(path: Path) -> date | None:
    try:
        return date.fromisoformat(path.parent.name)
    except ValueError:
        return None


def _texts(path: Path) -> Iterator[str]:
    """The file's text as it stands, which for a message is each part's; and the same without its escapes."""
    content = path.read_bytes()
    for text in _message_parts(content) if path.suffix == ".eml" else [content.decode("utf-8", "replace")]:
        text = _STYLE.sub("", without_links(text))
        yield text
        yield _JSON_ESCAPES.sub(lambda run: json.loads(f'"{run[0]}"'), html.unescape(text)).replace('""', '"')


def _message_parts(content: bytes) -> Iterator[str]:
    message = email.message_from_bytes(content, policy=email.policy.default)
    yield str(message["Subject"] or "")
    for part in message.walk():
        if isinstance(payload := part.get_payload(decode=True), bytes):
            yield payload.decode("utf-8", "replace")
