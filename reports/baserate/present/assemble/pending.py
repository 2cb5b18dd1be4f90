"""Each model's volume, flag rate and estimates, while its labels are pending."""

import numpy as np
import pandas as pd

from baserate import formatting as fmt
from baserate.judge.assessment import Assessment
from baserate.measure import tables
from baserate.measure.arrays import ratio
from baserate.present.assemble.trends import pooling, series
from baserate.present.contents.pending import Pending, Traffic

_MOST_POINTS = 120


def of_models(a: Assessment) -> dict[str, Pending]:
    """The traffic and estimates of each model that has provisional rows, the busiest first."""
    if not a.outlooks:
        return {}
    table = a.counts.traffic
    table = tables.where(
        table, tables.is_whole(table) & tables.is_between(table, a.window.first, a.window.date)
    )
    found = [_pending(a, model, own) for model, own in tables.by_model(table) if model in a.outlooks]
    return {each.name: each for each in sorted(found, key=lambda each: -each.rows)}


def _pending(a: Assessment, model: str, table: pd.DataFrame) -> Pending:
    answers = tables.sum_by(table, ["predicted"], ["volume"])
    commonest = str(answers["predicted"].iloc[int(np.argmax(answers["volume"]))])
    watched = commonest if a.source.positive is None else a.source.positive
    groups = tables.Groups.of(table, ["day"])
    days = list(tables.plain(table["day"], groups.member))
    rows, volume = groups.sum(table["n"]), groups.sum(table["volume"])
    is_watched = tables.equals(table["predicted"], watched)
    said = groups.sum(table["volume"], is_watched)
    labelled = groups.sum(table["n"], tables.is_labelled(table))
    is_provisional = np.array(days) > a.window.mature_through
    usual = (
        Traffic(float(rows[:-1].mean()), float(ratio(said[:-1].sum(), volume[:-1].sum())))
        if days[1:]
        else None
    )
    stored = [*a.window.days, *a.window.provisional]
    calendar = pooling.calendar(pooling.first_drawn(stored), stored[-1], _MOST_POINTS)
    title = "Flagged" if a.source.positive is not None else f"Said {fmt.label(fmt.name(watched, 24))}"
    title = "Tagged" if a.source.is_of_all_tags else title
    return Pending(
        name=model,
        watched=watched,
        daily=dict(zip(days, map(Traffic, rows.tolist(), ratio(said, volume).tolist()), strict=True)),
        days=[day for day in days if day > a.window.mature_through],
        labelled=float(labelled[is_provisional].sum()),
        usual=usual,
        outlook=a.outlooks[model],
        trends=(series.of_rows(table, calendar), series.of_share(table, calendar, is_watched, title)),
    )
