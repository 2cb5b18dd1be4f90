"""`baserate check`."""

from typer import Exit

from baserate.commands import terminal
from baserate.commands.parameters import DEFAULT_CONFIG, ConfigFile


def check(config: ConfigFile = DEFAULT_CONFIG) -> None:
    """Try the config, each source and the mail server. Changes nothing."""
    from baserate.pipeline.check import check as try_everything

    with terminal.progress():
        checks = list(try_everything(config))
    for passed, line in checks:
        terminal.say(f"ok: {line}" if passed else f"error: {line}", error=not passed)
    if not all(each.passed for each in checks):
        raise Exit(1)
