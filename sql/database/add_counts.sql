-- Runs in DuckDB. A query also reads a little of the days around its own, and those are not whole.
insert into counted by name
select * from fetched
{% if first %}
where try_cast(day as date) between {{ first | literal }} and {{ last | literal }}
{% endif %}
