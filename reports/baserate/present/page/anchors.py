"""The ids that links lead to. They are made of names, so a link still holds when the ranking changes."""

from urllib.parse import quote

from baserate.judge.finding import Finding


def of_finding(finding: Finding) -> str:
    """The index links to this too."""
    return f"f-{finding.id}"


def of_slice(source: str, *names: str | None) -> str:
    """A source; or, given more names, one of its models."""
    return "/".join(map(_quoted, (source, *names)))


def of_model(source: str, model: str, target: str | None, *place: str | None) -> str:
    """The same for a model, or for one of its tags."""
    own = of_slice(source, model) + ("" if target is None else f":{_quoted(target)}")
    return "/".join([own, *map(_quoted, place)])


def _quoted(name: str | None) -> str:
    return quote(name or "", safe="", errors="surrogatepass")
