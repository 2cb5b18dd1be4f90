{# How a row's prediction is read: from its column, or from its score and the threshold of its day. #}

{% macro reaches(i, threshold, role="score") %}
{% set score, edge = "%s_%d" % (role, i), d.double(bind(threshold)) %}
{{ d.flag("%s >= %s" % (score, d.single(edge) if score in log.single_scores else edge)) }}
{%- endmacro %}

{# What the caller makes of each day's threshold. #}
{% macro by_day() %}
{% if plan.past_thresholds %}
case
{% for last_day, threshold in plan.past_thresholds %}
            when day <= {{ d.date(bind(last_day.isoformat())) }} then {{ caller(threshold) }}
{% endfor %}
            else {{ caller(plan.threshold) }}
        end
{%- else %}
{{ caller(plan.threshold) }}
{%- endif %}
{% endmacro %}

{# A tag's digit. On the days before the config named it, it takes today's threshold. #}
{% macro tag_decision(i) %}
{% set name = plan.targets[i] %}
coalesce({% call(given) by_day() %}{{ reaches(i, given.get(name, plan.threshold[name]), "target_score") }}{% endcall %}, {{ tags.EMPTY }})
{%- endmacro %}

{# A model that a map leaves out gets no prediction, and the store's checks name it. #}
{% macro decided(i, threshold) %}
{% if threshold is not mapping %}
{{ reaches(i, threshold) }}
{%- elif plan.columns.model %}
case
{% for model, own in threshold.items() %}
            when {{ d.exact("trim(%s)" % d.text("model")) }} = {{ bind(model) }} then {{ reaches(i, own) }}
{% endfor %}
{% if threshold is not sameas plan.threshold %}
            else {{ decided(i, plan.threshold) }}
{% endif %}
        end
{%- else %}
{% set model = (plan.columns.models or [plan.name])[i] %}
{% if model in threshold %}{{ reaches(i, threshold[model]) }}
{%- elif threshold is not sameas plan.threshold %}{{ decided(i, plan.threshold) }}
{%- else %}nullif(0, 0){% endif %}
{%- endif %}
{% endmacro %}

{% macro prediction(i) %}
{% if plan.is_thresholded %}
{% call(threshold) by_day() %}{{ decided(i, threshold) }}{% endcall %}
{% else %}
{{ d.text("predicted_%d" % i) if plan.columns.models else "predicted_0" }}
{%- endif %}
{% endmacro %}

{# How many of the bands' edges the first model's score reaches. #}
{% macro band() %}
case
{% for edge in score_bands %}
{% set bound = d.double("%re0" % edge) %}
            when score_0 < {{ d.single(bound) if "score_0" in log.single_scores else bound }} then {{ loop.index0 }}
{% endfor %}
            when score_0 is not null then {{ score_bands | length }}
        end
{%- endmacro %}
