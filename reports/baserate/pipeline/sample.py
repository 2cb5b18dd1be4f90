"""`baserate sample`: the unlabelled rows that are most worth labelling. It changes nothing in the store."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd

from baserate import formatting as fmt
from baserate.config.model import Config, Source
from baserate.config.sampling import PREDICTED, SCORE
from baserate.count.plan import Plan
from baserate.data.window import Window
from baserate.errors import BaserateError, SourceError, UsageError, suggest
from baserate.judge.sampling.allocation import STRATUM, allocate
from baserate.pipeline import job_config
from baserate.pipeline.counting import renames
from baserate.pipeline.counting.update import resumed, update
from baserate.present.tables import is_formula
from baserate.sources.location import Request
from baserate.sources.registry import open_locations
from baserate.store import sampling
from baserate.store.file.opening import WorkingCopy, in_memory, scratch_copy
from baserate.store.labels.meanings import UNNAMED_POSITIVE
from baserate.store.state import load_state, stored_days
from baserate.store.write import ingest

COLUMNS = ("id", "day", "model", "predicted", "score", "stratum")
_NEGATIVE = re.compile(r"-[1-9][0-9]{0,99}")
_CELL = ["day", *STRATUM]

# Gives the unlabelled rows among the first few of each group, in their random order.
Fetch = Callable[[Mapping[date, int]], pd.DataFrame]


@dataclass(frozen=True)
class Sample:
    """The rows to label, each with the `COLUMNS`, and what their reader should know."""

    rows: list[tuple[object, ...]]
    notes: list[str]


def sample(path: Path, size: int, night: date | None = None, name: str | None = None) -> Sample:
    """Picks rows of one source of the config at `path`, from the `window_days` that end on `night`."""
    config = job_config.load(path)
    name, request = _source_name(config, name), job_config.request(config, path, night)
    declared = config.sources[name]
    default = [PREDICTED, *([SCORE] if declared.columns.scored else [])]
    source = declared.model_copy(update={"sampled_by": declared.sampled_by or default})
    with scratch_copy(config.store) if config.store.exists() else in_memory() as store:
        renames.follow(store, config)
        try:
            chosen = _choose(store, Plan.of(name, source, config.timezone), source, request, size, config)
        except BaserateError as error:
            raise type(error)(job_config.placed(error, path, name)) from None
    # Shuffled, so that a list which is only partly done is still a sample of every stratum.
    chosen = chosen.sort_values("draw", key=lambda draws: draws.str[::-1])
    table = chosen.assign(day=chosen["day"].dt.date)[list(COLUMNS)].astype(object)
    rows = [tuple(map(_plain, row)) for row in table.to_numpy().tolist()]
    return Sample(rows, list(_notes(chosen, size, source, is_declared=bool(declared.sampled_by))))


def _source_name(config: Config, name: str | None) -> str:
    name = name or (next(iter(config.sources)) if len(config.sources) == 1 else "")
    if name not in config.sources:
        raise UsageError(f"say which source, with --source NAME. {suggest(name, config.sources, 'sources')}")
    return name


def _choose(
    store: WorkingCopy, plan: Plan, source: Source, request: Request, size: int, config: Config
) -> pd.DataFrame:
    """Counts the strata, and then has the log's location draw from them."""
    if not plan.columns.id:
        raise UsageError("a sample lists rows by their id. Add `id: COLUMN`.", key="columns")
    update(store, plan, source, request)
    days = Window.of(stored_days(store, plan.name), request.date, request.date, config.window_days).days
    # Before any label has come, only the threshold may tell which rows are flagged.
    flagged = load_state(store, plan.name).positive or (UNNAMED_POSITIVE if plan.is_thresholded else None)
    cells = sampling.strata(store, plan, days, flagged)
    if cells.empty:
        raise SourceError(f"there are no rows up to {request.date}. Name a later day with --date.")
    plan, progress = resumed(store, plan, request)
    with open_locations(plan, request, progress, store.db, store.scratch) as locations:

        def fetch(most: Mapping[date, int]) -> pd.DataFrame:
            ingest.tidy(store, locations.log.candidates(most), load_state(store, plan.name))
            return sampling.staged_candidates(store, plan.name)

        return _stratified(cells, size, flagged, fetch)


def _stratified(cells: pd.DataFrame, size: int, positive: str | None, fetch: Fetch) -> pd.DataFrame:
    """Draws each cell's quota. Where rows have left the log or have no id, the others make up for them."""
    room = (cells["n"] - cells["labels"]).to_numpy(copy=True)
    while True:
        cells = cells.assign(quota=allocate(cells, room, size, positive))
        most = cells.groupby("day")["quota"].transform("max").clip(lower=1)
        drawn = fetch(dict(zip(cells["day"].dt.date, most.tolist(), strict=True)))
        if (drawn["models"] > 1).any():
            return _uniform(cells, size, fetch)
        found = drawn.groupby(_CELL).size().reindex(pd.MultiIndex.from_frame(cells[_CELL]), fill_value=0)
        if (found.to_numpy() >= cells["quota"]).all():
            drawn = drawn.merge(cells[[*_CELL, "quota"]], on=_CELL)
            drawn = drawn[drawn.groupby(_CELL).cumcount() < drawn["quota"]].drop_duplicates("id")
            names = zip(drawn["predicted"], drawn["stratum"], strict=True)
            return drawn.assign(stratum=[", ".join(filter(None, [f"predicted {a}", b])) for a, b in names])
        room = np.where(found.to_numpy() < most, np.minimum(room, found), room)


def _uniform(cells: pd.DataFrame, size: int, fetch: Fetch) -> pd.DataFrame:
    """A simple random sample. Strata that suit one model would bias another that predicts the same rows."""
    unlabelled = cells["n"] - cells["labels"]
    expected = size * unlabelled.max() / unlabelled.groupby(cells["model"]).sum().max()
    drawn = fetch(dict.fromkeys(cells["day"].dt.date, int(2 * expected) + 20))  # more than any cell will give
    return drawn.drop_duplicates("id").head(size).assign(stratum="all rows")


def _plain(value: object) -> object:
    """A negative whole number as a number, which CSV need not guard; and a missing score as nothing."""
    if isinstance(value, str) and _NEGATIVE.fullmatch(value):
        return int(value)
    return None if isinstance(value, float) and np.isnan(value) else value


def _notes(chosen: pd.DataFrame, size: int, source: Source, is_declared: bool) -> Iterator[str]:
    if len(chosen) < size:
        yield f"Only {fmt.plural(len(chosen), 'row')} could be listed: the others have a label, or no id."
    if chosen.empty:
        return
    if (chosen["models"] > 1).any():
        yield (
            "Several models predict these rows, so this is a simple random sample. "
            "With one column per model, fewer labels would do."
        )
    elif not is_declared:
        yield f"This sample is uneven. Add `sampled_by: [{', '.join(source.sampled_by)}]` to correct for it."
    if source.labels and source.labels.weight:
        yield "Give these labels a weight of 1: `sampled_by` works out what each stands for."
    if source.url and not (source.labels and source.labels.time):
        since = chosen["day"].min().date()
        yield f"Without `labels.time`, only `baserate run --since {since}` counts the labels of older days."
    if guarded := sum(is_formula(_plain(each)) for each in chosen["id"]):
        yield (
            f"An apostrophe keeps a spreadsheet from running {fmt.plural(guarded, 'id')} as a formula. "
            "Leave it out of the labels."
        )
