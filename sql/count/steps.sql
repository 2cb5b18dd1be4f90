{# The steps up to baserate_predictions. The prefix keeps a step from hiding a table of the user's, which may
   well be called predictions. #}
{% set is_answered_here = plan.targets and not plan.columns.predicted %}
with baserate_{{ "logged" if is_answered_here else "log" }} as (
    {{ log.sql }}
),
{% if is_answered_here %}

{% include "count/answers.sql" %}

{% endif %}
{% if labels %}

{% include "count/latest_labels.sql" %}

{% endif %}
{% if plan.columns.id %}

{% include "count/retried.sql" %}

{% endif %}

{% include "count/predictions.sql" %}
