"""`baserate demo`."""

import shlex
from pathlib import Path
from typing import Annotated

from typer import Argument

from baserate.commands import terminal
from baserate.commands.run import exit_on_failure

_BEFORE_MODELS = (
    "Four generated fraud models scored the same payments, of which one in a hundred is a fraud. "
    "By accuracy, all four are excellent:"
)
_BEFORE_FINDINGS = "Only fraud-v3 is sound. This is what the nightly job says of the others:"


def demo(folder: Annotated[Path, Argument(metavar="[DIR]", help="Where to put it.")] = Path("demo")) -> None:
    """Generate a log and a config, and run the job on them."""
    from baserate.pipeline.demo import write_demo
    from baserate.pipeline.nightly import run_night
    from baserate.present.text import print_story

    with terminal.progress():
        result = run_night(config := write_demo(folder), send=False)
    if result.page and not result.errors:
        print_story(result.report, _BEFORE_MODELS, _BEFORE_FINDINGS)
        terminal.say(f"The report:  {result.page}")
        terminal.say(f"Its email:   {result.page.with_name('email.eml')}")
        terminal.say(f"A follow-up: baserate sql -c {shlex.quote(str(config))} worst_segments")
    exit_on_failure(result)
