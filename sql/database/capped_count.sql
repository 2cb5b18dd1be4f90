-- How many rows a query gives, up to `most`. It stops reading there.
select count(*) as n from (
{{ rows }}
{{ d.limit(most) }}
) capped
