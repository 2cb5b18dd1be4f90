"""The keys that cannot go with tags, or that mean something else beside them."""

from baserate import formatting as fmt
from baserate.config.columns import Columns
from baserate.config.location import LabelSettings
from baserate.config.tasks import TaskSettings

_NO_TAGS = ("[]", "0", "false", "no", "none")  # as `labels.missing` may say it


def check_tags(tasks: TaskSettings, columns: Columns, labels: LabelSettings | None, given: set[str]) -> None:
    """Raises ValueError for a setting that a multi-label source cannot use. `given` are the keys in use."""
    own = "targets" if tasks.targets else "multi_label"
    for key, fix in _refusals(bool(tasks.targets)).items():
        if key in given:
            raise ValueError(f"`{key}` cannot go with `{own}`. {fix}")
    if taken := [
        name for name in (*columns.segments, *columns.separate_segments) if name.lower() == "target"
    ]:
        raise ValueError(
            f"the segment name {fmt.quoted(taken[0])} is taken by the tag, in the store's views. "
            f"Rename it: segments: {{log_target: {taken[0]}}}"
        )
    if tasks.targets and columns.models:
        raise ValueError(
            "`targets` are one model's columns. Give each model a source, or use `columns.model`."
        )
    if columns.models and "sampled_by" in given:
        raise ValueError(
            f"with one column per model, `sampled_by` cannot go with `{own}`. Give each row a `weight`."
        )
    if labels and labels.missing is not None and labels.missing.strip().lower() not in _NO_TAGS:
        raise ValueError(
            f"with `{own}`, a row that gets no label can only have no tags. Write `missing: none`."
        )


def _refusals(has_targets: bool) -> dict[str, str]:
    of_scores = "Give each tag its own `score`, under `targets`."
    found = {
        **dict.fromkeys(("columns.score", "columns.confidence", "columns.class_scores"), of_scores),
        "threshold": "Give each tag its own `threshold`, under `targets`.",
        "positive": "Each tag is the positive class in turn, so remove it.",
        "abstain": "Leave out the rows that got no answer with `where`.",
        "segment_scores": "Tags get threshold advice only as a whole, so remove it.",
    }
    if has_targets:
        in_targets = "Each tag names its own there, so remove it."
        found |= dict.fromkeys(("columns.actual", "columns.predicted", "labels.actual"), in_targets)
        as_flags = (
            "Their columns hold 1 or 0, true or false, or yes or no. Turn others into those in `derived`."
        )
        found |= dict.fromkeys(("classes", "label_map", "predicted_map"), as_flags)
    return found
