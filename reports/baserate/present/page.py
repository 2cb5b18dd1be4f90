def render(report):
    return "<html>"


def index(a, b):
    return ""
