{# Standard SQL. Every other dialect starts from these macros, and overrides those that it must.
   A macro reaches the others through `d`, so that it finds the overrides. #}

{# Without grouping sets, each grain is a GROUP BY of its own over one shared step. #}
{% set use_grouping_sets = false %}
{# What follows `as` in a CTE, to have it worked out once for all its readers, or anew for each. #}
{% set materialize_hint = "" %}
{% set inline_hint = "" %}
{# Whether a branch of a union is not run at all when a subquery shows its condition to be false. #}
{% set skips_idle_branches = false %}

{# Statements, one a line, to run once on a new connection, and at the start of each transaction. #}
{% macro on_connect(seconds) %}{% endmacro %}
{% macro on_begin(seconds) %}{% endmacro %}

{% macro name(text) %}"{{ text | replace('"', '""') }}"{% endmacro %}

{# Only for constants, and for SQL that is shown: a user's values are bound. #}
{% macro quoted(text) %}'{{ text | replace("'", "''") }}'{% endmacro %}

{% macro limit(rows) %}fetch first {{ rows }} rows only{% endmacro %}

{% macro nulls_first(value) %}{{ value }} nulls first{% endmacro %}

{% macro group_by(keys) %}group by {{ keys }}{% endmacro %}

{% set join_labels = "left join" %}

{# Ends a step whose columns later steps use many times, on engines that would work them out at each use. #}
{% set computed_once = "" %}

{# The same for a step whose expressions grow with the number of classes or tags. Merged into later steps, 500
   scores take MySQL over a minute on 200 rows. A limit that no log reaches prevents that. #}
{% macro long_computed_once() %}{{ d.computed_once or " " ~ d.limit(10 ** 18) }}{% endmacro %}

{# One part of such an expression, with about 50 columns at most. #}
{% macro apart(expression) %}({{ expression }}){% endmacro %}

{# A SELECT of these rows of whole numbers. SQLite takes at most 500 in one union. #}
{% macro constants(names, rows) %}
{% for some in rows | batch(100) %}
select * from (
{% for row in some %}
            select {% for name in names %}{{ row[loop.index0] }} as {{ name }}{{ ", " if not loop.last }}{% endfor %}{{ " union all" if not loop.last }}
{% endfor %}
        ) part_{{ loop.index }}{{ " union all " if not loop.last }}
{%- endfor %}
{% endmacro %}


{# Text and ids #}

{% macro text(value) %}cast({{ value }} as varchar(1000)){% endmacro %}

{# A column of JSON as the text that it holds, without quotes; or one of money as a decimal. #}
{% macro readable(column, type) %}{{ d.text(column) }}{% endmacro %}

{# An engine that refuses to compare text in two collations also defines `collation_of` and `collated`. #}
{% set has_strict_collations = false %}

{% macro joined(texts) %}{{ texts | join(" || ") }}{% endmacro %}

{# The value in a form that groups and sorts by its bytes. #}
{% macro exact(value) %}{{ value }}{% endmacro %}

{# A label or segment value, in a type that can be grouped. #}
{% macro plain(value, type) %}{{ d.text(value) if type in ("text", "other") else value }}{% endmacro %}

{# A list of tags, in a form that store/tags/syntax.py reads. #}
{% macro tag_list(value, type) %}{{ d.plain(value, type) }}{% endmacro %}

{# An id that is a number or a UUID. #}
{% macro native_id(value) %}{{ value }}{% endmacro %}

{# A text id in a form that joins exactly, and fast. #}
{% macro key(text) %}{{ d.exact(text) }}{% endmacro %}

{# The id 7.0 as 7. The standard has no portable way to say it. #}
{% macro without_zero_fraction(text) %}{{ text }}{% endmacro %}

{# A hash of a constant and a text, in hexadecimal: SHA-256 wherever there is one. The standard has none. #}
{% macro hash(salt, text) %}md5({{ d.quoted(salt) }} || {{ text }}){% endmacro %}

{% macro whole(number) %}cast({{ number }} as bigint){% endmacro %}


{# Paths #}

{# A JSON path in which each key is quoted, as in $."a"[0]. #}
{% macro json_path(steps) %}
${% for step in steps %}{{ "[%d]" % step if step is integer else '."%s"' % d.json_key(step) }}{% endfor %}
{% endmacro %}

{% macro json_key(key) %}{{ key | replace("\\", "\\\\") | replace('"', '\\"') }}{% endmacro %}

{# What the steps, keys and positions from 0, lead to in a value of the type "json", "text" or "other".
   It is text: a string without its quotes, and anything else as JSON. It is null for JSON's null, where there
   is nothing, and where text is not JSON. The standard takes no bound value for a path. #}
{% macro at_path(value, type, steps, bind) %}
{% set path = d.quoted("strict " ~ d.json_path(steps)) %}
coalesce(json_value({{ value }}, {{ path }}), json_query({{ value }}, {{ path }}))
{%- endmacro %}


{# Numbers #}

{% macro double(value) %}cast({{ value }} as double precision){% endmacro %}

{% macro single(value) %}cast({{ value }} as real){% endmacro %}

{# 1 or 0, and null for null. #}
{% macro flag(condition) %}case when {{ condition }} then 1 when not ({{ condition }}) then 0 end{% endmacro %}

{# Null above 1, where it has no use. PostgreSQL stops at a product that underflows. #}
{% macro square(score) %}
case when abs({{ score }}) < 1e-100 then 0 when abs({{ score }}) <= 1 then {{ score }} * {{ score }} end
{%- endmacro %}

{# The largest of two or more numbers, none of them null. #}
{% macro greatest(numbers) %}greatest({{ numbers | join(", ") }}){% endmacro %}

{% macro floor(number) %}floor({{ number }}){% endmacro %}

{# A double, or null where the text is no number. #}
{% macro parse_number(text) %}{{ d.double(text) }}{% endmacro %}

{# NaN fails this test on every engine, whether it sorts above all numbers or compares with none. #}
{% macro finite(number) %}case when abs({{ number }}) <= 1.7e308 then {{ number }} end{% endmacro %}

{% macro number(value, type) %}
{% if type == "boolean" %}
{{ d.double(d.flag(value)) }}
{%- elif type in ("integer", "decimal") %}
{{ d.double(value) }}
{%- elif type in ("single", "double") %}
{{ d.finite(d.double(value)) }}
{%- else %}
{{ d.finite(d.parse_number("trim(%s)" % d.text(value))) }}
{%- endif %}
{% endmacro %}


{# Whether a tag applies, as one of the digits in count/tags.py. #}
{% macro tag_digit(value, type) %}
{% if type == "boolean" %}
coalesce({{ d.flag(value) }}, {{ tags.EMPTY }})
{%- else %}
{{ d.number_digit(value) if type in ("integer", "decimal", "single", "double") else d.word_digit(value) }}
{%- endif %}
{% endmacro %}

{% macro number_digit(value) %}
case when {{ value }} = 0 then {{ tags.NO }} when {{ value }} = 1 then {{ tags.YES }}
    when abs({{ d.double(value) }}) <= 1.7e308 then {{ tags.UNUSABLE }} else {{ tags.EMPTY }} end
{%- endmacro %}

{% macro word_digit(value) %}
{% macro among(words) %}in ({% for word in words %}{{ d.quoted(word) }}{{ ", " if not loop.last }}{% endfor %}){% endmacro %}
{% set word = d.exact("lower(trim(coalesce(%s, '')))" % d.text(value)) %}
case when {{ d.exact(d.text(value)) }} = '0' then {{ tags.NO }}
    when {{ word }} {{ among(tags.NO_WORDS) }} then {{ tags.NO }}
    when {{ word }} {{ among(tags.YES_WORDS) }} then {{ tags.YES }}
    when {{ word }} {{ among(empty_values) }} then {{ tags.EMPTY }}
    else {{ tags.UNUSABLE }} end
{%- endmacro %}


{# Times. The first three turn bound ISO text into a value that a bare column can be compared with. #}

{% macro date(text) %}cast({{ text }} as date){% endmacro %}

{% macro timestamp(text) %}cast({{ text }} as timestamp){% endmacro %}

{% macro instant(text) %}cast({{ text }} as timestamp with time zone){% endmacro %}

{# An engine whose date columns can hold 2026-03-00 also defines `is_real_date`. #}
{% set has_impossible_dates = false %}

{% macro day_of(timestamp) %}cast({{ timestamp }} as date){% endmacro %}

{% macro days_between(first, last) %}{{ last }} - {{ first }}{% endmacro %}

{# Seconds since 1970, as a double. #}
{% macro epoch(instant) %}extract(epoch from {{ instant }}){% endmacro %}

{% macro days_after_1970(days) %}date '1970-01-01' + cast({{ days }} as integer){% endmacro %}

{# The epoch of ISO 8601 text, taken as UTC when it has no offset; null where the text is no time. #}
{% macro parse_time(text) %}{{ d.epoch(d.timestamp(text)) }}{% endmacro %}

{% macro has_offset(text) %}
{% set time = "substr(%s, 12)" % text %}
({{ time }} like '%Z' or {{ time }} like '%+%' or {{ time }} like '%-%')
{%- endmacro %}


{# For engines on which a bad cast stops the query: only text that matches is cast. #}

{% set number_pattern = "^[-+]?([0-9]{1,30}[.]?[0-9]{0,99}|[.][0-9]{1,99})([eE][-+]?[01]?[0-9]{1,2})?$" %}

{% set time_pattern =
    "^((19|2[0-2])[0-9]{2}-((0[1-9]|1[0-2])-(0[1-9]|1[0-9]|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)"
    ~ "|((19|2[0-2])(0[48]|[2468][048]|[13579][26])|2000)-02-29)"
    ~ "([ T]([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9]([.][0-9]{1,9})?)?(Z|[-+](0[0-9]|1[0-4])(:?[0-5][0-9])?)?)?$"
%}
