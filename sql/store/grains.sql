-- Each grain has a table, and a view of it with class names in place of spellings. The view leaves out rejected
-- rows, and gives an unlabelled row a null `actual`. One class may have several spellings, so sum before use.
{% for grain in grains %}
create table if not exists kept.{{ grain.name }} (
{% for column, type in grain.columns.items() %}
    {{ column }} {{ type }}{{ "," if not loop.last }}
{% endfor %}
);

create or replace view kept.clean_{{ grain.name }} as
select
    c.* replace (
        case when not (actual.once_mature and c.day > s.mature_through) then actual.class end as actual
{% for key in ("predicted",) + grain.label_keys %}
        , {{ key }}.class as {{ key }}
{% endfor %}
    ),
    s.positive,
    coalesce(c.day > s.mature_through, false) as provisional
from kept.{{ grain.name }} c
join kept.sources s on s.source = c.source
join kept.spellings actual on actual.source = c.source and actual.spelling = c.actual and not actual.refused
{% for key in ("predicted",) + grain.label_keys %}
join kept.spellings {{ key }}
    on {{ key }}.source = c.source and {{ key }}.spelling = c.{{ key }} and {{ key }}.class is not null
{% endfor %}
{{ "where c.problem is null" if "problem" in grain.keys }};

{% include "store/corrected.sql" %}

{% endfor %}
-- What became of every row read: counted, unlabelled, duplicate, or the reason that it was rejected.
create or replace view kept.row_totals as
select
    c.source, c.day, c.model, c.n, c.uncosted,
    case
        when c.problem is not null then c.problem
        when p.refused or a.refused then 'class'
        when p.class is null then 'prediction'
        when a.class is null or (a.once_mature and c.day > s.mature_through) then 'unlabelled'
        else 'counted'
    end as outcome,
    case when c.problem is null then case when p.refused then c.predicted when a.refused then c.actual end end
        as refused
from kept.slices c
join kept.sources s on s.source = c.source
join kept.spellings a on a.source = c.source and a.spelling = c.actual
join kept.spellings p on p.source = c.source and p.spelling = c.predicted
where c.segment is null;
