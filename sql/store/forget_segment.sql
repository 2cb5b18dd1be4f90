-- Takes the rows with one value of a segment out of each grain. Every grain is keyed by day, model, actual,
-- predicted, stratum and target: a *group*. A group that had other values too is *mixed*.
-- Sums are made again from the rows that stay, since subtracting weights would leave rounding errors.

-- name: same_group
t.source = $source and t.day = g.day and t.model = g.model and t.actual = g.actual and t.predicted = g.predicted
    and t.stratum is not distinct from g.stratum and t.target is not distinct from g.target

-- name: unsegmented_days
select count(*) from kept.days
where source = $source
    and day not in (select day from kept.slices where source = $source and lower(segment) = lower($segment))
    and day in (select day from kept.slices where source = $source and problem is null);

-- name: groups
-- One row per group that loses rows, with the sums of those that stay.
create or replace temp table losing as
with own as (
    select *, coalesce(value, $none) <> $value as stays
    from kept.slices where source = $source and lower(segment) = lower($segment)
),
crossed as (
    select distinct * from (select day, unnest(map_keys(segments)) as segment from kept.cells where source = $source)
)
select day, model, actual, predicted, stratum, target, segment,
    bool_or(stays) as is_mixed,
    (day, segment) in (select (day, segment) from crossed) as is_crossed,
{% for name in ("n", "weight", "weight_squares", "fp_cost", "fn_cost", "uncosted") %}
    sum({{ name }}) filter (stays) as {{ name }},
{% endfor %}
from own
group by day, model, actual, predicted, stratum, target, segment
having not bool_and(stays);

-- name: grain
-- Gives the number of days on which other rows had to go too. A row that is kept by the segment goes only if it
-- has the value. Of the rest, part of a model's day would be a biased sample, so all of it goes.
{% if "segment" in grain.keys %}
{% set is_by_segment, value = "lower(t.segment) = lower($segment)", "t.value" %}
{% elif "version" in grain.keys %}
{% set is_by_segment, value = "lower($segment) = 'version'", "t.version" %}
{% else %}
{% set is_by_segment, value = "false", "null" %}
{% endif %}
delete from kept.{{ grain.name }} t
where t.source = $source and {{ is_by_segment }} and coalesce({{ value }}, $none) = $value;

create or replace temp table mixed as
select distinct t.day, t.model
{% if "class" in grain.keys %}
{# Its labels are not spelled as those of the groups. #}
from kept.{{ grain.name }} t join losing g on t.source = $source and t.day = g.day and t.model = g.model
{% else %}
from kept.{{ grain.name }} t join losing g on {% include "store/forget_segment.sql#same_group" %} and g.is_mixed
{% endif %}
where not ({{ is_by_segment }});

delete from kept.{{ grain.name }} t using mixed m
where t.source = $source and t.day = m.day and t.model = m.model and not ({{ is_by_segment }});
delete from kept.{{ grain.name }} t using losing g
where {% include "store/forget_segment.sql#same_group" %} and not ({{ is_by_segment }});

select count(distinct day) from mixed;

-- name: cells
-- The crossed segments' slices that lose rows.
create or replace temp table touched as
with entries as (
    select t.day, t.model, t.actual, t.predicted, t.stratum, t.target, unnest(map_entries(t.segments), recursive := true)
    from kept.cells t join losing g on {% include "store/forget_segment.sql#same_group" %}
    where g.is_crossed and coalesce(t.segments[g.segment], $none) = $value
)
-- In the same select as a recursive `unnest`, DuckDB's `distinct` would compare the keys but not the values.
select distinct * from entries;

delete from kept.cells t using losing g
where {% include "store/forget_segment.sql#same_group" %}
    and (not g.is_mixed or (g.is_crossed and coalesce(t.segments[g.segment], $none) = $value));

-- A separate segment is in no cell. The model's day is left with one cell a group, which has no segments.
create or replace temp table uncrossed as
select day, model, bool_or(cardinality(segments) > 0) as had_segments
from kept.cells
semi join (from losing where is_mixed and not is_crossed) using (day, model)
where source = $source
group by all;

-- name: uncrossed_days
select count(distinct day) from uncrossed where had_segments;

-- name: slices
delete from kept.slices t using losing g
where {% include "store/forget_segment.sql#same_group" %} and t.problem is null
    and (not g.is_mixed or (t.segment = g.segment and coalesce(t.value, $none) = $value));

-- The whole model is the sum of the segment's other values, costs included.
update kept.slices t
set n = g.n, weight = g.weight, weight_squares = g.weight_squares,
    fp_cost = g.fp_cost, fn_cost = g.fn_cost, uncosted = g.uncosted
from losing g
where {% include "store/forget_segment.sql#same_group" %} and t.segment is null and t.problem is null;

-- Another crossed segment's slices are sums of cells. Cells have no costs, so those become unknown.
create or replace temp table summed as
select g.day, g.model, g.actual, g.predicted, g.stratum, g.target, g.key as segment, g.value,
    sum(t.n) as n, sum(t.weight) as weight, sum(t.weight_squares) as weight_squares
from touched g
left join kept.cells t
    on {% include "store/forget_segment.sql#same_group" %} and t.segments[g.key] is not distinct from g.value
group by all;

{% set same_slice = "t.segment = g.segment and t.value is not distinct from g.value" %}
delete from kept.slices t using summed g
where {% include "store/forget_segment.sql#same_group" %} and {{ same_slice }} and g.n is null;

update kept.slices t
set n = g.n, weight = g.weight, weight_squares = g.weight_squares,
    fp_cost = t.fp_cost * 'nan'::double, fn_cost = t.fn_cost * 'nan'::double, uncosted = null
from summed g
where {% include "store/forget_segment.sql#same_group" %} and {{ same_slice }};

-- Any other segment cannot be told apart from this one.
create or replace temp table lost_segments as
select distinct t.day, t.model, t.segment
from kept.slices t
join losing g on {% include "store/forget_segment.sql#same_group" %} and t.segment <> g.segment
anti join (select distinct day, key from touched) c on c.day = t.day and c.key = t.segment;

delete from kept.slices t using lost_segments l
where t.source = $source and t.day = l.day and t.model = l.model and t.segment = l.segment;

delete from kept.cells t using uncrossed u where t.source = $source and t.day = u.day and t.model = u.model;
insert into kept.cells by name
select source, day, model, map {}::map(varchar, varchar) as segments, actual, predicted, stratum, target,
    n, weight, weight_squares
from kept.slices semi join uncrossed using (day, model)
where source = $source and segment is null and problem is null;

delete from kept.slices t using forgotten f
where t.source = $source and t.day = f.day and t.model = f.model
    and (t.day, t.model) not in (select (day, model) from kept.slices where source = $source and problem is null);

-- name: uncosted_days
select count(distinct day) from kept.slices
where source = $source and (isnan(fp_cost) or isnan(fn_cost)) and day in (select day from forgotten);

-- name: lost_segments
select segment, count(distinct day) from lost_segments group by segment order by segment;

-- name: derived
{% for table in tables %}
delete from kept.{{ table | identifier }} where source = $source and day in (select day from forgotten);
{% endfor %}
