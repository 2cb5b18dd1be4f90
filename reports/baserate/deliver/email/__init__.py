"""Email as a channel, over SMTP. Start at `email_channel.py`."""
