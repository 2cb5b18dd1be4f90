-- One row per grouping, day, model, segment values, actual and predicted label, all as the log spells them.
{% from "count/binned.sql" import binned with context %}
{% include "count/steps.sql" %}


{% if plan.columns.scored %}

{% set is_single = none if log.single_scores and plan.columns.models else "score_0" in log.single_scores %}
{{ binned("baserate_binned", "baserate_predictions", is_single, plan.columns.confidence) }}
{% endif %}
{% if expanded %}

{% include "count/targets.sql" %}

{% endif %}
{% if "coarse_edge" in keys %}

{% include "count/coarse.sql" %}

{% endif %}

{% include "count/grouped.sql" %}
