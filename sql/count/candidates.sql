-- The rows that could be labelled next: a few of each day, model, stratum, actual and predicted label.
{% include "count/steps.sql" %}


-- A hash of the id puts the rows in a random order, which is the same each time and on every engine.
baserate_drawn as (
    select
{% for name in keys %}
        {{ d.exact(name) if name in text_keys else name }} as {{ name }},
{% endfor %}
        {{ "score, " if plan.columns.scored }}{{ shown_id }} as id,
        substr({{ d.hash("baserate", shown_id) }}, 1, 16) as draw,
        count(*) over (partition by day, id) as n
    from baserate_predictions
    where problem is null and id is not null
{% if plan.columns.models %}
        and {{ d.exact("model") }} = {{ bind(plan.columns.models[0]) }}
{% endif %}
),

baserate_ranked as (
    select baserate_drawn.*, row_number() over (partition by {{ keys | join(", ") }} order by draw) as place
    from baserate_drawn
)

select {{ keys | join(", ") }}, {{ "score, " if plan.columns.scored }}id, draw, n
from baserate_ranked
where place <= case
{% for day, rows in most.items() %}
    when day = {{ d.date(bind(day.isoformat())) }} then {{ rows }}
{% endfor %}
    else 0
end
