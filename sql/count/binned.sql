{# The score bins, version 1. A bin is named by its lower edge, a short decimal
   nearest * unit / parts. All three are whole numbers held as doubles, so an edge is the very double that a
   person would type as a threshold. PostgreSQL reads 1e3 as a decimal: one cast makes the whole CASE a double. #}
{# Compares the score, in its own type, with the nearest edge. #}
{% macro lies(side, is_single) %}
{% set single = "score %s %s" % (side, d.single("nearest * unit / parts")) %}
{% set double = "score %s nearest * unit / parts" % side %}
{% if is_single is none %}
{{ d.flag("(is_single = 1 and %s) or (is_single = 0 and %s)" % (single, double)) }}
{%- else %}
{{ d.flag(single if is_single else double) }}
{%- endif %}
{% endmacro %}
{# The step `name` has the `rows` with their edges. `is_single` is none if their column of that name says. #}
{% macro binned(name, rows, is_single, both_ways=false) %}
-- The width of each score's bin, as unit / parts.
{{ name }}_steps as (
    select {{ rows }}.*,
        case
            when abs(score) >= 1e-2 and abs(score) < 0.99e0 then 1e3
{% for power in range(8, 1, -1) %}
            when abs(score) < 1e-{{ power }} then 1e{{ power + 2 }}
{% endfor %}
{% for nines in range(3, 9) %}
            when abs(score) < 0.{{ "9" * nines }}e0 then 1e{{ nines + 1 }}
{% endfor %}
            when abs(score) < 1 then 1e10
            when abs(score) < 10 then 1e2
            when abs(score) < 100 then 1e1
            else {{ d.double("1") }}
        end as parts,
        case
{% for power in range(3, 9) %}
            when abs(score) < 1e{{ power }} then 1e{{ power - 3 }}
{% endfor %}
            else {{ d.double("1e6") }}
        end as unit
    from {{ rows }}{{ d.computed_once }}
),

-- The nearest edge, or the one before when the score, compared in its own type, lies under it.
{{ name }} as (
    select rounded.*,
        case
            when score >= 1e9 then 1e9
            when score < -1e9 then -1e308
            else (nearest - {{ lies("<", is_single) }}) * unit / parts
        end as edge
{% if both_ways %}
        {# Between 0 and 1 the bins are symmetric, so no rounding error in 1 - score can move a row. #}
        , case when score >= 1 then 0 else (parts - nearest - {{ lies(">", is_single) }}) / parts end as complement_edge
{% endif %}
    from (
        select {{ name }}_steps.*, {{ d.floor("score * parts / unit + 0.5") }} as nearest
        from {{ name }}_steps{{ d.computed_once }}
    ) rounded
),
{% endmacro %}
