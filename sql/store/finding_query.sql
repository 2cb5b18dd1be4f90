-- A finding's query, which people read and run. It uses only public views, and binds no parameter.
-- `s` is a `Selection`. `filters` has the values to keep of each column, and `keys` the columns that vary.

-- name: where
{% macro among(column, values) %}
{% set named = values | reject("none") | map("shown_text") | list %}
{% set test = "%s = %s" % (column, named[0]) if named | length == 1 else "%s in (%s)" % (column, named | join(", ")) %}
{% if none not in values %}{{ test }}
{%- elif named %}({{ test }} or {{ column }} is null)
{%- else %}{{ column }} is null{% endif %}
{% endmacro %}
{% set class = s.classes | map("shown_text") | join(", ") %}
from {{ view }}
{% if s.days.first == s.days.last %}
where day = '{{ s.days.last }}'
{% else %}
where day between '{{ s.days.first }}' and '{{ s.days.last }}'
{% endif %}
{% if s.days.left_out %}
  and day not in ({{ s.days.left_out | sort | map("string") | map("literal") | join(", ") }})
{% endif %}
{% for column, values in filters.items() if values %}
  and {{ among(column, values) }}
{% endfor %}
{% if s.outcome == "wrong" %}
  and predicted <> actual
{% elif s.outcome == "missed" %}
  and actual = {{ class }} and predicted <> actual
{% elif s.outcome == "false_alarm" %}
  and predicted = {{ class }} and predicted <> actual
{% elif s.outcome == "either_error" %}
  and {{ class }} in (actual, predicted) and predicted <> actual
{% elif s.outcome == "answered" %}
  and {{ among("predicted", s.classes) }} and actual is not null
{% elif s.outcome == "answered_otherwise" %}
  and predicted not in ({{ class }}) and actual is not null
{% elif s.outcome == "abstained" %}
  and actual = {{ class }} and predicted = {{ no_answer | shown_text }}
{% endif %}
{% if leaves_out_abstentions %}
  and predicted <> {{ no_answer | shown_text }}
{% endif %}
{% if s.label_age is not none %}
  and label_age <= {{ s.label_age }}
{% endif %}

-- name: summed
{# The end of a query that sums. A shell runs a statement at its semicolon, so the notes come before that. #}
{% include "store/finding_query.sql#where" %}

group by all
{% for note in notes %}
-- {{ note }}
{% endfor %}
order by all;

-- name: rows
select *
{% include "store/finding_query.sql#where" %}

{% for note in notes %}
-- {{ note }}
{% endfor %}
order by day;

-- name: total
select coalesce(sum(n), 0)::bigint
{% include "store/finding_query.sql#where" %}

-- name: counts
select day, {{ keys }}actual, predicted, sum(n) as n{{ ", sum(weight) as weight" if weighted }}
{% include "store/finding_query.sql#summed" %}

-- name: prevalence
{% set size = "weight" if weighted else "n" %}
select day, {{ keys }}sum({{ size }}) as {{ size }},
  coalesce(sum({{ size }}) filter (actual = {{ s.classes[0] | shown_text }}), 0) as cases
{% include "store/finding_query.sql#summed" %}

-- name: traffic
select day, {{ keys }}sum(n) as n{{ "," if s.classes }}
{% for class in s.classes %}
  coalesce(sum(n) filter (predicted = {{ class | shown_text }}), 0) as {{ "abstained" if class == no_answer else "flagged" }}
{% endfor %}
{% include "store/finding_query.sql#summed" %}

-- name: labels
select day, sum(n) as n, sum(labelled) as labelled
{% include "store/finding_query.sql#summed" %}

-- name: coverage
select {{ keys }}predicted, sum(n) as n, sum(labelled) as labelled
{% include "store/finding_query.sql#summed" %}

-- name: thresholds
select {{ keys }}threshold, sum(tp) as tp, sum(fp) as fp, sum(fn) as fn, sum(tn) as tn
{% include "store/finding_query.sql#summed" %}

-- name: restatements
select day, model, n_before, n_after
from restatements
where source = {{ source | shown_text }} and date = '{{ s.days.last }}'
order by run, day, model;

-- name: keywords
select keyword_name from duckdb_keywords() where keyword_category <> 'unreserved';

-- name: columns
select * from {{ view }} limit 0;
