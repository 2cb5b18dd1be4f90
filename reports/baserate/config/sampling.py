"""What `sampled_by` may name."""

from baserate import formatting as fmt
from baserate.config.columns import Columns
from baserate.errors import suggest

PREDICTED, SCORE = "predicted", "score"


def checked_sampled_by(names: list[str], columns: Columns) -> list[str]:
    """Each name as `predicted`, `score` or a segment's name. A role's column may stand for it."""
    roles = {
        **columns.separate_segments,
        **columns.crossed,
        **({SCORE: columns.scored} if columns.scored else {}),
        PREDICTED: columns.predicted,
    }
    known = {column.casefold(): role for role, column in roles.items() if isinstance(column, str)}
    known |= {role.casefold(): role for role in roles}
    for name in names:
        if name.casefold() not in known:
            raise ValueError(_refusal(name, columns, [*reversed(roles)]))
    return list(dict.fromkeys(known[name.casefold()] for name in names))


def _refusal(name: str, columns: Columns, choices: list[str]) -> str:
    def names(*given: str | None) -> bool:
        return name.casefold() in {each.casefold() for each in given if each}

    if names("actual", columns.actual):
        return "counts cannot correct a sample that was drawn by the truth. Give each row a `weight` instead."
    if names("day", "time", "model", columns.time, columns.model):
        return f"each day and model is corrected on its own already. Remove {fmt.quoted(name)}."
    if names(SCORE):
        return "the log has no score. Name its column with `score` (--score), or remove this."
    return (
        f"{fmt.quoted(name)} is not the prediction, the score or a segment. "
        f"{suggest(name, choices, 'choices')} Any other column must first be named in `segments` (--segment)."
    )
