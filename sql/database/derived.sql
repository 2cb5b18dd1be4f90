{# A relation with one more column. Engines push a condition on the others through it, to their indexes. #}
(select {{ alias }}.*, (
{{ expression }}
) as {{ d.name(name) }} from {{ relation }}) {{ alias }}
