{# The steps up to baserate_predictions. The prefix keeps a step from hiding a table of the user's, which may
   well be called predictions. #}
{% set is_answered_here = plan.targets and not plan.columns.predicted %}
{# Each target's scores are counted far more slowly than the rows, which would pile up in memory meanwhile. #}
{% set unshared = d.read_again if plan.scored_targets else "" %}
with baserate_{{ "logged" if is_answered_here else "log" }} as{{ unshared }} (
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
