"""`baserate review`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from baserate.commands import terminal
from baserate.commands.parameters import DEFAULT_CONFIG, ConfigFile, JsonFile, PageFile, parse_period


def review(
    first: Annotated[str, Option("--from", metavar="DATE", help="The period's first day.")],
    last: Annotated[str, Option("--to", metavar="DATE", help="The period's last day.")],
    title: Annotated[str, Option(metavar="TEXT", help="The document's title.")] = "",
    output: PageFile = None,
    json: JsonFile = None,
    config: ConfigFile = DEFAULT_CONFIG,
) -> None:
    """Write a document on any period, from the store alone."""
    start, end = parse_period(first, last)
    assert start and end  # both flags are required

    from baserate.commands.destinations import Destinations
    from baserate.deliver.files import Outputs
    from baserate.pipeline import job_config

    settings = job_config.load(config, offline=True)
    to = Destinations.checked(output, json, Path("review.html"), Outputs(job_config.inputs(settings, config)))

    from baserate.pipeline.review.job import review_of
    from baserate.present.review import formats

    with terminal.progress():
        found = review_of(settings, config, start, end, title)
    written = to.write(lambda: formats.to_html(found), lambda: formats.to_json(found))
    if not to.prints:
        terminal.summarise(found.report, written)
    for line in formats.warnings(found):
        terminal.say(f"warning: {line}", error=True)
