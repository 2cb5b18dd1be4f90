{# The steps up to baserate_predictions. The prefix keeps a step from hiding a table of the user's, which may
   well be called predictions. #}
{% set is_answered_here = plan.targets and not plan.columns.predicted %}
{# The targets' scores are counted far more slowly than the rows. A step that both shared would keep its rows
   in memory until the slower had read them, so each works it out for itself. #}
{% set cte_hint = d.inline_hint if plan.scored_targets else "" %}
{# To see whether any id repeats reads the log twice, which a table can afford and a user's query may not. #}
{% set checks_repeats = d.skips_idle_branches and plan.columns.id and plan.log.table and not is_answered_here %}
with baserate_{{ "logged" if is_answered_here else "log" }} as{{ " not materialized" if checks_repeats else cte_hint }} (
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
