"""`baserate check`: tries all that a night needs, and changes and sends nothing."""

import os
from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import NamedTuple

from baserate import formatting as fmt
from baserate.config.model import Config
from baserate.count.plan import Plan
from baserate.deliver.channel import failures
from baserate.deliver.registry import channels
from baserate.errors import BaserateError
from baserate.pipeline import job_config
from baserate.pipeline.counting import renames
from baserate.pipeline.counting.update import update
from baserate.pipeline.isolation import failing_alone
from baserate.pipeline.updated import Updated
from baserate.store import set_aside
from baserate.store.connection import Store
from baserate.store.file.opening import WorkingCopy, in_memory, scratch_copy
from baserate.store.state import State, load_cursors, load_state, save_cursors, save_state, stored_days
from baserate.store.tags.expansion import stored_tags

_LONGEST_PAUSE_DAYS = 3  # a weekend without rows is no reason to give `--date`


class Check(NamedTuple):
    """One thing that was tried, with a line about it."""

    passed: bool
    line: str


def check(path: Path) -> Iterator[Check]:
    """Tries the config at `path`: its folders, each source on an empty store, and each channel."""
    config = job_config.load(path)
    yield Check(True, f"{path} is valid.")
    with in_memory() as trial:
        try:
            if config.store.exists():
                yield from _stored(config, trial)
            yield _writable(config.store.parent, f"The store, {config.store},")
        except BaserateError as error:
            yield Check(False, str(error))
        yield _writable(config.output, f"The output folder, {config.output},")
        for plan in job_config.plans(config):
            yield from _source(trial, config, path, plan)
    yield from _channels(config, path)


def _stored(config: Config, trial: Store) -> Iterator[Check]:
    """Opens the store, and gives `trial` what it knows of each source."""
    with scratch_copy(config.store) as store:
        left_behind = renames.follow(store, config)
        for name in config.sources:
            _copy_what_is_known(store, trial, name)
    if store.migrated_from:
        yield Check(
            True,
            f"The next run migrates the store from format {store.migrated_from}, after which older versions "
            "cannot open it. Keep a copy, if you may want to go back.",
        )
    if left_behind:
        yield Check(
            True,
            f"The store also holds {fmt.listing(left_behind)}, which the config does not name. "
            "If you renamed a source, give it `renamed_from`.",
        )


def _copy_what_is_known(store: Store, trial: Store, name: str) -> None:
    """What earlier nights decided, such as the classes and the order of day and month, still holds."""
    known = load_state(store, name)
    classes = State(
        names=known.names,
        merges_booleans=known.merges_booleans,
        pinned=known.pinned,
        tag_habits=known.tag_habits,
    )
    save_state(trial, name, classes)
    set_aside.save(trial, name, set_aside.load(store, name).values())
    save_cursors(trial, name, load_cursors(store, name))


def _writable(folder: Path, what: str) -> Check:
    nearest = next(each for each in (folder, *folder.parents) if each.exists())
    if nearest.is_dir() and os.access(nearest, os.W_OK | os.X_OK):
        return Check(True, f"{what} can be written.")
    return Check(
        False, f"{what} cannot be written: {nearest} is not a writable folder. Choose another place."
    )


def _source(trial: WorkingCopy, config: Config, path: Path, plan: Plan) -> Iterator[Check]:
    name, request = plan.name, replace(job_config.request(config, path), is_trial=True)
    try:
        with failing_alone():
            updated = update(trial, plan, config.sources[name], request)
    except BaserateError as error:
        yield Check(False, job_config.placed(error, path, name))
        return
    entries = [
        each for each in config.sources[name].acknowledge if each.is_for("source_failed", request.date)
    ]
    for fault in updated.set_aside:
        is_acknowledged = any(each.covers(None, None, fault.known_as, None) for each in entries)
        yield Check(is_acknowledged, f"{name}: {fault.name} will be set aside. {fault.cause}")
    yield _what_was_read(trial, name, updated, request.date)


def _what_was_read(trial: WorkingCopy, name: str, updated: Updated, night: date) -> Check:
    days = list(stored_days(trial, name))
    if not days:
        return Check(True, " ".join([f"{name} can be read, but no rows were found.", *updated.notes]))
    [(cells,)] = trial.rows("state.most_cells", source=name)
    read = f"{fmt.plural(updated.rows_read, 'row')} from {fmt.days(days[0], days[-1], year=True)}"
    sentences = [f"{name}: read {read}, in up to {fmt.plural(cells, 'cell')} a day."]
    if tags := stored_tags(trial, name):
        sentences.append(f"The tags are {fmt.listing(map(fmt.label, tags))}.")
    elif positive := load_state(trial, name).positive:
        sentences.append(f"The positive class is {fmt.label(positive)}.")
    if updated.rejected:
        sentences.append(f"Some rows will be rejected, the first for {updated.rejected[0].reason}.")
    if (night - days[-1]).days > _LONGEST_PAUSE_DAYS:
        sentences.append(f"It ends before yesterday: to report on it, use `baserate run --date {days[-1]}`.")
    return Check(True, " ".join([*sentences, *updated.notes]))


def _channels(config: Config, path: Path) -> Iterator[Check]:
    configured = list(channels(config))
    if not configured:
        yield Check(True, "No email is configured, and no webhook.")
    for channel in configured:
        failed = failures(channel.name, channel.probe(), "cannot be sent")
        yield from (Check(False, f"{path.name}, {line}") for line in failed)
        if not failed:
            yield Check(True, channel.probed)
