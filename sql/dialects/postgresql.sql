{# PostgreSQL 12 and later. #}

{% set has_grouping_sets = true %}

{# `local` ends with the transaction, so nothing leaks through a connection pooler. Compiling the score
   ladder to machine code takes longer than it saves. #}
{% macro on_begin(seconds) %}
set transaction read only
set local statement_timeout = {{ seconds * 1000 }}
set local jit = off
{% endmacro %}

{# The collation undoes citext and case-blind collations, and sorts fastest. #}
{% macro text(value) %}(cast({{ value }} as text) collate "C"){% endmacro %}

{% macro without_zero_fraction(text) %}regexp_replace({{ text }}, '^(-?[0-9]+)[.]0+$', '\1'){% endmacro %}

{% macro flag(condition) %}cast({{ condition }} as integer){% endmacro %}

{% macro parse_number(text) %}
case when {{ text }} ~ '{{ d.number_pattern }}' then {{ d.double(text) }} end
{%- endmacro %}

{# `extract` returns a numeric, which is several times slower. #}
{% macro epoch(instant) %}date_part('epoch', {{ instant }}){% endmacro %}

{% macro parse_time(text) %}
case when {{ text }} ~ '{{ d.time_pattern }}' then
    case when {{ d.has_offset(text) }} then {{ d.epoch(d.instant(text)) }} else {{ d.epoch(d.timestamp(text)) }} end
end
{%- endmacro %}
