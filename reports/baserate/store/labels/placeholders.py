"""What the store keeps in place of a spelling. The control character keeps each apart from any real one."""

from baserate.data.keys import OTHER_TAGS, PARTLY_LABELLED, TAGGED, UNTAGGED

MISSING = "\x1fmissing"  # no label came, so `labels.missing` applies once the day is mature
ABOVE = "\x1fabove"  # the score reached the threshold
BELOW = "\x1fbelow"
OTHER_CLASS = "\x1fother"  # beside one class's score: some other class
OF_TAGS = {name: f"\x1f{name}" for name in (TAGGED, UNTAGGED, OTHER_TAGS, PARTLY_LABELLED)}  # by class
PLACEHOLDERS = frozenset({MISSING, ABOVE, BELOW, OTHER_CLASS, *OF_TAGS.values()})
