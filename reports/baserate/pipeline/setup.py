"""`baserate init`: writes a first config from a look at the data."""

import os
import re
import tempfile
from contextlib import closing
from pathlib import Path

from baserate import formatting as fmt
from baserate import resources, urls
from baserate.config.columns import VIEW_COLUMNS
from baserate.config.fields import checked_encoding
from baserate.config.yaml_text import scalar
from baserate.count.connection import connect
from baserate.errors import SourceError, UsageError
from baserate.redaction import without_secrets
from baserate.sources.files.columns import day_order
from baserate.sources.files.columns.conventions import Conventions
from baserate.sources.files.listing.search import find_files
from baserate.sources.files.sampling import Sample, Sampler
from baserate.sources.guess.roles import MEANINGS, Survey
from baserate.sources.guess.segments import Segments, choose_segments
from baserate.sources.guess.survey import survey_of_any_task
from baserate.sources.guess.tags import first_tags, tag_settings
from baserate.sources.guess.unused import likely_roles

_URL = re.compile(r"[A-Za-z][\w+]*://")
_OF_TAGS = {
    "tag_separator": "what stands between tags",
    "empty_tags": "what an empty truth means: none (no tags) or unlabelled",
}


def write_config(
    place: str, target: Path, table: str | None = None, encoding: str | None = None
) -> list[str]:
    """Writes a config for the files or the database at `place`, and says what was and was not guessed."""
    if os.path.lexists(target):
        raise _is_there(target)
    if _URL.match(place) and not urls.scheme(Path(place)):
        if encoding:
            raise UsageError("--encoding is for files. A database's driver takes its own, in the URL.")
        name, location, sample = _sample_database(place, table, target)
    elif table:
        raise UsageError(f"--table goes with a database URL, and {fmt.one_line(place)} is a path.")
    else:
        name, location, sample = _sample_files(place, checked_encoding(encoding, "--encoding: "), target)
    if not sample[1]:
        raise SourceError(
            f"{location.get('table') or place} has no rows to look at. Name a log that has some."
        )
    found = survey_of_any_task(*sample)
    segments = choose_segments(found)
    settings, lines = _settings(found)
    gaps = _gaps(found, "path" in location)
    _create(target, _render(name, location, found, segments, settings, gaps))
    variables = re.findall(r"\$\{(\w+)\}", location.get("url", ""))
    return [
        *_guesses(found, segments),
        *lines,
        *filter(None, [found.warning]),
        *gaps.values(),
        *(f"The URL's secret was left out: set the environment variable {each}." for each in variables),
    ]


def _sample_files(place: str, encoding: str | None, target: Path) -> tuple[str, dict[str, str], Sample]:
    pattern = Path(place).expanduser()
    with tempfile.TemporaryDirectory() as scratch, closing(connect(Path(scratch))) as db:
        if not (logs := find_files([pattern], Path(scratch))[0]):
            raise UsageError(
                f"no file matches {fmt.one_line(place)}. Name a log, a folder of logs or a glob."
            )
        sample = Sampler(db, Path(scratch), encoding=encoding).sample(logs)
    path = pattern if pattern.is_absolute() else Path(os.path.relpath(pattern, target.parent))
    written = urls.as_text(pattern) if urls.scheme(pattern) else path.as_posix()
    stems = (part.partition(".")[0] for part in reversed(pattern.parts))
    name = next((stem for stem in stems if re.search("[A-Za-z]", stem)), "")
    location = {"path": written.replace("${", "$${")}
    return name, location | ({"encoding": encoding} if encoding else {}), sample


def _sample_database(url: str, table: str | None, target: Path) -> tuple[str, dict[str, str], Sample]:
    from baserate.sources import database

    table = table or database.only_table(url)
    sample = database.sample(url, table)
    if local := re.fullmatch(r"((?:sqlite|duckdb)[\w+]*:///)([^/~].*)", url):
        url = local[1] + Path(os.path.relpath(local[2], target.parent)).as_posix()
    return table.rpartition(".")[2], {"url": without_secrets(url), "table": table}, sample


def _guesses(found: Survey, segments: Segments) -> list[str]:
    lines = [
        f"{role}: {fmt.quoted(found.roles[role])}, {meaning}.{' Check it.' * (role in found.hunches)}"
        for role, meaning in MEANINGS.items()
        if role in found.roles
    ]
    if scores := found.sure_class_scores:
        names = fmt.listing(map(fmt.quoted, scores.names.values()), most=8)
        lines.append(f"class_scores: {names}, a score for each class.")
    elif found.class_scores:
        names = fmt.listing(map(fmt.quoted, found.class_scores.names.values()))
        lines.append(
            f"Not used: {names}. If they are a score for each class, uncomment `class_scores` in the config, "
            "in which each one's class is a guess."
        )
    if segments.crossed:
        names = fmt.listing(map(fmt.quoted, segments.crossed), most=8)
        lines.append(
            f"segments: {names}, crossed into at most about {fmt.count(segments.cells)} cells a day."
        )
    if segments.separate:
        names = fmt.listing(map(fmt.quoted, segments.separate), most=8)
        lines.append(f"separate_segments: {names}, each on its own, as crossing would give too many cells.")
    needed = _needed(found)
    doubts = {name: role for role, names in found.doubts.items() for name in names}
    for name, role in (dict(likely_roles(found.free())) | doubts).items():
        if role not in needed or role in found.roles:
            lines.append(f"Not used: {fmt.quoted(name)}. If it is {MEANINGS[role]}, give it as `{role}`.")
    return lines


def _needed(found: Survey) -> list[str]:
    """The roles without which there can be no run."""
    if found.sure_class_scores and not found.doubts.get("predicted", [])[1:]:
        return ["time", "actual"]
    is_scored = "predicted" not in found.roles and "score" in found.roles | found.doubts
    return ["time", "actual", "score" if is_scored else "predicted"]


def _settings(found: Survey) -> tuple[dict[str, str], list[str]]:
    """What a score or lists of tags need beside their columns, and a line about each."""
    settings: dict[str, str] = {}
    lines = []
    if found.known.has_tags:
        lines.append("multi_label: true, since the truth holds lists of tags.")
        if truth := found.column("actual"):
            settings |= tag_settings(truth, found.column("predicted"))
        lines += [f"{key}: {scalar(value)}, a guess at {_OF_TAGS[key]}." for key, value in settings.items()]
    if found.positive is not None:
        settings["positive"] = found.positive
        lines.append(f"positive: {fmt.quoted(found.positive)}, the class with the higher scores.")
    if "score" in found.roles and "predicted" not in found.roles:
        low, high = found.columns[found.roles["score"]].span
        middle = 0.5 if low >= 0 and high <= 1 else 0 if low < 0 < high else (low + high) / 2
        settings["threshold"] = f"{middle:.3g}"
        lines.append(f"threshold: {settings['threshold']}, a guess. Set the one that you decide by.")
    return settings, lines


def _gaps(found: Survey, in_files: bool) -> dict[str, str]:
    """What the user must fill in before the first run, by its key."""
    gaps = {}
    for role in _needed(found):
        if role not in found.roles:
            either = fmt.listing(map(fmt.quoted, found.doubts.get(role, ())), last="or")
            gaps[role] = (
                f"Could not tell which column holds {MEANINGS[role]}{f': {either}' if either else ''}. "
                f"Set `{role}` before the first run."
            )
    if "time" in gaps:
        gaps["time"] += " A log without times suits `baserate report`."
    elif in_files:
        try:
            day_order.infer(
                {"The log": found.columns[found.roles["time"]].values}, Conventions(), "date_format"
            )
        except SourceError as error:
            gaps["date_format"] = str(error)
    actual, predicted = found.column("actual"), found.column("predicted")
    if actual and predicted and found.known.has_tags:
        actual, predicted = first_tags(actual), first_tags(predicted)
    if actual and predicted and actual.labels and not predicted.share_within(actual):
        gaps["predicted_map"] = (
            f"The predictions ({fmt.listing(map(fmt.quoted, predicted.values), 3)}) and the true labels "
            f"({fmt.listing(map(fmt.quoted, actual.values), 3)}) share no value. Set `predicted_map`."
        )
    return gaps


def _render(
    name: str,
    location: dict[str, str],
    found: Survey,
    segments: Segments,
    settings: dict[str, str],
    gaps: dict[str, str],
) -> str:
    templates = resources.environment("templates", escape=False)
    templates.filters.update(yaml=scalar, segment=_segment, shown=fmt.name)
    identifier = re.sub(r"[^a-z0-9]+", "_", name.lower()).strip("_").lstrip("0123456789_")
    page = templates.get_template("config.yaml.j2").render(
        name=identifier if identifier not in ("", "null") else "predictions",
        location=location,
        found=found,
        derived=found.derived(location.get("url", "")),
        segments=segments,
        meanings=MEANINGS,
        of_tags=_OF_TAGS,
        unused=[c.name for c in found.free() if c.name not in (*segments.crossed, *segments.separate)],
        settings=settings,
        gaps=gaps,
    )
    return page.rstrip("\n") + "\n"


def _segment(column: str) -> str:
    is_taken = column.casefold() in {*VIEW_COLUMNS, "version"}
    return f"{{log_{column}: {scalar(column)}}}" if is_taken else scalar(column)


def _create(target: Path, text: str) -> None:
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with target.open("x", encoding="utf-8", errors="replace") as file:
            file.write(text)
    except OSError as error:
        if target.exists() and isinstance(error, FileExistsError):
            raise _is_there(target) from None
        raise UsageError(f"cannot write {target}: {error.strerror}. Name another file with -c.") from None


def _is_there(target: Path) -> UsageError:
    return UsageError(f"{target} is there already, and was left as it is. Name another file with -c.")
