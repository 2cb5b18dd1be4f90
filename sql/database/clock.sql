{# One `part` of what is known about a time column. Conditions leave the column bare, so that indexes and
   partitions prune. #}
{% set column = clock.column %}
{% set seconds %}
{% if clock.form == "instant" %}
{{ d.epoch(column) }}
{%- elif clock.form == "epoch" %}
{{ d.double(column) }} / {{ clock.per_second }}e0
{%- elif clock.form == "text" %}
{{ d.parse_time(column) }}
{%- endif %}
{% endset %}

{% macro offset() %}
{% if spans | length == 1 %}
{{ spans[0][1] }}
{%- else %}
case
{%- for since, ahead in spans[:0:-1] %} when {{ seconds }} >= {{ since }} then {{ ahead }}{% endfor %} else {{ spans[0][1] }} end
{%- endif %}
{% endmacro %}

{% if part == "day" and clock.form == "date" %}
{{ column }}
{% elif part == "day" and clock.form == "timestamp" %}
{{ d.day_of(column) }}
{% elif part == "day" %}
{% set shift = offset() %}
{% if clock.form == "text" and shift != "0" %}
{# Text without an offset is local already. #}
{% set shift = "case when %s then %s else 0 end" % (d.has_offset(column), shift) %}
{% endif %}
{{ d.days_after_1970(d.floor("(%s + %s) / 86400e0" % (seconds, shift))) }}
{% elif part == "moment" %}
{{ seconds if clock.form == "text" else column }}
{% elif part == "within" %}
{{ column }} >= {{ start }} and {{ column }} < {{ end }}
{% elif part == "usable" %}
{{ column }} >= {{ start }} and {{ column }} < {{ end }}
{%- if clock.form == "text" %} and {{ seconds }} is not null{% endif %}
{% elif part == "unusable" %}
{{ column }} is null or {{ column }} < {{ start }} or {{ column }} >= {{ end }}
{%- if clock.form == "text" %} or {{ seconds }} is null{% endif %}
{% endif %}
