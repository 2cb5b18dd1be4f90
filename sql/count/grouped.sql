{% set frequency = "frequency * " if plan.columns.count else "" %}
{% set weight = "weight * " if plan.is_weighted else "" %}
{% set costs = summed | select("in", ["fp_cost", "fn_cost"]) | list %}
{# A key that a grain lacks. A union may take two bare nulls for text, and then refuse the next grain's value. #}
{% macro nothing(key) %}
{{ d.double("null") if key.endswith("edge") else d.date("null") if key == "labelled_on" else "null" }}
{%- endmacro %}
{# The sums of a group. The costly ones are null unless they are `wanted`. #}
{% macro sums(wanted) %}
    {{ "sum(frequency)" if frequency else "count(*)" }} as n
{% if weight %}
    , sum({{ frequency }}weight) as weight
    , sum({{ frequency }}weight * weight) as weight_squares
{% endif %}
{% for cost in costs %}
    , sum({{ weight }}{{ cost }}) as {{ cost }}
{% endfor %}
{% if costs %}
    , sum({{ frequency }}case when {{ costs | join(" is null or ") }} is null then 1 else 0 end) as uncosted
{% endif %}
{% if "score" in summed and "score_sum" in wanted %}
    , sum({{ frequency }}{{ weight }}score) as score_sum
    , sum({{ frequency }}{{ weight }}{{ d.square("score") }}) as score_squares
{% elif "score" in summed %}
    , null as score_sum, null as score_squares
{% endif %}
{% if log.from_files %}
{% for name, extreme in [("earliest", "min"), ("latest", "max")] %}
    , {{ d.text("%s(%s)" % (extreme, "id" if "id" in summed else "moment")) if "earliest" in wanted else "null" }} as {{ name }}
{% endfor %}
{% endif %}
{% endmacro %}
baserate_keyed as{{ d.read_once if groupings | length > 1 }} (
    select
{% for name in keys + summed %}
        {{ d.exact(name) if name in text_keys else name }} as {{ name }}{{ "," if not loop.last }}
{% endfor %}
    from baserate_{{ "coarse" if "coarse_edge" in keys else "binned" if "score" in summed else "predictions" }}
)

{% if d.use_grouping_sets and groupings | length > 1 %}
select
    case
{% for name, grouping in groupings.items() if name != "cells" %}
        when{% for key in own_keys %}{{ " and" if not loop.first }} grouping({{ key }}) = {{ 0 if key in grouping.keys else 1 }}{% endfor +%}
            then '{{ name }}'
{% endfor %}
        else 'cells'
    end as grain,
    {{ keys | join(", ") }},
{{ sums(["score_sum", "earliest"]) }}from baserate_keyed
{{ d.group_by("grouping sets") }} (
{% for grouping in groupings.values() %}
    ({{ grouping.keys | join(", ") }}){{ "," if not loop.last }}
{% endfor %}
)
{% else %}
{% for name, grouping in groupings.items() %}
select
    '{{ name }}' as grain,
   {% for key in keys %} {{ key if key in grouping.keys else nothing(key) ~ " as " ~ key }},{% endfor +%}
{{ sums(grouping.sums) }}from baserate_keyed
{{ d.group_by(grouping.keys | join(", ")) }}
{{ "union all" if not loop.last }}
{% endfor %}
{% endif %}
