{% set frequency = "frequency * " if plan.columns.count else "" %}
{% set weight = "weight * " if plan.columns.weight else "" %}
{% set costs = summed | select("in", ["fp_cost", "fn_cost"]) | list %}
{# The figures of a group. A grain leaves out those that nobody reads from it. #}
{% macro sums(scores=true, earliest=true) %}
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
{% if "score" in summed and scores %}
    , sum({{ frequency }}{{ weight }}score) as score_sum
    , sum({{ frequency }}{{ weight }}{{ d.square("score") }}) as score_squares
{% elif "score" in summed %}
    , null as score_sum, null as score_squares
{% endif %}
{% if log.from_files %}
    , {{ ("min(%s)" % (d.text("id") if "id" in summed else "moment")) if earliest else "null" }} as earliest
{% endif %}
{% endmacro %}
baserate_keyed as{{ d.read_once if grains | length > 1 }} (
    select
{% for name in keys + summed %}
        {{ d.exact(name) if name in text_keys else name }} as {{ name }}{{ "," if not loop.last }}
{% endfor %}
    from {{ "baserate_binned" if "score" in summed else "baserate_predictions" }}
)

{% if d.use_grouping_sets and grains | length > 1 %}
select
    case
{% for grain, own in grains.items() if grain != "cells" %}
        when grouping({{ own[-1] }}) = 0 then '{{ grain }}'
{% endfor %}
        else 'cells'
    end as grain,
    {{ keys | join(", ") }},
{{ sums() }}from baserate_keyed
{{ d.group_by("grouping sets") }} (
{% for own in grains.values() %}
    ({{ own | join(", ") }}){{ "," if not loop.last }}
{% endfor %}
)
{% else %}
{% for grain, own in grains.items() %}
select
    '{{ grain }}' as grain,
   {% for key in keys %} {{ key if key in own else "null as " ~ key }},{% endfor +%}
{{ sums(scores=grain == "scores", earliest=grain in ("cells", "label_files")) }}from baserate_keyed
{{ d.group_by(own | join(", ")) }}
{{ "union all" if not loop.last }}
{% endfor %}
{% endif %}
