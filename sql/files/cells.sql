-- Expressions that reach into a cell.

-- name: macros
{# Python's and NumPy's way to print a list or dict, as JSON. Each value becomes a string with a comma after it,
   which DuckDB allows even for the last. Any other word, or a tuple, leaves the result invalid. #}
{% macro from_python(text) %}
{% set call = "np\\.\\w+\\(([^()]*)\\)|(?:array|tensor)\\((\\[[^()]*\\])[^()\\]]*\\)" %}
{% set token = "'(?:[^'\\\\]|\\\\.)*'|\"(?:[^\"\\\\]|\\\\.)*\"|[\\w.+-]+|[^\\s,]" %}
rtrim(replace(array_to_string(list_transform(
    regexp_extract_all(regexp_replace({{ text }}, {{ call | literal }}, '\1\2', 'g'), {{ token | literal }}),
    lambda token: case
        when token in ('[', '{') then token
        when token = ':' then chr(31)
        when token in ('None', 'NULL') then 'null,'
        when token in ('True', 'False') then lower(token) || ','
        when prefix(token, '''') then '"' || regexp_replace(
            replace(replace(token[2:-2], '\''', ''''), '"', '\"'), '(^|[^\\])\\x', '\1\\u00', 'g'
        ) || '",'
        when try_cast(token as double) is not null then '"' || rtrim(token, '.') || '",'
        else token || ','
    end
), ''), ',' || chr(31), ':'), ',')
{%- endmacro %}

{# The JSON that a text holds, or null. A language model may put it between Markdown's fences. #}
{% macro as_json(text) %}
case
    when json_valid({{ text }}) then {{ text }}
    when prefix({{ text }}, '```') then try_cast(regexp_extract({{ text }}, '(?s)^```\w*(.*)```\s*$', 1) as json)::varchar
    when regexp_matches({{ text }}, '^\s*([\[{]|array\(|tensor\()') then try_cast({{ from_python(text) }} as json)::varchar
end
{%- endmacro %}

-- name: in_text
{# Plain JSON takes one look. Failing that, each step reads the text that the one before it found,
   and a position also reaches into the `values` of Spark's dense vector. #}
{% from "files/cells.sql#macros" import as_json %}
coalesce(
    case when json_valid({{ text }}) then json_extract_string({{ text }}, {{ pointers | join | literal }}) end,
    list_reduce({{ pointers | literal }}, lambda cell, step: list_transform([{{ as_json("cell") }}], lambda parsed: coalesce(
        json_extract_string(parsed, step),
        case when step glob '/[0-9]*' and (parsed ->> '/type') = '1' then json_extract_string(parsed, '/values' || step) end
    ))[1], {{ text }})
)

-- name: shown
{% from "files/cells.sql#macros" import as_json %}
list_transform([cast({{ text }} as varchar)], lambda cell: coalesce(json({{ as_json("cell") }})::varchar, cell))[1]

-- name: unquoted
(cast({{ json }} as json) ->> '$')

-- name: in_map
({{ map }})[try_cast({{ key | literal }} as {{ type }})]

-- name: dense
case when {{ type }} = '1' then {{ item }} end
