-- The first or the last time among the rows: one look into an index.
select {{ "max" if last else "min" }}(moment) from ({{ rows }}) timed
