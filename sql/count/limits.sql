-- How large a log's parts are.

-- name: estimate
-- One row: the rows read, their cells, the most cells in a day, and each column's values with one of them.
select
    max(n) filter (is_whole),
    max(cells) filter (is_whole),
    max(cells) filter (not is_whole),
    any_value(sizes) filter (is_whole),
    any_value(examples) filter (is_whole)
from (
    select
        grouping(day) = 1 as is_whole,
        count(*) as n,
        approx_count_distinct(hash({{ (crossed or ["day"]) | join(", ") }})) as cells,
        [{% for name in names %}approx_count_distinct({{ name }}), {% endfor %}] as sizes,
        [{% for name in names %}cast(any_value({{ name }}) as varchar), {% endfor %}] as examples
    from (from baserate_log{{ " limit %d" % most if most }})
    group by rollup (day)
)

-- name: sample
select {% for role in roles %}cast({{ role }} as varchar), {% endfor %} from baserate_log limit {{ most }}

-- name: groups
select count(*) from {{ counted.table }}

-- name: values
select count(distinct {{ column }}), arg_max({{ column }}, strlen({{ column }}))
from {{ counted.table }}

-- name: cells
-- The most cells in a day. One cell may have come from several files.
select max(cells)
from (
    select count(*) as cells
    from (
        select distinct columns(lambda name: name in ('day', 'model', 'actual', 'predicted') or name like 'segment%')
        from {{ counted.table }}
        where grain = 'cells'
    )
    group by day
)
