"""The ids that links lead to. They are made of names, so a link still holds when the ranking changes."""

from urllib.parse import quote

from baserate.judge.finding import Finding


def of_finding(finding: Finding) -> str:
    """The index links to this too."""
    return f"f-{finding.id}"


def of_slice(source: str, *names: str | None) -> str:
    """A source; or, given more names, one of its models, or that model's segment and value."""
    return "/".join(quote(each or "", safe="", errors="surrogatepass") for each in (source, *names))
