-- One row: how many cells of a column have a value at each of these ends of a path.
select {% for end in ends %}count({{ end }}) as n{{ loop.index }}{{ ", " if not loop.last }}{% endfor +%}
from (select {{ column }} from {{ relation }} where {{ column }} is not null {{ d.limit(rows) if rows }}) sampled
