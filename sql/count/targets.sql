{% from "count/binned.sql" import binned with context %}
{% set numbers = plan.scored_targets | list %}
{% set singles = target_scores | select("in", log.single_scores) | list %}
{% set is_single = none if 0 < singles | length < numbers | length else singles | length > 0 %}
{% set facts = [] %}
{% for i in numbers %}
{% set _ = facts.append([i, tags.place(i), ("target_score_%d" % i in singles) | int]) %}
{% endfor %}
{# A binary search, so that 500 targets cost little more than 20. #}
{% macro own_score(among, is_long=false) %}
{% set half = among | length // 2 %}
{% if is_long and among | length <= 50 %}
{{ d.apart(own_score(among)) }}
{%- elif half %}
case when target < {{ among[half] }} then {{ own_score(among[:half], is_long) }} else {{ own_score(among[half:], is_long) }} end
{%- else %}
{{ d.double("target_score_%d" % among[0]) }}
{%- endif %}
{% endmacro %}
{% macro class_number(label) %}
case {{ d.exact(d.text(label)) }}
{%- for spelling, number in plan.plain_spellings.items() %} when {{ bind(spelling) }} then {{ number }}{% endfor %}
{{- " when null then 0" if not plan.plain_spellings }} end
{%- endmacro %}
{# How many of these classes outrank the row's target. As in scikit-learn, a tie goes to the class that is named last. #}
{% macro ahead(among) %}
{% for i in among %}
{{ " + " if not loop.first }}case when target_score_{{ i }} > score or (target_score_{{ i }} = score and target < {{ i }}) then 1 else 0 end
{%- endfor %}
{% endmacro %}
{% set same = (keys + summed) | reject("in", own_keys + ["actual", "predicted", "score", "id", "moment"]) | list %}
-- One row per prediction and target that has a score: a binary problem, that target against the rest.
baserate_paired as (
    select {{ same | join(", ") }}, target, is_single, {{ own_score(numbers, numbers | length > 50) }} as score,
{% if plan.tasks.targets %}
        {{ d.text("null") }} as actual, {{ d.whole("substr(actual, place, 1)") }} as is_actual,
        {{ d.text("null") }} as predicted, {{ d.whole("substr(predicted, place, 1)") }} as is_predicted
    from baserate_predictions
{% else %}
        actual, {{ d.flag("actual_number = target") }} as is_actual,
        predicted, {{ d.flag("predicted_number = target") }} as is_predicted,
        {{ target_scores | join(", ") }}
    from (
        select {{ (same + target_scores) | join(", ") }}, actual_number, predicted_number,
            case when actual_number is null then actual end as actual,
            case when predicted_number is null then predicted end as predicted
        from (
            select baserate_predictions.*,
                {{ class_number("actual") }} as actual_number,
                {{ "nullif(0, 0)" if plan.keeps_answers else class_number("predicted") }} as predicted_number
            from baserate_predictions{{ d.long_computed_once() }}
        ) numbered{{ d.computed_once }}
    ) plain
{% endif %}
    cross join (
        {{ d.constants(["target", "place", "is_single"], facts) }}
    ) numbers{{ d.computed_once }}
),

-- The same rows, without the other targets' scores.
baserate_targets as (
    select {{ same | join(", ") }}, actual, predicted,
{% if plan.columns.class_scores %}
{% set may_be_true = "is_actual = 1 or actual is not null" %}
        {# Clipped as scikit-learn clips a double. #}
        case when {{ may_be_true }} then -ln({{ d.greatest(["score", d.double("2.220446049250313e-16")]) }}) else 0 end as log_losses,
{% if plan.tasks.top_k %}
        case when {{ may_be_true }} then case when
{% for some in numbers | batch(30) %}
            {{ "+ " if not loop.first }}{{ d.apart(ahead(some)) }}
{% endfor %}
            < {{ plan.tasks.top_k }} then 1 else 0 end else 0 end as in_top_k,
{% endif %}
{% endif %}
        target, is_actual, is_predicted, is_single, score
    from baserate_paired
    where score is not null{{ d.long_computed_once() }}
),

{{ binned("baserate_target_bins", "baserate_targets", is_single) }}
baserate_target_keyed as (
    select
{% for name in same + ["actual", "predicted"] %}
        {{ d.exact(name) if name in text_keys else name }} as {{ name }},
{% endfor %}
{% if plan.columns.class_scores %}
        log_losses,{{ " in_top_k," if plan.tasks.top_k }}
{% endif %}
        target, is_actual, is_predicted, edge, score
    from baserate_target_bins
),
