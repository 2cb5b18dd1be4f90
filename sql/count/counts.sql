-- One row per grouping, day, model, segment values, actual and predicted label, all as the log spells them.
{% include "count/steps.sql" %}


{% if plan.columns.scored %}

{% include "count/binned.sql" %}

{% endif %}
{% if "coarse_edge" in keys %}

{% include "count/coarse.sql" %}

{% endif %}

{% include "count/grouped.sql" %}
