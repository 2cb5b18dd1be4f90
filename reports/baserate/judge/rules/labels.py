"""Findings about whether the labels arrive."""

from collections.abc import Iterator

from baserate import formatting as fmt
from baserate.judge.assessment import Assessment
from baserate.judge.finding import Finding
from baserate.judge.label_feed import stalled_since
from baserate.judge.rules.registry import recheck, rule
from baserate.judge.rules.wording import listed_days
from baserate.measure import tables

# If under this share of at least this many flagged rows got a label, flagging probably prevents one.
_FLAGGED_LABELLED, _FLAGGED_ROWS = 0.02, 50


@rule(kinds=["labels_stale"])
def labels_stale(a: Assessment) -> Iterator[Finding]:
    """A label feed that has been silent for far longer than it usually is."""
    if last := stalled_since(a.counts.label_feed, a.window.date):
        evidence = f"That is {fmt.plural((a.window.date - last).days, 'day')}, far longer than usual."
        if a.source.assumes_labels:
            evidence += f" Days after {fmt.day(a.window.mature_through)} stay provisional until it resumes."
        yield Finding(
            kind="labels_stale",
            level="alert",
            source=a.source.name,
            headline=f"No label has come for {a.source.name} since {fmt.day(last)}.",
            evidence=evidence,
            next_step="Check the job that writes the labels.",
        )


@rule(kinds=["labels_pending"])
def labels_pending(a: Assessment) -> Iterator[Finding]:
    """The provisional days, and the rows of the window that have no label."""
    days, totals = a.window.provisional, a.row_totals
    sentences = []
    if days:
        have, lack = totals.labelled_on(days)
        sentences += [
            f"Labels are still coming for {fmt.days(days[0], days[-1])}.",
            f"So far {fmt.count(have)} of {fmt.plural(have + lack, 'row')} have one.",
            "Early labels are a biased sample, so these days are shown but not judged.",
        ]
    if unlabelled := totals.rows["unlabelled"]:
        rows = fmt.plural(unlabelled, "older row" if days else "row")
        share = fmt.percent(unlabelled / (unlabelled + totals.rows["counted"]))
        sentences += [
            f"{rows} ({share}) {'has' if unlabelled == 1 else 'have'} no label.",
            *(
                _how_estimated(a)
                if a.source.is_sampled
                else ["Rows without a label are left out of every figure."]
            ),
        ]
    gives_advice = unlabelled and not a.counts.is_replay
    more = {model: n for model in a.models if gives_advice and (n := a.labels_to_halve_recall(model))}
    if more:
        model = min(more, key=more.__getitem__)
        whose = f"{fmt.possessive(model)} " if len(a.models) > 1 else ""
        labels = fmt.plural(fmt.rough(more[model]), "more label")
        sentences.append(f"About {labels} would halve the interval of {whose}recall.")
    if sentences:
        headline, evidence = sentences[0], " ".join(sentences[1:])
        yield Finding(
            kind="labels_pending",
            level="note",
            source=a.source.name,
            headline=headline,
            evidence=evidence,
            next_step="`baserate sample` lists the rows that are most worth labelling." if more else "",
            details={"labels_to_halve_recall": more} if more else {},
        )


@rule(kinds=["flagged_unlabelled"])
def flagged_unlabelled(a: Assessment) -> Iterator[Finding]:
    """A model whose flagged rows nearly all take `labels.missing`, and so count as false alarms."""
    models = a.unlabelled if a.counts.assumed is not None else {}
    return filter(None, (_flagged_unlabelled(a, model, _FLAGGED_LABELLED, _FLAGGED_ROWS) for model in models))


@recheck(kinds=["flagged_unlabelled"])
def still_unlabelled(a: Assessment, earlier: Finding) -> Finding | None:
    """It is over once twice as many of the flagged rows get a label."""
    is_known = earlier.model in a.unlabelled
    return _flagged_unlabelled(a, str(earlier.model), 2 * _FLAGGED_LABELLED, 1) if is_known else None


def _flagged_unlabelled(a: Assessment, model: str, share: float, fewest: int) -> Finding | None:
    rows = a.unlabelled[model]
    flagged = rows.flagged_assumed + rows.flagged_labelled
    if flagged < fewest or rows.flagged_labelled >= share * flagged:
        return None
    return Finding(
        kind="flagged_unlabelled",
        level="warning",
        source=a.source.name,
        model=model,
        metric="precision",
        headline=f"Rows that {fmt.name(model)} flags almost never get a label.",
        evidence=f"{fmt.count(rows.flagged_labelled)} of {fmt.count(flagged)} did. The rest are "
        "given the `missing` label, so its precision may be far better than it looks.",
        next_step="If flagged rows are blocked, and so get no label, set `labels.missing_where`.",
    )


def _how_estimated(a: Assessment) -> Iterator[str]:
    """For a sample: what stands for the rows without a label, and for the days without one."""
    if not a.models:
        return
    if not a.biases:
        yield "The figures are estimates, from the rows that have one."
    labelled = tables.labelled(a.window_counts)
    in_figures = set(tables.distinct(labelled, ["day"])[0]["day"])
    without = [day for day in a.window.days if not a.row_totals.on(day)["counted"]]
    for outcome, is_in in (("estimated from the nearest days", True), ("left out", False)):
        if days := [day for day in without if (day in in_figures) == is_in]:
            verb = "is" if len(days) == 1 else "are"
            yield f"There is none for {listed_days(days)}, which {verb} {outcome}."
