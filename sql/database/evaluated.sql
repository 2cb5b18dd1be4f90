-- Fails if the rows' `value` cannot be worked out.
select count(value) from ({{ rows }}) evaluated
