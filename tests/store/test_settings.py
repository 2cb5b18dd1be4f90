"""Every setting either makes the stored days outdated, or is known not to."""

import pytest
from pydantic import SecretStr

from baserate.config.columns import Columns
from baserate.config.location import LabelSettings
from baserate.config.model import Source
from baserate.config.tasks import Target
from baserate.count.plan import Plan
from baserate.store.settings import counting_settings, origin

BASE = {
    "path": "logs",
    "columns": {"time": "at", "id": "id", "predicted": "p", "score": "s"},
    "labels": {"path": "labels", "id": "id", "actual": "y", "missing": "0"},
}
# Each key that decides the counts, with another value for it.
COUNTED = {
    **dict.fromkeys(["sheet", "date_format", "table", "query", "where"], "x"),
    **{f"labels.{key}": "x" for key in LabelSettings.model_fields.keys() - {"path", "missing"}},
    **{f"columns.{key}": "x" for key in Columns.model_fields},
    "columns.segments": {"x": "x"},
    "columns.separate_segments": {"x": "x"},
    "columns.class_scores": {"x": "x"},
    "multi_label": True,
    "targets": {"x": Target(actual="x", predicted="x")},
    "labels.missing": None,
    "labels.url": SecretStr("sqlite:///other.db"),
    "encoding": "cp1251",
    "derived": {"x": "1"},
    "retry_days": 2,
    "sampled_by": ["predicted", "score"],
}
EXEMPT = {
    "how rows are reached": "path labels.path recount_days chunk_days cache_mb timeout_seconds max_rejected",
    "applied when the store is read": "positive classes label_map predicted_map case_sensitive model_map "
    "label_delay_days abstain",
    "applied from then on, or kept apart": "threshold start renamed_from segment_scores",
    "for judging and sending": "goal class_goals segment_goals max_gap beta review_capacity acknowledge "
    "min_drop accept_changes to",
    "tested below": "url costs top_k tag_separator empty_tags",
}


def fingerprints(source):
    plan = Plan.of("s", source)
    return counting_settings(plan), origin(plan)


def test_every_key_is_in_one_of_the_lists():
    nested = {"columns": Columns, "labels": LabelSettings}
    keys = {f"{group}.{key}" for group, model in nested.items() for key in model.model_fields}
    keys |= Source.model_fields.keys() - nested.keys()
    assert sorted(keys) == sorted([*COUNTED, *" ".join(EXEMPT.values()).split()])


@pytest.mark.parametrize("key", sorted(COUNTED))
def test_a_key_that_decides_the_counts_changes_a_fingerprint(key):
    source = Source(**BASE)
    group, _, name = key.rpartition(".")
    change = {name: COUNTED[key]}
    change = {group: getattr(source, group).model_copy(update=change)} if group else change
    assert fingerprints(source.model_copy(update=change)) != fingerprints(source)


@pytest.mark.parametrize(
    "change",
    [{"tag_separator": "|"}, {"empty_tags": "none"}, {"label_map": {"a": "b"}}, {"case_sensitive": True}],
)
def test_how_tags_are_read_decides_their_counts(change):
    source = Source(path="logs", columns={"actual": "y", "predicted": "p"}, multi_label=True)
    assert fingerprints(source.model_copy(update=change)) != fingerprints(source)


@pytest.mark.parametrize("change", [{"top_k": 1}, {"abstain": ["a"]}, {"predicted_map": {"a": "b"}}])
def test_what_the_counts_of_class_scores_rest_on(change):
    source = Source(path="logs", columns={"actual": "y", "class_scores": {"a": "pa", "b": "pb"}})
    assert fingerprints(source.model_copy(update=change)) != fingerprints(source)


def test_costs_count_only_as_columns():
    def of(fn):
        return fingerprints(Source(**BASE, costs={"fp": 1, "fn": fn}))

    assert of(5) == of(6) != of("amount")


def test_another_database_is_counted_again_but_another_login_is_not():
    def of(url):
        return fingerprints(
            Source(url=url, table="log", columns={"time": "at", "actual": "y", "predicted": "p"})
        )

    first = of("postgresql://a:first-word@db/one?password=third-word")
    assert first == of("postgresql://b:second-word@db/one?password=fourth-word")
    assert first != of("postgresql://a:first-word@db/two?password=third-word")
