-- How many ids the rows have, and one of them as it is written.
select count(distinct id) as n, min(shown) as example
from ({{ rows }}) given
