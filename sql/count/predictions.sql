{% from "count/decisions.sql" import band, prediction with context %}
{% from "count/usable.sql" import is_unusable_weight, is_usable_count with context %}
{% set models = plan.columns.models %}
{% macro by_model() %}
case model_number{% for _ in models %} when {{ loop.index0 }} then {{ caller(loop.index0) }}{% endfor %} end
{%- endmacro %}
{% set is_whole = is_usable_count("frequency") %}
{% set weight = "case when label_id is null then 1 else label_weight end" if plan.labels_have_weights else "weight" %}
-- One row per prediction of one model.
baserate_predictions as{{ cte_hint }} (
    select
{% if models %}
        {%+ call(i) by_model() %}{{ bind(models[i]) }}{% endcall %} as model,
        {%+ call(i) by_model() %}{{ prediction(i) }}{% endcall %} as predicted,
        {{ prediction(0) }} as rival,
{% else %}
        {{ prediction(0) }} as predicted,
{% endif %}
{% if plan.columns.scored and models %}
        {%+ call(i) by_model() %}{{ d.double("score_%d" % i) }}{% endcall %} as score,
        {%+ call(i) by_model() %}{{ ("score_%d" % i in log.single_scores) | int }}{% endcall %} as is_single,
{% elif plan.columns.scored %}
        {{ d.double("score_0") }} as score,
{% endif %}
{% for column, key in plan.strata.items() if key.kind == "tags" %}
        {# A list's tags are told apart only once it is counted. #}
        {{ d.flag("predicted_0 like '%" ~ tags.YES ~ "%'") if plan.targets else "0" }} as {{ column }},
{% endfor %}
{% for column, key in plan.strata.items() if key.kind != "tags" %}
        {{ band() if key.kind == "band" else prediction(0) if key.kind == "rival" else key.role }} as {{ column }},
{% endfor %}
{% if plan.labels_have_weights %}
        {{ weight }} as weight,
{% endif %}
{% if "problem" in keys %}
        case
{% if plan.columns.count %}
            when frequency is null or not ({{ is_whole }}) then 'count'
{% endif %}
{% if plan.is_weighted %}
            when {{ is_unusable_weight(weight) }} then 'weight'
{% endif %}
{% if plan.tasks.targets %}
            when actual like '%{{ tags.UNUSABLE }}%' or predicted_0 like '%{{ tags.UNUSABLE }}%' then 'tag'
{% endif %}
{% if plan.columns.id %}
            when id is not null and {{ d.days_between("day", "retried_on") }} <= {{ plan.retry_days }}
                then 'duplicate'
{% endif %}
        end as problem,
{% endif %}
{% if plan.columns.count %}
        case when {{ is_whole }} then frequency else 1 end as frequency,
{% endif %}
        {{ carried | join(", ") }}
    from {{ "baserate_retried" if plan.columns.id else "baserate_log" }}
{% if labels %}
    {{ d.join_labels }} baserate_labels on label_id = id
{% endif %}
{% if models %}
    cross join (
{% for _ in models %}
        select {{ loop.index0 }} as model_number{{ " union all" if not loop.last }}
{% endfor %}
    ) numbers
{% endif %}
{% if plan.columns.scored and d.computed_once %}
   {{ d.computed_once }}
{% endif %}
),
