-- The days that lack the rows or labels of a file which could not be read. They are provisional.
create or replace view kept.incomplete as
select distinct source, unnest(days) as day from kept.set_aside;

-- Each grain has a table. Its `named_` view applies `model_map`, and marks the provisional days. Its `clean_` view
-- also has class names in place of spellings: it leaves out rejected rows, and gives an unlabelled row a null
-- `actual`. It keeps the rows on which a model `abstained`, so most readers must leave those out.
-- One class or model may have several spellings, so sum before use.
{% set is_turned = "c.complement_edge is not null and predicted.side = 'negative'" %}
{% for grain in grains %}
create table if not exists kept.{{ grain.name }} (
{% for column, type in grain.columns.items() %}
    {{ column }} {{ type }}{{ "," if not loop.last }}
{% endfor %}
);

create or replace view kept.named_{{ grain.name }} as
select
    c.* replace (
{% for key in ("model",) + grain.model_keys %}
        coalesce({{ key }}s.model, c.{{ key }}) as {{ key }}{{ "," if not loop.last }}
{% endfor %}
    ),
    s.positive,
    coalesce(c.day > s.mature_through, false) or incomplete.day is not null as provisional
from kept.{{ grain.name }} c
join kept.sources s on s.source = c.source
{% for key in ("model",) + grain.model_keys %}
left join kept.model_names {{ key }}s on {{ key }}s.source = c.source and {{ key }}s.logged = c.{{ key }}
{% endfor %}
left join kept.incomplete on incomplete.source = c.source and incomplete.day = c.day;

create or replace view kept.clean_{{ grain.name }} as
select
    c.* replace (
        case when not (actual.once_mature and c.provisional) then actual.class end as actual
{% for key in ("predicted",) + grain.label_keys %}
        , {{ key }}.answer as {{ key }}
{% endfor %}
{% if "complement_edge" in grain.keys %}
        {# A confidence in the negative class is 1 minus the positive class's score. #}
        , case when {{ is_turned }} then c.complement_edge else c.edge end as edge
{% endif %}
{% if "complement_edge" in grain.keys and "score_sum" in grain.sums %}
        , case when {{ is_turned }} then c.weight - c.score_sum else c.score_sum end as score_sum
        , case when {{ is_turned }} then c.weight - 2 * c.score_sum + c.score_squares else c.score_squares end
            as score_squares
{% endif %}
    ),
{% if "score_sum" in grain.sums and "complement_edge" in grain.keys %}
    case when c.complement_edge is not null then c.edge end as confidence,
    {{ is_turned }} as is_turned,
{% endif %}
{% if "complement_edge" in grain.keys %}
    {# Among more than two classes, a confidence gives no score. #}
    c.complement_edge is null or coalesce(predicted.side in ('positive', 'negative'), false) as is_score,
{% endif %}
    coalesce('abstain' in (predicted.side{% for key in grain.label_keys %}, {{ key }}.side{% endfor %}), false) as abstained
from kept.named_{{ grain.name }} c
join kept.spellings actual on actual.source = c.source and actual.spelling = c.actual and not actual.refused
{% for key in ("predicted",) + grain.label_keys %}
join kept.spellings {{ key }}
    on {{ key }}.source = c.source and {{ key }}.spelling = c.{{ key }} and {{ key }}.answer is not null
{% endfor %}
{{ "where c.problem is null" if "problem" in grain.keys }};

{% include "store/corrected.sql" %}

{% endfor %}
-- What became of every row read: counted, unlabelled, duplicate, or the reason that it was rejected.
create or replace view kept.row_totals as
select
    c.source, c.day, c.model, c.target, c.n, c.uncosted,
    case
        when c.problem is not null then c.problem
        when p.answer_refused or a.refused then 'class'
        when p.answer is null then 'prediction'
        when a.class is null or (a.once_mature and c.provisional) then 'unlabelled'
        else 'counted'
    end as outcome,
    case when c.problem is null then case when p.answer_refused then c.predicted when a.refused then c.actual end end
        as refused
from kept.named_slices c
join kept.spellings a on a.source = c.source and a.spelling = c.actual
join kept.spellings p on p.source = c.source and p.spelling = c.predicted
where c.segment is null;
