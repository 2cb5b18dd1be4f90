{# From a column as a file holds it to a value that counting can trust. Each macro is one expression. #}

{% macro text(value, type) %}
{% if type == "BLOB" %}coalesce(try(decode({{ value }})), cast({{ value }} as varchar))
{% else %}cast({{ value }} as varchar){% endif %}
{% endmacro %}

{% macro trimmed(value) %}nullif(trim({{ value }}), ''){% endmacro %}

{% macro double(value) %}try_cast({{ value }} as double){% endmacro %}

{# DuckDB moves a cast of a bare column into its CSV reader, where even a try_cast stops at a bad value. #}
{% macro from_text(value, type) %}try_cast(coalesce({{ value }}, '') as {{ type }}){% endmacro %}

{% macro whole(value) %}{{ from_text(value, "hugeint") }}{% endmacro %}

{# DuckDB takes NaN for a number above all others. #}
{% macro finite(value) %}case when isfinite({{ value }}) then {{ value }} end{% endmacro %}

{% macro boolean(value) %}
coalesce(try_cast(trim({{ value }}) as boolean), try_cast({{ value }} as double) <> 0)
{% endmacro %}

{# A comparison such as `declined = 0` also holds for false. #}
{% macro number_or_boolean(number, value) %}
coalesce(nullif({{ number }}, 'nan'), cast(try_cast(trim({{ value }}) as boolean) as double))
{% endmacro %}

{% macro bare_number(value) %}
regexp_replace(translate({{ value }}, '−０１２３４５６７８９．', '-0123456789.'), {{ numbers.ORNAMENTS | literal }}, '', 'g')
{%- endmacro %}

{# The plain cast comes first wherever it cannot misread, so a clean file never meets the patterns. #}
{% macro spelled_number(value, mark) %}
{% set bare = bare_number(value) %}
{% set with_point = "replace(%s, ',', '')" % bare %}
{% set with_comma = "replace(replace(%s, '.', ''), ',', '.')" % bare %}
coalesce(
{% if mark == "," %}
    case when not contains({{ value }}, '.') then try_cast(replace({{ value }}, ',', '.') as double) end,
{% elif mark == "?" %}
    case when not contains({{ value }}, '.') then try_cast({{ value }} as double) end,
{% else %}
    try_cast({{ value }} as double),
{% endif %}
    try_cast(case
        when {{ value }} is null then null
        when regexp_full_match({{ bare }}, {{ numbers.DOUBTFUL | literal }}) then
{% if mark in (".", ",") %}
            {{ with_point if mark == "." else with_comma }}
{% else %}
            error({{ numbers.ALARM | literal }} || {{ value }})
{% endif %}
        when regexp_full_match({{ bare }}, {{ numbers.WITH_POINT | literal }}) then {{ with_point }}
        when regexp_full_match({{ bare }}, {{ numbers.WITH_COMMA | literal }}) then {{ with_comma }}
        else {{ bare }}
    end as double) / case when contains({{ value }}, '%') then 100 else 1 end
)
{% endmacro %}

{# 7.0 is 7, but 007 is not. A UUID is the same in either case. A word for "missing" is no id. #}
{% macro id(value) %}
{% set id = "trim(%s)" % value %}
case
    when strlen({{ id }}) <= 4 and lower({{ id }}) in ('', 'null', 'nan', 'na', 'n/a', 'none', '<na>', '\n') then null
    when strlen({{ id }}) = 36 and {{ id }} like '________-____-____-____-____________' then lower({{ id }})
    when suffix({{ id }}, '0') and contains({{ id }}, '.') then regexp_replace({{ id }}, '^(-?\d+)\.0+$', '\1')
    else {{ id }}
end
{% endmacro %}

{% macro float_id(value, type) %}
case
    when not isfinite({{ value }}) then null
    when {{ value }} = floor({{ value }}) then cast(try_cast({{ value }} as hugeint) as varchar)
    else cast({{ value }} as varchar)
end
{% endmacro %}

{% macro no_time() %}cast(null as timestamp){% endmacro %}

{# By way of the epoch, so that the session's time zone plays no part, and nothing is rounded up. #}
{% macro timestamp(value, type) %}
{% if type == "TIMESTAMP" %}{{ value }}
{% elif type.endswith("_NS") %}make_timestamp(epoch_ns({{ value }}) // 1000)
{% elif "ZONE" in type %}make_timestamp(epoch_us({{ value }}))
{% else %}try_cast({{ value }} as timestamp){% endif %}
{% endmacro %}

{% macro parsed_time(value, formats, has_nanoseconds, has_offset) %}
{% set type = "TIMESTAMP_NS" if has_nanoseconds else "TIMESTAMP WITH TIME ZONE" if has_offset else "TIMESTAMP" %}
{{ timestamp("try_strptime(%s, %s)" % (value, formats | literal), type) }}
{% endmacro %}

{% macro numbered_time(figure, is_serial) %}
case
{% if is_serial %}
    when {{ figure }} between 1 and 1e5
        then timestamp '1899-12-30' + to_seconds(cast(round({{ figure }} * 86400) as bigint))
{% endif %}
{% for digits, format in [(8, "%Y%m%d"), (12, "%Y%m%d%H%M"), (14, "%Y%m%d%H%M%S")] %}
    when {{ figure }} between 19e{{ digits - 2 }} and 23e{{ digits - 2 }}
        then try_strptime(cast(cast(floor({{ figure }}) as bigint) as varchar), '{{ format }}')
{% endfor %}
end
{% endmacro %}

{# From 1990 to 2100, in seconds, milliseconds, microseconds or nanoseconds. #}
{% macro epoch_time(figure) %}
make_timestamp(case
    when {{ figure }} between 631e6 and 4103e6 then cast({{ figure }} * 1000000 as bigint)
    when {{ figure }} between 631e9 and 4103e9 then cast({{ figure }} * 1000 as bigint)
    when {{ figure }} between 631e12 and 4103e12 then cast({{ figure }} as bigint)
    when {{ figure }} between 631e15 and 4103e15 then cast({{ figure }} as bigint) // 1000
end)
{% endmacro %}

{% macro shifted(moment, timezone, start, steps, to_local) %}
{% set zones = ["UTC", timezone] if to_local else [timezone, "UTC"] %}
case
    when {{ moment }} not between timestamp '{{ start }}' and timestamp '{{ steps[-1][0] }}'
        then timezone({{ zones[1] | literal }}, timezone({{ zones[0] | literal }}, {{ moment }}))
    else make_timestamp(epoch_us({{ moment }}) + case
{% for end, seconds in steps[:-1] %}
        when {{ moment }} < timestamp '{{ end }}' then {{ seconds * 1000000 }}
{% endfor %}
        when true then {{ steps[-1][1] * 1000000 }}
    end)
end
{% endmacro %}

{# Each file's own constant, by the file's place in its scan. #}
{% macro by_file(values) %}
{% if values | unique(case_sensitive=true) | list | length == 1 %}{{ values[0] | literal }}
{% else %}{{ values | literal }}[cast(file_index as bigint) + 1]{% endif %}
{% endmacro %}

{% macro folder_value(key) %}
nullif(url_decode(regexp_extract(filename, {{ (".*[/\\\\]%s=([^/\\\\]*)[/\\\\]" % key) | literal }}, 1)), '__HIVE_DEFAULT_PARTITION__')
{% endmacro %}

{% macro flag(condition) %}case when {{ condition }} then 1 else 0 end{% endmacro %}

{% macro iso_time(value) %}try_cast(trim({{ value }}) as timestamp){% endmacro %}

{# Later in a file, or in a later file. #}
{% macro position(file) %}cast({{ file }} as bigint) * 1000000000000 + row_number() over (){% endmacro %}

{# Outside these years a time is a placeholder, such as 0001-01-01 or 9999-12-31, or was misread. #}
{% macro plausible(moment) %}
case when {{ moment }} between timestamp '1900-01-02' and timestamp '2300-01-01' then {{ moment }} end
{% endmacro %}
