-- How many ids a batch of labels has, and one of them.
select count(distinct id) as n, min(shown) as example
from ({{ labels }}) given
