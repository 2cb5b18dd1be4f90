{# The steps up to baserate_predictions. The prefix keeps a step from hiding a table of the user's, which may
   well be called predictions. #}
with baserate_log as (
    {{ log.sql }}
),
{% if labels %}

{% include "count/latest_labels.sql" %}

{% endif %}
{% if plan.columns.id %}

{% include "count/retried.sql" %}

{% endif %}

{% include "count/predictions.sql" %}
