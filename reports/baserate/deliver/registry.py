"""The channels that a config sets up."""

from collections.abc import Iterator
from typing import Any

from baserate.config.model import Config
from baserate.deliver.channel import Channel
from baserate.deliver.email.email_channel import EmailChannel
from baserate.deliver.webhook import WebhookChannel


def channels(config: Config) -> Iterator[Channel[Any]]:
    """Each configured channel."""
    if config.email:
        yield EmailChannel(config.email, {name: source.to for name, source in config.sources.items()})
    for webhook in config.webhooks:
        yield WebhookChannel(webhook, config.sources)
