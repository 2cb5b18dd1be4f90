"""The views and macros that people query. Each run brings them up to date with what is kept."""

from collections.abc import Collection, Mapping

from baserate import resources
from baserate.store.connection import Store
from baserate.store.queries.row_views import ROW_VIEWS
from baserate.store.state import State, load_state, stored_sources

# Each view's comment. A name that starts with an underscore follows that of a source, as in `fraud_counts`.
VIEWS = {
    "_counts": "Counted rows by day, model, crossed segments, actual and predicted. Each row is in one cell.",
    "_segment_counts": "The same for one segment at a time. Filter on one segment before summing.",
    "_predictions": "All sound rows, labelled or not, by day, model, crossed segments and predicted class.",
    "_thresholds": "The counts by day and model if scores from each threshold up were flagged.",
    "_rows": "The log's own rows, read from its files, to go from a count to the rows behind it.",
    "_cases": "Each prediction in the log's files, with its model, segments and classes as in the counts.",
    "daily_metrics": "Every metric by source, day, model and slice. Do not average these: sum the counts.",
    "daily_estimates": "Estimates, not measurements, for the days that still await labels.",
    "class_metrics": "Precision, recall and F1 by source, day, model and class.",
    "findings": "What each night's report found.",
    "restatements": "Finished days whose counts a later run changed.",
    "runs": "One row a run.",
}

COLUMNS = {
    "source": "The source's name in the config",
    "day": "The day of the prediction, in the configured time zone",
    "date": "The date that the run reported on",
    "model": "The model's name",
    "target": "The tag, or the class whose score it is. Each row is counted once for every target",
    "segment": "The segment's name; null for a whole model",
    "value": "The segment's value; null where the log had none",
    "actual": "The true class",
    "predicted": "The predicted class; in class_metrics, the rows predicted as this class",
    "n": "Labelled rows, never weighted",
    "weight": "The rows' summed weight; in a sample, the rows that they stand for",
    "labelled": "Those of the rows that have a true class",
    "method": "What the estimate is from: arrival, the labels so far; or scores",
    "low": "The low end of the estimate's 95% interval",
    "high": "Its high end",
    "correct": "Rows predicted right",
    "tp": "Positive rows predicted positive; null without a positive class",
    "fp": "Other rows predicted positive",
    "fn": "Positive rows predicted otherwise",
    "tn": "Other rows predicted otherwise",
    "provisional": "The day still awaits labels, or a file that is set aside, so its figures are biased",
    "threshold": "Scores from this one up are flagged",
    "verdict": "The verdict on accuracy",
    "class": "The class",
    "support": "Rows truly of this class",
    "hits": "Rows of this class predicted as it",
    "id": "The same for one finding from night to night",
    "kind": "The kind of finding",
    "level": "alert, warning or note",
    "status": "new, ongoing or resolved",
    "since": "When the finding began",
    "period": "window or day",
    "metric": "The metric that the finding is about",
    "message": "The finding in words",
    "next_step": "What to look at next",
    "details": "Figures that only this kind of finding has",
    "n_before": "Counted rows before the recount",
    "n_after": "Counted rows after it",
    "run": "The run's number",
    "started_at": "When the run began, in UTC",
    "version": "The version that ran, or the model's",
    "outcome": "ok, source_failed or delivery_failed",
    "rows": "Log rows that the run read",
    "seconds": "How long the run took to count and judge",
}

# The columns that mean something else in one view.
_OWN_COLUMNS = {
    "_predictions": {"n": "Rows, labelled or not, never weighted", "weight": "The rows' summed weight"},
    "daily_estimates": {"metric": "The metric that is estimated", "value": "The estimate"},
}


def publish(store: Store, metrics: Mapping[str, str]) -> None:
    """Makes the views and macros. `metrics` gives each metric's title by its name.

    A source that has left the config keeps its views.
    """
    states = {source: load_state(store, source) for source in stored_sources(store)}
    add_metric_columns(store, metrics)
    columns = [name for (name,) in store.rows("daily_metrics.columns")]
    statements = [
        resources.sql("store/macros"),
        resources.sql(
            "store/views",
            weighted=any(state.has_weights for state in states.values()),
            with_tags=[source for source, state in states.items() if state.has_tags],
            added=columns[columns.index("verdict") + 1 :],
        ),
        *(_source_views(source, state) for source, state in states.items()),
    ]
    meanings = COLUMNS | dict(metrics)
    # A view is made again for new comments too.
    store.define("main", "\n".join([f"-- {(VIEWS, meanings, _OWN_COLUMNS)!a}", *statements]))
    _comment(store, meanings)


def drop(store: Store, source: str) -> None:
    """Drops all of one source's views."""
    store.run("definitions.drop_views", views=[source + name for name in VIEWS if name.startswith("_")])


def add_metric_columns(store: Store, metrics: Collection[str]) -> None:
    """Adds a column to the daily metrics for each metric that is newer than the store."""
    present = {name for (name,) in store.rows("daily_metrics.columns")}
    for name in sorted(set(metrics) - present):
        store.run("daily_metrics.add_column", name=name)


def _source_views(source: str, state: State) -> str:
    return resources.sql(
        "store/source_views",
        source=source,
        segments=state.segments,
        weighted=state.has_weights,
        sampled=state.sampled,
        weighs_rows=state.weighted and not state.sampled,
        scored=state.scored,
        has_tags=state.has_tags,
        has_class_scores=state.has_class_scores,
    )


def _comment(store: Store, meanings: Mapping[str, str]) -> None:
    statements = {}
    for view, column in store.rows("state.view_columns", uncommented=True):
        ending = max((key for key in VIEWS if view.endswith(key)), key=len, default=None)
        if ending:
            name = resources.identifier(view)
            statements[f"comment on view {name}"] = VIEWS[ending]
            if ending not in ROW_VIEWS:
                usual = meanings.get(column, "A segment; null where the log had none")
                about = _OWN_COLUMNS.get(ending, {}).get(column, usual)
                statements[f"comment on column {name}.{resources.identifier(column)}"] = about
    store.db.execute(
        "".join(f"{start} is {resources.literal(text)};\n" for start, text in statements.items())
    )
