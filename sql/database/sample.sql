-- The first rows, for `baserate init`. The caller adds the limit.
select * from {{ relation }}
