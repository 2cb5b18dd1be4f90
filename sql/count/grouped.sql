{% set frequency = "frequency * " if plan.columns.count else "" %}
{% set weight = "weight * " if plan.is_weighted else "" %}
{% set costs = summed | select("in", ["fp_cost", "fn_cost"]) | list %}
{% set of_scores = {"score_sum": "score", "score_squares": d.square("score")} if "score" in summed or expanded else {} %}
{% set of_classes = ["log_losses", "in_top_k"][:2 if plan.tasks.top_k else 1] if plan.columns.class_scores else [] %}
{# A key that a grain lacks. A union may take two bare nulls for text, and then refuse the next grain's value. #}
{% macro nothing(key) %}
{% if key.endswith("edge") %}{{ d.double("null") }}
{%- elif key == "labelled_on" %}{{ d.date("null") }}
{%- elif key in ("target", "is_actual", "is_predicted") %}{{ d.whole("null") }}
{%- else %}null{% endif %}
{% endmacro %}
{% macro key_columns(own) %}
   {% for key in all_keys %} {{ key if key in own else nothing(key) ~ " as " ~ key }},{% endfor %}
{% endmacro %}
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
{% for name in of_scores | list + of_classes %}
    , {{ "sum(%s%s%s)" % (frequency, weight, of_scores.get(name, name)) if name in wanted else d.double("null") }} as {{ name }}
{% endfor %}
{% if log.from_files %}
{% for name, extreme in [("earliest", "min"), ("latest", "max")] %}
    , {{ d.text("%s(%s)" % (extreme, "id" if "id" in summed else "moment")) if "earliest" in wanted else "null" }} as {{ name }}
{% endfor %}
{% endif %}
{% endmacro %}
{% macro groups(name, grouping, rows) %}
select
    '{{ name }}' as grain,
{{ key_columns(grouping.keys) }}
{{ sums(grouping.sums) }}from {{ rows }}
{{ d.group_by(grouping.keys | join(", ")) }}
{%- endmacro %}
baserate_keyed as{{ d.materialize_hint if groupings | length > 1 }} (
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
{{ key_columns(keys) }}
{{ sums(["earliest"] + (["score_sum", "score_squares"] if "score" in summed else [])) }}from baserate_keyed
{{ d.group_by("grouping sets") }} (
{% for grouping in groupings.values() %}
    ({{ grouping.keys | join(", ") }}){{ "," if not loop.last }}
{% endfor %}
)
{% else %}
{% for name, grouping in groupings.items() %}
{{ groups(name, grouping, "baserate_keyed") }}
{{ "union all" if not loop.last }}
{% endfor %}
{% endif %}
{% for name, grouping in expanded.items() %}
union all
{{ groups(name, grouping, "baserate_target_keyed") }}
{% endfor %}
