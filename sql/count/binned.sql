{# The score bins, version 1. A bin is named by its lower edge, a short decimal
   nearest * unit / parts. All three are whole numbers held as doubles, so an edge is the very double that a
   person would type as a threshold. PostgreSQL reads 1e3 as a decimal: one cast makes the whole CASE a double. #}
{# Compares the score, in its own type, with the nearest edge. #}
{% macro lies(side) %}
{% set single = "score %s %s" % (side, d.single("nearest * unit / parts")) %}
{% set double = "score %s nearest * unit / parts" % side %}
{% if log.single_scores and plan.columns.models %}
{{ d.flag("(is_single = 1 and %s) or (is_single = 0 and %s)" % (single, double)) }}
{%- else %}
{{ d.flag(single if log.single_scores else double) }}
{%- endif %}
{% endmacro %}
-- The width of each score's bin, as unit / parts.
baserate_stepped as (
    select baserate_predictions.*,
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
    from baserate_predictions{{ d.computed_once }}
),

-- The nearest edge, or the one before when the score, compared in its own type, lies under it.
baserate_binned as (
    select rounded.*,
        case
            when score >= 1e9 then 1e9
            when score < -1e9 then -1e308
            else (nearest - {{ lies("<") }}) * unit / parts
        end as edge
{% if plan.columns.confidence %}
        {# Between 0 and 1 the bins are symmetric, so no rounding error in 1 - score can move a row. #}
        , case when score >= 1 then 0 else (parts - nearest - {{ lies(">") }}) / parts end as complement_edge
{% endif %}
    from (
        select baserate_stepped.*, {{ d.floor("score * parts / unit + 0.5") }} as nearest
        from baserate_stepped{{ d.computed_once }}
    ) rounded
),
