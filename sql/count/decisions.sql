{# How a row's prediction is read: from its column, or from its score and the threshold of its day. #}

{% macro reaches(i, threshold) %}
{% set edge = d.double(bind(threshold)) %}
{{ d.flag("score_%d >= %s" % (i, d.single(edge) if "score_%d" % i in log.single_scores else edge)) }}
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
{% if plan.threshold is none %}
{{ d.text("predicted_%d" % i) if plan.columns.models else "predicted_0" }}
{%- elif plan.past_thresholds %}
case
{% for last_day, threshold in plan.past_thresholds %}
            when day <= {{ d.date(bind(last_day.isoformat())) }} then {{ decided(i, threshold) }}
{% endfor %}
            else {{ decided(i, plan.threshold) }}
        end
{%- else %}
{{ decided(i, plan.threshold) }}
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
