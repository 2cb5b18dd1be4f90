-- A column's values, to see what it holds.
select {{ column }} from {{ relation }} where {{ column }} is not null
