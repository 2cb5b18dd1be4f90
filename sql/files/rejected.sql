-- The first rejected rows, each with its first fault and the value at fault.
with baserate_log as (
    {{ log }}
),
{% if labels %}
{% include "count/latest_labels.sql" %}

{% endif %}
judged as (
    select file, line, day, case
{% if plan.columns.time %}
        when day is null then ['time', time_text]
{% endif %}
{% if plan.columns.count %}
        when frequency is null or not (frequency between 0 and 1e15 and frequency = floor(frequency)) then ['count', frequency_text]
{% endif %}
{% if plan.columns.weight %}
        when weight is null or weight not between 0 and 1e15 then ['weight', weight_text]
{% elif plan.labels_have_weights %}
        when label_id is not null and coalesce(label_weight, -1) not between 0 and 1e15
            then ['weight', cast(label_weight as varchar)]
{% endif %}
{% for role in plan.roles if role.key == "columns.predicted" %}
{% set spelled = "cast(%s as varchar)" % role.name %}
        when lower(trim(coalesce({{ spelled }}, ''))) = '' then ['prediction', {{ spelled }}]
        when {{ spelled }} in {{ bad_predicted | literal }} then [
            case when {{ spelled }} in {{ bad_actual | literal }} then 'class' else 'prediction' end,
            {{ spelled }}
        ]
{% else %}
{% for role in plan.roles if role.kind == "score" %}
        when {{ role.name }} is null then ['prediction', {{ role.name }}_text]
{% endfor %}
{% endfor %}
        when cast(actual as varchar) in {{ bad_actual | literal }} then ['class', cast(actual as varchar)]
    end as fault
    from baserate_log
{% if labels %}
    left join baserate_labels on label_id = id
{% endif %}
)
select file, line, day, fault[1], coalesce(fault[2], '')
from judged
where fault is not null
order by file, line
limit {{ most }}
