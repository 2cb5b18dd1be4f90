-- The first time among the rows.
select min(moment) from ({{ rows }}) timed
