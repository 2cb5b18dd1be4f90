"""The chart on which a reader compares any two models over time."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from baserate import formatting as fmt
from baserate.present.contents.source import SourceFigures
from baserate.present.page import trends
from baserate.present.page.charts import Chart


@dataclass(frozen=True)
class Comparer:
    """A chart for each metric, with a line for every model. `scripts/compare.js` chooses which two show."""

    models: list[str]  # worst first; the first and the last are shown to begin with
    charts: list[Chart]


def comparer(source: SourceFigures, listed: Collection[str]) -> Comparer | None:
    """For those of the `listed` models that have trends, if two do."""
    models = [model for model in next(iter(source.compared.values()), ()) if model in listed]
    if len(models) < 2:
        return None
    names = [fmt.name(model, 48) for model in models]
    styles = ["main", *["off"] * (len(models) - 2), "second"]
    found = []
    for metric, by_model in source.compared.items():
        named = (replace(by_model[model], title=name) for model, name in zip(models, names, strict=True))
        title = source.metrics[metric].title
        chart = trends.chart(title, list(zip(styles, named, strict=True)), is_close_up=True)
        chart.legend = [("main", names[0]), ("second", names[-1])]
        found.append(chart)
    return Comparer(names, found)
