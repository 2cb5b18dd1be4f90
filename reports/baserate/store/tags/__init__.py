"""Multi-label sources. Rows are counted by their whole sets of tags, and the counts are then expanded.

`syntax` splits one logged list, `reader` says which tags each counted list or pattern holds, and `expansion`
turns the counts into one binary problem for each tag.
"""
