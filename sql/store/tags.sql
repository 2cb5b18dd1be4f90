-- From the counts of whole sets of tags to those of each tag. A tag is known here by its number, from 0.

-- name: stored
select distinct target from kept.slices where source = $source and target is not null order by target;

-- name: start
-- One row per list or pattern as it was counted. `whole` is how the store spells it.
create or replace temp table tag_sets (side varchar, text varchar, whole varchar, tags smallint[], blanks smallint[]);

-- name: texts
select text
from (
    select unnest([{{ "actual" if side == "actual" else "predicted, coalesce(rival, predicted)" }}]) as text, n
    from {{ counted.table }}
    where coalesce(grain, 'cells') = 'cells' and problem is distinct from 'malformed' and {{ counted.in_scope }}
)
group by text
order by sum(n) desc, text;

-- name: add_sets
insert into tag_sets select $side, text, whole, tags::smallint[], blanks::smallint[] from incoming;

-- name: read
-- The counted groups, each with its sets. The scores of tags come from the counting query already expanded.
create or replace temp view with_sets as
select c.* replace ({% for column, key in counted.plan.strata.items() if key.kind == "tags" %}
    (len(p.tags) > 0)::integer::varchar as {{ column }},{% endfor %} c.n as n),
{% for name, alias in [("actual", "a"), ("predicted", "p"), ("rival", "r")] %}
    {{ alias }}.whole as {{ name }}_whole, {{ alias }}.tags as {{ name }}_tags, {{ alias }}.blanks as {{ name }}_blanks,
{% endfor %}
from {{ counted.table }} c
left join tag_sets a on a.side = 'actual' and a.text is not distinct from c.actual
left join tag_sets p on p.side = 'predicted' and p.text is not distinct from c.predicted
left join tag_sets r on r.side = 'predicted' and r.text is not distinct from c.rival and c.grain = 'pairs'
where c.target is null and {{ counted.in_scope }};

-- name: sets
{% for name in ("actual", "predicted", "rival") %}{{ name }}_whole, {{ name }}_tags, {{ name }}_blanks{{ ", " if not loop.last }}{% endfor %}

-- name: whole_rows
create or replace temp table expanded as
select * exclude ({% include "store/tags.sql#sets" %}, {{ sums | join(", ") }}, earliest, latest) replace (
    case
        when actual_whole not in ({{ tagged | literal }}, {{ untagged | literal }}) then actual_whole
        when actual_blanks <> predicted_blanks then {{ partly_labelled | literal }}
        when actual_tags <> predicted_tags and actual_whole = predicted_whole then {{ other_tags | literal }}
        else actual_whole
    end as actual,
    predicted_whole as predicted,
    rival_whole as rival,
    null::varchar as target
),
{% for name in sums %}
    sum({{ name }}) as {{ name }},
{% endfor %}
from with_sets
where grain is distinct from 'label_files'
group by all;

-- name: most_cells
select coalesce(max(cells), 0)
from (
    select count(*) as cells
    from (select distinct columns(lambda name: name in ('day', 'model') or name like 'segment%') from expanded)
    group by day
);

-- name: each_tag
-- Most rows have few of the tags. So every row first counts as lacking each tag, and is then moved, for those
-- that it names, to where it belongs. The work grows with the tags that are logged, and not with all of them.
{% set labels = ("actual", "predicted", "rival") %}
{% set usable = "(%s, %s)" % (tagged | literal, untagged | literal) %}
{% macro summed(sign) %}{% for name in sums %}, sum({{ sign }}{{ name }}) as {{ name }}{% endfor %}{% endmacro %}
insert into expanded by name
with usable as (
    select * exclude (file, label_file, earliest, latest, target, id, score, draw) replace (
{% for name in labels %}
        case when {{ name }}_whole in {{ usable }} then {{ untagged | literal }} else {{ name }}_whole end as {{ name }},
{% endfor %}
    )
    from with_sets
    where grain <> 'label_files' and day is not null and problem is null
        and predicted_whole in {{ usable }} and (actual_whole in {{ usable }} or actual_whole = '')
        and coalesce(rival_whole in {{ usable }}, true)
),

lacking as (
    select * exclude ({% include "store/tags.sql#sets" %}, {{ sums | join(", ") }}){{ summed("") }} from usable group by all
),

named as materialized (
    select * exclude ({% include "store/tags.sql#sets" %}, {{ sums | join(", ") }}),
{% for name in labels %}
        case
            when list_contains({{ name }}_tags, number) then {{ tagged | literal }}
            when list_contains({{ name }}_blanks, number) then ''
            else {{ name }}
        end as own_{{ name }}{{ "," if not loop.last }}
{% endfor %}
        {{ summed("") }}
    from (
        select *, unnest(list_distinct(list_concat(
            actual_tags, actual_blanks, predicted_tags, predicted_blanks, rival_tags
        ))) as number
        from usable
    )
    group by all
),

moves as (
    select *, unnest(range(len($names::varchar[]))) as number, 1 as sign from lacking
    union all by name
    select * exclude (own_actual, own_predicted, own_rival), -1 as sign from named
    union all by name
    select * exclude (own_actual, own_predicted, own_rival)
        replace (own_actual as actual, own_predicted as predicted, own_rival as rival), 1 as sign
    from named
),

netted as (
    select * exclude (sign, {{ sums | join(", ") }}){{ summed("sign * ") }} from moves group by all
)

-- Subtracting weights can leave a residue under 0.
select * exclude (number) replace (
{% for name in ("weight", "weight_squares") %}
    case when {{ name }} < 0 then 0 else {{ name }} end as {{ name }},
{% endfor %}
), ($names::varchar[])[number + 1] as target
from netted
where n > 0;

insert into expanded by name
select * exclude (earliest, latest) replace (
    ($names::varchar[])[target + 1] as target,
{% for name in ("actual", "predicted") %}
    case is_{{ name }} when 1 then {{ tagged | literal }} when 0 then {{ untagged | literal }} end as {{ name }},
{% endfor %}
)
from {{ counted.table }}
where target is not null;

-- name: unanswered
select target, sum(n)::bigint from expanded
where grain = 'cells' and target is not null and predicted = '' and actual <> ''
group by target
order by 2 desc, 1;

-- name: backfill
{% for grain in grains %}
{% set answers = ("predicted",) + grain.label_keys %}
insert into kept.{{ grain.name }} by name
select * exclude (target), unnest($names::varchar[]) as target
from (
    select * exclude ({{ grain.sums | join(", ") }}) replace (
        case when actual in ('', $missing) then actual else $untagged end as actual,
{% for name in answers %}
        $untagged as {{ name }},
{% endfor %}
    ){% for name in grain.sums %}, sum({{ name }}) as {{ name }}{% endfor +%}
    from kept.{{ grain.name }}
    where source = $source and target is null{{ " and problem is null" if "problem" in grain.keys }}
        and actual in ('', $missing, $tagged, $untagged, $other_tags)
{% for name in answers %}
        and {{ name }} in ($tagged, $untagged)
{% endfor %}
    group by all
);
{% endfor %}

-- name: drop_vanished
create or replace temp table vanished as
select target from kept.slices where source = $source and target is not null and segment is null
group by target
having not bool_or($tagged in (actual, predicted));
{% for table in grains | list + ["daily_metrics", "daily_estimates"] %}
delete from kept.{{ table }} where source = $source and target in (from vanished);
{% endfor %}
