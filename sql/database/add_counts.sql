-- Runs in DuckDB. A query also reads a little of the days around its own, and those are not whole.
insert into {{ counted.table }} by name
select * from fetched
{% if ranges is not none %}
where false
{% for first, last in ranges %}
    or try_cast(day as date) between {{ first | literal }} and {{ last | literal }}
{% endfor %}
{% endif %}
