{# How the store spells what a counting query gives. A stored view uses these too, so they may not call `if`. #}

{% macro tidy(text) %}
{# Trimming a set of characters is slow, and most values are plain. #}
case when regexp_full_match({{ text }}, '[!-~]([ -~]*[!-~])?') then {{ text }}
        else nullif(nfc_normalize(trim({{ text }}, {{ blanks | literal }})), '') end
{%- endmacro %}

{% macro truth(text, eligible) %}
{% if missing %}
coalesce(nullif(trim({{ text }}), ''), case when coalesce({{ eligible }}, 1) = 1 then {{ missing | literal }} else '' end)
{%- else %}
coalesce({{ text }}, '')
{%- endif %}
{% endmacro %}

{% macro answer(text) %}
{% if by_threshold %}
case {{ text }}::double when 1 then {{ above | literal }} when 0 then {{ below | literal }} else '' end
{%- else %}
coalesce({{ text }}, '')
{%- endif %}
{% endmacro %}

{# A tag's two classes, as people read them. #}
{% macro named(class) %}
case when target is null then {{ class }} when {{ class }} = positive then target when {{ class }} is not null then 'not ' || target end
{%- endmacro %}
