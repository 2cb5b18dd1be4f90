{# SQLite 3.35 and later. It has no date types: a day is ISO text, and each value has a type of its own. #}

{% macro limit(rows) %}limit {{ rows }}{% endmacro %}

{% set computed_once = " limit -1 offset 0" %}

{% macro text(value) %}cast({{ value }} as text){% endmacro %}

{% macro exact(value) %}{{ value }} collate binary{% endmacro %}

{% macro plain(value, type) %}{{ value }}{% endmacro %}

{# SQLite would give true as 1, and round a fraction on its way to text. #}
{% macro at_path(value, type, steps, bind) %}
{% set arguments = "%s, %s" % (d.text(value), bind(d.json_path(steps))) %}
case when json_valid({{ d.text(value) }}) then case json_type({{ arguments }})
    when 'true' then 'true'
    when 'false' then 'false'
    when 'real' then json_extract({{ arguments }})
    else {{ d.text("json_extract(%s)" % arguments) }}
end end
{%- endmacro %}

{# A column of numbers holds empty text where an imported file had a blank. #}
{% macro native_id(value) %}nullif({{ value }}, ''){% endmacro %}

{% macro without_zero_fraction(text) %}
case when rtrim({{ text }}, '0') glob '*[0-9].' and ltrim(rtrim({{ text }}, '0'), '-0123456789') = '.'
    then rtrim(rtrim({{ text }}, '0'), '.') else {{ text }} end
{%- endmacro %}

{# The connection adds this function. #}
{% macro hash(salt, text) %}sha256(cast({{ d.quoted(salt) }} || {{ text }} as blob)){% endmacro %}

{% macro double(value) %}cast({{ value }} as real){% endmacro %}

{% macro greatest(numbers) %}max({{ numbers | join(", ") }}){% endmacro %}

{% macro flag(condition) %}({{ condition }}){% endmacro %}

{# SQLAlchemy replaces floor with a Python function, which is slow and fails on null. #}
{% macro floor(number) %}(0 - ceil(0 - ({{ number }}))){% endmacro %}

{# The comparison converts text only if all of it is a number. A bare cast would read any other text as 0. #}
{% macro number(value, type) %}
case when {{ d.double(value) }} = {{ value }} then {{ d.finite(d.double(value)) }} end
{%- endmacro %}

{# A column of numbers may hold words too, and empty text where an imported file had a blank. #}
{% macro tag_digit(value, type) %}
case when typeof({{ value }}) = 'text' then {{ d.word_digit(value) }} else {{ d.number_digit(value) }} end
{%- endmacro %}

{% macro date(text) %}{{ text }}{% endmacro %}

{% macro days_between(first, last) %}julianday({{ last }}) - julianday({{ first }}){% endmacro %}

{% macro days_after_1970(days) %}date(2440587.5 + {{ days }}){% endmacro %}

{# SQLite lets 30 February through, and rounds 23:59:59.9999 into the next day, so the date is checked and
   the fraction is added apart. It reads an offset only as +01:00, so +01 and +0100 are rewritten. #}
{% macro parse_time(text) %}
{% set full %}
case
        when substr({{ text }}, 17) glob '*[-+][0-9][0-9]' then {{ text }} || ':00'
        when substr({{ text }}, 17) glob '*[-+][0-9][0-9][0-9][0-9]'
            then substr({{ text }}, 1, length({{ text }}) - 2) || ':' || substr({{ text }}, -2)
        else {{ text }}
    end
{%- endset %}
case when date(substr({{ text }}, 1, 10), '+0 days') = substr({{ text }}, 1, 10) then
    strftime('%s', substr({{ full }}, 1, 19) || ltrim(substr({{ full }}, 20), '.0123456789'))
        + case when substr({{ text }}, 20, 1) = '.' then cast(substr({{ text }}, 20, 7) as real) else 0 end
end
{%- endmacro %}
