"""Gathers what the page shows, and renders it."""

from collections.abc import Sequence
from itertools import islice

from baserate.judge.finding import Finding, few_of_each
from baserate.present import overview, templating
from baserate.present.contents.report import ReportContents
from baserate.present.page import anchors, findings
from baserate.present.page.parts import Limits, source_part
from baserate.version import __version__

MOST_BYTES = 2_000_000
# A page that is too large is made again with the next of these.
_LIMITS = (
    Limits(24, 200, 100, 100),
    Limits(18, 200, 40, 100),
    Limits(10, 100, 40, 100),
    Limits(4, 50, 12, 50),
    Limits(1, 20, 0, 20),
    Limits(0, 10, 0, 10),
)
_IN_VIEW = 5  # findings after the first; the rest are folded away


def report(contents: ReportContents, template: str = "page/report.html.j2", **more: object) -> str:
    """A report as one self-contained page. Another `template` extends the usual one, and is given `more`."""
    for limits in _LIMITS:
        page = templating.render(template, **more, **_values(contents, limits))
        if len(page.encode("utf-8", "replace")) < MOST_BYTES:
            break
    return page


def in_frame(page: str) -> str:
    """A page within an iframe, so that its styles and a notebook's do not affect each other."""
    return templating.render("page/frame.html.j2", page=page)


def _values(contents: ReportContents, limits: Limits) -> dict[str, object]:
    sources = [source_part(section, own, contents.nightly, limits) for section, own in contents.measured]
    targets, top = {anchor for each in sources for anchor in each.anchors()}, contents.top_finding

    listed = {each.id for each in few_of_each(contents.findings)}

    def capped(group: Sequence[Finding]) -> dict[str, object]:
        shown = {each.id: each for each in group if each.id in listed}
        shown = dict(islice(shown.items(), limits.findings))
        return {
            "shown": [findings.entry(contents, each, targets) for each in shown.values()],
            "count": len(group),
            "left_out": [anchors.of_finding(each.id) for each in group if each.id not in shown],
        }

    others = sorted(
        (each for each in contents.actionable if each is not top), key=lambda f: f.id not in listed
    )
    in_view = min(_IN_VIEW, sum(each.id in listed for each in others))
    return {
        "report": contents,
        "version": __version__,
        "level_counts": overview.level_counts(contents),
        "top": top and findings.entry(contents, top, targets),
        "in_view": capped(others[:in_view])["shown"],
        "more": capped(others[in_view:]),
        "resolved": capped([each for each in contents.findings if each.status == "resolved"]),
        "notes": capped(
            [each for each in contents.findings if each.level == "note" and each.status != "resolved"]
        ),
        "sources": sources,
    }
