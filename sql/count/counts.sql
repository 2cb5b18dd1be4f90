-- One row per grain, day, model, segment values, actual and predicted label, all as the log spells them.
with logged as (
    {{ log.sql }}
),
{% if labels %}

{% include "count/latest_labels.sql" %}

{% endif %}
{% if plan.has("id") %}

{% include "count/retried.sql" %}

{% endif %}

{% include "count/predictions.sql" %}

{% if plan.has("score_0") %}

{% include "count/binned.sql" %}

{% endif %}

{% include "count/grouped.sql" %}
