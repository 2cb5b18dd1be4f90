"""Erases a target from the store. A preview takes the same steps, on a copy that is thrown away."""

from dataclasses import dataclass
from pathlib import Path

from baserate.config.model import Config
from baserate.count.plan import Plan
from baserate.dates import today_in
from baserate.errors import BaserateError
from baserate.measure.slices import METRICS
from baserate.pipeline import job_config
from baserate.pipeline.analysis import daily_metrics
from baserate.pipeline.analysis.analyse import publish_views
from baserate.pipeline.analysis.job_record import job_record
from baserate.pipeline.analysis.stored_source import StoredSource
from baserate.pipeline.forget.logs import Comeback, comeback
from baserate.pipeline.forget.written import reports_left
from baserate.store.connection import Store
from baserate.store.file.companions import clear_cache
from baserate.store.file.opening import for_writing, scratch_copy
from baserate.store.file.versions import check_signature
from baserate.store.forget.erase import Erasure, erase
from baserate.store.forget.rewrite import rewrite
from baserate.store.forget.target import Target, model_names, sources_in_scope
from baserate.store.queries.views import add_metric_columns
from baserate.store.state import load_state, save_state


@dataclass(frozen=True)
class Forgotten:
    """What was erased, or would be, and where the target still is."""

    target: Target
    is_done: bool  # or else it is a preview
    erasure: Erasure
    # The sources that could not be measured again, each with its error, or None if it has left the config.
    unmeasured: dict[str, str | None]
    reports: list[Path]
    comebacks: list[Comeback]


def forget(path: Path, target: Target, confirmed: bool = False) -> Forgotten:
    """Erases the target from the store of the config at `path`. Unless `confirmed`, nothing is changed."""
    config = job_config.load(path)
    check_signature(config.store)
    with for_writing(config.store) if confirmed else scratch_copy(config.store) as store:
        models = {name: model_names(store, name, target) for name in sources_in_scope(store, target)}
        with store.transaction():
            erasure = erase(store, target)
        changed = [each.name for each in erasure.sources if each.counts.days and not target.is_whole_source]
        unmeasured = _measure(store, config, path, changed)
        record = job_record(store, today_in(config.timezone)) if confirmed else None
        if confirmed:
            publish_views(store)
            rewrite(store)
            store.save()
            clear_cache(config.store)  # its copies hold the log's own rows
        reports = reports_left(config, path, erasure.mentions, record)
    found = (
        comeback(plan, job_config.request(config, path), target, models[plan.name])
        for plan in job_config.plans(config)
        if plan.name in {each.name for each in erasure.sources}
    )
    return Forgotten(target, confirmed, erasure, unmeasured, reports, [each for each in found if each])


def _measure(store: Store, config: Config, path: Path, sources: list[str]) -> dict[str, str | None]:
    """Works out these sources' daily metrics again. Returns `Forgotten.unmeasured`."""
    unmeasured: dict[str, str | None] = {}
    add_metric_columns(store, METRICS)
    for name in sources:
        state = load_state(store, name)
        state.measured_under = ""  # so every day is measured, now or else by the source's next run
        save_state(store, name, state)
        if not (source := config.sources.get(name)):
            unmeasured[name] = None
        elif state.newest_date:
            try:
                with store.transaction():
                    plan = Plan.of(name, source, config.timezone)
                    stored = StoredSource.matured(store, plan, source, state.newest_date)
                    daily_metrics.refresh(stored, state.mature_through)
            except BaserateError as error:
                unmeasured[name] = job_config.placed(error, path, name)
    return unmeasured
