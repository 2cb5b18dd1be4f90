{# From a column as a file holds it to a value that counting can trust. Each macro is one expression. #}

{% macro text(value, type) %}
{% if type == "BLOB" %}coalesce(try(decode({{ value }})), cast({{ value }} as varchar))
{% else %}cast({{ value }} as varchar){% endif %}
{% endmacro %}

{# A list's own text leaves the tags None and nan without quotes, so they would be read as nulls. #}
{% macro tag_list(value) %}cast(to_json({{ value }}) as varchar){% endmacro %}

{% macro trimmed(value) %}nullif(trim({{ value }}), ''){% endmacro %}
{% macro normalised(value) %}nfc_normalize({{ trimmed(value) }}){% endmacro %}

{% macro double(value) %}try_cast({{ value }} as double){% endmacro %}

{# DuckDB moves a cast of a bare column into its CSV reader, where even a try_cast stops at a bad value. #}
{% macro from_text(value, type) %}try_cast(coalesce({{ value }}, '') as {{ type }}){% endmacro %}

{% macro whole(value) %}{{ from_text(value, "hugeint") }}{% endmacro %}

{% macro truncated(number) %}try_cast(trunc({{ number }}) as bigint){% endmacro %}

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
regexp_replace(translate({{ value }}, '−０１２３４５６７８９．', '-0123456789.'), {{ decimals.DECORATIONS | literal }}, '', 'g')
{%- endmacro %}

{# The plain cast comes first wherever it cannot misread, so the patterns never run on a clean file.
   An ambiguous number stops the query while the decimal mark is unknown. #}
{% macro parsed_number(value, mark) %}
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
        when regexp_full_match({{ bare }}, {{ decimals.AMBIGUOUS | literal }}) then
{% if mark in (".", ",") %}
            {{ with_point if mark == "." else with_comma }}
{% else %}
            error('ambiguous number: ' || {{ value }})
{% endif %}
        when regexp_full_match({{ bare }}, {{ decimals.WITH_POINT | literal }}) then {{ with_point }}
        when regexp_full_match({{ bare }}, {{ decimals.WITH_COMMA | literal }}) then {{ with_comma }}
        else {{ bare }}
    end as double) / case when contains({{ value }}, '%') then 100 else 1 end
)
{% endmacro %}

{# 7.0 is 7, but 007 is not. A UUID is the same in either case. A word for "missing" is no id. #}
{% macro id(value) %}
{% set id = "trim(%s)" % value %}
case
    when strlen({{ id }}) <= {{ definitions.EMPTY_VALUES | map("length") | max }}
        and lower({{ id }}) in ({{ definitions.EMPTY_VALUES | map("literal") | join(", ") }}) then null
    when strlen({{ id }}) = 36 and {{ id }} like '________-____-____-____-____________' then lower({{ id }})
    when suffix({{ id }}, '0') and contains({{ id }}, '.') then regexp_replace({{ id }}, '^(-?\d+)\.0+$', '\1')
    else {{ id }}
end
{% endmacro %}

{% macro float_id(value) %}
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

{# A date written as digits, such as 20260313, or a spreadsheet's day number. #}
{% macro numbered_time(number, is_serial) %}
case
{% if is_serial %}
    when {{ number }} between 1 and 1e5
        then timestamp '1899-12-30' + to_seconds(cast(round({{ number }} * 86400) as bigint))
{% endif %}
{% for digits, format in [(8, "%Y%m%d"), (12, "%Y%m%d%H%M"), (14, "%Y%m%d%H%M%S")] %}
    when {{ number }} between {{ definitions.FIRST_DAY.year }}e{{ digits - 4 }} and {{ definitions.LAST_DAY.year + 1 }}e{{ digits - 4 }}
        then try_strptime(cast(cast(floor({{ number }}) as bigint) as varchar), '{{ format }}')
{% endfor %}
end
{% endmacro %}

{# Unix time, in whichever unit its size implies. #}
{% macro epoch_time(number) %}
{% set first, last = definitions.UNIX_SECONDS %}
make_timestamp(case
{% for unit in definitions.UNIX_UNITS %}
    when {{ number }} between {{ first * unit }} and {{ last * unit }} then
{% if unit < 1000000 %}
        cast({{ number }} * {{ 1000000 // unit }} as bigint)
{% else %}
        cast({{ number }} as bigint) // {{ unit // 1000000 }}
{% endif %}
{% endfor %}
end)
{% endmacro %}

{# A step is the start of a period with one offset, and that offset, in seconds.
   `steps` are those of the likely years. Any other year's are looked up in `by_year`, which is slower. #}
{% macro convert_zone(moment, likely_years, steps, all_years, by_year) %}
{% set place = "least(greatest(year(%s) - %d, 1), %d)" % (moment, all_years[0] - 1, all_years | length) %}
make_timestamp(epoch_us({{ moment }}) + case
    when {{ moment }} < timestamp '{{ likely_years[0] }}-01-01' or {{ moment }} >= timestamp '{{ likely_years[-1] + 1 }}-01-01'
        then 1000000 * list_filter(cast('{{ by_year }}' as bigint[][][])[{{ place }}], lambda step: step[1] <= epoch({{ moment }}))[-1][2]
{% for start, seconds in steps[:0:-1] %}
    when {{ moment }} >= make_timestamp({{ start * 1000000 }}) then {{ seconds * 1000000 }}
{% endfor %}
    when true then {{ steps[0][1] * 1000000 }}
end)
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

{% macro instant(utc) %}make_timestamptz(epoch_us({{ utc }})){% endmacro %}

{% macro iso_time(value) %}try_cast(trim({{ value }}) as timestamp){% endmacro %}

{# A number that orders rows by their file, and then by their place in it. #}
{% macro position(file) %}cast({{ file }} as bigint) * 1000000000000 + row_number() over (){% endmacro %}

{# Null for a placeholder, such as 0001-01-01 or 9999-12-31. The range that most rows are in is tried first. #}
{% macro usable_time(moment) %}
case
{% for first, last in definitions.USABLE_DAYS | reverse %}
    when {{ moment }} between timestamp '{{ first }}' and timestamp '{{ last }} 23:59:59.999999' then {{ moment }}
{% endfor %}
end
{% endmacro %}
