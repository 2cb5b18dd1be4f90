-- name: cells
-- One row per model, true class and combination of the named segments' values, over the window.
select
    model, actual as label,
{% for name in crossed %}
    segments[{{ name | literal }}] as value_{{ loop.index0 }},
{% else %}
    value as value_0,
{% endfor %}
    sum(if(actual = predicted, weight, 0)) as hits,
    sum(if(actual = predicted, 0, weight)) as misses,
    sum(if(actual = predicted, weight_squares, 0)) as hit_squares,
    sum(if(actual = predicted, 0, weight_squares)) as miss_squares
from kept.{{ "clean_cells" if crossed else "clean_slices" }}
where source = $source and actual is not null and day between $first and $last
{% for name in crossed %}
    -- A day that was counted before the segment was added says nothing of it.
    and map_contains(segments, {{ name | literal }})
{% else %}
    and segment = $separate
{% endfor %}
group by all
order by all;
