"""The ids that links lead to. They are made of names, so a link still holds when the ranking changes."""

from urllib.parse import quote


def of_finding(finding_id: str) -> str:
    """A finding on a night's page. The index links to it too."""
    return f"f-{finding_id}"


def of_source(source: str) -> str:
    """A source's section."""
    return _quoted(source)


def of_model(source: str, model: str, target: str | None = None, *place: str | None) -> str:
    """A model's card, or that of one of its tags. `place` is a part of it, such as a segment and a value."""
    own = f"{of_source(source)}/{_quoted(model)}" + ("" if target is None else f":{_quoted(target)}")
    return "/".join([own, *map(_quoted, place)])


def of_thresholds(source: str, model: str, target: str | None) -> str:
    """The advice on a model's threshold, or on its threshold for one tag."""
    return of_model(source, model, target, "thresholds")


def of_class_score(source: str, model: str, label: str) -> str:
    """The advice on a model's score for one class."""
    return of_model(source, model, None, f"scores of {label}")


def _quoted(name: str | None) -> str:
    return quote(name or "", safe="", errors="surrogatepass")
