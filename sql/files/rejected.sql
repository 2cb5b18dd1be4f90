-- The first rejected rows, each with its first fault, the value at fault and, for a tag, its column's role.
{% from "count/usable.sql" import is_unusable_weight, is_usable_count with context %}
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
        when frequency is null or not ({{ is_usable_count("frequency") }}) then ['count', frequency_text]
{% endif %}
{% if plan.columns.weight %}
        when {{ is_unusable_weight("weight") }} then ['weight', weight_text]
{% elif plan.labels_have_weights %}
        when label_id is not null and ({{ is_unusable_weight("label_weight") }})
            then ['weight', cast(label_weight as varchar)]
{% endif %}
{% for role in plan.roles if role.kind == "flag" %}
        when {{ d.tag_digit(role.name ~ "_text", "text") }} = {{ tags.UNUSABLE }} then ['tag', {{ role.name }}_text, {{ role.name | literal }}]
{% endfor %}
{% if plan.tasks.targets %}
        when contains(actual, '{{ tags.UNUSABLE }}') then ['tag', '(in its label)']
{% endif %}
{% for role in plan.roles if role.key == "columns.predicted" %}
{% set spelled = "cast(%s as varchar)" % role.name %}
        when trim(coalesce({{ spelled }}, '')) = '' and {{ lacks_answers | literal }} then ['prediction', {{ spelled }}]
        when {{ spelled }} in {{ bad_predicted | literal }} then [
            case when {{ spelled }} in {{ bad_actual | literal }} then 'class' else 'prediction' end,
            {{ spelled }}
        ]
{% else %}
{% set answers = plan.roles | selectattr("kind", "in", ["score", "flag"]) | rejectattr("name", "in", truths) | list %}
{# A row needs a score from each model, but from only one class or tag. #}
{% for some in ([answers] if plan.targets else answers | batch(1)) if lacks_answers %}
        when {% for role in some %}{{ " and " if not loop.first }}{{ role.name }} {{ "= " ~ tags.EMPTY if role.kind == "flag" else "is null" }}{% endfor +%}
            then ['prediction', {{ some[0].name }}_text]
{% endfor %}
{% endfor %}
        when cast(actual as varchar) in {{ bad_actual | literal }} then ['class', cast(actual as varchar)]
    end as fault
    from baserate_log
{% if labels %}
    left join baserate_labels on label_id = id
{% endif %}
)
select file, line, day, fault[1], coalesce(fault[2], ''), fault[3]
from judged
where fault is not null
order by file, line
limit {{ most }}
