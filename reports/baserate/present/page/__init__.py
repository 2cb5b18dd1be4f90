"""The HTML page. These modules work out its words and geometry, and `templates/page/` holds its markup."""

from baserate.present.page.render import in_frame, report

__all__ = ["in_frame", "report"]
