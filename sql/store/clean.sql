-- The kept counts with class names in place of spellings. Rejected rows are left out, and an unlabelled
-- row has a null `actual`. One class may have several spellings, so sum these before use.
{% for table in ("cells", "slices", "scores", "pairs", "ages") %}
create or replace view kept.clean_{{ table }} as
select
    c.* replace (
        case when not (a.once_settled and c.day > s.settled_through) then a.class end as actual,
        p.class as predicted
{% if table == "pairs" %}
        , r.class as rival
{% endif %}
    ),
    s.positive,
    coalesce(c.day > s.settled_through, false) as provisional
from kept.{{ table }} c
join kept.sources s on s.source = c.source
join kept.spellings a on a.source = c.source and a.spelling = c.actual and not a.refused
join kept.spellings p on p.source = c.source and p.spelling = c.predicted and p.class is not null
{% if table == "pairs" %}
join kept.spellings r on r.source = c.source and r.spelling = c.rival and r.class is not null
{% elif table == "slices" %}
where c.problem is null
{% endif %}
;

{% endfor %}
-- What became of every row read: counted, unlabelled, duplicate, or the reason that it was rejected.
create or replace view kept.fates as
select
    c.source, c.day, c.model, c.n, c.uncosted,
    case
        when c.problem is not null then c.problem
        when p.refused or a.refused then 'class'
        when p.class is null then 'prediction'
        when a.class is null or (a.once_settled and c.day > s.settled_through) then 'unlabelled'
        else 'counted'
    end as fate,
    case when c.problem is null then case when p.refused then c.predicted when a.refused then c.actual end end
        as refused
from kept.slices c
join kept.sources s on s.source = c.source
join kept.spellings a on a.source = c.source and a.spelling = c.actual
join kept.spellings p on p.source = c.source and p.spelling = c.predicted
where c.segment is null;
